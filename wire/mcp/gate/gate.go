// Package gate relays MCP between one client and one server, and holds tool calls until a person approves them.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/backlog"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
	"proceed-mcp/wire/mcp/upstream"
)

// Gate is one gate's settings.
type Gate struct {
	Server *permit.Server
	Caller *permit.Caller
	Broker permit.Broker
	// Lifetime is how long a question stays open.
	Lifetime time.Duration
	// MaxWait, if not zero, is how long a call waits before it tells its caller to repeat it.
	// Some clients get a limit anyway.
	MaxWait time.Duration
	Warn    upstream.Warn
}

// relay is a running gate.
type relay struct {
	Gate
	calls     calls
	line      permit.Line
	questions *questions
	// session is the MCP session that the relay serves over HTTP, if any.
	session string
	// callerIsValid, when set, says whether the caller of a request may still have it run.
	callerIsValid func(id jsontext.Value) bool
	// ctx ends when the client or the server goes. That ends every held call and question too.
	ctx  context.Context
	stop context.CancelCauseFunc

	// clientName is from the handshake. Only the reader of the client's messages uses it.
	clientName string

	// replies holds the gate's own answers until the client reads them.
	replies  *backlog.Queue[byte]
	warnOnce sync.Once
	writing  sync.Mutex
	client   io.Writer
}

var errClientLeft = errors.New("the client left, or the gate was stopped")

const maxUnreadReplies = 16 << 20

// shutdownTimeout is how long the last errors and withdrawals may take, since a client may have stopped reading.
const shutdownTimeout = 500 * time.Millisecond

// Serve relays until the client leaves or ctx ends, which is no error, or until the server ends. It closes the server.
func (g Gate) Serve(ctx context.Context, fromClient io.Reader, toClient io.Writer) error {
	r := g.newRelay(toClient)
	r.questions = newQuestions(r.ctx, false)
	go func() {
		_ = jsonrpc.ReadLines(fromClient, r.fromClient) // however it ends, the client is gone
		r.stop(errClientLeft)
	}()
	return r.run(ctx)
}

func (g Gate) newRelay(toClient io.Writer) *relay {
	r := &relay{Gate: g, client: toClient}
	r.replies = backlog.New(maxUnreadReplies, func(lines []byte) error {
		r.writeToClient(lines[:len(lines)-1])
		return nil
	})
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	return r
}

func (r *relay) run(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { r.stop(errClientLeft) })()
	go func() { r.stop(r.Server.Listen(r.fromServer)) }()

	<-r.ctx.Done()
	cause := context.Cause(r.ctx)
	r.calls.close()
	r.Server.Close()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		<-r.Server.Ended()
		for _, open := range r.calls.removeForwarded() {
			r.writeToClient(jsonrpc.NewError(open.id, jsonrpc.CodeInternal,
				fmt.Sprintf("no answer came, because %v; the request may have been carried out", cause)).Raw)
		}
		r.calls.holders.Wait()
		if !r.questions.shared {
			r.questions.askers.Wait()
		}
		r.replies.AwaitAtMost(0)
	}()
	select {
	case <-finished:
	case <-time.After(shutdownTimeout):
	}
	if errors.Is(cause, errClientLeft) {
		return nil
	}
	return cause
}

// queueReply never waits. A blocked reader of the client's messages would miss a cancellation,
// and the cancelled call could still run. A client that lets too much go unread counts as gone.
func (r *relay) queueReply(raw []byte) {
	if r.replies.Add(len(raw)+1, append(raw, '\n')...) != nil {
		r.stop(errClientLeft)
	}
}

// writeToClient writes one message to the client.
func (r *relay) writeToClient(raw []byte) {
	r.writing.Lock()
	defer r.writing.Unlock()
	if err := jsonrpc.WriteLine(r.client, raw); err != nil {
		r.stop(errClientLeft)
	}
}
