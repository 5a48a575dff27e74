// Package hook answers the events of a coding agent. It asks the person about tool calls, tells the broker
// where the person is, and carries their reply to an agent that has finished.
//
// It names no agent: an agent.Host turns what its agent sent into an event and an act. Start at Hook.Answer.
package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
)

const (
	// Overrun is how long after its deadline a hook may still run.
	Overrun = 2 * time.Second
	// expiryGrace is the broker's time to report the expiry. The rest of Overrun is for withdrawing the question.
	expiryGrace = 1200 * time.Millisecond
)

// ErrWake asks for exit code 2, at which the agent hands its model what the hook wrote to stderr.
var ErrWake = errors.New("the agent is to be woken")

var errInterrupted = errors.New("the hook was interrupted")

// DefaultLifetime ends 10 s before the host's default timeout, at which the host would go on without a verdict.
func DefaultLifetime(host agent.Host) time.Duration { return host.Timeout() - 10*time.Second }

// Broker is the hook's side of the link, for questions. All else goes through package checkin.
type Broker interface {
	// Owner is who asks.
	Owner() string
	Ask(ctx context.Context, prompt link.Prompt) (approval.View, error)
}

// Hook answers one event.
type Hook struct {
	Host agent.Host
	// Guard asks about risky calls, and Changes about all but reading. With neither, the hook asks about every call.
	Guard, Changes bool
	// Installed reports whether the agent's own settings have our hooks, and the guard among them. It may be nil.
	Installed func() (hooked, guard bool)
	// ServerDigest stands for an MCP server's entry in the agent's settings, to which a grant for its tools is tied.
	// It may be nil.
	ServerDigest func(project, server string) string
	// Follow sends the end of a turn to the person, and waits for a reply.
	Follow bool
	// Watch waits for an end of the turn that no event announces, and does nothing else.
	Watch    bool
	StateDir string
	Deadline time.Time
	// Connect is called only when it is needed, since the guard passes most calls without the broker.
	Connect func() (Broker, error)
	// Checkin has the rules and the person's orders. It never keeps a harmless call waiting for the broker.
	Checkin *checkin.Client
	// BeforeWait, if set, is called before each wait for the broker.
	BeforeWait func()
	agent.Streams

	// parent is the parent process when the hook started. Another one means that the agent has exited.
	parent int
}

// Answer reads an event and writes what the host is to do, if anything. An error other than ErrWake is for the log:
// whatever went wrong, what was written is safe.
func (h Hook) Answer(ctx context.Context) error {
	h.parent = os.Getppid()
	e, err := h.read(ctx)
	if e.Kind != agent.UnknownEvent && !e.IsToolCall() {
		if err != nil || e.Kind == agent.ForeignEvent {
			return nil
		}
		if h.Watch {
			return catchPanic(func() error { return h.watchTurn(ctx, e) })
		}
		return catchPanic(func() error { return h.noteActivity(ctx, e) })
	}
	decided := refusal(err)
	if err == nil {
		decided, err = h.decide(ctx, e)
	}
	return errors.Join(err, agent.PrintLine(h.Out, h.Host.Reply(e, decided)))
}

// read keeps the deadline even if the input never ends. With an error, the event holds what could be read.
func (h Hook) read(ctx context.Context) (*agent.Event, error) {
	e, done := &agent.Event{}, make(chan error, 1)
	go func() { done <- catchPanic(func() error { return e.Read(h.Host, h.In) }) }()
	select {
	case err := <-done:
		return e, err
	case <-time.After(time.Until(h.Deadline)):
		return &agent.Event{}, errors.New("the event did not arrive on standard input in time")
	case <-ctx.Done():
		return &agent.Event{}, errInterrupted
	}
}

// catchPanic turns a panic into an error, since most hosts run the tool when its hook crashes.
func catchPanic(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return step()
}
