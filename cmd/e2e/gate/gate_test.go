package gate_test

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestGateRunsACallOnlyAfterApprove(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{rig.NewestProtocol, rig.HandshakeProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			client := e2etest.OpenGate(r, protocol, "--require-approval", `{"never":{"read_only":true}}`)
			e2etest.WantText(t, client.Call("echo", e2etest.NoteText{Text: "unasked"}).Text, "unasked")

			call := client.Begin("write", e2etest.NoteText{Text: "rejected"})
			r.Tap(r.Card("rejected"), "Reject")
			e2etest.WantRefusal(t, call.Answer(), "rejected this action")

			call = client.Begin("write", e2etest.NoteText{Text: "answered"})
			r.Respond(r.Card("answered"), "approve, but tomorrow")
			e2etest.WantRefusal(t, call.Answer(), "approve, but tomorrow")

			call = client.Begin("write", e2etest.NoteText{Text: "given up"})
			card := r.Card("given up")
			call.Cancel()
			r.Closed(card)
			r.Handled(r.Tap(card, "Approve"))

			call = client.Begin("write", e2etest.NoteText{Text: "wanted"})
			card = r.Card("wanted")
			e2etest.WantText(t, card.Text, "Run write on notes", `"text": "wanted"`)
			r.Restart()
			e2etest.WantNotes(t, r, "")
			r.Tap(card, "Approve")
			e2etest.WantText(t, call.Answer().Text, "wrote wanted")

			client.Begin("write", e2etest.NoteText{Text: "left behind"})
			card = r.Card("left behind")
			r.Check(client.Process.Stdin.Close())
			result := r.Wait(client.Process)
			r.Closed(card)
			e2etest.WantNotes(t, r, "wanted\n")
			e2etest.WantText(t, result.String(), "exit 0", "notes: starting", "Notes server 1.0, ready!")
		})
	}
}

func TestGateGrantCoversOneToolInOneProcess(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client, other := e2etest.OpenGate(r, ""), e2etest.OpenGate(r, "")
	call := client.Begin("write", e2etest.NoteText{Text: "first"})
	r.Tap(r.Card("first"), "Allow")
	e2etest.WantText(t, call.Answer().Text, "wrote first")
	e2etest.WantText(t, client.Call("write", e2etest.NoteText{Text: "second"}).Text, "wrote second")

	client.Begin("echo", e2etest.NoteText{Text: "another tool"})
	other.Begin("write", e2etest.NoteText{Text: "another gate"})
	r.Card("another tool")
	r.Card("another gate")
	e2etest.WantNotes(t, r, "first\nsecond\n")
}

func TestGateMaxWaitKeepsTheCardForARepeat(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := e2etest.OpenGate(r, "", "--max-wait", "50ms")
	answer := client.Call("write", e2etest.NoteText{Text: "slow"})
	e2etest.WantRefusal(t, answer, "Repeat this call")
	r.Handled(r.Tap(r.Card("slow"), "Approve"))
	e2etest.WantNotes(t, r, "")
	for tries := 0; answer.Result.IsError && tries < 500; tries++ {
		answer = client.Call("write", e2etest.NoteText{Text: "slow"})
	}
	e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "slow"}), "Repeat this call")
	e2etest.WantNotes(t, r, "slow\n")
}

func TestGateStartsBeforeTheBrokerEverRan(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	client := e2etest.OpenGate(r, "", "--require-approval", `{"always":["write"]}`)
	e2etest.WantText(t, client.Call("echo", e2etest.NoteText{Text: "unasked"}).Text, "unasked")
	e2etest.WantRefusal(t, client.Call("write", e2etest.NoteText{Text: "no state"}), "ask the person")
	r.Init()
	r.Serve()
	r.Pair()
	call := client.Begin("write", e2etest.NoteText{Text: "now"})
	r.Tap(r.Card(`"now"`), "Approve")
	call.Answer()
	r.Broker().Kill()
	e2etest.WantRefusal(t, e2etest.OpenGate(r, "").Call("write", e2etest.NoteText{Text: "no broker"}), "broker")
	e2etest.WantNotes(t, r, "now\n")
}

