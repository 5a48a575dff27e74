//go:build unix

package hook_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// The cause shows that the hook's own deadline ended the wait, and not one of the link's longer ones.
func TestAFrozenBrokerDoesNotHoldAHook(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), e2etest.HookPoints()["gemini"]
	waiting := e2etest.StartHook(r, point.Event, "gemini", "--expires", "3s")
	r.Card("Run: make")
	broker := r.Broker().Cmd.Process
	r.Check(broker.Signal(syscall.SIGSTOP))
	defer func() { r.Check(broker.Signal(syscall.SIGCONT)) }()
	point.WantFailsClosed(t, r.Feed(point.Event, "hook", "gemini", "--expires", "1s"), "did not answer by the deadline")
	point.WantFailsClosed(t, r.Wait(waiting), "did not answer by the deadline")
}

func TestHookGivesItsVerdictWhateverBecomesOfStderr(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for name, spoil := range map[string]func(reader, writer *os.File){
		"closed": func(reader, _ *os.File) { reader.Close() },
		"full": func(_, writer *os.File) {
			r.Check(writer.SetWriteDeadline(time.Now().Add(50 * time.Millisecond)))
			_, _ = writer.Write(make([]byte, 4<<20)) // It stops when the pipe is full.
		},
	} {
		reader, writer, err := os.Pipe()
		r.Check(err)
		spoil(reader, writer)
		for _, args := range [][]string{{"hook", "gemini"}, {"hook", "gemini", "--typo"}} {
			hook := r.Command(args...)
			hook.Stdin, hook.Stderr = strings.NewReader(e2etest.HookPoints()["gemini"].Event), writer
			if verdict, err := hook.Output(); err != nil || !strings.Contains(string(verdict), `"deny"`) {
				t.Errorf("%v with stderr %s: %q, %v", args, name, verdict, err)
			}
		}
		reader.Close()
		writer.Close()
	}
}
