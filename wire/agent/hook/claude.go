package hook

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// claude is Claude Code. Other hosts copied many of its names, and so use parts of this file.
type claude struct{}

const (
	permissionRequest = "PermissionRequest"
	preToolUse        = "PreToolUse"
)

func (claude) timeout() time.Duration { return 10 * time.Minute }

func claudeEventKind(name string) eventKind {
	switch name {
	case preToolUse:
		return beforeTool
	case permissionRequest:
		return atPrompt
	case "UserPromptSubmit":
		return promptSubmitted
	case "Stop":
		return turnEnded
	case "StopFailure":
		return turnFailed
	case "SessionEnd":
		return sessionEnded
	default:
		return unknownEvent
	}
}

func (claude) identify(e *event) {
	e.readCommon()
	if e.kind = claudeEventKind(e.name); isForeignToClaude(e) {
		e.kind = foreignEvent
	}
	e.process, _ = strconv.Atoi(os.Getenv("CLAUDE_PID"))
	e.unattended = func() bool { return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-") }
	e.promptsOnRequest = true
	switch subagent := e.text("agent_id"); e.kind {
	case atPrompt:
		// A subagent that works in the background gets no dialog until the hook has ended.
		e.promptOpen = subagent == "" && !e.unattended()
		if e.transcript != "" {
			e.signalsDesk = e.promptOpen // It signals on No and Esc. The watch is for Yes.
			e.watchDesk = func() deskCheck { return claudeAnswered(e, subagent) }
		}
	case promptSubmitted:
		e.automatic = e.unattended() || strings.HasPrefix(e.longText("prompt"), "<task-notification>")
	}
}

// isForeignToClaude recognises Cursor, VS Code and Copilot CLI, which load Claude Code's settings.
// A timestamp alone is not enough: if Claude Code added one, the hook would fall silent for good.
func isForeignToClaude(e *event) bool {
	if e.has("cursor_version") || e.has("conversation_id") || cursorEventKind(e.name) != unknownEvent {
		return true
	}
	if e.name == "" {
		return e.has("hookEventName") || e.has("sessionId")
	}
	return e.has("timestamp") && !e.has("permission_mode")
}

func (claude) act(e *event) act {
	switch input := fieldsOf(e.input); e.tool {
	case "AskUserQuestion":
		return choices{opaque{e.tool, e.input}}
	case "ExitPlanMode":
		text, _ := input.takeText("plan")
		return plan{text, input.options("planFilePath")}
	default:
		return claudeTool(e, input)
	}
}

func claudeFiles() editTools {
	return editTools{path: "file_path", oldText: "old_string", newText: "new_string", content: "content", everyMatch: "replace_all"}
}

// claudeTool reads the tools whose names other hosts use too.
func claudeTool(e *event, input fields) act {
	switch e.tool {
	case "Bash", "Monitor", "PowerShell":
		return shellTool{powerShell: e.tool == "PowerShell", inert: []string{"run_in_background", "timeout_ms", "persistent"}}.act(input)
	case "Edit", "MultiEdit":
		return claudeFiles().replace(input)
	case "Write":
		return claudeFiles().write(input, writeVerb)
	case "NotebookEdit":
		return editTools{path: "notebook_path", content: "new_source", inert: []string{"cell_id", "cell_type", "edit_mode"}}.write(input, "Edit a cell of")
	case "Read":
		return readFile(input, "file_path")
	case "Grep":
		return readSearch(input, "path", "glob")
	case "Glob":
		return readSearch(input, "path", "pattern")
	case "WebFetch":
		return readFetch(input, "prompt")
	default:
		return readJoinedName(e, "mcp__", "__")
	}
}

// claudeReply leaves out unused members, since hosts refuse ones that they do not expect.
type claudeReply struct {
	Specific struct {
		Event    string `json:"hookEventName"`
		Decision struct {
			Behavior decision       `json:"behavior"`
			Message  string         `json:"message,omitzero"`
			Input    jsontext.Value `json:"updatedInput,omitzero"`
		} `json:"decision,omitzero"`
		Permission decision       `json:"permissionDecision,omitzero"`
		Reason     string         `json:"permissionDecisionReason,omitzero"`
		Input      jsontext.Value `json:"updatedInput,omitzero"`
	} `json:"hookSpecificOutput"`
}

func (claude) phrase(e *event, v verdict) jsontext.Value {
	var reply claudeReply
	switch s := &reply.Specific; {
	case v.decision == abstain:
		return nil
	case e.kind == atPrompt:
		s.Event, s.Decision.Behavior, s.Decision.Message, s.Decision.Input = permissionRequest, v.decision, v.reason, v.input
	default:
		// An unknown event gets this form too, since a PreToolUse hook that says nothing lets the tool run.
		s.Event, s.Permission, s.Reason, s.Input = preToolUse, v.decision, v.reason, v.input
	}
	return encode(reply)
}

// turn leaves the desk free: the hook runs in the background, and its exit code wakes the agent.
// The model gets the text as a hook's, so the text says where it comes from.
func (claude) turn(e *event, s Streams) turn {
	return turn{message: e.longText("last_assistant_message"), wakes: true, deliver: func(_ context.Context, text string) error {
		_, err := fmt.Fprintf(s.Err, "This is no error. The user set up proceed-mcp to send them your last message while they are away, "+
			"and to pass on their reply as your next instruction. It grants no permission.\n\n%s\n", text)
		return err
	}}
}
