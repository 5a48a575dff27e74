package network_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// Each test here is a row of the threat model in docs/promises.md.

func (c *caller) withToken(token string) *caller {
	return newCaller(c.t, &rig.API{URL: c.URL, Token: token, Transport: c.Transport})
}

func (c *caller) dial() net.Conn {
	c.t.Helper()
	socket, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(telegramtest.WaitLimit))
	return socket
}

// statusLine sends the start of a request, and returns the first line of what comes back.
func (c *caller) statusLine(start string) string {
	socket := c.dial()
	go func() { _, _ = io.WriteString(socket, start) }()
	line, _ := bufio.NewReader(socket).ReadString('\n')
	return line
}

func TestAStrangerLearnsNothingAndWritesNothing(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	logged := r.Broker().Stderr.String()
	defer addsNoRecord(t, r)()
	almost := api.Token[:len(api.Token)-1] + "0"
	for _, token := range []string{"", "wrong", almost, link.Token(api.Token).Digest(),
		strings.Replace(api.Token, "default", "other", 1)} {
		stranger := api.withToken(token)
		stranger.wantError(stranger.put("k", `{"action":"Let me in"}`, http.StatusUnauthorized), fault.AuthRequired,
			"token")
		stranger.get("k", http.StatusUnauthorized)
		stranger.claim("k", http.StatusUnauthorized)
		stranger.begin(http.MethodGet, "/metrics", "")(http.StatusUnauthorized)
		if got, _ := stranger.Do(t.Context(), http.MethodPost, "/mcp", `{}`); got.Status != http.StatusUnauthorized {
			t.Errorf("/mcp gave %d", got.Status)
		}
		if got := stranger.begin(http.MethodGet, "/healthz", "")(http.StatusOK); got.Text != `{"status":"ok"}`+"\n" {
			t.Error(got.Text)
		}
	}
	e2etest.WantOneDiagnostic(t, r.RunCommand(elsewhere(r, api.withToken(almost).API, "ask", "Let me in")), 2,
		"does not accept this token")
	const put = "PUT /v1/requests/k HTTP/1.1\r\nHost: a\r\n"
	for start, want := range map[string]string{
		put + "Content-Length: 9000000000\r\n\r\n":                                            " 401 ",
		put + "Transfer-Encoding: chunked\r\n\r\n1\r\n":                                       " 401 ",
		put + "Authorization: Bearer " + api.Token + "\r\nContent-Length: 9000000000\r\n\r\n": " 413 ",
		put + "Cookie: " + strings.Repeat("x", 20_000) + "\r\n\r\n":                           " 431 ",
		"\x16\x03\x01 junk\r\n\r\n":                                                           " 400 ",
	} {
		e2etest.WantText(t, api.statusLine(start), want)
	}
	if now := r.Broker().Stderr.String(); strings.Contains(strings.TrimPrefix(now, logged), "127.0.0.1") {
		t.Errorf("strangers wrote to the log: %s", now)
	}
}

func TestAThousandSilentStrangersHoldUpNobody(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	api.put("k", `{"action":"Still there?"}`, http.StatusAccepted)
	waiting, command := api.begin(http.MethodGet, "/v1/requests/k?wait=60",
		""), r.Launch(elsewhere(r, api.API, "ask", "And here?"))
	cards := []telegramtest.Message{r.Card("Still there?"), r.Card("And here?")}
	first := api.dial()
	for range 1100 {
		_, _ = io.WriteString(api.dial(), "PUT /v1/requests/k HTTP/1.1\r\n")
	}
	if _, err := first.Read(make([]byte, 1)); err != io.EOF { //nolint:errorlint // it is returned as it is
		t.Errorf("the oldest stranger was not dropped: %v", err)
	}
	newcomer := newCaller(t, r.NewAPI(api.URL, "default"))
	newcomer.get("k", http.StatusAccepted)
	for _, card := range cards {
		r.Tap(card, "Approve")
	}
	waiting(http.StatusOK)
	e2etest.WantAsked(t, r.Wait(command), 0, "approved\n")
}

func TestAWebPageIsRefusedEvenWithAToken(t *testing.T) {
	t.Parallel()
	_, api := listening(t)
	for _, origin := range []string{"https://page.example", "null", api.URL, ""} {
		api.begin(http.MethodPut, "/v1/requests/k", `{"action":"From a page"}`, "Origin", origin)(http.StatusForbidden)
		api.begin(http.MethodGet, "/healthz", "", "Origin", origin)(http.StatusForbidden)
	}
	api.get("k", http.StatusNotFound)
}

func TestATokenOnlyAsksAsItsOwner(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	r.Succeed("owner", "add", "ci_2")
	other := newCaller(t, r.NewAPI(api.URL, "ci_2"))
	api.put("k", `{"action":"Mine"}`, http.StatusAccepted)
	other.get("k", http.StatusNotFound)
	other.claim("k", http.StatusNotFound)
	other.begin(http.MethodDelete, "/v1/requests/k", "")(http.StatusNotFound)
	if got := other.put("k", `{"action":"Theirs"}`, http.StatusAccepted); got.OwnerID != "ci_2" {
		t.Error(got.Text)
	}
	e2etest.WantOneDiagnostic(t, r.RunCommand(elsewhere(r, other.API, "ask", "Pose", "--owner", "default")), 2,
		"asks as ci_2")

	endpoint, err := link.AtAddress(api.URL, api.Token)
	r.Check(err)
	holder := link.NewClient(endpoint)
	defer holder.Close()
	if _, err := holder.Health(t.Context()); !fault.Is(err, fault.AuthRequired) {
		t.Errorf("a token read the broker's health: %v", err)
	}
	// Nor does the control credential work on this listener.
	state, err := home.Open(r.StateDir)
	r.Check(err)
	credential, err := state.Control()
	r.Check(err)
	administrator := link.NewClient(link.Endpoint{Secret: link.Secret(credential),
		Dial: func(context.Context) (net.Conn, error) { return api.dial(), nil }})
	defer administrator.Close()
	if _, err := administrator.Health(t.Context()); !fault.Is(err, fault.AuthRequired) {
		t.Errorf("administration worked on the network: %v", err)
	}
}

