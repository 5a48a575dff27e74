package hook

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
)

const (
	watchInterval = 250 * time.Millisecond
	// noticeDelay spares the desk a notice where a grant answers at once.
	noticeDelay = 1500 * time.Millisecond
	// reviewedPromptLapse is less than a classifier's prompt stays open before the host denies the call by itself.
	// After that, a prompt that closes is no sign of the person.
	reviewedPromptLapse = 90 * time.Second
)

var (
	errOverdue = errors.New("the broker did not answer by the deadline; the person who approves needs to check " +
		"proceed-mcp serve")
	errHostGone = errors.New("the agent has exited")
)

// wait runs a call to the broker until the deadline, the agent's end, or an act of the person at the desk.
func (h Hook) wait(ctx context.Context, e *agent.Event, call func(context.Context, Broker) error) error {
	broker, err := h.Connect()
	if err != nil {
		return err
	}
	if h.BeforeWait != nil {
		h.BeforeWait()
	}
	bounded, cancel := context.WithDeadlineCause(context.WithoutCancel(ctx), h.Deadline.Add(expiryGrace), errOverdue)
	defer cancel()
	watched, stop := context.WithCancelCause(bounded)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	id := e.Process()
	if !process.Running(id) {
		id = 0 // From a container, the hook cannot see the agent.
	}
	e.Process = func() int { return id }
	actedAtDesk := func() bool { return false }
	if e.WatchDesk != nil {
		actedAtDesk = e.WatchDesk()
	}
	watcher.Go(func() { stop(catchPanic(func() error { return h.watch(ctx, watched, e, actedAtDesk) })) })

	err = call(watched, broker)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errInterrupted
	case watched.Err() != nil:
		return context.Cause(watched)
	default:
		return err
	}
}

// watch returns why the agent no longer waits for the hook. For some hosts it learns that from their logs.
// Those formats may change, so they can only withdraw a question, and never approve one.
func (h Hook) watch(signalled, call context.Context, e *agent.Event, actedAtDesk agent.DeskCheck) error {
	start := time.Now()
	promptClosed := func() error {
		if e.Reviewed && time.Since(start) > reviewedPromptLapse {
			return errInterrupted
		}
		return link.ErrAnsweredAtDesk
	}
	for tick, notice := time.Tick(watchInterval), time.After(noticeDelay); ; {
		select {
		case <-call.Done():
			return nil
		case <-signalled.Done():
			if e.SignalsDesk {
				return promptClosed()
			}
			return errInterrupted
		case <-notice:
			_ = agent.PrintLine(h.Out, e.WaitNotice) // The verdict's own write reports a closed output.
		case <-tick:
		}
		if h.hostGone(e) {
			return errHostGone
		}
		if actedAtDesk() {
			return promptClosed()
		}
	}
}

// hostGone also asks about the process that the host names, since a shell between the two outlives the agent.
func (h Hook) hostGone(e *agent.Event) bool {
	return os.Getppid() != h.parent || e.Process() != 0 && !process.Running(e.Process())
}
