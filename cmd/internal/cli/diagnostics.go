package cli

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"proceed-mcp/wire/backlog"
)

const (
	diagnosticsBytes = 1 << 20
	// orderTimeout is how long text waits to stay in order with stdout.
	orderTimeout = 100 * time.Millisecond
	// lossTimeout is how long text waits where it would otherwise be lost. It outlasts a busy machine's pauses.
	lossTimeout = 750 * time.Millisecond
)

// diagnostics is the only way to stderr. A reader that has stopped or gone can neither hold the process nor end it.
var diagnostics diagnosticsWriter

type diagnosticsWriter struct {
	used atomic.Bool
	// behind is set once orderTimeout has passed in vain, and stalled once lossTimeout has.
	behind, stalled atomic.Bool
	droppedBytes    atomic.Int64
}

var stderrBacklog = sync.OnceValue(func() backlog.Writer {
	surviveClosedOutput()
	return backlog.NewWriter(os.Stderr, diagnosticsBytes)
})

// warn prints one diagnostic.
func warn(format string, args ...any) {
	fmt.Fprintf(&diagnostics, "proceed-mcp: "+format+"\n", args...)
}

// Write waits for a reader that keeps up, so that text stays in order with stdout and a burst loses nothing.
// It runs into each timeout only once, until the reader has caught up.
func (d *diagnosticsWriter) Write(text []byte) (int, error) {
	if waiting := stderrBacklog().Bytes(); waiting == 0 {
		d.behind.Store(false)
		d.stalled.Store(false)
	} else if waiting+len(text) > diagnosticsBytes {
		awaitStderr(lossTimeout, &d.stalled)
	}
	d.add(text)
	awaitStderr(orderTimeout, &d.behind)
	return len(text), nil
}

func awaitStderr(timeout time.Duration, timedOut *atomic.Bool) {
	if !timedOut.Load() && !stderrBacklog().Flush(timeout) {
		timedOut.Store(true)
	}
}

// add never waits. Text that finds the backlog full is dropped, and the next that fits says so.
func (d *diagnosticsWriter) add(text []byte) {
	dropped, whole := d.droppedBytes.Swap(0), text
	if dropped > 0 {
		whole = fmt.Appendf(nil,
			"proceed-mcp: %d bytes are missing here, because stderr was not being read\n%s", dropped, text)
	}
	if _, err := stderrBacklog().Write(whole); errors.Is(err, backlog.ErrFull) {
		d.droppedBytes.Add(dropped + int64(len(text)))
	}
	d.used.Store(true)
}

// flush gives the last diagnostics a moment before the process exits.
func (d *diagnosticsWriter) flush() {
	if d.used.Load() {
		awaitStderr(lossTimeout, &d.stalled)
	}
}
