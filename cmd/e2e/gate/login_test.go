package gate_test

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

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/mcp/jsonrpc"
)

var handshake = rig.ClientOptions{Protocol: rig.HandshakeProtocol}

// callText is what a model would read, whether the call succeeds or not.
func callText(t *testing.T, client *rigtest.Client, tool string) string {
	t.Helper()
	answer, err := client.Client.Begin(t.Context(), tool, e2etest.NoteText{Text: "a note"}).Wait(t.Context())
	text := fmt.Sprint(answer.Text, " ", err)
	if strings.Contains(text, e2etest.MadeUp) {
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
			remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{Stateless: protocol == rig.NewestProtocol})
			r := rigtest.Paired(t)
			file := e2etest.GuardedServers(r, remote.URL, "always")
			changes := make(chan string, 10)
			client := r.Connect(r.Command("gate", "--servers", file), rig.ClientOptions{Protocol: protocol, Handlers: &mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changes <- "changed" },
			}})
			command := fmt.Sprintf("`proceed-mcp login --servers %s --label tracker --state-dir %s`", shell.Quote(file, runtime.GOOS == "windows"), shell.Quote(r.StateDir, runtime.GOOS == "windows"))
			_, err := client.ListTools(t.Context(), nil)
			e2etest.WantText(t, fmt.Sprint(err), command)
			e2etest.WantText(t, client.InitializeResult().Instructions, command)
			e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "too early"}), command)

			e2etest.SignIn(t, r, "--servers", file, "--label", "tracker")
			wantReceived(t, changes, "changed")
			call := client.Begin("write", e2etest.NoteText{Text: "in time"})
			r.Tap(r.Card("in time"), "Approve")
			e2etest.WantText(t, call.Answer().Text, "wrote in time")

			remote.Revoke()
			e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "revoked"}), "its login has ended; the person must run "+command)
			e2etest.SignIn(t, r, "--url", remote.URL)
			e2etest.WantText(t, r.Succeed("logout", "--servers", file), "Forgot")
			e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "signed out"}), command)
			e2etest.WantText(t, r.Succeed("logout", "--url", remote.URL), "no login")

			if asked := r.Requests(); len(asked) != 1 || len(remote.Notes) != 1 {
				t.Errorf("%d questions and %d calls", len(asked), len(remote.Notes))
			}
			if all := fmt.Sprint(r.Stop(client.Process), r.Fake.Messages(), r.Files()); strings.Contains(all, e2etest.MadeUp) {
				t.Errorf("a token is left in: %s", all)
			}
		})
	}
}

func TestALoginToAServerWithNoHandshakeTakesARestart(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{Versions: []string{rig.NewestProtocol}}, mcp.StreamableHTTPOptions{Stateless: true})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	connect := func() *rigtest.Client { return r.Connect(r.Command("gate", "--servers", file), rig.ClientOptions{}) }
	early := connect()
	e2etest.WantText(t, callText(t, early, "write"), "needs a login")
	e2etest.SignIn(t, r, "--servers", file)
	e2etest.WantText(t, callText(t, early, "write"), "restart the MCP client")
	e2etest.WantText(t, callText(t, connect(), "write"), "wrote")
}

func TestLoginToAServerThatIsInNoFile(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	// The second address has a key, so callText fails if the advice repeats it.
	for address, advice := range map[string]string{remote.URL: remote.URL, remote.URL + "?key=" + e2etest.MadeUp: "'<the address of this server>'"} {
		r.Env = []string{"PROCEED_GATE_URL=" + address}
		client := r.Connect(r.Command("gate", "--remote", "--label", "tracker", "--require-approval", "never"), handshake)
		e2etest.WantText(t, callText(t, client, "write"), "`proceed-mcp login --url "+advice+" ")
		e2etest.SignIn(t, r, "--url", "${PROCEED_GATE_URL}")
		e2etest.WantText(t, callText(t, client, "write"), "wrote")
	}
}

func TestFiveGatesShareOneRotatingToken(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{ExpiresIn: 3600}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	e2etest.SignIn(t, r, "--servers", file)
	var gates []*rigtest.Client
	for range 5 {
		gates = append(gates, r.Connect(r.Command("gate", "--servers", file), handshake))
	}
	const rounds, callsEach = 10, 4
	for range rounds {
		remote.ExpireAccess()
		var calls []*rigtest.Pending
		for range callsEach {
			for _, gate := range gates {
				calls = append(calls, gate.Begin("write", e2etest.NoteText{Text: "shared"}))
			}
		}
		for _, call := range calls {
			e2etest.WantText(t, call.Answer().Text, "wrote shared")
		}
	}
	if got := remote.Counted(); got != (e2etest.GuardCounts{Refreshes: rounds}) || len(remote.Notes) != rounds*callsEach*len(gates) {
		t.Errorf("%+v, and %d calls ran", got, len(remote.Notes))
	}
}

func TestATokenIsRenewedBeforeItEnds(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{ExpiresIn: -1}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	e2etest.SignIn(t, r, "--servers", file)
	remote.Change(func() { remote.ExpiresIn = 3600 })
	e2etest.WantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
	if got := remote.Counted(); got != (e2etest.GuardCounts{Refreshes: 1}) {
		t.Errorf("%+v", got)
	}
}

