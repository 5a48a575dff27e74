package upstream_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// distantServer is a remote server on a fake clock. It takes the place of a login, through which every request goes.
// Its tool "listening" says whether the session's stream is open. Its tool "slow" is silent for an hour.
type distantServer struct {
	// A GET is answered after headersAfter, and its stream is cut after cutAfter.
	headersAfter, cutAfter time.Duration

	mu               sync.Mutex
	session, streams int
	gets             int
	slowID           string
	slowEnds         time.Time
}

func (*distantServer) Check(context.Context, string) error { return nil }

func (*distantServer) Secrets() []string { return nil }

func (s *distantServer) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *distantServer) Do(_ *http.Client, request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: http.NoBody}
	pause := func(length time.Duration) {
		select {
		case <-time.After(length):
		case <-request.Context().Done():
		}
	}
	if request.Method == http.MethodGet {
		pause(s.headersAfter)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(request.Body)
	message, _ := jsonrpc.Parse(body)
	answer := func(id, result string) {
		response.Body = io.NopCloser(strings.NewReader(`data: {"jsonrpc":"2.0","id":` + id + `,"result":` + result + "}\n\n"))
	}
	switch session, resumes := fmt.Sprint(s.session), request.Header.Get("Last-Event-ID") != ""; {
	case message.Method == jsonrpc.Initialize:
		response.Header.Set(upstream.SessionHeader, session)
		answer(string(message.ID), `{"protocolVersion":"2025-11-25"}`)
	case request.Header.Get(upstream.SessionHeader) != session:
		response.StatusCode = http.StatusNotFound
	case resumes && time.Now().After(s.slowEnds):
		answer(s.slowID, `"done"`)
	case request.Method == http.MethodGet:
		reader, writer := io.Pipe()
		response.Body, s.gets, s.streams = reader, s.gets+1, s.streams+1
		go func() {
			defer writer.Close()
			pause(s.cutAfter)
			s.change(func() { s.streams-- })
		}()
	case jsonrpc.MemberText(message.Params, "name") == "slow":
		s.slowID, s.slowEnds = string(message.ID), time.Now().Add(time.Hour)
		response.Body = io.NopCloser(strings.NewReader("id: 1\ndata:\n\n"))
	case message.IsRequest():
		answer(string(message.ID), fmt.Sprint(s.streams > 0))
	}
	return response, nil
}

// run gives test a function that calls a tool after the handshake, and returns its result or its error.
func (s *distantServer) run(t *testing.T, test func(t *testing.T, call func(tool string) string)) {
	synctest.Test(t, func(t *testing.T) {
		server, err := upstream.Open(&servers.Target{Label: "far", URL: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Login: s}, t.Logf, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		go func() { _ = server.Listen(func(*jsonrpc.Message) {}) }()
		if _, err := server.Call(t.Context(), jsonrpc.Initialize, jsonrpc.Object()); err != nil {
			t.Fatal(err)
		}
		server.Notify(jsonrpc.NewRequest(nil, jsonrpc.Initialized, jsonrpc.Object()))
		test(t, func(tool string) string {
			result, err := server.Call(t.Context(), jsonrpc.CallTool, fmt.Appendf(nil, `{"name":%q}`, tool))
			if err != nil {
				return err.Error()
			}
			return string(result)
		})
	})
}

func TestTheFirstCallOfASessionFindsItsStreamOpen(t *testing.T) {
	t.Parallel()
	s := &distantServer{headersAfter: 100 * time.Millisecond, cutAfter: time.Minute}
	s.run(t, func(t *testing.T, call func(string) string) {
		first := call("listening")
		s.change(func() { s.session++ })
		time.Sleep(time.Hour)
		if renewed := call("listening"); first != "true" || renewed != "true" {
			t.Errorf("after the handshake: %s; after its repeat: %s", first, renewed)
		}
	})
}

func TestAStreamWithoutHeadersHoldsACallOnlyBriefly(t *testing.T) {
	t.Parallel()
	(&distantServer{headersAfter: time.Hour}).run(t, func(t *testing.T, call func(string) string) {
		start := time.Now()
		if call("listening"); time.Since(start) > time.Second {
			t.Error(time.Since(start))
		}
	})
}

func TestIdleStreamsOutlastAProxyThatCutsThem(t *testing.T) {
	t.Parallel()
	(&distantServer{cutAfter: time.Minute}).run(t, func(t *testing.T, call func(string) string) {
		if got := call("slow"); got != `"done"` {
			t.Error(got)
		}
		closedFor := 0
		for range 600 {
			time.Sleep(time.Second)
			if closedFor++; call("listening") == "true" {
				closedFor = 0
			} else if closedFor > 2 {
				t.Fatal("the session's stream stays closed")
			}
		}
	})
}

func TestStreamsThatEndAtOnceAreNotRetriedAtFullSpeed(t *testing.T) {
	t.Parallel()
	s := &distantServer{}
	s.run(t, func(t *testing.T, call func(string) string) {
		if got := call("slow"); !strings.Contains(got, "may have been carried out") {
			t.Error(got)
		}
		time.Sleep(10 * time.Minute)
		s.change(func() {
			if s.gets > 30 {
				t.Errorf("%d streams were opened", s.gets)
			}
		})
	})
}