func TestAnEndedTokenEndsItsWaitsAndNotItsQuestions(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	waiting := api.begin(http.MethodPut, "/v1/requests/k?wait=60", `{"action":"Outlive it"}`)
	command := r.Launch(elsewhere(r, api.API, "ask", "From a job"))
	card := r.Card("Outlive it")
	r.Card("From a job")
	printed := r.Succeed("owner", "token", "default", "--rotate")
	waiting(http.StatusUnauthorized)
	if got := r.Wait(command); got.Code != 2 || !strings.Contains(got.Stderr, "does not accept this token") {
		t.Error(got)
	}
	api.get("k", http.StatusUnauthorized)

	renewed := api.withToken(strings.TrimSuffix(printed, "\n"))
	r.Tap(card, "Approve")
	renewed.awaits("k", approval.Approved)
	for name, text := range r.Files() {
		if strings.Contains(text, renewed.Token[len(renewed.Token)-20:]) {
			t.Errorf("%s holds the token", name)
		}
	}
	r.Succeed("owner", "remove", "default")
	renewed.claim("k", http.StatusUnauthorized)
}

// An impostor may have the broker's port, and even another token of the same owner.
func TestACommandShowsItsTokenToNoImpostor(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	var mutex sync.Mutex
	var heard bytes.Buffer
	var followed atomic.Bool
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer target.Close()
	posing := &link.Acceptor[struct{}]{
		LookupHint: func(string) (link.Secret, bool) { return link.Secret([]byte(api.Token[len(api.Token)-32:])), true },
		LookupToken: func(token link.Token) (struct{}, bool) {
			t.Errorf("the impostor got %s", token)
			return struct{}{}, false
		},
	}
	for words, impostor := range map[string]http.HandlerFunc{
		"did not prove": posing.ServeToken,
		"no redirect":   http.RedirectHandler(target.URL, http.StatusTemporaryRedirect).ServeHTTP,
		"HTTP 200":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"resolution":"approved"}`) },
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			mutex.Lock()
			_ = request.Header.Write(&heard)
			mutex.Unlock()
			impostor(w, request)
		}))
		e2etest.WantOneDiagnostic(t,
			r.RunCommand(elsewhere(r, &rig.API{URL: server.URL, Token: api.Token}, "ask", "Deploy?")), 3, words)
		server.Close()
	}
	mutex.Lock()
	defer mutex.Unlock()
	for at := range len(api.Token) - 8 {
		if strings.Contains(heard.String(), api.Token[at:at+8]) || followed.Load() {
			t.Fatalf("a redirect was followed, or a part of the token is in %s", &heard)
		}
	}
}

func TestATokenNeverCrossesANetworkInTheClear(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "ci")
	api := r.NewAPI("", "ci")
	for _, address := range []string{"0.0.0.0:0", ":0"} {
		e2etest.WantOneDiagnostic(t, r.Run("serve", "--listen", address), 2, "--tls-cert", "--behind-proxy")
	}
	e2etest.WantOneDiagnostic(t, r.Run("serve", "--behind-proxy"), 2, "--listen")
	e2etest.WantOneDiagnostic(t, r.Run("serve", "--listen", "127.0.0.1:0", "--tls-cert", "a.pem"), 2, "--tls-key")
	// Nothing is dialled for any of these.
	for address, words := range map[string]string{
		(&url.URL{Scheme: "http", Host: "broker.invalid"}).String(): "https://", "": "go together",
		api.Token: "not a broker's address",
	} {
		got := r.RunCommand(elsewhere(r, &rig.API{URL: address, Token: api.Token}, "ask", "Deploy?"))
		if e2etest.WantOneDiagnostic(t, got, 2, words); strings.Contains(got.Stderr, api.Token) {
			t.Error(got)
		}
	}
}

func TestAServerBehindAGateDoesNotGetTheToken(t *testing.T) {
	t.Parallel()
	r, api := listening(t)
	args := append([]string{"gate", "--require-approval", "never", "--"}, e2etest.NotesCommand("plain")...)
	client := r.Connect(elsewhere(r, api.API, args...), rig.ClientOptions{})
	if got := client.Call("env.get", e2etest.NoteText{Text: "PROCEED_TOKEN"}); got.Text != "" || got.Result.IsError {
		t.Errorf("the server said %q", got.Text)
	}
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"env":{"KEY":"${PROCEED_TOKEN}"}}]}`)
	e2etest.WantOneDiagnostic(t, r.RunCommand(elsewhere(r, api.API, "gate", "--servers", file)), 2, "PROCEED_TOKEN")
}
