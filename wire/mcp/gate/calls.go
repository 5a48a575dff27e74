package gate

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	maxCalls     = 40_000
	maxHeldBytes = 256 << 20
)

// call is a request from the client that has no response yet.
type call struct {
	id     jsontext.Value
	key    string
	method string
	// ctx ends when nobody waits for the response.
	ctx    context.Context
	cancel context.CancelCauseFunc

	// The rest is guarded by calls.mu.
	heldBytes int
	forwarded bool
	// progressKey is set once the gate has reported progress on this call itself.
	progressKey string
}

// calls is the table of open calls. Whoever removes a call from it answers that call, so each gets one response.
type calls struct {
	// holders counts the goroutines that hold a call.
	holders sync.WaitGroup

	mu        sync.Mutex
	open      map[string]*call
	progress  map[string]float64 // by token: the last value that the client got
	heldBytes int
	closed    bool
}

var (
	errIDInUse   = errors.New("this id belongs to a request that is still open")
	errStopping  = errors.New("the gate is stopping")
	errCancelled = errors.New("the client cancelled it")
)

// admit adds a request to the table. Its context ends with parent at the latest.
func (t *calls) admit(parent context.Context, request *jsonrpc.Message) (*call, error) {
	c := &call{
		id: request.ID.Clone(), key: jsonrpc.Key(request.ID), method: request.Method, heldBytes: len(request.Raw),
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.closed:
		return nil, errStopping
	case t.open[c.key] != nil:
		return nil, errIDInUse
	case len(t.open) >= maxCalls || t.heldBytes+c.heldBytes > maxHeldBytes:
		return nil, fault.New(fault.LimitExceeded,
			"the gate holds its limit of 40,000 calls or 256 MiB; wait for some to end")
	case t.open == nil:
		t.open, t.progress = map[string]*call{}, map[string]float64{}
	}
	c.ctx, c.cancel = context.WithCancelCause(parent)
	t.open[c.key], t.heldBytes = c, t.heldBytes+c.heldBytes
	return c, nil
}

// hold runs holder on a goroutine. Shutdown waits for those that started before close.
func (t *calls) hold(holder func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		go holder()
	} else {
		t.holders.Go(holder)
	}
}

func (t *calls) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
}

// forward calls send unless the call has ended. A cancellation comes wholly before it or wholly after.
func (t *calls) forward(c *call, send func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	t.heldBytes, c.heldBytes, c.forwarded = t.heldBytes-c.heldBytes, 0, true
	return send()
}

// remove reports whether the call was still open.
func (t *calls) remove(c *call) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.removeLocked(c)
}

func (t *calls) removeLocked(c *call) bool {
	if t.open[c.key] != c {
		return false
	}
	c.cancel(nil)
	delete(t.open, c.key)
	delete(t.progress, c.progressKey)
	t.heldBytes -= c.heldBytes
	return true
}

// answered removes the forwarded call with this id and returns its method, or "" if there is none.
// Held means that the id belongs to a call that the server has not seen, and so cannot be answering.
func (t *calls) answered(id jsontext.Value) (method string, held bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.open[jsonrpc.Key(id)]
	if c == nil || !c.forwarded {
		return "", c != nil
	}
	t.removeLocked(c)
	return c.method, false
}

// end removes the call with this id, and reports whether the server had not seen it.
func (t *calls) end(id jsontext.Value, cause error) (held bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.open[jsonrpc.Key(id)]
	if c == nil {
		return false
	}
	c.cancel(cause)
	t.removeLocked(c)
	return !c.forwarded
}

func (t *calls) removeForwarded() (removed []*call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.open {
		if c.forwarded && t.removeLocked(c) {
			removed = append(removed, c)
		}
	}
	return removed
}
