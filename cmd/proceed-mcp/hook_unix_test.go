//go:build unix

package main

import (
	"syscall"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

// The cause shows that the hook's own deadline ended the wait, and not one of the link's longer ones.
func TestAFrozenBrokerDoesNotHoldAHook(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), hookPoints()["gemini"]
	waiting := startHook(r, point.event, "gemini", "--expires", "3s")
	r.Card("Run: make")
	broker := r.Broker().Cmd.Process
	r.Check(broker.Signal(syscall.SIGSTOP))
	defer func() { r.Check(broker.Signal(syscall.SIGCONT)) }()
	point.wantFailsClosed(t, r.Feed(point.event, "hook", "gemini", "--expires", "1s"), "did not answer by the deadline")
	point.wantFailsClosed(t, r.Wait(waiting), "did not answer by the deadline")
}
