package hook

import (
	"context"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// noteActivity handles the events that want no verdict.
func (h Hook) noteActivity(ctx context.Context, e *agent.Event) error {
	switch e.Kind {
	case agent.PromptSubmitted:
		if e.Automatic || strings.Contains(e.LongText("prompt"), agent.ReplyMark) {
			h.report(e, link.Working)
		} else {
			h.report(e, link.Typed)
		}
	case agent.TurnEnded:
		// A script that waits for the agent must not wait for the person too.
		if h.Follow && e.Session != "" && !e.Unattended() {
			return h.follow(ctx, e, h.Host.Turn(e, h.Streams))
		}
		h.report(e, link.Finished)
	case agent.TurnInterrupted:
		h.report(e, link.Typed, link.Finished)
	case agent.TurnFailed:
		h.report(e, link.Finished)
	case agent.SessionEnded:
		h.report(e, link.Ended)
	}
	return nil
}

// report says nothing of a failure, since some hosts would show that at every turn.
func (h Hook) report(e *agent.Event, kinds ...link.ActivityKind) {
	broker, err := h.Connect()
	if err != nil {
		return
	}
	session := h.session(e)
	for _, kind := range kinds {
		broker.Report(link.Activity{Session: session, Kind: kind})
	}
}

func (h Hook) session(e *agent.Event) approval.Session {
	return approval.Session{Agent: h.Host.Name(), ID: e.Session, Project: workspace.Open(e.Folder, h.StateDir).Project()}
}
