package team_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestSomebodyAddedUnderAnOldNameIsNotAskedItsOpenQuestions(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	ask := r.Start("ask", "--json", "--approvals", "2", "Deploy v2")
	id := requestIDPattern().FindString(r.answer("me", "Deploy v2", "Approve").Text)
	unpair := r.Start("unpair", "raj")
	r.answer("me", "Remove raj", "Approve")
	r.answer("ana", "Remove raj", "Approve")
	r.wantEnd(unpair, 0, "Removed raj")

	r.redeem("raj")
	r.answer("me", "Add raj", "Approve")
	r.answer("ana", "Add raj", "Approve")
	r.told("raj", "Paired.")
	r.Handled(r.users["raj"].Say("/respond " + id + " Not today"))
	e2etest.WantText(t, r.Succeed("history", "show", id), "pending")
	r.Handled(r.users["raj"].Say("/pending"))
	r.told("raj", "No question is open")

	r.Broker().Kill()
	r.Succeed("prune", "--older-than", "0s")
	r.Restart()
	r.Handled(r.users["raj"].Say("/respond " + id + " Not today"))
	e2etest.WantText(t, r.Succeed("history", "show", id), "pending")
	r.answer("ana", "Deploy v2", "Approve")
	e2etest.WantText(t, votesOf(r.Rig, ask), "approved me@telegram ana@telegram")

	ask = r.Start("ask", "--approvers", "raj", "Deploy v3")
	r.cardOf("raj", "Deploy v3")
	r.Restart()
	r.answer("raj", "Deploy v3", "Approve")
	r.wantEnd(ask, 0, "approved")
}

func TestAnAccountThatSentTwoCodesIsPairedOnce(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	r.redeem("rja")
	r.users["raj"] = r.users["rja"]
	r.Handled(r.users["raj"].Say("/pair " + r.CodeFor("raj")))
	r.answer("me", "Add rja", "Approve")
	mistyped := r.cardOf("ana", "Add rja")
	r.answer("me", "Add raj", "Approve")
	r.answer("ana", "Add raj", "Approve")
	tap, err := r.users["ana"].Tap(mistyped, "Approve")
	r.Check(err)
	e2etest.WantText(t, r.Toast(tap), "the team changed")
	r.wantPeople("me ana raj")

	// Notices keep their order, so none is still to come after this one.
	r.Handled(r.users["raj"].Say("/pending"))
	r.told("raj", "No question is open")
	r.wantSeenBy("not paired")
}

func TestTheHistoryTellsOfAGrantsEndAndPruneKeepsThat(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	r.Succeed("owner", "add", "laptop", "--approvers", "ana")
	grant := func(command string) string {
		hook := r.permissionHook(command, "--owner", "laptop")
		card := r.answer("ana", command, "Always allow")
		r.wantEnd(hook, 0, `"allow"`)
		return requestIDPattern().FindString(card.Text)
	}
	revoked, kept := grant("go test"), grant("make lint")
	r.wantEnd(r.permissionHook("go test -run Used", "--owner", "laptop"), 0, `"allow"`)
	r.Succeed("grants", "revoke", revoked)
	r.Broker().Kill()
	r.Succeed("prune", "--older-than", "90d")

	listed := r.Succeed("history", "--person", "ana", "--owner", "laptop")
	wantInOrder(t, listed, "go test", "with a grant that ended 20", "make lint", "with a grant until revoked", "go test -run Used")
	used := requestIDPattern().FindString(r.Succeed("history", "--grep", "Used"))
	wantInOrder(t, r.Succeed("history", "show", used), "by ana, until revoked", "ended 20")
	e2etest.WantText(t, r.Succeed("history", "show", "--json", revoked), `"grant_ended_at":"20`)
	if holding := r.Succeed("grants"); strings.Contains(holding, revoked) || !strings.Contains(holding, kept) {
		t.Errorf("after prune the grants are:\n%s", holding)
	}

	r.Succeed("unpair", "ana")
	e2etest.WantText(t, r.Succeed("history", "show", kept), "with a grant that ended 20")
	r.Succeed("prune", "--older-than", "0s")
	for name, contents := range r.Files() {
		if strings.Contains(contents, "go test") {
			t.Errorf("%s keeps a grant that ended before the cutoff", name)
		}
	}
}

func TestUnpairDoesNotSayThatARemovedPersonStays(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	first := r.Start("unpair", "ana")
	id := requestIDPattern().FindString(r.cardOf("me", "Remove ana").Text)
	second := r.Start("unpair", "ana")
	r.Expect(second.Stderr, "asked as")
	r.answer("me", id, "Approve")
	r.answer("ana", id, "Approve")
	r.wantEnd(first, 0, "Removed ana")
	r.wantEnd(second, 0, "Removed ana")
}
