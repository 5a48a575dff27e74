package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const signInPage = `(?m)^(http\S+/authorize\S+)\r?\n`

var handshake = rig.ClientOptions{Protocol: rig.HandshakeProtocol}

func guardedServers(r *rigtest.Rig, url, policy string) string {
	return writeServers(r, fmt.Sprintf(`{"servers":[{"server_label":"tracker","server_url":%q,"require_approval":%q}]}`, url, policy))
}

// visit plays a browser on another machine, and returns the address that it is sent to.
func visit(r *rigtest.Rig, page string) string {
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(page)
	r.Check(err)
	defer response.Body.Close()
	return response.Header.Get("Location")
}

// signIn runs login, and plays a browser on the same machine.
func signIn(t *testing.T, r *rigtest.Rig, args ...string) {
	t.Helper()
	login := r.Start(append([]string{"login", "--no-browser"}, args...)...)
	r.Check(login.Stdin.Close())
	visit(r, visit(r, r.Expect(login.Stdout, signInPage)[1]))
	wantSignedIn(t, r.Wait(login))
}

func wantSignedIn(t *testing.T, result rig.Result) {
	t.Helper()
	if wantText(t, result.String(), "Signed in"); result.Code != 0 || strings.Contains(result.String(), madeUp) {
		t.Fatal(result)
	}
}

// callText is what a model would read, whether the call succeeds or not.
func callText(t *testing.T, client *rigtest.Client, tool string) string {
	t.Helper()
	answer, err := client.Client.Begin(t.Context(), tool, noteText{"a note"}).Wait(t.Context())
	text := fmt.Sprint(answer.Text, " ", err)
	if strings.Contains(text, madeUp) {
		t.Fatalf("a secret is in: %s", text)
	}
	return text
}

func loginFile(t *testing.T, r *rigtest.Rig) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(r.StateDir, "logins", "*.token"))
	if len(paths) != 1 {
		t.Fatalf("the saved logins are %q", paths)
	}
	return paths[0]
}

func TestAGateThatStartedBeforeTheLoginWorksAfterIt(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{rig.HandshakeProtocol, rig.NewestProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{Stateless: protocol == rig.NewestProtocol})
			r := rigtest.Paired(t)
			file := guardedServers(r, remote.URL, "always")
			changes := make(chan string, 10)
			client := r.Connect(r.Command("gate", "--servers", file), rig.ClientOptions{Protocol: protocol, Handlers: &mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changes <- "changed" },
			}})
			command := fmt.Sprintf("`proceed-mcp login --servers %s --label tracker --state-dir %s`", shellWord(file), shellWord(r.StateDir))
			_, err := client.ListTools(t.Context(), nil)
			wantText(t, fmt.Sprint(err), command)
			wantText(t, client.InitializeResult().Instructions, command)
			wantRefusal(t, client.Call("write", noteText{"too early"}), command)

			signIn(t, r, "--servers", file, "--label", "tracker")
			wantReceived(t, changes, "changed")
			call := client.Begin("write", noteText{"in time"})
			r.Tap(r.Card("in time"), "Approve")
			wantText(t, call.Answer().Text, "wrote in time")

			remote.revoke()
			wantRefusal(t, client.Call("write", noteText{"revoked"}), "its login has ended; the person must run "+command)
			signIn(t, r, "--url", remote.URL)
			wantText(t, r.Succeed("logout", "--servers", file), "Forgot")
			wantRefusal(t, client.Call("write", noteText{"signed out"}), command)
			wantText(t, r.Succeed("logout", "--url", remote.URL), "no login")

			if asked := r.Requests(); len(asked) != 1 || len(remote.notes) != 1 {
				t.Errorf("%d questions and %d calls", len(asked), len(remote.notes))
			}
			if all := fmt.Sprint(r.Stop(client.Process), r.Fake.Messages(), r.Files()); strings.Contains(all, madeUp) {
				t.Errorf("a token is left in: %s", all)
			}
		})
	}
}

