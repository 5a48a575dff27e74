package network_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

func inEachProtocol(t *testing.T, test func(*testing.T, rig.ClientOptions)) {
	t.Parallel()
	for _, protocol := range []string{rig.HandshakeProtocol, rig.NewestProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			test(t, rig.ClientOptions{Protocol: protocol})
		})
	}
}

func TestTheFiveToolsAtAnAddress(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		client := r.ConnectTo(api, "/mcp", options)
		question := rig.Question{ClientRequestID: "1", Action: "Deploy v2"}
		first := client.Ask(question)
		card := r.Card("Deploy v2")
		first.Cancel()
		again := r.ConnectTo(api, "/mcp", options).Ask(question)
		r.Tap(card, "Approve")
		approved := again.Resolved(approval.Approved)
		wantOneCard(t, r, "Deploy v2")

		r.Restart()
		client.Get(approved.Ref()).Resolved(approval.Approved)
		r.Succeed("owner", "add", "other")
		r.ConnectTo(r.NewAPI(api.URL, "other"), "/mcp", options).Get(approved.Ref()).Failed(fault.NotFound)
	})
}

func TestAReusedIDAtAnAddressGetsNoOldApproval(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		client, question := r.ConnectTo(api, "/mcp", options), rig.Question{ClientRequestID: "1", Action: "Deploy v2"}
		first := client.Ask(question)
		card := r.Card("Deploy v2")
		r.Tap(card, "Approve")
		first.Resolved(approval.Approved)
		r.Closed(card)
		second := client.Ask(question)
		r.Tap(r.Card("Deploy v2"), "Reject")
		second.Resolved(approval.Rejected)
	})
}

// gateAt starts a gate at an address, and returns a caller of it with the same token.
func gateAt(r *rigtest.Rig, api *rig.API, command func(args ...string) *exec.Cmd, servers string) (*rig.API, *rig.Process) {
	gate := r.Launch(command("gate", "--servers", e2etest.WriteServers(r, servers), "--listen", "127.0.0.1:0"))
	return &rig.API{URL: r.Expect(gate.Stdout, `ready on (\S+)/mcp/`)[1], Token: api.Token, Transport: api.Transport}, gate
}

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a"}}}`

const twoServers = `{"servers":[{"server_label":"notes",NOTES,"require_approval":{"never":["echo","crash"]}},
	{"server_label":"read only",NOTES,"allowed_tools":["echo"]}]}`

func TestAGateAtAnAddressHoldsACallUntilItIsApproved(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		address, gate := gateAt(r, api, r.Command, twoServers)
		client := r.ConnectTo(address, "/mcp/notes", options)
		for _, button := range []string{"Reject", "Approve"} {
			call := client.Begin("write", e2etest.NoteText{Text: "after " + button})
			card := r.Card("after " + button)
			e2etest.WantNotes(t, r, "")
			r.Tap(card, button)
			call.Answer()
		}
		e2etest.WantNotes(t, r, "after Approve\n")
		e2etest.WantRefusal(t, r.ConnectTo(address, "/mcp/read%20only", options).Call("write", e2etest.NoteText{}),
			"not among the allowed")

		if _, err := client.Client.Call(t.Context(), "crash", e2etest.NoteText{}); err == nil {
			t.Error("a server that died gave a result")
		}
		client = r.ConnectTo(address, "/mcp/notes", options)
		client.Begin("write", e2etest.NoteText{Text: "never run"})
		card := r.Card("never run")
		if got := r.Stop(gate); got.Code != 0 {
			t.Error(got)
		}
		r.Closed(card)
		e2etest.WantNotes(t, r, "after Approve\n")
	})
}

// post calls the tool "write" as a bare client of the newest protocol, which can vanish without a word.
func post(ctx context.Context, gate *rig.API, text string) rig.Response {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":{"text":%q},
		"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`, text)
	got, _ := gate.Do(ctx, http.MethodPost, "/mcp/notes", body,
		"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "write", "Mcp-Param-Text", text)
	return got
}

func TestARepeatRejoinsItsCardFromAnotherSessionAndRunsOnce(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		address, _ := gateAt(r, api, r.Command, twoServers)
		note := e2etest.NoteText{Text: "only once"}

		// The first caller's connection is cut, and the second is still there when the third comes.
		ctx, cut := context.WithCancel(t.Context())
		var gone sync.WaitGroup
		gone.Go(func() { post(ctx, address, note.Text) })
		card := r.Card(note.Text)
		r.Requests() // a round trip, in which the gate hears that the question is recorded
		cut()
		gone.Wait()
		answers := make(chan string, 2)
		for range 2 {
			client := r.ConnectTo(address, "/mcp/notes", options)
			go func() {
				answer, err := client.Client.Call(t.Context(), "write", note)
				answers <- fmt.Sprint(answer.Text, err)
			}()
		}
		e2etest.WantText(t, <-answers, "has come again")
		r.Tap(card, "Approve")
		e2etest.WantText(t, <-answers, "wrote only once")
		wantOneCard(t, r, note.Text)

		r.Closed(card)
		next := r.ConnectTo(address, "/mcp/notes", options).Begin("write", note)
		r.Tap(r.Card(note.Text), "Reject")
		e2etest.WantRefusal(t, next.Answer(), "rejected")
		e2etest.WantNotes(t, r, "only once\n")
	})
}

