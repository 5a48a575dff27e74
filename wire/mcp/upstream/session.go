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

func (r *remote) adopt(agreed *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session = agreed
}

// shakeHands returns a nil session unless the server agreed to one.
func (r *remote) shakeHands(ctx context.Context, hello *jsonrpc.Message) (*session, outcome) {
	ctx, cancel := context.WithTimeoutCause(ctx, ExchangeTimeout, ErrSilent)
	defer cancel()
	agreed := &session{hello: hello}
	result := r.exchange(ctx, hello, nil, agreed)
	if agreed.version = jsonrpc.MemberText(jsonrpc.Member(result.answer, "result"), "protocolVersion"); agreed.version == "" {
		return nil, result
	}
	return agreed, result
}

var errSessionLapsed = errors.New("it has forgotten this session and has not agreed to a new one, so the request did not run; try again later")

// requestInSession outlasts a restart of the server, and a session that timed out while a call waited for approval.
func (r *remote) requestInSession(ctx context.Context, request *jsonrpc.Message, in *session) outcome {
	result := r.exchange(ctx, request, routing(request), in)
	lapsed, unrun := r.hasLapsed(ctx, in, result)
	switch renewed := lapsed && r.renew(ctx, in); {
	case !unrun:
		return result
	case renewed:
		return r.exchange(ctx, request, routing(request), r.current())
	case result.status == http.StatusNotFound:
		return outcome{err: errSessionLapsed}
	}
	return result
}

// hasLapsed reports whether the server has lost the session, and whether that is surely why the request failed.
// The specification's sign is a 404. Servers use other refusals too, which a request that ran could also earn.
// So a ping follows: only if it is turned away in the same words did the request get no further than the ping.
func (r *remote) hasLapsed(ctx context.Context, in *session, result outcome) (lapsed, unrun bool) {
	switch {
	case in.hello == nil || !result.mayMeanLapse():
		return false, false
	case result.status == http.StatusNotFound && in.id != "" && !result.fromHandler:
		return true, true
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	ping := jsonrpc.NewRequest(jsonrpc.Quote(r.owner.newID()), "ping", jsonrpc.Object())
	probe := r.exchange(ctx, ping, routing(ping), in)
	// A proxy gives the same 5xx for a server that died in the middle of a call as for one that is down.
	alike := probe.status == result.status && bytes.Equal(probe.complaint, result.complaint) && result.status < http.StatusInternalServerError
	return probe.mayMeanLapse(), alike
}

func (o outcome) mayMeanLapse() bool {
	if o.status != http.StatusOK {
		return o.status >= http.StatusBadRequest && o.status != http.StatusTooManyRequests
	}
	complaint := bytes.ToLower(o.complaint)
	return bytes.Contains(complaint, []byte("session")) || bytes.Contains(complaint, []byte("initializ"))
}

// renew repeats the handshake, which a client on stdio does not know to do.
func (r *remote) renew(ctx context.Context, lapsed *session) bool {
	r.renewal.Lock()
	defer r.renewal.Unlock()
	if r.current() != lapsed {
		return true
	}
	agreed, _ := r.shakeHands(ctx, lapsed.hello)
	if agreed == nil || r.notify(jsonrpc.NewRequest(nil, jsonrpc.Initialized, jsonrpc.Object()), agreed) != nil {
		return false
	}
	r.adopt(agreed)
	r.owner.ForgetTools()
	go r.listen(agreed)
	return true
}
