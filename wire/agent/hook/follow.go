package hook

import (
	"context"
	"errors"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
)

// deliveryTimeout is how long a host has to take a reply.
const deliveryTimeout = 20 * time.Second

// follow offers the person the agent's last message, and gives the agent their reply.
func (h Hook) follow(ctx context.Context, e *agent.Event, ended agent.Turn) error {
	finished := link.Turn{Session: h.session(e), Label: h.label(e), Message: ended.Message, Lifetime: time.Until(h.Deadline), HoldsDesk: ended.HoldsDesk}
	delivered := false
	err := h.wait(ctx, e, func(ctx context.Context, broker Broker) error {
		return broker.Follow(ctx, finished, func(reply string) error {
			if h.hostGone(e) {
				return errHostGone
			}
			ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
			defer cancel()
			err := ended.Deliver(ctx, agent.ReplyMark+reply)
			delivered = err == nil
			return err
		})
	})
	switch {
	case delivered && ended.Wakes:
		return ErrWake
	case errors.Is(err, errHostGone):
		h.report(e, link.Ended)
		return nil
	case errors.Is(err, link.ErrHere), errors.Is(err, link.ErrAnsweredAtDesk), errors.Is(err, errInterrupted):
		return nil
	default:
		return err
	}
}
