package gate

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	// keepAliveInterval keeps proxies from cutting a call that waits.
	keepAliveInterval = 10 * time.Second
	metaSubscription  = "io.modelcontextprotocol/subscriptionId"
)

// stream is one HTTP response. It is plain JSON if the first thing to say is the answer, and events otherwise.
type stream struct {
	// id and token are as the server knows them, and the others as the client gave them.
	id, token, clientID, clientToken jsontext.Value
	idKey, tokenKey                  string

	// isValid says whether the token of the request still is.
	isValid func() bool

	// messages takes nil for the end of a request that was cancelled.
	messages chan *jsonrpc.Message
	closed   chan struct{}
	isEvents bool
}

func newStream(id, token jsontext.Value, isValid func() bool) *stream {
	const unread = 64
	return &stream{
		id: id, token: token, clientID: id, clientToken: token, isValid: isValid,
		messages: make(chan *jsonrpc.Message, unread), closed: make(chan struct{}),
	}
}

func (s *stream) send(message *jsonrpc.Message) {
	select {
	case s.messages <- message:
	case <-s.closed:
	}
}

// serve reports whether it got as far as the response.
func (s *stream) serve(w http.ResponseWriter, request *http.Request, in *session) (answered bool) {
	takesEvents := s.isEvents || strings.Contains(request.Header.Get("Accept"), "text/event-stream")
	keepAlive := time.NewTicker(keepAliveInterval)
	defer keepAlive.Stop()
	for ended := in.ended; ; {
		select {
		case message := <-s.messages:
			if message == nil {
				s.writeEvent(w, ": cancelled")
				return true
			}
			if message.IsResponse() && !s.isEvents {
				writeMessage(w, statusOf(message, in.stateless()), s.forClient(message))
			} else if takesEvents {
				s.writeEvent(w, fmt.Sprintf("event: message\ndata: %s", s.forClient(message)))
			}
			if message.IsResponse() {
				return true
			}
		case <-keepAlive.C:
			if !s.isValid() {
				return false
			}
			if takesEvents {
				s.writeEvent(w, ": waiting")
			}
		case <-ended:
			if s.id == nil {
				return false
			}
			ended = nil
			// This comes after what is queued, which may be the answer.
			go s.send(jsonrpc.NewError(s.id, jsonrpc.CodeInternal, "the session ended before the answer"))
		case <-request.Context().Done():
			return false
		}
	}
}

func (s *stream) beginEvents(w http.ResponseWriter) {
	s.isEvents = true
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	w.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(w).Flush() // a failure ends the request's context
}

func (s *stream) writeEvent(w http.ResponseWriter, event string) {
	if !s.isEvents {
		s.beginEvents(w)
	}
	_, _ = io.WriteString(w, event+"\n\n") // a failure ends the request's context
	_ = http.NewResponseController(w).Flush()
}

// forClient puts back the client's own id and token.
func (s *stream) forClient(message *jsonrpc.Message) []byte {
	raw, part, body := message.Raw, "params", message.Params
	switch {
	case bytes.Equal(s.id, s.clientID) && bytes.Equal(s.token, s.clientToken):
		return raw
	case message.Method == jsonrpc.Progress:
		return jsonrpc.Replace(raw, part, jsonrpc.Replace(body, "progressToken", s.clientToken))
	case message.IsResponse():
		raw, part, body = jsonrpc.Replace(raw, "id", s.clientID), "result", message.Result
	}
	if meta := jsonrpc.Member(body, "_meta"); jsonrpc.Member(meta, metaSubscription) != nil {
		raw = jsonrpc.Replace(raw, part,
			jsonrpc.Replace(body, "_meta", jsonrpc.Replace(meta, metaSubscription, s.clientID)))
	}
	return raw
}

// statusOf gives the status that protocol version 2026-07-28 demands for some errors.
func statusOf(response *jsonrpc.Message, stateless bool) int {
	if !stateless {
		return http.StatusOK
	}
	switch jsonrpc.Code(response.Error) {
	case jsonrpc.CodeNoMethod:
		return http.StatusNotFound
	case jsonrpc.CodeInvalidParams, jsonrpc.CodeMissingCapability, jsonrpc.CodeUnknownVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
