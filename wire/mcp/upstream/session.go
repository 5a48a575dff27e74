package upstream

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// probeTimeout bounds the ping that asks whether a session still exists.
const probeTimeout = 5 * time.Second

// session is what a handshake agreed. Without a handshake it holds only the version last named.
type session struct {
	id, version string
	hello       *jsonrpc.Message // the initialize request, to repeat when the server forgets the session
}

func (r *remote) current() *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.session
}

func (r *remote) setSession(agreed *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session = agreed
}

// handshake returns a nil session unless the server agreed to one.
func (r *remote) handshake(ctx context.Context, hello *jsonrpc.Message) (*session, outcome) {
	ctx, cancel := context.WithTimeoutCause(ctx, ExchangeTimeout, ErrSilent)
	defer cancel()
	agreed := &session{hello: hello}
	result := r.exchange(ctx, hello, nil, agreed)
	agreed.version = jsonrpc.MemberText(jsonrpc.Member(result.answer, "result"), "protocolVersion")
	if agreed.version == "" {
		return nil, result
	}
	return agreed, result
}

var errSessionLapsed = errors.New("it has forgotten this session and has not agreed to a new one, " +
	"so the request did not run; try again later")

// requestInSession outlasts a restart of the server, and a session that timed out while a call waited for approval.
func (r *remote) requestInSession(ctx context.Context, request *jsonrpc.Message, in *session) outcome {
	result := r.exchange(ctx, request, routingHeaders(request), in)
	lapsed, didNotRun := r.hasLapsed(ctx, in, result)
	switch renewed := lapsed && r.renew(ctx, in); {
	case !didNotRun:
		return result
	case renewed:
		return r.exchange(ctx, request, routingHeaders(request), r.current())
	case result.status == http.StatusNotFound:
		return outcome{err: errSessionLapsed}
	}
	return result
}

// hasLapsed reports whether the server has lost the session, and whether that is surely why the request failed.
// The specification's sign is a 404. Servers use other refusals too, which a request that ran could also earn.
// So a ping follows. If it gets the very same refusal, the request was turned away before it ran.
func (r *remote) hasLapsed(ctx context.Context, in *session, result outcome) (lapsed, didNotRun bool) {
	switch {
	case in.hello == nil || !result.mayMeanLapse():
		return false, false
	case result.status == http.StatusNotFound && in.id != "" && !result.fromHandler:
		return true, true
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	ping := jsonrpc.NewRequest(jsonrpc.Quote(r.upstream.newID()), "ping", jsonrpc.Object())
	probe := r.exchange(ctx, ping, routingHeaders(ping), in)
	// A proxy gives the same 5xx for a server that died in the middle of a call as for one that is down.
	alike := probe.status == result.status && bytes.Equal(probe.failure, result.failure) &&
		result.status < http.StatusInternalServerError
	return probe.mayMeanLapse(), alike
}

func (o outcome) mayMeanLapse() bool {
	if o.status != http.StatusOK {
		return o.status >= http.StatusBadRequest && o.status != http.StatusTooManyRequests
	}
	failure := bytes.ToLower(o.failure)
	return bytes.Contains(failure, []byte("session")) || bytes.Contains(failure, []byte("initializ"))
}

// renew repeats the handshake, which a client on stdio does not know to do.
func (r *remote) renew(ctx context.Context, lapsed *session) bool {
	r.renewal.Lock()
	defer r.renewal.Unlock()
	if r.current() != lapsed {
		return true
	}
	agreed, _ := r.handshake(ctx, lapsed.hello)
	if agreed == nil || r.notify(jsonrpc.NewRequest(nil, jsonrpc.Initialized, jsonrpc.Object()), agreed) != nil {
		return false
	}
	r.setSession(agreed)
	r.upstream.ForgetTools()
	r.listen(agreed)
	return true
}