// A proxy may keep the first connection open long after its client has given up.
func TestARepeatTakesOverFromACallerThatSeemsToWait(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		address, _ := gateAt(r, api, r.Command, twoServers)
		note := e2etest.NoteText{Text: "only once"}
		first := r.ConnectTo(address, "/mcp/notes", options).Begin("write", note)
		card := r.Card(note.Text)
		r.Requests() // a round trip, in which the gate hears that the question is recorded
		second := r.ConnectTo(address, "/mcp/notes", options).Begin("write", note)
		e2etest.WantRefusal(t, first.Answer(), "has come again")
		r.Tap(card, "Approve")
		e2etest.WantText(t, second.Answer().Text, "wrote only once")
		wantOneCard(t, r, note.Text)
	})
}

func TestClientsOfOneGateGetOnlyTheirOwnAnswers(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, options rig.ClientOptions) {
		r, api := rigtest.Listening(t)
		address, _ := gateAt(r, api, r.Command, twoServers)
		var clients sync.WaitGroup
		defer clients.Wait()
		for n := range 4 {
			name, progress := fmt.Sprint("client ", n), make(chan string, 1)
			options.Handlers = &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context,
				report *mcp.ProgressNotificationClientRequest) {
				progress <- fmt.Sprint(report.Params.ProgressToken, " ", report.Params.Message)
			}}
			client := r.ConnectTo(address, "/mcp/notes", options)
			clients.Go(func() {
				for range 10 {
					params := &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": "mine"}, Name: "echo",
						Arguments: e2etest.NoteText{Text: name}}
					result, err := client.CallTool(t.Context(), params)
					if err != nil || result.Content[0].(*mcp.TextContent).Text != name || <-progress != "mine "+name {
						t.Errorf("%s got %v, %v, or another's progress", name, result, err)
					}
				}
			})
		}
	})
}

func TestAGateTakesOnlyItsOwnersTokens(t *testing.T) {
	t.Parallel()
	for _, place := range []string{"beside the broker", "elsewhere"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			r, api := rigtest.Listening(t)
			r.Succeed("owner", "add", "other")
			command := r.Command
			if place == "elsewhere" {
				command = func(args ...string) *exec.Cmd { return elsewhere(r, api, args...) }
			}
			address, _ := gateAt(r, api, command, twoServers)
			want := func(status int, token string, headers ...string) {
				t.Helper()
				caller := rig.API{URL: address.URL, Token: strings.TrimSpace(token), Transport: api.Transport}
				if got, err := caller.Do(t.Context(), http.MethodPost, "/mcp/notes", hello,
					headers...); got.Status != status {
					t.Errorf("got %d %s, %v; want %d", got.Status, got.Text, err, status)
				}
			}
			want(http.StatusOK, api.Token)
			want(http.StatusOK, r.Succeed("owner", "token", "default"))
			want(http.StatusUnauthorized, "")
			want(http.StatusUnauthorized, api.Token[:len(api.Token)-1]+"0")
			want(http.StatusUnauthorized, r.Succeed("owner", "token", "other"))
			want(http.StatusForbidden, api.Token, "Origin", "https://page.example")
			want(http.StatusNotFound, api.Token, "Mcp-Session-Id", "guessed")
			r.Succeed("owner", "token", "default", "--rotate")
			want(http.StatusUnauthorized, api.Token)
		})
	}
}

func TestACancelledCallAtAnAddressEndsItsCardAndItsResponse(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	gate, _ := gateAt(r, api, r.Command, twoServers)
	opened, err := gate.Do(t.Context(), http.MethodPost, "/mcp/notes", hello)
	r.Check(err)
	inSession := func(message string) {
		_, _ = gate.Do(t.Context(), http.MethodPost, "/mcp/notes", message, "Mcp-Session-Id", opened.Header.Get("Mcp-Session-Id"))
	}
	inSession(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	var call sync.WaitGroup
	call.Go(func() {
		inSession(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"write","arguments":{"text":"never"}}}`)
	})
	card := r.Card("never")
	inSession(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
	r.Closed(card)
	call.Wait()
	e2etest.WantNotes(t, r, "")
}

func TestAHeldCallDoesNotRunOnceItsTokenHasEnded(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	address, _ := gateAt(r, api, r.Command, twoServers)
	call := r.ConnectTo(address, "/mcp/notes", rig.ClientOptions{}).Begin("write",
		e2etest.NoteText{Text: "with a stolen token"})
	card := r.Card("with a stolen token")
	r.Succeed("owner", "token", "default", "--rotate")
	r.Tap(card, "Approve")
	if answer, err := call.Wait(t.Context()); err == nil && !answer.Result.IsError {
		t.Error(answer.Text)
	}
	e2etest.WantNotes(t, r, "")
}

func TestSessionsThatAreNeverEndedMakeRoomForNewOnes(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	address, _ := gateAt(r, api, r.Command, `{"servers":[{"server_label":"notes","server_url":"`+remote.URL+`","project_connection_id":"c"}],
		"connections":{"c":{"headers":{"Authorization":"Bearer `+e2etest.TrackerToken+`"}}}}`)
	busy := r.ConnectTo(address, "/mcp/notes", rig.ClientOptions{Protocol: rig.HandshakeProtocol}).Begin("write",
		e2etest.NoteText{Text: "kept"})
	card := r.Card("kept")
	for range 40 {
		got, err := address.Do(t.Context(), http.MethodPost, "/mcp/notes", hello)
		r.Check(err)
		e2etest.WantText(t, got.Text, "serverInfo")
	}
	r.Tap(card, "Approve")
	e2etest.WantText(t, busy.Answer().Text, "wrote kept")
}
