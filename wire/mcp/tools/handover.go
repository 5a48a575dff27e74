package tools

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
)

// handOvers watches the server's output for outcomes, because the SDK does not tell a handler
// whether its result was written: after a cancellation it may be dropped, or written to nobody.
type handOvers struct {
	mutex    sync.Mutex
	expected map[string][]*handOver
}

type handOver struct {
	live context.Context
	// before runs ahead of the write, since the client may call again the moment it has the result.
	before func()
	report func(received bool)
}

func (h *handOvers) expect(live context.Context, decisionID string, before func(), report func(received bool)) {
	expected := &handOver{live, before, report}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.expected == nil {
		h.expected = map[string][]*handOver{}
	}
	h.expected[decisionID] = append(h.expected[decisionID], expected)
	context.AfterFunc(live, func() {
		if h.claim(decisionID, func(other *handOver) bool { return other == expected }) != nil {
			report(false)
		}
	})
}

func (h *handOvers) claim(decisionID string, wanted func(*handOver) bool) *handOver {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	list := h.expected[decisionID]
	i := slices.IndexFunc(list, wanted)
	if i < 0 {
		return nil
	}
	claimed := list[i]
	h.expected[decisionID] = slices.Delete(list, i, i+1)
	if len(list) == 1 {
		delete(h.expected, decisionID)
	}
	return claimed
}

// watched is an output, and who watches it.
type watched struct {
	output io.Writer
	*handOvers
}

// Write takes one whole frame.
func (h watched) Write(frame []byte) (int, error) {
	var claimed []*handOver
	// Inside a JSON string these quotes would be escaped, so no caller's text can match.
	for _, rest := range bytes.Split(frame, []byte(`"decision_id":"`))[1:] {
		decisionID, _, _ := bytes.Cut(rest, []byte(`"`))
		live := h.claim(string(decisionID), func(other *handOver) bool { return other.live.Err() == nil })
		if live != nil {
			live.before()
			claimed = append(claimed, live)
		}
	}
	written, err := h.output.Write(frame)
	for _, live := range claimed {
		live.report(err == nil)
	}
	return written, err
}

// Close leaves the output open: it is the process's own.
func (watched) Close() error { return nil }
