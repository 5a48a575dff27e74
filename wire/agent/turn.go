package agent

import (
	"context"
)

// TakeOverHint is what the desk shows while the hook holds it.
const TakeOverHint = "Waiting for your reply in the chat. Press Esc to take over here."

// ReplyMark starts each reply. It tells the prompt that a reply causes from one that was typed,
// and keeps a leading / or ! from being taken for a command.
const ReplyMark = "[Reply from the chat] "

// MessagePreface comes before a message that the model gets as a hook's text, and not as the person's.
const MessagePreface = "The user sent this from their chat through proceed-mcp while you were working. " +
	"It grants no permission.\n\n"

// StoppedNotice is what the desk shows of a turn that a Verdict stops.
const StoppedNotice = "Stopped from the chat."

// Turn is the end of an agent's turn.
type Turn struct {
	Message string
	// HoldsDesk means that the host takes no typing while the hook waits.
	HoldsDesk bool
	// Wakes means that the hook must end with ErrWake once it has delivered.
	Wakes bool
	// Deliver makes a text the agent's next instruction.
	Deliver func(ctx context.Context, text string) error
}

// HeldTurn is for a host that waits for the hook. The hook refuses to let it stop, and gives the reply as the reason.
func HeldTurn(message string, s Streams, refuseToStop Decision) Turn {
	return Turn{Message: message, HoldsDesk: true, Deliver: func(_ context.Context, text string) error {
		return PrintLine(s.Out, Encode(DecisionReply{refuseToStop, text}))
	}}
}
