package upkeep_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestRemovingAnOwnerEndsItsCallsAndOneAddedAgainInheritsNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Succeed("owner", "add", "ci")
	removed, other := r.MCP("--owner", "ci"), r.MCP()
	prepared := removed.Prepare()
	call, otherCall := removed.Ask(prepared.Question("Deploy v2")), other.Ask(rig.Question{ClientRequestID: "1", Action: "Stay"})
	card, otherCard := r.Card("Deploy v2"), r.Card("Stay")

	r.Succeed("owner", "remove", "ci")
	call.Failed(fault.AuthRequired)
	if closed := r.Closed(card); !strings.Contains(strings.ToLower(closed.Text), "cancelled") && !strings.Contains(strings.ToLower(closed.Text), "withdrawn") {
		t.Errorf("the card shows %q", closed.Text)
	}
	r.Tap(otherCard, "Approve")
	otherCall.Resolved(approval.Approved)

	r.Succeed("owner", "add", "ci")
	r.MCP("--owner", "ci").Get(prepared.Ref()).Failed(fault.NotFound)
}

func TestAnOwnerRemovedWhileTheBrokerIsStoppedIsCancelledAtTheNextStart(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.MCP().Ask(rig.Question{ClientRequestID: "1", Action: "Deploy v2"})
	card := r.Card("Deploy v2")
	r.Stop(r.Broker())
	r.Succeed("owner", "remove", "default")
	tap := r.Tap(card, "Approve")
	r.Serve() // adds another owner of the same name
	r.Handled(tap)
	if got := r.Requests()[0].Resolution; got != approval.Cancelled {
		t.Errorf("the request is %s", got)
	}
}

func TestAnExportedFolderAsksAndAdministersNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	exported := filepath.Join(r.Dir, "exported")
	r.Succeed("owner", "add", "far")
	r.Succeed("owner", "export", "far", "--to", exported)
	call := r.MCP("--state-dir", exported).Ask(rig.Question{ClientRequestID: "1", Action: "Deploy v2"})
	r.Tap(r.Card("Deploy v2"), "Approve")
	if got := call.Resolved(approval.Approved); got.OwnerID != "far" {
		t.Errorf("asked as %s", got.OwnerID)
	}
	for _, command := range []string{"status", "pair", "unpair"} {
		e2etest.WantOneDiagnostic(t, r.Run("--state-dir", exported, command), 2, "exported folder")
	}
	e2etest.WantChecks(t, r.Run("--state-dir", exported, "doctor", "--json"), 0, nil)
	r.Succeed("owner", "remove", "far")
	e2etest.WantChecks(t, r.Run("--state-dir", exported, "doctor", "--json"), 3, map[string]string{"broker": "export that owner again"})
}

func TestUnpairAndPruneNeedAStoppedBroker(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	pid := fmt.Sprintf("pid %d", r.Broker().Cmd.Process.Pid)
	e2etest.WantOneDiagnostic(t, r.Run("unpair"), 3, pid, "stop it")
	e2etest.WantOneDiagnostic(t, r.Run("prune", "--older-than", "0s"), 3, pid, "stop it")
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 0, nil)
}

func TestAfterUnpairPendingQuestionsGoToWhoeverPairsNext(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	question := client.Prepare().Question("Deploy v2")
	first := client.Ask(question)
	oldCard := r.Card("Deploy v2")
	first.Cancel()
	r.Stop(r.Broker())
	if got := r.Succeed("unpair"); !strings.HasPrefix(got, "Unpaired") {
		t.Errorf("unpair printed %q", got)
	}
	if got := r.Succeed("unpair"); got != "Nobody is paired.\n" {
		t.Errorf("a second unpair printed %q", got)
	}

	r.Serve()
	r.Handled(r.Tap(oldCard, "Approve"))
	code, err := r.PairingCode(t.Context())
	r.Check(err)
	r.Fake.Stranger.Say("/pair " + code)
	newCard := r.Message(func(m telegramtest.Message) bool { return m.IsCard() && m.ChatID == telegramtest.StrangerID })
	_, err = r.Fake.Stranger.Tap(newCard, "Reject")
	r.Check(err)
	client.Ask(question).Resolved(approval.Rejected)
}

func TestPruneForgetsFinishedRequestsAndKeepsThePendingOnesAndThePairing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	finished := client.Ask(rig.Question{ClientRequestID: "1", Action: "Old news"})
	r.Tap(r.Card("Old news"), "Approve")
	answer := finished.Resolved(approval.Approved)
	pending := client.Ask(rig.Question{ClientRequestID: "2", Action: "Still open"})
	card := r.Card("Still open")
	r.Stop(r.Broker())

	for _, run := range [][2]string{{"90d", "Removed 0 requests"}, {"0s", "Removed 1 request "}} {
		if got := r.Succeed("prune", "--older-than", run[0]); !strings.HasPrefix(got, run[1]) {
			t.Errorf("prune --older-than %s printed %q", run[0], got)
		}
	}
	for path, content := range r.Files() {
		if strings.Contains(content, "Old news") {
			t.Errorf("%s still holds the request", path)
		}
	}
	r.Serve()
	r.Tap(card, "Reject")
	pending.Resolved(approval.Rejected)
	client.Get(answer.Ref()).Failed(fault.NotFound)
}

func TestATornJournalIsSetAsideAndADamagedOneIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Stop(r.Broker())
	path := filepath.Join(r.StateDir, "journal.log")
	sound := r.Files()[path]

	damaged := []byte(sound)
	damaged[50] ^= 1
	r.Check(os.WriteFile(path, damaged, 0o600))
	unchanged := e2etest.LeavesStateAlone(t, r)
	for _, command := range [][]string{{"serve"}, {"unpair"}, {"prune", "--older-than", "0s"}} {
		e2etest.WantOneDiagnostic(t, r.Run(command...), 4, path, "damaged at byte 16", "move the state folder aside")
	}
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 4, map[string]string{"journal": "damaged at byte 16", "broker": "not running", "token": "is not set"})
	unchanged()

	r.Check(os.WriteFile(path, []byte(sound+"half a batch"), 0o600))
	if got := r.Run("doctor"); got.Code != 3 || !strings.Contains(got.Stdout, "sets those 12 bytes aside") {
		t.Errorf("doctor gave %v", got)
	}
	aside := r.Expect(r.Serve().Stderr, `12 bytes are set aside in (.+)\n`)[1]
	if got := r.Files()[aside]; got != "half a batch" {
		t.Errorf("%s holds %q", aside, got)
	}
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 0, nil)
}
