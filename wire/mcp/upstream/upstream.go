// Package upstream connects to the MCP server behind gate and hosted, at the level of whole messages.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/backlog"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// Warn prints one diagnostic.
type Warn func(format string, args ...any)

// receiver takes a message, or with an error as much of one as could be read.
type receiver func(message *jsonrpc.Message, unreadable error)

// flusher waits, for at most timeout, until every queued message has been written.
type flusher func(timeout time.Duration) bool

// transport carries messages. One goroutine reads, and one at a time writes.
type transport interface {
	// read passes on what the server sends, one message at a time, and returns why it ended.
	read(receive receiver) error
	// write sends one message. A request's ctx ends when nobody waits for its response.
	write(ctx context.Context, message *jsonrpc.Message)
	// close ends the server or the session within two seconds.
	close(flush flusher)
}

const (
	maxQueuedBytes = 256 << 20
	// entryBytes is what a queued message costs beside its text, so that tiny messages fill the queue too.
	entryBytes = 256
)

// queued is a message that waits for the server to take it.
type queued struct {
	ctx           context.Context
	message       *jsonrpc.Message
	onlyIfAwaited bool
}

// Upstream is one connection to a server.
type Upstream struct {
	label     string
	warn      Warn
	transport transport
	queue     *backlog.Queue[queued]
	catalog   catalog
	ended     chan struct{}
	endedBy   error
	closing   sync.Once

	// idPrefix keeps our own requests apart from those that are relayed.
	idPrefix string
	lastID   atomic.Int64
	mu       sync.Mutex
	awaited  map[string]chan *jsonrpc.Message
}

// Open starts a local server, or prepares to dial a remote one. The caller must Listen, and Close.
// A local server's stderr is copied to stderr, which must not block for long.
func Open(target *servers.Target, warn Warn, stderr io.Writer) (*Upstream, error) {
	u := newUpstream(target.Label, warn)
	if target.URL != nil {
		u.transport = newRemote(target, u)
		return u, nil
	}
	child, err := startProcess(target, warn, stderr)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument,
			"cannot start server %q: %v; check its command, or give its full path", target.Label, err)
	}
	u.transport = child
	return u, nil
}

func newUpstream(label string, warn Warn) *Upstream {
	u := &Upstream{
		label: label, warn: warn, ended: make(chan struct{}),
		idPrefix: "proceed-" + approval.RandomHex(8) + "-", awaited: map[string]chan *jsonrpc.Message{},
	}
	u.queue = backlog.New(maxQueuedBytes, u.write)
	return u
}

func (u *Upstream) write(batch []queued) error {
	for _, entry := range batch {
		if !entry.onlyIfAwaited || entry.ctx.Err() == nil {
			u.transport.write(entry.ctx, entry.message)
		}
	}
	return nil
}

func (u *Upstream) enqueue(entry queued) error {
	switch err := u.queue.Add(len(entry.message.Raw)+entryBytes, entry); {
	case errors.Is(err, backlog.ErrFull):
		return fault.New(fault.LimitExceeded, "the server has not read the last 256 MiB of messages; try again later")
	case err != nil:
		return errors.New("the connection to the server is closed")
	}
	return nil
}

// Listen calls deliver with each of the server's messages, in order, and returns why there are no more.
// A message is valid only during the call.
func (u *Upstream) Listen(deliver func(*jsonrpc.Message)) error {
	cause := u.transport.read(func(message *jsonrpc.Message, unreadable error) {
		u.receive(message, unreadable, deliver)
	})
	u.endedBy = fmt.Errorf("server %q %w", u.label, cause)
	close(u.ended)
	return u.endedBy
}

// eachMessage parses a message, or each one of a batch.
func eachMessage(text []byte, visit func(text []byte, message *jsonrpc.Message, err error)) {
	parse := func(_ string, text jsontext.Value) {
		message, err := jsonrpc.Parse(text)
		visit(text, message, err)
	}
	switch value := jsontext.Value(jsonrpc.Trim(text)); {
	case len(value) == 0:
	case value.Kind() == '[' && value.IsValid(jsonrpc.Lenient):
		_ = jsonrpc.Each(value, parse) // valid, as just checked
	default:
		parse("", value)
	}
}

func (u *Upstream) receive(message *jsonrpc.Message, err error, deliver func(*jsonrpc.Message)) {
	switch {
	case err != nil && message.ID != nil && message.IsResponse():
		message = jsonrpc.NewError(message.ID, jsonrpc.CodeInternal,
			fmt.Sprintf("server %q answered, but its answer cannot be passed on: %v", u.label, err))
	case err != nil && message.IsRequest():
		u.Notify(jsonrpc.NewError(message.ID, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("the request cannot be passed on: %v", err)))
		return
	case err != nil || !message.Versioned && message.ID == nil:
		u.warn("server %q sent something that is no MCP message, skipped", u.label)
		return
	}
	if message.Method == jsonrpc.ToolsChanged {
		u.ForgetTools()
	}
	if !message.IsResponse() || !u.claim(message) {
		deliver(message)
	}
}

// Send queues a message, which the caller must not change afterwards. It never waits, so its caller sees
// a cancellation even if the server has stopped reading. End ctx when nobody waits for the response.
func (u *Upstream) Send(ctx context.Context, message *jsonrpc.Message) error {
	return u.enqueue(queued{ctx: ctx, message: message})
}

// SendApproved is Send for a call that must not reach the server once ctx has ended.
func (u *Upstream) SendApproved(ctx context.Context, message *jsonrpc.Message) error {
	return u.enqueue(queued{ctx: ctx, message: message, onlyIfAwaited: true})
}

// Notify is Send for a notification or a response, whose sender cannot be told of a failure.
func (u *Upstream) Notify(message *jsonrpc.Message) {
	if err := u.Send(context.Background(), message); fault.Is(err, fault.LimitExceeded) {
		u.warn("a message for server %q is dropped: %v", u.label, err)
	}
}

// Ended is closed when Listen returns.
func (u *Upstream) Ended() <-chan struct{} { return u.ended }

// Close sends what is queued, gives the server a moment to answer, and ends it with its children.
func (u *Upstream) Close() {
	u.closing.Do(func() {
		u.queue.Close()
		u.transport.close(u.queue.Flush)
	})
}
