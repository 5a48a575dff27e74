package gate_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const oldestStreamable = "2025-03-26"

func openRemoteGate(r *rigtest.Rig, url, policy string, options rig.ClientOptions) *rigtest.Client {
	r.Env = []string{"TRACKER_TOKEN=" + e2etest.TrackerToken + "\n"}
	return r.Connect(r.Command("gate", "--servers", e2etest.WriteServers(r, remoteServers(url, policy))), options)
}

func wantReceived(t *testing.T, from <-chan string, want string) {
	t.Helper()
	select {
	case got := <-from:
		e2etest.WantText(t, got, want)
	case <-time.After(telegramtest.WaitLimit):
		t.Fatalf("%q never came", want)
	}
}

func TestGateOnARemoteServer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		asks, agrees string
		options      mcp.StreamableHTTPOptions
	}{
		"oldest":       {oldestStreamable, oldestStreamable, mcp.StreamableHTTPOptions{}},
		"json answers": {oldestStreamable, oldestStreamable, mcp.StreamableHTTPOptions{JSONResponse: true}},
		"falls back":   {rig.NewestProtocol, rig.HandshakeProtocol, mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)}},
		"newest":       {rig.NewestProtocol, rig.NewestProtocol, mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			remote := e2etest.StartRemoteNotes(t, c.options)
			r := rigtest.Paired(t)
			events := make(chan string, 10)
			client := openRemoteGate(r, remote.URL, `{"always":["write"]}`, rig.ClientOptions{Protocol: c.asks, Handlers: &mcp.ClientOptions{
				ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { events <- "changed" },
				ProgressNotificationHandler: func(_ context.Context, p *mcp.ProgressNotificationClientRequest) { events <- p.Params.Message },
			}})
			e2etest.WantText(t, client.InitializeResult().ProtocolVersion, c.agrees)

			refused, approved := client.Begin("write", e2etest.NoteText{Text: "refused"}), client.Begin("write", e2etest.NoteText{Text: " Привет "})
			r.Tap(r.Card("refused"), "Reject")
			e2etest.WantRefusal(t, refused.Answer(), "rejected")
			r.Tap(r.Card("Привет"), "Approve")
			e2etest.WantText(t, approved.Answer().Text, "wrote  Привет ")
			wantReceived(t, remote.Notes, "Привет")

			_, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: e2etest.NoteText{Text: "halfway"}, Meta: mcp.Meta{"progressToken": 1}})
			r.Check(err)
			wantReceived(t, events, "halfway")
			remote.RemoveTools("crash")
			wantReceived(t, events, "changed")

			hanging := client.Begin("hang", e2etest.NoteText{})
			wantReceived(t, remote.Notes, "hanging")
			hanging.Cancel()
			wantReceived(t, remote.Notes, "released")

			r.Check(client.Process.Stdin.Close())
			if result := r.Wait(client.Process); result.Code != 0 || result.Stderr != "" {
				t.Error(result)
			}
			last := remote.Seen()[len(remote.Seen())-1]
			if last.Header.Get("Mcp-Protocol-Version") != c.agrees || (last.Method == http.MethodDelete) == c.options.Stateless {
				t.Errorf("the last request was %s with %v", last.Method, last.Header)
			}
			if shown := fmt.Sprint(r.Fake.Messages(), r.Broker().Stderr, r.Broker().Stdout); strings.Contains(shown, e2etest.TrackerToken) {
				t.Error("the header is on a card or in the broker's log")
			}
		})
	}
}

func TestGateRenewsASessionThatLapsedDuringTheWait(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	r := rigtest.Paired(t)
	call := openRemoteGate(r, remote.URL, `"always"`, rig.ClientOptions{Protocol: rig.HandshakeProtocol}).Begin("write", e2etest.NoteText{Text: "late"})
	card := r.Card("late")
	for session := range remote.Sessions() {
		r.Check(session.Close())
	}
	r.Tap(card, "Approve")
	e2etest.WantText(t, call.Answer().Text, "wrote late")
	if len(remote.Notes) != 1 {
		t.Errorf("it ran %d times", len(remote.Notes))
	}
}

// onCall replaces a server's handling of tools/call.
func onCall(replacement func(next http.Handler, w http.ResponseWriter, request *http.Request)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			request.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, []byte("tools/call")) {
				replacement(next, w, request)
			} else {
				next.ServeHTTP(w, request)
			}
		})
	}
}

