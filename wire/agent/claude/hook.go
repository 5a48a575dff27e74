package claude

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"proceed-mcp/wire/agent"
)

const (
	permissionRequest = "PermissionRequest"
	preToolUse        = "PreToolUse"
	permissionDenied  = "PermissionDenied"
)

func (Agent) Timeout() time.Duration { return 10 * time.Minute }

// EventKind reads its names for events, which other hosts use too.
func EventKind(name string) agent.EventKind {
	return map[string]agent.EventKind{
		preToolUse:         agent.BeforeTool,
		permissionRequest:  agent.AtPrompt,
		permissionDenied:   agent.CallDenied,
		"Notification":     agent.WaitsAtDesk,
		"UserPromptSubmit": agent.PromptSubmitted,
		"Stop":             agent.TurnEnded,
		"StopFailure":      agent.TurnFailed,
		"SessionEnd":       agent.SessionEnded,
	}[name]
}

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	e.Kind = EventKind(e.Name)
	if isForeign(e) {
		e.Kind = agent.ForeignEvent
	}
	subagent, mode := e.Text("agent_id"), e.Text("permission_mode")
	e.Process = agent.ProcessIn("CLAUDE_PID")
	e.Unattended = func() bool { return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-") }
	e.LastWords = func() string { return lastWords(transcriptOf(e, subagent)) }
	e.PromptsOnRequest, e.Reviewed = true, mode == "auto"
	// A subagent that works in the background gets no dialog until the hook has ended.
	showsDialog := subagent == "" && !e.Unattended()
	switch e.Kind {
	case agent.BeforeTool:
		e.TakesMessage, e.PromptsBeside = subagent == "", showsDialog && mode != "dontAsk"
		e.MayRefuse = func() bool { return mayRefuse(e) }
	case agent.AtPrompt:
		e.PromptOpen = showsDialog
		if e.Transcript != "" {
			e.SignalsDesk = e.PromptOpen // It signals on No and Esc. The watch is for Yes.
			e.WatchDesk = func() agent.DeskCheck { return watchDialog(e, subagent) }
		}
	case agent.CallDenied:
		e.Cause = e.LongText("reason")
	case agent.WaitsAtDesk:
		ReadNotification(e)
	case agent.PromptSubmitted:
		e.Automatic = e.Unattended() || strings.HasPrefix(e.LongText("prompt"), "<task-notification>")
		// Outside its own terminal, Claude Code may hold the prompt until a background hook has ended.
		if os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "cli" {
			e.AwaitEnd = func(ctx context.Context) { awaitStop(ctx, e) }
		}
	case agent.TurnEnded:
		e.TakesMessage = true
	case agent.TurnFailed:
		e.Cause = strings.TrimSpace(e.LongText("error") + "\n" + e.LongText("last_assistant_message"))
	}
}

// PromptNotifications are the kinds of notification that say that the desk is being asked, as a matcher.
const PromptNotifications = "permission_prompt|elicitation_dialog|elicitation_url_dialog|agent_needs_input"

// ReadNotification ignores the other kinds.
func ReadNotification(e *agent.Event) {
	e.Cause = e.LongText("message")
	if !slices.Contains(strings.Split(PromptNotifications, "|"), e.Text("notification_type")) {
		e.Kind = agent.Ignored
	}
}

// isForeign recognises Cursor, VS Code and Copilot CLI, which load Claude Code's settings.
// A timestamp alone is not enough: if Claude Code added one, the hook would fall silent for good.
func isForeign(e *agent.Event) bool {
	cursorEvents := []string{
		"preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeSubmitPrompt", "stop", "sessionEnd",
	}
	if e.Has("cursor_version") || e.Has("conversation_id") || slices.Contains(cursorEvents, e.Name) {
		return true
	}
	if e.Name == "" {
		return e.Has("hookEventName") || e.Has("sessionId")
	}
	return e.Has("timestamp") && !e.Has("permission_mode")
}