func TestALoginToAServerWithNoHandshakeTakesARestart(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{versions: []string{rig.NewestProtocol}}, mcp.StreamableHTTPOptions{Stateless: true})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	connect := func() *rigtest.Client { return r.Connect(r.Command("gate", "--servers", file), rig.ClientOptions{}) }
	early := connect()
	wantText(t, callText(t, early, "write"), "needs a login")
	signIn(t, r, "--servers", file)
	wantText(t, callText(t, early, "write"), "restart the MCP client")
	wantText(t, callText(t, connect(), "write"), "wrote")
}

func TestLoginToAServerThatIsInNoFile(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	// The second address has a key, so callText fails if the advice repeats it.
	for address, advice := range map[string]string{remote.URL: remote.URL, remote.URL + "?key=" + madeUp: "'<the address of this server>'"} {
		r.Env = []string{"PROCEED_GATE_URL=" + address}
		client := r.Connect(r.Command("gate", "--remote", "--label", "tracker", "--require-approval", "never"), handshake)
		wantText(t, callText(t, client, "write"), "`proceed-mcp login --url "+advice+" ")
		signIn(t, r, "--url", "${PROCEED_GATE_URL}")
		wantText(t, callText(t, client, "write"), "wrote")
	}
}

func TestFiveGatesShareOneRotatingToken(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{expiresIn: 3600}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	signIn(t, r, "--servers", file)
	var gates []*rigtest.Client
	for range 5 {
		gates = append(gates, r.Connect(r.Command("gate", "--servers", file), handshake))
	}
	const rounds, callsEach = 10, 4
	for range rounds {
		remote.expireAccess()
		var calls []*rigtest.Pending
		for range callsEach {
			for _, gate := range gates {
				calls = append(calls, gate.Begin("write", noteText{"shared"}))
			}
		}
		for _, call := range calls {
			wantText(t, call.Answer().Text, "wrote shared")
		}
	}
	if got := remote.counted(); got != (guardCounts{refreshes: rounds}) || len(remote.notes) != rounds*callsEach*len(gates) {
		t.Errorf("%+v, and %d calls ran", got, len(remote.notes))
	}
}

func TestATokenIsRenewedBeforeItEnds(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{expiresIn: -1}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	signIn(t, r, "--servers", file)
	remote.change(func() { remote.expiresIn = 3600 })
	wantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
	if got := remote.counted(); got != (guardCounts{refreshes: 1}) {
		t.Errorf("%+v", got)
	}
}

func TestALoginOutlastsTroubleWithItsRenewal(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	signIn(t, r, "--servers", file)
	client := r.Connect(r.Command("gate", "--servers", file), handshake)

	remote.change(func() { remote.access, remote.tokensDown = "", true })
	wantText(t, callText(t, client, "write"), "could not be renewed", "HTTP 503")
	obstacle := filepath.Join(loginFile(t, r)+".new", "in the way")
	r.Check(os.MkdirAll(obstacle, 0o700))
	remote.change(func() { remote.tokensDown = false })
	wantText(t, callText(t, client, "write"), "could not be renewed", "disk")
	r.Check(os.RemoveAll(filepath.Dir(obstacle)))
	wantText(t, callText(t, client, "write"), "wrote")

	// The client leaves after the server has rotated the token, and before the gate has the new one.
	parted := make(chan struct{})
	remote.change(func() {
		remote.access, remote.beforeToken = "", func() {
			remote.beforeToken = nil
			_ = client.Process.Stdin.Close()
			<-parted
		}
	})
	callText(t, client, "write")
	close(parted)
	r.Wait(client.Process)
	wantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
	if got := remote.counted(); got != (guardCounts{refreshes: 2}) {
		t.Errorf("%+v", got)
	}
}

func TestAGateStartsWithALoginThatHasEnded(t *testing.T) {
	t.Parallel()
	for _, likeGitHub := range []bool{false, true} {
		remote := startGuardedNotes(t, guardSettings{likeGitHub: likeGitHub}, mcp.StreamableHTTPOptions{})
		r := rigtest.New(t)
		file := guardedServers(r, remote.URL, "never")
		signIn(t, r, "--servers", file)
		remote.revoke()
		client := r.Connect(r.Command("gate", "--servers", file), handshake)
		wantText(t, callText(t, client, "write"), "its login has ended")
		signIn(t, r, "--servers", file)
		wantText(t, callText(t, client, "write"), "wrote")
	}
}