func TestGateResumesAStreamInsteadOfCallingAgain(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)})
	mcp.AddTool(remote.Server, &mcp.Tool{Name: "poll"}, func(_ context.Context, request *mcp.CallToolRequest, in e2etest.NoteText) (*mcp.CallToolResult, e2etest.NoteText, error) {
		remote.Notes <- in.Text
		request.Extra.CloseSSEStream(mcp.CloseSSEStreamArgs{RetryAfter: time.Millisecond})
		return nil, in, nil
	})
	client := openRemoteGate(rigtest.New(t), remote.URL, `"never"`, rig.ClientOptions{Protocol: rig.HandshakeProtocol})
	e2etest.WantText(t, client.Call("poll", e2etest.NoteText{Text: "resumed"}).Text, "resumed")
	resumed := slices.ContainsFunc(remote.Seen(), func(request *http.Request) bool { return request.Header.Get("Last-Event-ID") != "" })
	if !resumed || len(remote.Notes) != 1 {
		t.Errorf("resumed: %v; runs: %d", resumed, len(remote.Notes))
	}
}

func TestGateReportsARemoteFaultWithoutItsCredential(t *testing.T) {
	t.Parallel()
	var elsewhere atomic.Int32
	otherOrigin := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	t.Cleanup(otherOrigin.Close)
	echo := func(status int, form string) http.HandlerFunc {
		return func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			http.Error(w, strings.ReplaceAll(fmt.Sprintf(form, request.Header.Get("Authorization")+" at "+request.RequestURI), "ID", string(jsonrpc.Member(body, "id"))), status)
		}
	}
	for reason, fault := range map[string]http.Handler{
		"redirect is not followed":  http.RedirectHandler(otherOrigin.URL, http.StatusTemporaryRedirect),
		"check the headers":         echo(http.StatusUnauthorized, `{"error":{"code":1,"message":"%s"}}`),
		"no use: Bearer [hidden]":   echo(http.StatusBadRequest, `{"id":null,"error":{"code":1,"message":"no use: %s"}}`),
		"plainly: Bearer [hidden]":  echo(http.StatusOK, `{"jsonrpc":"2.0","id":ID,"error":{"code":1,"message":"plainly: %s"}}`),
		"HTTP 502":                  echo(http.StatusBadGateway, "<html>%s</html>"),
		"not an MCP response":       echo(http.StatusOK, "<html>%s</html>"),
		"no answer came":            http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"may have been carried out": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") }),
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			var once sync.Once
			remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{}, onCall(func(next http.Handler, w http.ResponseWriter, request *http.Request) {
				once.Do(func() { next = fault })
				next.ServeHTTP(w, request)
			}))
			r := rigtest.New(t)
			client := openRemoteGate(r, remote.URL+"/?key=made-up-url-key", `"never"`, rig.ClientOptions{Protocol: rig.HandshakeProtocol})
			_, err := client.Client.Call(t.Context(), "write", e2etest.NoteText{Text: "failed"})
			e2etest.WantText(t, client.Call("write", e2etest.NoteText{Text: "next"}).Text, "wrote next")
			wantReceived(t, remote.Notes, "next")
			told := fmt.Sprint(err, r.Stop(client.Process))
			if e2etest.WantText(t, told, reason); strings.Contains(told, "made-up") || elsewhere.Load() != 0 {
				t.Errorf("%d requests went elsewhere; the client was told: %s", elsewhere.Load(), told)
			}
		})
	}
}

func TestGateFollowsARedirectWithinTheOrigin(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{}, func(next http.Handler) http.Handler {
		routes := http.NewServeMux()
		routes.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
		routes.Handle("/mcp/", next)
		return routes
	})
	client := openRemoteGate(rigtest.New(t), remote.URL+"/mcp", `"never"`, rig.ClientOptions{})
	e2etest.WantText(t, client.Call("echo", e2etest.NoteText{Text: "arrived"}).Text, "arrived")
}

func TestGateHidesACredentialHoweverTheErrorSpellsIt(t *testing.T) {
	t.Parallel()
	const failure = `{"jsonrpc":"2.0","id":$ID,"error":{"code":1, "message":"no made\/up\u002Bkey\u003d","data":{"account": 123456789,"kept":["\u00e9",1.0]}}}`
	web := httptest.NewServer(serverScript(func(request *jsonrpc.Message) string {
		if jsonrpc.MemberText(request.Params, "name") == "batch" {
			return "[" + failure + "]"
		}
		return failure
	}))
	t.Cleanup(web.Close)
	r := rigtest.New(t)
	r.Env = []string{"PROCEED_GATE_URL=" + web.URL, "PROCEED_GATE_HEADER_1=X-Key: made/up+key=", "PROCEED_GATE_HEADER_2=X-Account: 123456789"}
	gate := &lineClient{r: r, Process: r.Start("gate", "--remote", "--label", "far", "--require-approval", "never")}
	for _, tool := range []string{"single", "batch"} {
		e2etest.WantText(t, gate.call(tool, "{}")(), `{"code":1, "message":"no [hidden]","data":{"account": "[hidden]","kept":["\u00e9",1.0]}}`)
	}
}
