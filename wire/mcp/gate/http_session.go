package gate

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// session joins HTTP requests to one relay, which sees a client on stdio.
type session struct {
	key   sessionKey
	relay *relay
	// ended is closed when the relay has said its last.
	ended chan struct{}

	// These are guarded by sessions.mu.
	users     int
	idleSince time.Time
	lapse     *time.Timer

	// passing lets one message at a time into the relay.
	passing sync.Mutex

	mu sync.Mutex
	// streams are the open responses, oldest first.
	streams []*stream
	lastID  int
}

func (s *session) stateless() bool { return s.key.id == "" }

func (s *session) pass(raw []byte) {
	s.passing.Lock()
	defer s.passing.Unlock()
	s.relay.fromClient(raw)
}

// notify passes on a notification or a response. A cancelled request gets no answer, so its stream is ended.
func (s *session) notify(message *jsonrpc.Message) {
	s.pass(message.Raw)
	if message.Method != jsonrpc.Cancelled {
		return
	}
	if out := s.find(jsonrpc.Member(message.Params, "requestId")); out != nil {
		out.send(nil)
	}
}

// request passes on a request, and writes what comes for it until its response.
func (s *session) request(w http.ResponseWriter, request *http.Request, message *jsonrpc.Message, isValid func() bool) {
	out, raw := s.open(message, isValid)
	if out == nil {
		refuseMessage(w, http.StatusBadRequest, message.ID, jsonrpc.CodeInvalidRequest, errIDInUse.Error())
		return
	}
	defer s.close(out)
	s.pass(raw)
	if out.serve(w, request, s) {
		return
	}
	// Nobody would get the result, so a held call must not run. Only without a session does this cancel one that runs.
	if held := s.relay.calls.end(out.id, errClientLeft); !held && s.stateless() {
		s.pass(jsonrpc.NewRequest(nil, jsonrpc.Cancelled,
			jsonrpc.Object(jsonrpc.Field{Name: "requestId", Value: out.id})).Raw)
	}
}

// listen writes what the server says outside of any request.
func (s *session) listen(w http.ResponseWriter, request *http.Request, isValid func() bool) {
	out, _ := s.open(&jsonrpc.Message{}, isValid)
	defer s.close(out)
	out.beginEvents(w)
	out.serve(w, request, s)
}

// open adds the stream for a request, and returns the request as the server is to get it. It gives nil for an id that
// is in use.
func (s *session) open(request *jsonrpc.Message, isValid func() bool) (*stream, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	meta := jsonrpc.Member(request.Params, "_meta")
	out := newStream(request.ID.Clone(), jsonrpc.Member(meta, "progressToken").Clone(), isValid)
	raw := request.Raw
	if s.stateless() {
		// Several clients share this session, and each counts its ids and tokens from 1.
		s.lastID++
		out.id = strconv.AppendInt(nil, int64(s.lastID), 10)
		raw = jsonrpc.Replace(raw, "id", out.id)
		if out.token != nil {
			out.token = out.id
			raw = jsonrpc.Replace(raw, "params",
				jsonrpc.Replace(request.Params, "_meta", jsonrpc.Replace(meta, "progressToken", out.token)))
		}
	}
	out.idKey, out.tokenKey = jsonrpc.Key(out.id), jsonrpc.Key(out.token)
	if s.withID(out.id) != nil {
		return nil, nil
	}
	s.streams = append(s.streams, out)
	return out, raw
}

func (s *session) close(out *stream) {
	close(out.closed)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streams = slices.DeleteFunc(s.streams, func(other *stream) bool { return other == out })
}

func (s *session) callerIsValid(id jsontext.Value) bool {
	out := s.find(id)
	return out != nil && out.isValid()
}

func (s *session) find(id jsontext.Value) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.withID(id)
}

// Write takes whole lines from the relay. A message that no stream is open for is dropped.
func (s *session) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		message, _ := jsonrpc.Parse(bytes.Clone(line)) // the relay writes only what it could parse
		if out := s.streamFor(message); out != nil {
			out.send(message)
		}
	}
	return len(lines), nil
}

// streamFor guesses where a message has no sign of its request, since stdio does not say.
func (s *session) streamFor(message *jsonrpc.Message) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	subscription := jsonrpc.Member(jsonrpc.Member(message.Params, "_meta"), metaSubscription)
	switch {
	case message.IsResponse():
		out := s.withID(message.ID)
		// The client may reuse the id as soon as it has the response.
		s.streams = slices.DeleteFunc(s.streams, func(other *stream) bool { return other == out })
		return out
	case message.Method == jsonrpc.Progress:
		token := jsonrpc.Key(jsonrpc.Member(message.Params, "progressToken"))
		return s.latest(func(out *stream) bool { return token != "" && out.tokenKey == token })
	case subscription != nil:
		return s.withID(subscription)
	case s.stateless() && len(s.streams) > 1:
		return nil // it might be about another client's request
	}
	own := s.latest(func(out *stream) bool { return out.id == nil })
	ofRequest := s.latest(func(out *stream) bool { return out.id != nil })
	if message.IsRequest() || message.Method == "notifications/message" {
		return cmp.Or(ofRequest, own)
	}
	return cmp.Or(own, ofRequest)
}

func (s *session) withID(id jsontext.Value) *stream {
	key := jsonrpc.Key(id)
	return s.latest(func(out *stream) bool { return key != "" && out.idKey == key })
}

func (s *session) latest(matches func(*stream) bool) *stream {
	for _, out := range slices.Backward(s.streams) {
		if matches(out) {
			return out
		}
	}
	return nil
}
