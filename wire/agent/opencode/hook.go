package opencode

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// Timeout is nominal, since the plugin sets none.
func (Agent) Timeout() time.Duration { return 10 * time.Minute }

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	switch e.Name {
	case "tool.execute.before":
		e.Kind = agent.BeforeTool
	case "permission.asked":
		e.Kind, e.PromptOpen = agent.AtPrompt, true
		e.WatchDesk = func() agent.DeskCheck {
			said := pluginMessage(e)
			return func() bool { return len(said) > 0 && <-said != "" }
		}
	case "chat.message":
		e.Kind = agent.PromptSubmitted
	case "session.idle":
		e.Kind = agent.TurnEnded
	case "session.interrupted":
		e.Kind = agent.TurnInterrupted
	case "session.closed":
		e.Kind = agent.SessionEnded
	}
}

// pluginMessage yields what the plugin writes after the event, once it has closed the input.
// The plugin writes only to say that a prompt was answered at the desk, or why a reply was refused.
func pluginMessage(e *agent.Event) <-chan string {
	said := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(e.Source, 200)) // An input that breaks has ended too.
		said <- strings.TrimSpace(string(text))
	}()
	return said
}

func (Agent) Act(e *agent.Event) agent.Act {
	input := agent.FieldsOf(e.Input)
	files := agent.EditTools{Path: "filePath", OldText: "oldString", NewText: "newString", Content: "content", EveryMatch: "replaceAll"}
	// A prompt for something beside the tool, such as leaving the project, is one more option of the call.
	if beside := e.Member("also_asks"); beside != nil {
		input = append(slices.Clip(input), jsonrpc.Field{Name: "also_asks", Value: beside})
	}
	switch e.Tool {
	case "bash":
		return agent.ShellTool{PowerShell: agent.SystemShellIsPowerShell, Folder: "workdir"}.Act(input)
	case "edit", "multiedit":
		return files.Replace(input)
	case "write":
		return files.Write(input, agent.WriteVerb)
	case "apply_patch", "patch":
		return agent.PatchAct(input, "patchText")
	case "read":
		return agent.ReadFile(input, "filePath")
	case "grep", "list":
		return agent.ReadSearch(input, "path", "include")
	case "glob":
		return agent.ReadSearch(input, "path", "pattern")
	case "webfetch":
		return agent.ReadFetch(input, "format", "timeout")
	}
	if server := e.Text("mcp_server"); server != "" && len(e.Tool) > len(server) {
		return e.ServedBy(server, e.Tool[len(server)+1:])
	}
	return nil
}

func (Agent) Reply(_ *agent.Event, v agent.Verdict) jsontext.Value {
	if v.Decision == agent.Abstain {
		return nil
	}
	return agent.Encode(agent.DecisionReply{Decision: v.Decision, Reason: v.Reason})
}

// Turn leaves the desk free, since the plugin gives OpenCode the reply.
func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	return agent.Turn{Message: e.LongText("last_assistant_message"), Deliver: func(ctx context.Context, text string) error {
		if err := agent.PrintLine(s.Out, agent.Encode(agent.DecisionReply{Decision: "continue", Reason: text})); err != nil {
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