func TestALoginOutlastsTroubleWithItsRenewal(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	e2etest.SignIn(t, r, "--servers", file)
	client := r.Connect(r.Command("gate", "--servers", file), handshake)

	remote.Change(func() { remote.Access, remote.TokensDown = "", true })
	e2etest.WantText(t, callText(t, client, "write"), "could not be renewed", "HTTP 503")
	obstacle := filepath.Join(loginFile(t, r)+".new", "in the way")
	r.Check(os.MkdirAll(obstacle, 0o700))
	remote.Change(func() { remote.TokensDown = false })
	e2etest.WantText(t, callText(t, client, "write"), "could not be renewed", "disk")
	r.Check(os.RemoveAll(filepath.Dir(obstacle)))
	e2etest.WantText(t, callText(t, client, "write"), "wrote")

	// The client leaves after the server has rotated the token, and before the gate has the new one.
	parted := make(chan struct{})
	remote.Change(func() {
		remote.Access, remote.BeforeToken = "", func() {
			remote.BeforeToken = nil
			_ = client.Process.Stdin.Close()
			<-parted
		}
	})
	callText(t, client, "write")
	close(parted)
	r.Wait(client.Process)
	e2etest.WantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
	if got := remote.Counted(); got != (e2etest.GuardCounts{Refreshes: 2}) {
		t.Errorf("%+v", got)
	}
}

func TestAGateStartsWithALoginThatHasEnded(t *testing.T) {
	t.Parallel()
	for _, likeGitHub := range []bool{false, true} {
		remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{LikeGitHub: likeGitHub}, mcp.StreamableHTTPOptions{})
		r := rigtest.New(t)
		file := e2etest.GuardedServers(r, remote.URL, "never")
		e2etest.SignIn(t, r, "--servers", file)
		remote.Revoke()
		client := r.Connect(r.Command("gate", "--servers", file), handshake)
		e2etest.WantText(t, callText(t, client, "write"), "its login has ended")
		e2etest.SignIn(t, r, "--servers", file)
		e2etest.WantText(t, callText(t, client, "write"), "wrote")
	}
}

func TestLoginTakesAPastedAddress(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	login := r.Start("login", "--no-browser", "--url", remote.URL)
	page := r.Expect(login.Stdout, e2etest.SignInPage)[1]
	end := e2etest.Visit(r, page)
	forged := strings.Replace(end, "state=", "state=x", 1)
	e2etest.Visit(r, forged)
	for _, line := range []string{"", page, forged, ` "` + strings.TrimPrefix(end, "http://") + "\"\r"} {
		r.Check(login.Type(line))
	}
	result := r.Wait(login)
	if e2etest.WantSignedIn(t, result); strings.Count(result.Stderr, "that is not the address") != 2 {
		t.Error(result)
	}

	// A login that fails leaves the one before it.
	saved := fmt.Sprint(r.Files())
	login = r.Start("login", "--no-browser", "--url", remote.URL)
	end = e2etest.Visit(r, r.Expect(login.Stdout, e2etest.SignInPage)[1])
	r.Check(login.Type(strings.Replace(end, "code=", "error=access_denied&error_description=%1B[2Jno&x=", 1)))
	if result = r.Wait(login); result.Code == 0 || fmt.Sprint(r.Files()) != saved {
		t.Error(result)
	}
	e2etest.WantText(t, result.Stderr, "refused: access_denied  [2Jno")
}

func TestALoginIsAsPrivateAsACredential(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	e2etest.SignIn(t, r, "--servers", file) // before there is any state
	r.Serve()
	r.Pair()
	client := r.Connect(r.Command("gate", "--servers", file), handshake)

	remote.Change(func() {
		remote.Instead = func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			e2etest.ReplyJSON(w, http.StatusOK, "%s", jsonrpc.NewError(jsonrpc.Member(body, "id"), 1, request.Header.Get("Authorization")).Raw)
		}
	})
	e2etest.WantText(t, callText(t, client, "write"), "Bearer [hidden]")
	remote.Change(func() { remote.Instead = http.RedirectHandler("/other", http.StatusTemporaryRedirect).ServeHTTP })
	e2etest.WantText(t, callText(t, client, "write"), "redirect is not followed")
	other := r.Connect(r.Command("gate", "--servers", e2etest.GuardedServers(r, remote.Origin()+"/other", "never")), handshake)
	if e2etest.WantText(t, callText(t, other, "write"), "needs a login"); remote.Counted().Strays != 0 {
		t.Error("the token went to another resource")
	}

	if runtime.GOOS != "windows" {
		r.Check(os.Chmod(loginFile(t, r), 0o644))
		e2etest.WantText(t, callText(t, client, "echo"), "open to other accounts")
		e2etest.WantText(t, r.Run("doctor").Stdout, filepath.Base(loginFile(t, r)), "chmod 600")
	}
}

