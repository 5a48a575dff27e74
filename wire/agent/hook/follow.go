package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/wire/link"
)

// deliveryTimeout is how long a host has to take a reply.
const deliveryTimeout = 20 * time.Second

// TakeOverHint is what the desk shows while the hook holds it.
const TakeOverHint = "Waiting for your reply in the chat. Press Esc to take over here."

// replyMark starts each reply. It tells the prompt that a reply causes from one that was typed,
// and keeps a leading / or ! from being taken for a command.
const replyMark = "[Reply from the chat] "

// turn is the end of an agent's turn.
type turn struct {
	message string
	// holdsDesk means that the host takes no typing while the hook waits.
	holdsDesk bool
	// wakes means that the hook must end with ErrWake once it has delivered.
	wakes bool
	// deliver makes a text the agent's next instruction.
	deliver func(ctx context.Context, text string) error
}

// follow offers the person the agent's last message, and gives the agent their reply.
func (h Hook) follow(ctx context.Context, e *event, ended turn) error {
	finished := link.Turn{Session: h.session(e), Label: e.label(), Message: ended.message, Lifetime: time.Until(h.Deadline), HoldsDesk: ended.holdsDesk}
	delivered := false
	err := h.wait(ctx, e, func(ctx context.Context, broker Broker) error {
		return broker.Follow(ctx, finished, func(reply string) error {
			if h.hostGone(e) {
				return errHostGone
			}
			ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
			defer cancel()
			err := ended.deliver(ctx, replyMark+reply)
			delivered = err == nil
			return err
		})
	})
	switch {
	case delivered && ended.wakes:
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

// heldTurn is for a host that waits for the hook. The hook refuses to let it stop, and gives the reply as the reason.
func heldTurn(message string, s Streams, refuseToStop decision) turn {
	return turn{message: message, holdsDesk: true, deliver: func(_ context.Context, text string) error {
		return printLine(s.Out, encode(decisionReply{refuseToStop, text}))
	}}
}

// parentRunsOnePrompt recognises a run with -p, which a script waits for, where the host gives no other sign of it.
func parentRunsOnePrompt() bool {
	line, _ := exec.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(os.Getppid())).Output() // Without ps, no run is recognised.
	return slices.ContainsFunc(strings.Fields(string(line)), func(word string) bool {
		return word == "-p" || word == "--prompt" || strings.HasPrefix(word, "--prompt=")
	})
}