func TestLoginTakesAPastedAddress(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	login := r.Start("login", "--no-browser", "--url", remote.URL)
	page := r.Expect(login.Stdout, signInPage)[1]
	end := visit(r, page)
	forged := strings.Replace(end, "state=", "state=x", 1)
	visit(r, forged)
	for _, line := range []string{"", page, forged, ` "` + strings.TrimPrefix(end, "http://") + "\"\r"} {
		r.Check(login.Type(line))
	}
	result := r.Wait(login)
	if wantSignedIn(t, result); strings.Count(result.Stderr, "that is not the address") != 2 {
		t.Error(result)
	}

	// A login that fails leaves the one before it.
	saved := fmt.Sprint(r.Files())
	login = r.Start("login", "--no-browser", "--url", remote.URL)
	end = visit(r, r.Expect(login.Stdout, signInPage)[1])
	r.Check(login.Type(strings.Replace(end, "code=", "error=access_denied&error_description=%1B[2Jno&x=", 1)))
	if result = r.Wait(login); result.Code == 0 || fmt.Sprint(r.Files()) != saved {
		t.Error(result)
	}
	wantText(t, result.Stderr, "refused: access_denied  [2Jno")
}

func TestALoginIsAsPrivateAsACredential(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	signIn(t, r, "--servers", file) // before there is any state
	r.Serve()
	r.Pair()
	client := r.Connect(r.Command("gate", "--servers", file), handshake)

	remote.change(func() {
		remote.instead = func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			replyJSON(w, http.StatusOK, "%s", jsonrpc.NewError(jsonrpc.Member(body, "id"), 1, request.Header.Get("Authorization")).Raw)
		}
	})
	wantText(t, callText(t, client, "write"), "Bearer [hidden]")
	remote.change(func() { remote.instead = http.RedirectHandler("/other", http.StatusTemporaryRedirect).ServeHTTP })
	wantText(t, callText(t, client, "write"), "redirect is not followed")
	other := r.Connect(r.Command("gate", "--servers", guardedServers(r, remote.origin()+"/other", "never")), handshake)
	if wantText(t, callText(t, other, "write"), "needs a login"); remote.counted().strays != 0 {
		t.Error("the token went to another resource")
	}

	if runtime.GOOS != "windows" {
		r.Check(os.Chmod(loginFile(t, r), 0o644))
		wantText(t, callText(t, client, "echo"), "open to other accounts")
		wantText(t, r.Run("doctor").Stdout, filepath.Base(loginFile(t, r)), "chmod 600")
	}
}

func TestAToolThatNeedsMoreIsAskedAboutOnlyOnce(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{openUntilCalled: true, writeScope: "notes:write"}, mcp.StreamableHTTPOptions{})
	r := rigtest.Paired(t)
	file := guardedServers(r, remote.URL, "always")
	client := r.Connect(r.Command("gate", "--servers", file), handshake)
	approved := func(tool, text string) string {
		call := client.Client.Begin(t.Context(), tool, noteText{text})
		r.Tap(r.Card(text), "Approve")
		answer, err := call.Wait(t.Context())
		return fmt.Sprint(answer.Text, err)
	}
	wantText(t, approved("write", "first"), "needs a login")
	wantRefusal(t, client.Call("write", noteText{"unasked"}), "needs a login")
	wantText(t, approved("echo", "open to all"), "open to all")

	signIn(t, r, "--servers", file)
	wantText(t, approved("write", "second"), "does not allow this", " --scope=notes:write`")
	wantRefusal(t, client.Call("write", noteText{"unasked"}), " --scope=notes:write`")
	signIn(t, r, "--servers", file, "--scope=notes:write")
	signIn(t, r, "--servers", file) // keeps the scope
	wantText(t, approved("write", "third"), "wrote third")
}

