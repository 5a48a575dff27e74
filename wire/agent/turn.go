package agent

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// TakeOverHint is what the desk shows while the hook holds it.
const TakeOverHint = "Waiting for your reply in the chat. Press Esc to take over here."

// ReplyMark starts each reply. It tells the prompt that a reply causes from one that was typed,
// and keeps a leading / or ! from being taken for a command.
const ReplyMark = "[Reply from the chat] "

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

// ParentRunsOnePrompt recognises a run with -p, which a script waits for, where the host gives no other sign of it.
func ParentRunsOnePrompt() bool {
	line, _ := exec.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(os.Getppid())).Output() // Without ps, no run is recognised.
	return slices.ContainsFunc(strings.Fields(string(line)), func(word string) bool {
		return word == "-p" || word == "--prompt" || strings.HasPrefix(word, "--prompt=")
	})
}
