package gate

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/listener"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/upstream"
)

// Opener starts a server, and returns the gate in front of it.
type Opener func() (Gate, error)

// Handler serves gates over Streamable HTTP, each at /mcp/{label}.
// The SDK's handler will not do, since it decodes each message and negotiates by itself.
type Handler struct {
	accepts  func(link.Token) bool
	sites    map[string]*site
	sessions *sessions
	// largeBody is the turn to read one.
	largeBody sync.Mutex
}

// site is one server's address.
type site struct {
	open      Opener
	questions *questions
}

// NewHandler serves the servers, by label, to those who show a token that it accepts. They all end with ctx.
func NewHandler(ctx context.Context, servers map[string]Opener, accepts func(link.Token) bool) *Handler {
	h := &Handler{accepts: accepts, sites: map[string]*site{}, sessions: newSessions(ctx)}
	for label, open := range servers {
		h.sites[label] = &site{open: open, questions: newQuestions(ctx, true)}
	}
	return h
}

// Wait returns when, after the end of its context, the servers have ended and the cards are withdrawn.
func (h *Handler) Wait() {
	h.sessions.wait()
	for _, site := range h.sites {
		site.questions.askers.Wait()
	}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !h.validity(request)() {
		listener.RefuseToken(w)
		return
	}
	w = listener.Trust(w, request)
	label, isMCP := strings.CutPrefix(strings.TrimSuffix(request.URL.Path, "/"), "/mcp/")
	site := h.sites[label]
	if site == nil || !isMCP {
		listener.Refuse(w, http.StatusNotFound,
			fault.New(fault.NotFound, "no server has this address; use /mcp/ and a server_label"))
		return
	}
	var s *session
	if id := request.Header.Get(upstream.SessionHeader); id != "" {
		s = h.sessions.use(site, id)
		if s == nil {
			refuseMessage(w, http.StatusNotFound, nil, jsonrpc.CodeInvalidRequest,
				"this session has ended; start a new one")
			return
		}
		defer h.sessions.release(s)
	}
	switch {
	case request.Method == http.MethodPost:
		h.post(w, request, site, s)
	case request.Method == http.MethodGet && s != nil:
		s.listen(w, request, h.validity(request))
	case request.Method == http.MethodDelete && s != nil:
		h.sessions.end(s)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuseMessage(w, http.StatusMethodNotAllowed, nil, jsonrpc.CodeInvalidRequest,
			"without a session, only POST is served")
	}
}

// validity can be asked again while a call waits, during which its token may be rotated.
func (h *Handler) validity(request *http.Request) func() bool {
	return func() bool { return h.accepts(link.Token(listener.Bearer(request))) }
}

// post passes on one message. If it is a request, it answers with the response and what leads up to that.
func (h *Handler) post(w http.ResponseWriter, request *http.Request, site *site, s *session) {
	var message *jsonrpc.Message
	var err error
	parse := func(body []byte) { message, err = jsonrpc.Parse(body) }
	if !listener.ReadBody(w, request, jsonrpc.MaxBytes, &h.largeBody, parse) {
		return
	}
	if err != nil {
		refuseMessage(w, http.StatusBadRequest, message.ID, codeOfUnreadable(err),
			"the message was not passed on: "+err.Error())
		return
	}
	if s == nil && message.IsRequest() {
		s = h.sessionFor(w, request, site, message)
		if s == nil {
			return
		}
		defer h.sessions.release(s)
	}
	switch {
	case message.IsRequest():
		s.request(w, request, message, h.validity(request))
	case s != nil:
		s.notify(message)
		fallthrough
	default: // without a session, it is about nothing that the server knows
		w.WriteHeader(http.StatusAccepted)
	}
}

// sessionFor starts a session for a handshake, or finds the one that all requests without a handshake share.
// It answers and returns nil if it cannot.
func (h *Handler) sessionFor(
	w http.ResponseWriter, request *http.Request, site *site, message *jsonrpc.Message,
) *session {
	stateless := jsonrpc.Version(jsonrpc.Member(message.Params, "_meta")) != ""
	if !stateless && message.Method != jsonrpc.Initialize {
		refuseMessage(w, http.StatusBadRequest, message.ID, jsonrpc.CodeInvalidParams,
			"the request has neither a session nor a protocol version in its _meta; send initialize first")
		return nil
	}
	s, err := h.sessions.start(site, stateless)
	if err != nil {
		refuseMessage(w, http.StatusServiceUnavailable, message.ID, jsonrpc.CodeInternal, err.Error())
		return nil
	}
	if !stateless {
		w.Header().Set(upstream.SessionHeader, s.relay.session)
	} else if err := s.relay.Server.CheckHeaders(request.Context(), message, request.Header); err != nil {
		h.sessions.release(s)
		refuseMessage(w, http.StatusBadRequest, message.ID, jsonrpc.CodeHeaderMismatch, err.Error())
		return nil
	}
	return s
}

func codeOfUnreadable(cause error) int {
	if _, malformed := errors.AsType[*jsontext.SyntacticError](cause); malformed {
		return jsonrpc.CodeParse
	}
	return jsonrpc.CodeInvalidRequest
}

func refuseMessage(w http.ResponseWriter, status int, id jsontext.Value, code int, reason string) {
	writeMessage(w, status, jsonrpc.NewError(id, code, reason).Raw)
}

func writeMessage(w http.ResponseWriter, status int, raw []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(raw) // the client has gone, and nobody else waits
}
