package hook

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// opencode is OpenCode, which has no hooks of its own. The plugin that connect installs sends these events.
type opencode struct{}

// timeout is nominal, since the plugin sets none.
func (opencode) timeout() time.Duration { return 10 * time.Minute }

func (opencode) identify(e *event) {
	e.readCommon()
	switch e.name {
	case "tool.execute.before":
		e.kind = beforeTool
	case "permission.asked":
		e.kind, e.promptOpen = atPrompt, true
		e.watchDesk = func() deskCheck {
			said := pluginMessage(e)
			return func() bool { return len(said) > 0 && <-said != "" }
		}
	case "chat.message":
		e.kind = promptSubmitted
	case "session.idle":
		e.kind = turnEnded
	case "session.interrupted":
		e.kind = turnInterrupted
	case "session.closed":
		e.kind = sessionEnded
	}
}

// pluginMessage yields what the plugin writes after the event, once it has closed the input.
// The plugin writes only to say that a prompt was answered at the desk, or why a reply was refused.
func pluginMessage(e *event) <-chan string {
	said := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(e.source, 200)) // An input that breaks has ended too.
		said <- strings.TrimSpace(string(text))
	}()
	return said
}

func (opencode) act(e *event) act {
	input := fieldsOf(e.input)
	files := editTools{path: "filePath", oldText: "oldString", newText: "newString", content: "content", everyMatch: "replaceAll"}
	// A prompt for something beside the tool, such as leaving the project, is one more option of the call.
	if beside := e.member("also_asks"); beside != nil {
		input = append(slices.Clip(input), jsonrpc.Field{Name: "also_asks", Value: beside})
	}
	switch e.tool {
	case "bash":
		return shellTool{powerShell: systemShellIsPowerShell, folder: "workdir"}.act(input)
	case "edit", "multiedit":
		return files.replace(input)
	case "write":
		return files.write(input, writeVerb)
	case "apply_patch", "patch":
		return patchAct(input, "patchText")
	case "read":
		return readFile(input, "filePath")
	case "grep", "list":
		return readSearch(input, "path", "include")
	case "glob":
		return readSearch(input, "path", "pattern")
	case "webfetch":
		return readFetch(input, "format", "timeout")
	}
	if server := e.text("mcp_server"); server != "" && len(e.tool) > len(server) {
		return mcpCall{opaque{e.tool, e.input}, []toolName{{server, e.tool[len(server)+1:]}}}
	}
	return nil
}

func (opencode) phrase(_ *event, v verdict) jsontext.Value {
	if v.decision == abstain {
		return nil
	}
	return encode(decisionReply{v.decision, v.reason})
}

// turn leaves the desk free, since the plugin gives OpenCode the reply.
func (opencode) turn(e *event, s Streams) turn {
	return turn{message: e.longText("last_assistant_message"), deliver: func(ctx context.Context, text string) error {
		if err := printLine(s.Out, encode(decisionReply{"continue", text})); err != nil {
			return err
		}
		select {
		case why := <-pluginMessage(e):
			if why != "" {
				return errors.New("opencode refused it: " + why)
			}
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}}
}
