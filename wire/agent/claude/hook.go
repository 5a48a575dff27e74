package claude

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
)

const (
	permissionRequest = "PermissionRequest"
	preToolUse        = "PreToolUse"
)

func (Agent) Timeout() time.Duration { return 10 * time.Minute }

func EventKind(name string) agent.EventKind {
	switch name {
	case preToolUse:
		return agent.BeforeTool
	case permissionRequest:
		return agent.AtPrompt
	case "UserPromptSubmit":
		return agent.PromptSubmitted
	case "Stop":
		return agent.TurnEnded
	case "StopFailure":
		return agent.TurnFailed
	case "SessionEnd":
		return agent.SessionEnded
	default:
		return agent.UnknownEvent
	}
}

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	if e.Kind = EventKind(e.Name); isForeign(e) {
		e.Kind = agent.ForeignEvent
	}
	e.Process, _ = strconv.Atoi(os.Getenv("CLAUDE_PID"))
	e.Unattended = func() bool { return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-") }
	e.PromptsOnRequest = true
	switch subagent := e.Text("agent_id"); e.Kind {
	case agent.AtPrompt:
		// A subagent that works in the background gets no dialog until the hook has ended.
		e.PromptOpen = subagent == "" && !e.Unattended()
		if e.Transcript != "" {
			e.SignalsDesk = e.PromptOpen // It signals on No and Esc. The watch is for Yes.
			e.WatchDesk = func() agent.DeskCheck { return watchDialog(e, subagent) }
		}
	case agent.PromptSubmitted:
		e.Automatic = e.Unattended() || strings.HasPrefix(e.LongText("prompt"), "<task-notification>")
	}
}

// isForeign recognises Cursor, VS Code and Copilot CLI, which load Claude Code's settings.
// A timestamp alone is not enough: if Claude Code added one, the hook would fall silent for good.
func isForeign(e *agent.Event) bool {
	cursorEvents := []string{"preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeSubmitPrompt", "stop", "sessionEnd"}
	if e.Has("cursor_version") || e.Has("conversation_id") || slices.Contains(cursorEvents, e.Name) {
		return true
	}
	if e.Name == "" {
		return e.Has("hookEventName") || e.Has("sessionId")
	}
	return e.Has("timestamp") && !e.Has("permission_mode")
}

// reply leaves out unused members, since hosts refuse ones that they do not expect.
type reply struct {
	Specific struct {
		Event    string `json:"hookEventName"`
		Decision struct {
			Behavior agent.Decision `json:"behavior"`
			Message  string         `json:"message,omitzero"`
			Input    jsontext.Value `json:"updatedInput,omitzero"`
		} `json:"decision,omitzero"`
		Permission agent.Decision `json:"permissionDecision,omitzero"`
		Reason     string         `json:"permissionDecisionReason,omitzero"`
		Input      jsontext.Value `json:"updatedInput,omitzero"`
	} `json:"hookSpecificOutput"`
}

func (Agent) Reply(e *agent.Event, v agent.Verdict) jsontext.Value {
	var reply reply
	switch s := &reply.Specific; {
	case v.Decision == agent.Abstain:
		return nil
	case e.Kind == agent.AtPrompt:
		s.Event, s.Decision.Behavior, s.Decision.Message, s.Decision.Input = permissionRequest, v.Decision, v.Reason, v.Input
	default:
		// An unknown event gets this form too, since a PreToolUse hook that says nothing lets the tool run.
		s.Event, s.Permission, s.Reason, s.Input = preToolUse, v.Decision, v.Reason, v.Input
	}
	return agent.Encode(reply)
}

// Turn leaves the desk free: the hook runs in the background, and its exit code wakes the agent.
// The model gets the text as a hook's, so the text says where it comes from.
func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	return agent.Turn{Message: e.LongText("last_assistant_message"), Wakes: true, Deliver: func(_ context.Context, text string) error {
		_, err := fmt.Fprintf(s.Err, "This is no error. The user set up proceed-mcp to send them your last message while they are away, "+
			"and to pass on their reply as your next instruction. It grants no permission.\n\n%s\n", text)
		return err
	}}
}
