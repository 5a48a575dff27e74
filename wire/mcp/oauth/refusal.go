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
	"time"

	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

const (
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
	// ofTool means that a tool call was refused, and perhaps only that tool needs a login.
	ofTool bool
	at     time.Time
}

func (*refusal) Error() string { return "a login is needed" }

// refusalIn returns nil for any other response.
func (l *Login) refusalIn(response *http.Response, login string) *refusal {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return nil
	}
	challenge, bearer := challengeOf(response)
	refused := &refusal{login: login, lacksScope: response.StatusCode == http.StatusForbidden, at: time.Now()}
	// A server that has headers of its own and offers no bearer login wants another API key.
	wantsKey := login == "" && !bearer && len(l.target.Header) > 0
	if wantsKey || refused.lacksScope && challenge["error"] != "insufficient_scope" {
		return nil
	}
	refused.scopes = plainScopes(strings.Fields(challenge["scope"]))
	return refused
}

// plainScopes keeps the scopes that need no quoting, since they end up in a command.
func plainScopes(scopes []string) []string {
	scopes = slices.DeleteFunc(scopes, func(scope string) bool { return shell.Quote(scope, false) != scope })
	return scopes[:min(len(scopes), maxScopes)]
}

// messageOf reads a request's body again. It is empty if there is none.
func messageOf(request *http.Request) *jsonrpc.Message {
	body, _ := request.GetBody()      // the body is in memory
	text, _ := io.ReadAll(body)       // likewise
	message, _ := jsonrpc.Parse(text) // what can be salvaged will do
	return message
}

// Check implements servers.Login. A login may be revoked at any time, so it asks the server.
func (l *Login) Check(ctx context.Context, tool string) error {
	saved, err := l.store.load()
	switch refused, admitted := l.access.recall(tool, saved.ID); {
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
	maps.Copy(request.Header, l.access.sessionHeaders())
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
