package link

import (
	"context"
	"errors"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// Turn is the end of an agent's turn.
type Turn struct {
	Session approval.Session
	Label   string
	// Message is the agent's last.
	Message string
	// Folder is where the agent works, and Changes counts what the turn has changed there.
	Folder, Changes string
	Lifetime        time.Duration
	// HoldsDesk says that the agent takes no input while Follow waits.
	HoldsDesk bool
	// Silent sends no message, since the person knows that the turn was stopped or has failed. A reply to any of the
	// session's messages still reaches it.
	Silent bool
}

// Follow waits for a reply to a finished turn, and calls deliver with it at most once. The broker decides when the
// message is sent. With no reply it returns nil, or ErrHere if it lets go of the desk because the person is there.
func (c *Client) Follow(ctx context.Context, turn Turn, deliver func(reply string) error) error {
	prompt := Prompt{Label: turn.Label, Session: turn.Session, Desk: approval.DeskFree, Question: approval.Question{
		Origin: approval.FromTurn, Action: "Finished", Context: turn.Changes,
		LifetimeMillis: turn.Lifetime.Milliseconds(),
		Details:        strings.ToValidUTF8(turn.Message[max(0, len(turn.Message)-approval.MaxDetailsBytes):], ""),
	}}
	if turn.HoldsDesk {
		prompt.Desk = approval.DeskHeld
	}
	if turn.Silent {
		prompt.Action = approval.SilentTurn
	}
	wait, err := c.ask(ctx, prompt)
	for err == nil && wait.View.Resolution == approval.Responded {
		var taken Reply
		// Taking the reply is recorded first, so that the broker never says of one that ran that it did not arrive.
		taken, err = c.call(ctx, ticketCall(OpStart, wait.Ticket))
		if fault.Is(err, fault.BrokerUnavailable) {
			err = c.Await(ctx, wait)
			continue
		}
		if err == nil && !taken.First {
			err = errReplyGivenUp
		}
		if err == nil {
			err = deliver(*wait.View.ResponseText)
		}
		wait.HandOver(err == nil)
		return err
	}
	if err == nil {
		wait.HandOver(true)
	}
	return err
}

var errReplyGivenUp = errors.New("the reply came while the broker could not reach this hook, and is not passed on")

// Notify sends a message that needs no answer, and returns once a chat has taken it.
func (c *Client) Notify(ctx context.Context, message approval.Question) error {
	const lifetime = 2 * time.Minute
	message.Origin, message.LifetimeMillis = approval.FromNotify, lifetime.Milliseconds()
	view, err := c.Ask(ctx, Prompt{Question: message})
	switch {
	case err != nil || view.Resolution == approval.Sent:
		return err
	case view.NeverArrived():
		return view.DeliveryError
	default:
		return fault.New(fault.NotDelivered, "the message was %s before any chat took it", view.Resolution)
	}
}
