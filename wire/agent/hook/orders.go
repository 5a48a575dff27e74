package hook

import (
	"context"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// stopped is the verdict on every call of a turn that the person has stopped.
func stopped() agent.Verdict {
	return agent.Verdict{
		Decision: agent.Deny, Stop: true,
		Reason: "The person stopped this turn from their chat. Make no more tool calls, and end your turn now.",
	}
}

// collect takes the person's orders for the session. A message is taken only if the verdict is given at once,
// since it would be lost with a hook that is killed while it waits.
func (t *toolCall) collect(ctx context.Context, asks bool) link.Orders {
	e := t.event
	if e.Kind == agent.CallDenied {
		return link.Orders{}
	}
	pickup := link.Pickup{Session: t.ownSession(), Messages: e.TakesMessage && !asks}
	if e.Reviewed && e.Kind == agent.BeforeTool {
		pickup.Fingerprint = t.retryFingerprint()
	}
	orders := t.Checkin.Collect(ctx, pickup)
	switch {
	case orders.Stop, e.Kind != agent.BeforeTool:
	case e.Cause != "":
		t.Checkin.Report(activityOf(e, pickup.Session, link.Blocked, e.Cause))
	default:
		t.Checkin.Report(activityOf(e, pickup.Session, link.Step, summaryOf(t.act, e, t.place)))
	}
	return orders
}

func (t *toolCall) ownSession() approval.Session {
	return approval.Session{Agent: t.Host.Name(), ID: t.event.Session, Project: t.place.Project()}
}

// retryFingerprint names exactly this call, in this session and folder. A retry may only describe a command anew.
func (t *toolCall) retryFingerprint() string {
	e := t.event
	parts := []string{t.Host.Name(), e.Session, e.Folder, e.Tool}
	if command, ok := t.act.(agent.Command); ok {
		options := policy.Canonical(jsonrpc.Object(command.Others...))
		return policy.Digest(append(parts, command.Folder, command.Line, options)...)
	}
	return policy.Digest(append(parts, policy.Canonical(e.Input))...)
}

// takeMessage is empty if there is none, or the event cannot carry one.
func (h Hook) takeMessage(ctx context.Context, e *agent.Event) string {
	if !e.TakesMessage {
		return ""
	}
	return messageOf(h.Checkin.Collect(ctx, link.Pickup{Session: h.session(e), Messages: true}))
}

func messageOf(orders link.Orders) string {
	if len(orders.Messages) == 0 {
		return ""
	}
	return agent.ReplyMark + strings.Join(orders.Messages, "\n\n")
}
