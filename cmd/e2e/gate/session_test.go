package gate_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// forgetfulServer knows one session, and refuses any other with this status and body.
type forgetfulServer struct {
	status int
	body   string
	// onCall, if set, takes the place of a call's answer.
	onCall func(s *forgetfulServer, w http.ResponseWriter)

	session, runs atomic.Int32
}

func (s *forgetfulServer) restart() { s.session.Add(1) }

func (s *forgetfulServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	message, _ := jsonrpc.Parse(body)
	session := fmt.Sprint(s.session.Load())
	w.Header().Set("Mcp-Session-Id", session)
	switch {
	case message.Method != jsonrpc.Initialize && request.Header.Get("Mcp-Session-Id") != session:
		w.WriteHeader(s.status)
		_, _ = io.WriteString(w, strings.ReplaceAll(s.body, "$ID", message.ID.String()))
	case message.Method == jsonrpc.CallTool && s.runs.Add(1) == 1 && s.onCall != nil:
		s.onCall(s, w)
	default:
		listingServer(func(string) string { return `{"tools":[]}` }).ServeHTTP(w, request)
	}
}

func remoteLineGate(t *testing.T, server http.Handler) *lineClient {
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	r := rigtest.New(t)
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"far","server_url":"`+web.URL+`","require_approval":"never"}]}`)
	return &lineClient{r: r, Process: r.Start("gate", "--servers", file)}
}

const noSession = `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Bad Request: No valid session ID provided"},"id":$ID}`

func TestGateOutlastsARestartHoweverTheServerSaysIt(t *testing.T) {
	t.Parallel()
	for _, server := range []*forgetfulServer{
		{status: http.StatusBadRequest, body: noSession},
		{status: http.StatusBadRequest, body: "Bad Request"},
		{status: http.StatusNotFound, body: noSession},
		{status: http.StatusGone},
		{status: http.StatusOK, body: noSession},
	} {
		gate := remoteLineGate(t, server)
		gate.shakeHands("any")
		gate.call("write", "{}")()
		server.restart()
		first, second := gate.call("write", "{}"), gate.call("write", "{}")
		if answers := first() + second(); strings.Count(answers, `"ran"`) != 2 || server.runs.Load() != 3 {
			t.Errorf("HTTP %d %s: %d runs, and the answers %s", server.status, server.body, server.runs.Load(), answers)
		}
	}
}

func TestGateDoesNotBlameTheAddressForALapsedSession(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusBadRequest} {
		server := &forgetfulServer{status: status}
		gate := remoteLineGate(t, server)
		gate.shakeHands("any")
		gate.call("write", "{}")()
		server.restart()
		gate.r.Check(gate.Type(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`))
		e2etest.WantText(t, gate.r.Expect(gate.Stderr, `did not take a notification.*\n`)[0], "forgotten the session")
		e2etest.WantText(t, gate.call("write", "{}")(), `"ran"`)
	}
}

func TestGateNeverRepeatsACallThatMayHaveRun(t *testing.T) {
	t.Parallel()
	for name, server := range map[string]*forgetfulServer{
		"a 400 in a live session": {onCall: func(_ *forgetfulServer, w http.ResponseWriter) {
			http.Error(w, "no such session", http.StatusBadRequest)
		}},
		"a 400, then a restart": {status: http.StatusBadRequest, body: noSession, onCall: func(s *forgetfulServer, w http.ResponseWriter) {
			s.restart()
			http.Error(w, "the tool failed", http.StatusBadRequest)
		}},
		"a proxy's 502": {status: http.StatusBadGateway, onCall: func(s *forgetfulServer, w http.ResponseWriter) {
			s.restart()
			w.WriteHeader(http.StatusBadGateway)
		}},
	} {
		gate := remoteLineGate(t, server)
		gate.shakeHands("any")
		if answer := gate.call("write", "{}")(); !strings.Contains(answer, `"error"`) || server.runs.Load() != 1 {
			t.Errorf("%s: %d runs, and the answer %s", name, server.runs.Load(), answer)
		}
		e2etest.WantText(t, gate.call("write", "{}")(), `"ran"`)
	}
}

func TestGateSaysWhetherAFailedCallMayHaveRun(t *testing.T) {
	t.Parallel()
	for want, fail := range map[string]func(http.ResponseWriter){
		"HTTP 504 Gateway Timeout; the request may have been carried out": func(w http.ResponseWriter) { w.WriteHeader(http.StatusGatewayTimeout) },
		"HTTP 413 Request Entity Too Large; split it":                     func(w http.ResponseWriter) { w.WriteHeader(http.StatusRequestEntityTooLarge) },
		"; the request may have been carried out":                         func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
	} {
		gate := remoteLineGate(t, &forgetfulServer{onCall: func(_ *forgetfulServer, w http.ResponseWriter) { fail(w) }})
		gate.shakeHands("any")
		e2etest.WantText(t, gate.call("write", "{}")(), want)
	}

	r := rigtest.New(t)
	r.Env = []string{fmt.Sprintf("PROCEED_GATE_URL=http://127.0.0.1:%d", r.Port)} // reserved, and nothing listens
	gate := &lineClient{r: r, Process: r.Start("gate", "--remote", "--label", "far", "--require-approval", "never")}
	if answer := gate.call("write", "{}")(); !strings.Contains(answer, "cannot be reached") || strings.Contains(answer, "carried out") {
		t.Error(answer)
	}
}

func TestGateNamesTheOlderTransport(t *testing.T) {
	t.Parallel()
	for _, server := range []http.Handler{
		http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			_, _ = io.WriteString(w, ": hello\r\n\r\nevent:endpoint\r\ndata: /messages?session=1\r\n\r\n")
			_ = http.NewResponseController(w).Flush()
			<-request.Context().Done()
		}),
		http.NotFoundHandler(),
	} {
		gate := remoteLineGate(t, server)
		e2etest.WantText(t, gate.begin("initialize", "{}")(), `"error"`, `server \"far\"`, "HTTP+SSE")
		e2etest.WantText(t, gate.begin("server/discover", "{"+newestMeta+"}")(), "HTTP+SSE")
	}
}