func TestAToolThatNeedsMoreIsAskedAboutOnlyOnce(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{OpenUntilCalled: true, WriteScope: "notes:write"}, mcp.StreamableHTTPOptions{})
	r := rigtest.Paired(t)
	file := e2etest.GuardedServers(r, remote.URL, "always")
	client := r.Connect(r.Command("gate", "--servers", file), handshake)
	approved := func(tool, text string) string {
		call := client.Client.Begin(t.Context(), tool, e2etest.NoteText{Text: text})
		r.Tap(r.Card(text), "Approve")
		answer, err := call.Wait(t.Context())
		return fmt.Sprint(answer.Text, err)
	}
	e2etest.WantText(t, approved("write", "first"), "needs a login")
	e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "unasked"}), "needs a login")
	e2etest.WantText(t, approved("echo", "open to all"), "open to all")

	e2etest.SignIn(t, r, "--servers", file)
	e2etest.WantText(t, approved("write", "second"), "does not allow this", " --scope=notes:write,read`")
	e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "unasked"}), " --scope=notes:write,read`")
	e2etest.SignIn(t, r, "--servers", file, "--scope=notes:write,read")
	e2etest.SignIn(t, r, "--servers", file) // keeps the scope
	e2etest.WantText(t, approved("write", "third"), "wrote third")
}

func TestLoginWithAClientOfOnesOwn(t *testing.T) {
	t.Parallel()
	const secret = e2etest.MadeUp + "client-secret"
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{ClientSecret: secret}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	file := e2etest.GuardedServers(r, remote.URL, "never")
	e2etest.WantText(t, r.Run("login", "--servers", file).Stderr, "give --client-id")
	own := []string{"login", "--no-browser", "--servers", file, "--client-id", "mine", "--client-secret-stdin"}
	login := r.Start(own...)
	r.Check(login.Type(secret))
	r.Check(login.Type(e2etest.Visit(r, r.Expect(login.Stdout, e2etest.SignInPage)[1])))
	e2etest.WantSignedIn(t, r.Wait(login))
	e2etest.SignIn(t, r, "--servers", file) // remembers the client

	machine := slices.Concat(own, []string{"--client-credentials"})
	if result := r.Feed(e2etest.MadeUp+"wrong", machine...); !strings.Contains(result.Stderr, "invalid_client") || strings.Contains(result.String(), e2etest.MadeUp) {
		t.Error(result)
	}
	e2etest.WantSignedIn(t, r.Feed("\ufeff"+secret+"\r\n", machine...))
	remote.Revoke()
	e2etest.WantText(t, callText(t, r.Connect(r.Command("gate", "--servers", file), handshake), "write"), "wrote")
}

func TestHostedUsesALogin(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.Paired(t)
	file := e2etest.GuardedServers(r, remote.URL, "always")
	const response = `{"id":"resp_1","output":[{"type":"function_call","id":"fc_1","call_id":"call_1","name":"tracker__write","arguments":"{\"text\":\"from afar\"}"}]}`
	e2etest.WantText(t, r.Run("hosted", "tools", "--servers", file).Stderr, "proceed-mcp login --servers")
	e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "proceed-mcp login --servers")

	e2etest.SignIn(t, r, "--servers", file)
	tools := r.Succeed("hosted", "tools", "--servers", file)
	if e2etest.WantText(t, tools, "tracker__write"); strings.Contains(tools, e2etest.MadeUp) {
		t.Error(tools)
	}
	answerer := r.Start("hosted", "answer", "--servers", file)
	r.Check(answerer.Type(response))
	card := r.Card("from afar")
	remote.ExpireAccess() // while the person thinks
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
	r.Check(saved.Write([]byte(`{"id":"1","access_token":"` + e2etest.MadeUp + `access"}`)))
	lock.Release()
	result := r.Run("hosted", "tools", "--servers", e2etest.GuardedServers(r, address, "always"))
	if e2etest.WantText(t, result.Stderr, `set "local":true`); result.Code != 0 || strings.Contains(result.String(), e2etest.MadeUp) {
		t.Error(result)
	}
}

func TestLoginRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	r.Env = []string{"TRACKER_TOKEN=" + e2etest.TrackerToken}
	for want, args := range map[string]func() []string{
		"either --servers or --url": func() []string { return nil },
		"--url must be an http":     func() []string { return []string{"--url", "tracker"} },
		"needs --client-id":         func() []string { return []string{"--url", remote.URL, "--client-credentials"} },
		"no client secret":          func() []string { return []string{"--url", remote.URL, "--client-id=a", "--client-secret-stdin"} },
		"not a state folder":        func() []string { return []string{"--url", remote.URL, "--state-dir", r.Dir} },
		"is a command": func() []string {
			return []string{"--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"a",NOTES}]}`)}
		},
		"an Authorization header": func() []string {
			return []string{"--servers", e2etest.WriteServers(r, remoteServers(remote.URL, `"never"`))}
		},
	} {
		if result := r.Run(append([]string{"login"}, args()...)...); result.Code != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q: %v", want, result)
		}
	}
}

func TestLoginToAServerThatWantsAnAPIKeySaysSo(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	e2etest.WantText(t, rigtest.New(t).Run("login", "--no-browser", "--url", remote.URL).Stderr, "if it takes an API key")
}
