package oauth

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// A client drops a server whose handshake fails, and seldom shows why. So while the login is missing, a stand-in
// answers the handshake and refuses the rest with the command to run. After the login it says that the tools have
// changed, and that its session has lapsed, which makes the gate repeat the handshake with the real server.
const (
	standInSession = "proceed-mcp-awaits-a-login"
	loginPoll      = 500 * time.Millisecond
)

// beginStandIn answers a refused handshake, or a refused stream of notices. Otherwise it returns nil.
func (l *Login) beginStandIn(request *http.Request, message *jsonrpc.Message, refused *refusal) *http.Response {
	switch {
	case !l.StandIn:
		return nil
	case request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == "":
		return l.announceLogin(request.Context(), refused.login, "")
	case message.Method != jsonrpc.Initialize:
		return nil
	}
	instructions := fmt.Sprintf("If server %q lists no tools, %v.", l.target.Label, l.explain(refused))
	response := respond(http.StatusOK, jsonrpc.NewResult(message.ID, jsonrpc.Object(
		jsonrpc.Field{Name: "protocolVersion", Value: jsonrpc.Member(message.Params, "protocolVersion")},
		jsonrpc.Field{Name: "capabilities", Value: []byte(`{"tools":{"listChanged":true}}`)},
		jsonrpc.Field{Name: "serverInfo",
			Value: fmt.Appendf(nil, `{"name":%s,"version":"0"}`, jsonrpc.Quote(l.target.Label))},
		jsonrpc.Field{Name: "instructions", Value: jsonrpc.Quote(instructions)},
	)).Raw)
	response.Header.Set(upstream.SessionHeader, standInSession)
	return response
}

// standInAfterRejection answers a handshake that the server did not understand. Otherwise it returns nil.
// A client that is turned away for want of a login falls back to the handshake, even if its server has none.
func (l *Login) standInAfterRejection(request *http.Request) *http.Response {
	refused := l.access.lastRefusal()
	if refused == nil {
		return nil
	}
	response := l.beginStandIn(request, messageOf(request), refused)
	if response != nil {
		l.noHandshake.Store(true)
	}
	return response
}

// standIn answers a request in the stand-in's session.
func (l *Login) standIn(request *http.Request) (*http.Response, error) {
	switch message, refused := messageOf(request), l.access.lastRefusal(); {
	case request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == "" && refused != nil:
		return l.announceLogin(request.Context(), refused.login, "id: announced\n"), nil
	case request.Method != http.MethodPost:
		return respond(http.StatusMethodNotAllowed, nil), nil
	case !message.IsRequest():
		return respond(http.StatusAccepted, nil), nil
	case message.Method == "ping":
		return respond(http.StatusOK, jsonrpc.NewResult(message.ID, jsonrpc.Object()).Raw), nil
	}
	if err := l.probe(request.Context()); err != nil {
		return nil, err
	}
	if l.noHandshake.Load() {
		return nil, servers.LoginError("it has its login now, but speaks only a newer protocol than this connection; " +
			"the person must restart the MCP client")
	}
	return respond(http.StatusNotFound, nil), nil
}

// announceLogin is a stream with one event, sent once a login other than the refused one is saved.
func (l *Login) announceLogin(ctx context.Context, refused, idLine string) *http.Response {
	events, stream := io.Pipe()
	go func() {
		defer stream.Close()
		for ticks := time.Tick(loginPoll); ; {
			if saved, _ := l.store.load(); saved.ID != "" && saved.ID != refused { // the next request reports an error
				_, _ = fmt.Fprintf(stream, "%sdata: %s\n\n", idLine,
					jsonrpc.NewRequest(nil, jsonrpc.ToolsChanged, jsonrpc.Object()).Raw)
				return
			}
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: events,
	}
}

func respond(status int, body []byte) *http.Response {
	return &http.Response{
		StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(body)),
	}
}