func TestGateKeepsCredentialsFromItsChild(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Env = []string{rig.TokenVariable + "=" + r.Token, "TRACKER_TOKEN=" + e2etest.TrackerToken, "URL_KEY=made-up", "PLAIN=inherited"}
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"env":{"OWN":"${PLAIN} $${PLAIN}"},"require_approval":"never"},
		{"server_label":"remote","server_url":"https://example.invalid/${URL_KEY}"}],
		"connections":{"work":{"headers":{"Authorization":"Bearer ${TRACKER_TOKEN}"},},"other":{"headers":{"Key":"${UNSET}"}}}}`)
	client := r.Connect(r.Command("gate", "--servers", file, "--label", "notes"), rig.ClientOptions{})
	for name, want := range map[string]string{"URL_KEY": "", rig.TokenVariable: "", "TRACKER_TOKEN": "", "PLAIN": "inherited", "OWN": "inherited ${PLAIN}"} {
		if got := client.Call("env.get", e2etest.NoteText{Text: name}).Text; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if e2etest.OpenGate(r, "", "--require-approval", "never").Call("env.get", e2etest.NoteText{Text: rig.TokenVariable}).Text != "" {
		t.Error("a command's environment has the bot token")
	}
}

func TestGateEndsWithItsServer(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := e2etest.OpenGate(r, "", "--require-approval", `{"never":["crash"]}`)
	held := client.Begin("write", e2etest.NoteText{Text: "held"})
	card := r.Card("held")
	_, err := client.Client.Call(t.Context(), "crash", e2etest.NoteText{})
	if err == nil || !strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("the open call got %v", err)
	}
	e2etest.WantRefusal(t, held.Answer(), "exit status 7")
	r.Closed(card)
	e2etest.WantText(t, r.Wait(client.Process).String(), "exit 3", `proceed-mcp: server "notes" ended`)
}

func TestGateTakesAStubbornServerAndItsChildWithIt(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rigtest.Rig, *rig.Process){
		"closed input": func(r *rigtest.Rig, gate *rig.Process) { r.Check(gate.Stdin.Close()) },
		"signal":       func(r *rigtest.Rig, gate *rig.Process) { r.Stop(gate) },
		"killed":       func(_ *rigtest.Rig, gate *rig.Process) { gate.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			r.Check(err)
			defer listener.Close()
			r.Check(listener.SetDeadline(time.Now().Add(telegramtest.WaitLimit)))
			gate := r.Start(append([]string{"gate", "--"}, e2etest.NotesCommand("stubborn", listener.Addr().String())...)...)
			var lifelines [2]net.Conn
			for i := range lifelines {
				lifelines[i], err = listener.Accept()
				r.Check(err)
				defer lifelines[i].Close()
			}
			// A reply shows that the gate has finished starting its server.
			r.Check(gate.Type("[]"))
			r.Expect(gate.Stdout, "batches")
			end(r, gate)
			if result := r.Wait(gate); result.Code != 0 && name != "killed" {
				t.Error(result)
			}
			for _, lifeline := range lifelines {
				r.Check(lifeline.SetDeadline(time.Now().Add(telegramtest.WaitLimit)))
				if _, err := io.ReadAll(lifeline); errors.Is(err, os.ErrDeadlineExceeded) {
					t.Error("a process outlived the gate")
				}
			}
		})
	}
}

func TestGateRefusesBadSettingsWithExit2(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"a",NOTES,"env":{"K":"${UNSET}"}},
		{"server_label":"b","server_url":"http://127.0.0.1:1","project_connection_id":"nowhere"}]}`)
	for reason, args := range map[string][]string{
		"needs a server":        {},
		"cannot start":          {"--", "no-such-program"},
		"--require-approval mu": {"--require-approval", "sometimes", "--", "x"},
		`unknown key "nevr"`:    {"--require-approval", `{"nevr":[]}`, "--", "x"},
		"give only one":         {"--pass-read-only", "--require-approval", "never", "--", "x"},
		"set those in the file": {"--servers", file, "--require-approval", "never"},
		"one of a, b":           {"--servers", file},
		"${UNSET}":              {"--servers", file, "--label", "a"},
		`"nowhere"`:             {"--servers", file, "--label", "b"},
		"cannot read":           {"--servers", "missing.json"},
		"no owner":              {"--owner", "nobody", "--", "x"},
		"1s to 24h":             {"--expires", "25h", "--", "x"},
	} {
		e2etest.WantText(t, r.Run(append([]string{"gate"}, args...)...).String(), "exit 2", "proceed-mcp: ", reason)
	}
}
