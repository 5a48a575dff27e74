package hook

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// cursor is Cursor. It has no event for its prompts, and does not always obey a request for one.
type cursor struct{}

const (
	cursorShell = "beforeShellExecution"
	cursorMCP   = "beforeMCPExecution"
)

// timeout is the shortest of any agent, since Cursor does not publish its own.
func (cursor) timeout() time.Duration { return 30 * time.Second }

func cursorEventKind(name string) eventKind {
	switch name {
	case "preToolUse", cursorShell, cursorMCP:
		return beforeTool
	case "beforeSubmitPrompt":
		return promptSubmitted
	case "stop":
		return turnEnded
	case "sessionEnd":
		return sessionEnded
	default:
		return unknownEvent
	}
}

func (cursor) identify(e *event) {
	e.readCommon()
	e.kind, e.session = cursorEventKind(e.name), cmp.Or(e.text("conversation_id"), e.session)
	e.folder = cursorRoot(e.folder, decodeMember[[]string](e, "workspace_roots"))
	switch status := e.text("status"); {
	case e.name == cursorShell:
		line := e.member("command")
		if line.Kind() != '"' {
			e.fail(errors.New("it lacks the command"))
		}
		e.tool, e.input = "Shell", jsonrpc.Object(jsonrpc.Field{Name: "command", Value: line}, jsonrpc.Field{Name: "sandbox", Value: e.member("sandbox")})
	case e.name == cursorMCP:
		e.unwrapInput()
	case e.kind == turnEnded && status == "aborted":
		e.kind = turnInterrupted
	}
}

// cursorRoot picks the workspace's root that holds the call's folder, or else the first.
func cursorRoot(folder string, roots []string) string {
	for _, root := range roots {
		if inside, err := filepath.Rel(root, folder); err == nil && filepath.IsLocal(inside) {
			return root
		}
	}
	if len(roots) > 0 && (folder == "" || filepath.IsAbs(roots[0])) {
		return roots[0]
	}
	return folder
}

func (cursor) act(e *event) act {
	if e.name == cursorMCP {
		return mcpCall{opaque{e.tool, e.input}, []toolName{{cursorServer(e), e.tool}}}
	}
	// Its reference does not list the members of its tools for files, so two spellings are read.
	input, files := fieldsOf(e.input), claudeFiles()
	if input.has("path") {
		files.path = "path"
	}
	if input.has("contents") {
		files.content = "contents"
	}
	switch e.tool {
	case "Shell":
		c, ok := shellTool{powerShell: systemShellIsPowerShell, folder: "working_directory"}.read(input)
		if !ok {
			return nil
		}
		c.folder = cmp.Or(c.folder, e.text("cwd"))
		return c
	case "StrReplace":
		return files.replace(input)
	case "Write":
		return files.write(input, writeVerb)
	case "Delete":
		return files.read(input, edit{verb: "Delete", diff: func() string { return "" }})
	case "Read":
		return readFile(input, files.path)
	default:
		return claudeTool(e, input)
	}
}

// cursorServer falls back on the server's address or command line, which is all that older versions give.
func cursorServer(e *event) string {
	server := cmp.Or(e.text("mcp_server_name"), e.text("url"), e.text("command"), "(unnamed)")
	// "proceed-mcp gate" serves someone else's tools.
	program, _, serves := strings.Cut(server+" ", " mcp ")
	if serves && !e.has("url") && !strings.Contains(program, " gate ") && strings.TrimSuffix(filepath.Base(program), ".exe") == "proceed-mcp" {
		return ServerName
	}
	return server
}

func (cursor) phrase(_ *event, v verdict) jsontext.Value {
	if v.decision == abstain {
		return nil
	}
	return encode(struct {
		Permission   decision `json:"permission"`
		UserMessage  string   `json:"user_message,omitzero"`
		AgentMessage string   `json:"agent_message,omitzero"`
	}{v.decision, v.reason, v.reason})
}

// turn has no message, since Cursor gives that to another hook.
func (cursor) turn(_ *event, s Streams) turn {
	return turn{holdsDesk: true, deliver: func(_ context.Context, text string) error {
		return printLine(s.Out, encode(struct {
			Message string `json:"followup_message"`
		}{text}))
	}}
}
