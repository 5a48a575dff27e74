package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// remote speaks Streamable HTTP. The SDK's transport cannot relay: it re-encodes messages, and
// without its own client it sends no version header, opens no GET stream and mirrors no arguments.
type remote struct {
	*endpoint
	upstream *Upstream
	incoming chan []byte
	ctx      context.Context // ends at close
	stop     context.CancelFunc
	requests sync.WaitGroup

	mu      sync.Mutex // guards session
	session *session
	renewal sync.Mutex // held while a lapsed session is replaced
	// invalidTools holds the names that were warned about.
	invalidTools sync.Map
}

func newRemote(target *servers.Target, upstream *Upstream) *remote {
	r := &remote{endpoint: newEndpoint(target), upstream: upstream, incoming: make(chan []byte), session: &session{}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *remote) read(receive receiver) error {
	for {
		select {
		case text := <-r.incoming:
			eachMessage(text, func(_ []byte, message *jsonrpc.Message, err error) {
				r.redactError(message)
				receive(message, err)
			})
		case <-r.ctx.Done():
			return errors.New("is disconnected")
		}
	}
}

func (r *remote) deliver(text []byte) {
	select {
	case r.incoming <- text:
	case <-r.ctx.Done():
	}
}

// write posts ordinary requests concurrently, so that calls overlap.
// It waits for anything else, to keep the handshake in order.
func (r *remote) write(ctx context.Context, message *jsonrpc.Message) {
	switch {
	case message.IsRequest() && message.Method == jsonrpc.Initialize:
		agreed, result := r.handshake(ctx, message)
		if agreed != nil {
			r.setSession(agreed)
		}
		r.deliverOutcome(ctx, message, result)
	case message.IsRequest():
		r.requests.Go(func() { r.deliverOutcome(ctx, message, r.request(ctx, message)) })
	default:
		in := r.current()
		if err := r.notify(message, in); err != nil && r.ctx.Err() == nil {
			r.upstream.warn("server %q did not take a notification or a response: %v", r.upstream.label, err)
		} else if message.Method == jsonrpc.Initialized {
			r.listen(in)
		}
	}
}

func (r *remote) deliverOutcome(ctx context.Context, request *jsonrpc.Message, result outcome) {
	if result.err != nil {
		result.answer = jsonrpc.NewError(request.ID, jsonrpc.CodeInternal,
			fmt.Sprintf("server %q: %v", r.upstream.label, result.err)).Raw
	}
	if ctx.Err() == nil {
		r.deliver(result.answer)
	}
}

func (r *remote) notify(message *jsonrpc.Message, in *session) error {
	if message.Method == jsonrpc.Cancelled && in.hello == nil {
		return nil // without a handshake, dropping the request's stream is the cancellation
	}
	ctx, cancel := context.WithTimeoutCause(r.ctx, ExchangeTimeout, ErrSilent)
	defer cancel()
	response, err := r.send(ctx, http.MethodPost, message.Raw, routingHeaders(message), in)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return statusError(response, message)
	}
	return nil
}

func (r *remote) request(ctx context.Context, request *jsonrpc.Message) outcome {
	meta := jsonrpc.Member(request.Params, "_meta")
	version := jsonrpc.Version(meta)
	if version == "" {
		return r.requestInSession(ctx, request, r.current())
	}
	in := &session{version: version}
	if r.current().hello == nil {
		r.setSession(in)
	}
	if request.Method == jsonrpc.CallTool {
		return r.callWithHeaders(ctx, request, meta, in)
	}
	result := r.exchange(ctx, request, routingHeaders(request), in)
	if request.Method == jsonrpc.ListTools && result.err == nil {
		result.answer = servers.FilterTools(result.answer, r.hasValidHeaders)
	}
	return result
}

func (r *remote) close(flush flusher) {
	finished := make(chan struct{})
	go func() {
		if flush(answerGrace) {
			r.requests.Wait()
		}
		close(finished)
	}()
	closesWithin(answerGrace, finished)
	r.stop()
	if in := r.current(); in.id != "" {
		ctx, cancel := context.WithTimeout(context.Background(), signalGrace)
		defer cancel()
		if response, err := r.send(ctx, http.MethodDelete, nil, nil, in); err == nil {
			response.Body.Close()
		}
	}
	r.client.CloseIdleConnections()
}
