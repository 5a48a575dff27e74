package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func gateIn(r *rigtest.Rig, project string) *rigtest.Client {
	gate := r.Command(slices.Concat([]string{"gate", "--label", "notes", "--"}, e2etest.NotesCommand("plain"))...)
	gate.Dir = filepath.Join(r.Home, project)
	r.Check(os.MkdirAll(filepath.Join(gate.Dir, ".git"), 0o700))
	return r.Connect(gate, rig.ClientOptions{Protocol: rig.NewestProtocol})
}

func promptInShop(r *rigtest.Rig) *rig.Process {
	event := e2etest.HookEvent("PermissionRequest", "mcp__notes__write", `{"text":"once"}`)
	return e2etest.StartHook(r, e2etest.InShop(r, event), "claude")
}

func TestAHooksApprovalPassesAGateOnlyInItsOwnProject(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	own, other, hook := gateIn(r, "shop"), gateIn(r, "bank"), promptInShop(r)
	card := r.Card("once")
	r.Tap(card, "Approve")
	r.Wait(hook)
	r.Closed(card)

	elsewhere := other.Begin("write", e2etest.NoteText{Text: "once"})
	r.Tap(r.Card("once"), "Reject")
	e2etest.WantRefusal(t, elsewhere.Answer(), "rejected")
	e2etest.WantText(t, own.Call("write", e2etest.NoteText{Text: "once"}).Text, "wrote once")
}

func TestAHooksApprovalPassesOnlyAGateThatItsOwnAgentStarted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a gate does not know its ancestors there")
	}
	t.Parallel()
	r := rigtest.Paired(t)
	gate := gateIn(r, "shop")
	approveFor := func(agent int) {
		r.Env = []string{fmt.Sprint("CLAUDE_PID=", agent)}
		hook, card := promptInShop(r), r.Card("once")
		r.Tap(card, "Approve")
		r.Wait(hook)
		r.Closed(card)
	}
	approveFor(os.Getpid())
	e2etest.WantText(t, gate.Call("write", e2etest.NoteText{Text: "once"}).Text, "wrote once")
	approveFor(r.Broker().Cmd.Process.Pid) // it stands in for another agent
	gate.Begin("write", e2etest.NoteText{Text: "once"})
	r.Card("once")
}

func TestAnApprovalThatNoCallerReceivedPassesNothingAndTheHistorySaysSo(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	gate, hook := gateIn(r, "shop"), promptInShop(r)
	card := r.Card("once")
	e2etest.AwaitStatus(r, `"state":"waiting"`, true)
	hook.Kill()
	e2etest.AwaitStatus(r, `"state":"waiting"`, false)
	r.Tap(card, "Approve")
	r.Closed(card)
	e2etest.WantText(t, r.Succeed("history"), "approved by me; no caller has received it")
	e2etest.WantText(t, r.Succeed("history", "--json"), `"received":false`)

	call := gate.Begin("write", e2etest.NoteText{Text: "once"})
	r.Tap(r.Card("once"), "Approve")
	call.Answer()
	e2etest.WantText(t, r.Succeed("history", "--json"), `"received":true`)
}

func TestTheHistoryGivesTheCauseOfACancellation(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Succeed("owner", "add", "ci")
	interrupted := r.Start("ask", "Deploy v1")
	r.Start("ask", "--owner", "ci", "Deploy v2")
	first, second := r.Card("Deploy v1"), r.Card("Deploy v2")
	r.Stop(interrupted)
	r.Succeed("owner", "remove", "ci")
	r.Closed(first)
	r.Closed(second)
	e2etest.WantText(t, r.Succeed("history"), "cancelled: its caller withdrew it", "cancelled: its owner was removed")
}
