package hook

import (
	"context"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// noteActivity handles the events that want no verdict.
func (h Hook) noteActivity(ctx context.Context, e *agent.Event) error {
	switch e.Kind {
	case agent.PromptSubmitted:
		h.notePrompt(ctx, e)
	case agent.AfterTool:
		return agent.PrintLine(h.Out, h.Host.Reply(e, agent.Verdict{Message: h.takeMessage(ctx, e)}))
	case agent.WaitsAtDesk:
		h.report(e, link.Blocked, e.Cause)
	case agent.TurnEnded, agent.TurnFailed, agent.TurnStopped:
		h.reportLosses(ctx, e)
		return h.endTurn(ctx, e)
	case agent.TurnInterrupted:
		h.report(e, link.Typed, "")
		h.report(e, link.Finished, "")
		h.reportLosses(ctx, e)
	case agent.SessionEnded:
		h.report(e, link.Ended, "")
		h.reportLosses(ctx, e)
	}
	return nil
}

// notePrompt also tells the broker what only changes between turns, since that takes too long for a tool call.
func (h Hook) notePrompt(ctx context.Context, e *agent.Event) {
	prompt := e.LongText("prompt")
	_, reply, isReply := strings.Cut(prompt, agent.ReplyMark)
	activity := activityOf(e, h.session(e), link.Typed, prompt)
	switch {
	case isReply:
		activity.Kind, activity.Text = link.Working, reply
	case e.Automatic && e.Unattended():
		activity.Kind = link.Working
	case e.Automatic:
		activity.Kind, activity.Text = link.Working, "" // The host wrote it, and the task stays.
	}
	activity.Process = e.Process()
	// Entries that were written by hand may be anywhere, so only known ones can be said to lack the guard.
	if hooked, guard := h.installed(); hooked && !guard {
		activity.CannotStop, activity.CannotMessage = true, true
	}
	h.Checkin.Report(activity)
	h.snapshots(e, activity.Session.Project).BeginTurn(ctx, activity.Text)
}

func (h Hook) installed() (hooked, guard bool) {
	if h.Guard || h.Installed == nil {
		return h.Guard, h.Guard
	}
	return h.Installed()
}

func (h Hook) hasGuard() bool {
	_, guard := h.installed()
	return guard
}

func (h Hook) report(e *agent.Event, kind link.ActivityKind, text string) {
	h.Checkin.Report(activityOf(e, h.session(e), kind, text))
}

func activityOf(e *agent.Event, session approval.Session, kind link.ActivityKind, text string) link.Activity {
	activity := link.Activity{Session: session, Kind: kind, Text: text, Folder: e.Folder,
		CannotMessage: e.HearsOnlyAtEnd}
	if repository := git.Find(e.Folder); session.Project != "" && repository != nil {
		activity.Branch = repository.Branch()
	}
	return activity
}

func (h Hook) session(e *agent.Event) approval.Session {
	project := workspace.Open(e.Folder, h.StateDir).Project()
	return approval.Session{Agent: h.Host.Name(), ID: e.Session, Project: project}
}
