package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

const (
	// maxSends allows for other processes that replace the token while a request is on its way.
	maxSends = 5
	// recentTokens is how many access tokens are remembered, to hide them in errors.
	recentTokens = 4
)

// Login implements servers.Login. It reads the saved login for each request, so a login, a logout and
// another process's renewal all count at once.
type Login struct {
	// StandIn makes a client's handshake succeed although the login is missing. Set it before the first request.
	StandIn bool

	target  *servers.Target
	store   store
	command string

	renewals singleflight.Group
	renewing sync.Mutex // held from asking for a new token until it is saved
	access   access
	// noHandshake means that the server takes no handshake, so a client that met the stand-in must start again.
	noHandshake atomic.Bool

	mu   sync.Mutex
	sent []string // the latest access tokens
}

// Applies reports whether a server can have a login. An Authorization header of its own takes that place.
func Applies(target *servers.Target) bool {
	return target.URL != nil && target.Header.Get("Authorization") == ""
}

// Use makes a server's requests carry its login. Command is what the person must run when there is none.
func Use(stateDir string, target *servers.Target, command string) *Login {
	login := &Login{target: target, store: storeFor(stateDir, target.URL), command: command}
	target.Login = login
	return login
}

// Close waits until a token that is on its way has been saved. No renewal starts afterwards.
func (l *Login) Close() { l.renewing.Lock() }

// Secrets implements servers.Login.
func (l *Login) Secrets() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.sent)
}

// Do implements servers.Login.
func (l *Login) Do(client *http.Client, request *http.Request) (*http.Response, error) {
	if request.Header.Get(upstream.SessionHeader) == standInSession {
		return l.standIn(request)
	}
	l.access.noteSession(request)
	response, err := l.send(client, request)
	if refused, ok := errors.AsType[*refusal](err); ok {
		message := messageOf(request)
		l.access.noteRefusal(message, refused)
		if response := l.beginStandIn(request, message, refused); response != nil {
			return response, nil
		}
		return nil, l.explain(refused)
	}
	if err != nil || request.Method != http.MethodPost {
		return response, err
	}
	if response.StatusCode != http.StatusBadRequest && response.StatusCode != http.StatusNotFound {
		l.access.noteAdmission()
	} else if instead := l.standInAfterRejection(request); instead != nil {
		response.Body.Close()
		return instead, nil
	}
	return response, nil
}

// send makes a request with the saved token, and again with a newer one if that is turned away.
// A server that answers 401 has not acted, so an approved call still runs at most once.
func (l *Login) send(client *http.Client, request *http.Request) (*http.Response, error) {
	saved, err := l.store.load()
	if err != nil {
		return nil, servers.LoginError(err.Error())
	}
	// The end of a session is not worth a renewal: the process may be killed before it has saved the tokens.
	state := renewal{record: saved, tried: request.Method == http.MethodDelete}
	if !state.tried && saved.due() {
		state = l.renew(request.Context(), state) // if that fails, the old token may still be good
	}
	for sends := 1; ; sends++ {
		response, err := l.sendWith(client, request, state.AccessToken)
		if err != nil {
			return nil, err
		}
		refused := l.refusalIn(response, state.ID)
		if refused == nil {
			return response, nil
		}
		response.Body.Close()
		stale := state.AccessToken
		if refused.lacksScope || stale == "" || sends == maxSends {
			return nil, refused
		}
		state = l.renew(request.Context(), state)
		if state.AccessToken != stale {
			continue
		}
		if state.failure != nil {
			reason := describe(state.failure, state.AccessToken, state.RefreshToken, state.Client.Secret)
			return nil, servers.LoginError(fmt.Sprintf("its login could not be renewed (%s); try again later, "+
				"and if this lasts the person must run `%s`", reason, l.command))
		}
		return nil, refused
	}
}

func (l *Login) sendWith(client *http.Client, request *http.Request, token string) (*http.Response, error) {
	signed := request.Clone(request.Context())
	var err error
	if signed.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	if token == "" {
		return client.Do(signed)
	}
	l.mu.Lock()
	if !slices.Contains(l.sent, token) {
		l.sent = append(l.sent[max(0, len(l.sent)-recentTokens+1):], token)
	}
	l.mu.Unlock()
	signed.Header.Set("Authorization", "Bearer "+token)
	confined := *client
	confined.CheckRedirect = stayAtResource
	return confined.Do(signed)
}

// explain tells a model what the person must do.
func (l *Login) explain(refused *refusal) servers.LoginError {
	problem, command := "it needs a login", l.command
	if refused.lacksScope {
		problem = "its login does not allow this"
	} else if refused.login != "" {
		problem = "its login has ended"
	}
	// Login finds by itself the scopes that the server wants of everybody.
	if len(refused.scopes) > 0 && (refused.lacksScope || refused.ofTool) {
		saved, _ := l.store.load() // one that cannot be read has no scopes to keep
		command += " --scope=" + strings.Join(plainScopes(union(saved.Scopes, refused.scopes)), ",")
	}
	return servers.LoginError(fmt.Sprintf("%s; the person must run `%s` in a terminal, "+
		"and then this can be tried again", problem, command))
}
