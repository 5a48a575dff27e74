package hook

import (
	"context"
	"errors"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
)

// deliveryTimeout is how long a host has to take a reply.
const deliveryTimeout = 20 * time.Second

// endTurn tells the broker how a turn ended, and passes on what the person has to say.
func (h Hook) endTurn(ctx context.Context, e *agent.Event) error {
	e.AwaitsReply = h.Follow
	if e.Kind == agent.TurnFailed {
		h.report(e, link.Failed, e.Cause)
	}
	// A script that waits for the agent must not wait for the person too.
	if h.Follow && e.Session != "" && !e.Unattended() {
		return h.follow(ctx, e)
	}
	if e.Kind != agent.TurnEnded {
		return nil
	}
	if !h.Follow {
		if message := h.takeMessage(ctx, e); message != "" {
			return deliver(ctx, h.Host.Turn(e, h.Streams), message)
		}
	}
	h.report(e, link.Finished, "")
	return nil
}

// follow offers the person the agent's last message, and gives the agent their reply.
// After an error or a stop, the broker has told them already.
func (h Hook) follow(ctx context.Context, e *agent.Event) error {
	ended := h.Host.Turn(e, h.Streams)
	finished := link.Turn{
		Session: h.session(e), Label: h.label(e), Message: ended.Message, Silent: e.Kind != agent.TurnEnded,
		Lifetime: time.Until(h.Deadline), HoldsDesk: ended.HoldsDesk, Folder: e.Folder,
	}
	delivered := false
	err := h.wait(ctx, e, func(ctx context.Context, _ Broker) error {
		return h.Checkin.Follow(ctx, finished, func(reply string) error {
			if h.hostGone(e) {
				return errHostGone
			}
			err := deliver(ctx, ended, agent.ReplyMark+reply)
			delivered = err == nil
			return err
		})
	})
	switch {
	case delivered && ended.Wakes:
		return ErrWake
	case errors.Is(err, errHostGone):
		h.report(e, link.Ended, "")
		return nil
	case errors.Is(err, link.ErrHere), errors.Is(err, link.ErrAnsweredAtDesk), errors.Is(err, errInterrupted):
		return nil
	default:
		return err
	}
}

func deliver(ctx context.Context, ended agent.Turn, text string) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	return ended.Deliver(ctx, text)
}

// watchTurn runs in the background, where its parent may be a shell that has gone.
func (h Hook) watchTurn(ctx context.Context, e *agent.Event) error {
	if e.AwaitEnd == nil || e.Transcript == "" {
		return nil
	}
	watched, stop := context.WithDeadline(ctx, h.Deadline)
	defer stop()
	if id := e.Process(); process.Running(id) {
		go func() {
			for process.Running(id) {
				time.Sleep(time.Second)
			}
			stop()
		}()
	}
	e.AwaitEnd(watched)
	return h.noteActivity(ctx, e)
}