func TestLoginWithAClientOfOnesOwn(t *testing.T) {
	t.Parallel()
	const secret = madeUp + "client-secret"
	remote := startGuardedNotes(t, guardSettings{clientSecret: secret}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := guardedServers(r, remote.URL, "never")
	wantText(t, r.Run("login", "--servers", file).Stderr, "give --client-id")
	own := []string{"login", "--no-browser", "--servers", file, "--client-id", "mine", "--client-secret-stdin"}
	login := r.Start(own...)
	r.Check(login.Type(secret))
	r.Check(login.Type(visit(r, r.Expect(login.Stdout, signInPage)[1])))
	wantSignedIn(t, r.Wait(login))
	signIn(t, r, "--servers", file) // remembers the client

	machine := slices.Concat(own, []string{"--client-credentials"})
	if result := r.Feed(madeUp+"wrong", machine...); !strings.Contains(result.Stderr, "invalid_client") || strings.Contains(result.String(), madeUp) {
		t.Error(result)
	}
	wantSignedIn(t, r.Feed("\ufeff"+secret+"\r\n", machine...))
	remote.revoke()
	wantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
}

func TestHostedUsesALogin(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.Paired(t)
	file := guardedServers(r, remote.URL, "always")
	const response = `{"id":"resp_1","output":[{"type":"function_call","id":"fc_1","call_id":"call_1","name":"tracker__write","arguments":"{\"text\":\"from afar\"}"}]}`
	wantText(t, r.Run("hosted", "tools", "--servers", file).Stderr, "proceed-mcp login --servers")
	wantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "proceed-mcp login --servers")

	signIn(t, r, "--servers", file)
	tools := r.Succeed("hosted", "tools", "--servers", file)
	if wantText(t, tools, "tracker__write"); strings.Contains(tools, madeUp) {
		t.Error(tools)
	}
	answerer := r.Start("hosted", "answer", "--servers", file)
	r.Check(answerer.Type(response))
	card := r.Card("from afar")
	remote.expireAccess() // while the person thinks
	r.Tap(card, "Approve")
	r.Expect(answerer.Stdout, "wrote from afar")
}

func TestHostedGivesNoLoginToTheProvider(t *testing.T) {
	t.Parallel()
	const address = "https://tracker.invalid/mcp" // only printed
	r := rigtest.New(t)
	saved := home.Login(r.StateDir, approval.Digest(address+"?"))
	lock, err := saved.Lock()
	r.Check(err)
	r.Check(saved.Write([]byte(`{"id":"1","access_token":"` + madeUp + `access"}`)))
	lock.Release()
	result := r.Run("hosted", "tools", "--servers", guardedServers(r, address, "always"))
	if wantText(t, result.Stderr, `set "local":true`); result.Code != 0 || strings.Contains(result.String(), madeUp) {
		t.Error(result)
	}
}

func TestLoginRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	remote := startGuardedNotes(t, guardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	r.Env = []string{"TRACKER_TOKEN=" + trackerToken}
	for want, args := range map[string]func() []string{
		"either --servers or --url": func() []string { return nil },
		"--url must be an http":     func() []string { return []string{"--url", "tracker"} },
		"needs --client-id":         func() []string { return []string{"--url", remote.URL, "--client-credentials"} },
		"no client secret":          func() []string { return []string{"--url", remote.URL, "--client-id=a", "--client-secret-stdin"} },
		"not a state folder":        func() []string { return []string{"--url", remote.URL, "--state-dir", r.Dir} },
		"is a command": func() []string {
			return []string{"--servers", writeServers(r, `{"servers":[{"server_label":"a",NOTES}]}`)}
		},
		"an Authorization header": func() []string { return []string{"--servers", writeServers(r, remoteServers(remote.URL, `"never"`))} },
	} {
		if result := r.Run(append([]string{"login"}, args()...)...); result.Code != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q: %v", want, result)
		}
	}
}

func TestLoginToAServerThatWantsAnAPIKeySaysSo(t *testing.T) {
	t.Parallel()
	remote := startRemoteNotes(t, mcp.StreamableHTTPOptions{})
	wantText(t, rigtest.New(t).Run("login", "--no-browser", "--url", remote.URL).Stderr, "if it takes an API key")
}
