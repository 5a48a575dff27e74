package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	// refusalMemory is short, because the refusal of a call may have been about its arguments.
	refusalMemory = 5 * time.Minute
	maxRefusals   = 1000
	maxScopes     = 50
)

// refusal is a server's answer that only a new login can change.
type refusal struct {
	// login is the ID of the login that was turned away, or "" if there was none.
	login      string
	lacksScope bool
	scopes     []string
	ofTool     bool
	at         time.Time
}

func (*refusal) Error() string { return "a login is needed" }

// refusalIn returns nil for any other response.
func (l *Login) refusalIn(response *http.Response, login string) *refusal {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return nil
	}
	challenge, bearer := challengeOf(response)
	refused := &refusal{login: login, lacksScope: response.StatusCode == http.StatusForbidden, at: time.Now()}
	wantsKey := login == "" && !bearer && len(l.target.Header) > 0
	if wantsKey || refused.lacksScope && challenge["error"] != "insufficient_scope" {
		return nil
	}
	// The scopes end up in a command, so only those that no shell would read anything into are kept.
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:"
	scopes := slices.DeleteFunc(strings.Fields(challenge["scope"]), func(scope string) bool { return strings.Trim(scope, plain) != "" })
	refused.scopes = scopes[:min(len(scopes), maxScopes)]
	return refused
}

// messageOf reads a request's body again. It is empty if there is none.
func messageOf(request *http.Request) *jsonrpc.Message {
	body, _ := request.GetBody()      // the body is in memory
	text, _ := io.ReadAll(body)       // likewise
	message, _ := jsonrpc.Parse(text) // what can be salvaged will do
	return message
}

// refusals is what a process has learned about who the server lets in.
type refusals struct {
	mu sync.Mutex
	// admitted means that the server took a request, and has since refused nothing but single tools.
	admitted         bool
	last             *refusal
	byTool           map[string]*refusal
	session, version string
}

func (r *refusals) noteSession(request *http.Request) {
	if session := request.Header.Get(sessionHeader); session != "" {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.session, r.version = session, request.Header.Get(versionHeader)
	}
}

func (r *refusals) noteAdmission() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.admitted = true
}

func (r *refusals) note(message *jsonrpc.Message, refused *refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = refused
	if refused.ofTool = message.Method == jsonrpc.CallTool; !refused.ofTool {
		r.admitted = r.admitted && !message.IsRequest()
		return
	}
	if r.byTool == nil || len(r.byTool) >= maxRefusals {
		r.byTool = map[string]*refusal{}
	}
	r.byTool[jsonrpc.MemberText(message.Params, "name")] = refused
}

// current returns the last refusal, unless the server has let us in since.
func (r *refusals) current() *refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.admitted {
		return nil
	}
	return r.last
}

// recall returns a recent refusal of this tool under this login, and whether the server is known to let us in.
func (r *refusals) recall(tool, login string) (refused *refusal, admitted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if refused = r.byTool[tool]; refused != nil && (refused.login != login || time.Since(refused.at) > refusalMemory) {
		refused = nil
	}
	return refused, r.admitted
}

// sessionHeaders keep a probe from opening a session of its own.
func (r *refusals) sessionHeaders() http.Header {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session == "" {
		return nil
	}
	return http.Header{sessionHeader: {r.session}, versionHeader: {r.version}}
}

// Check implements servers.Login. A login may be revoked at any time, so it asks the server.
func (l *Login) Check(ctx context.Context, tool string) error {
	saved, err := l.store.load()
	switch refused, admitted := l.refusals.recall(tool, saved.ID); {
	case err != nil:
	case refused != nil:
		err = l.explain(refused)
	case saved.ID == "" && admitted && len(l.Secrets()) == 0: // the server has never needed a token
	default:
		err = l.probe(ctx)
	}
	if err != nil {
		return fmt.Errorf("server %q: %w", l.target.Label, err)
	}
	return nil
}

// probe fails only for want of a usable login. Any other trouble may be over when the person answers.
func (l *Login) probe(ctx context.Context) error {
	request, err := newProbe(ctx, l.target, "ping")
	if err != nil {
		return err
	}
	maps.Copy(request.Header, l.refusals.sessionHeaders())
	response, err := l.send(webClient(), request)
	if err == nil {
		response.Body.Close()
	}
	if refused, ok := errors.AsType[*refusal](err); ok && !refused.lacksScope {
		return l.explain(refused)
	}
	if unusable, ok := errors.AsType[servers.LoginError](err); ok {
		return unusable
	}
	return nil
}
