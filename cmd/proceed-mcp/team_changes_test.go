package main

import "testing"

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
	wantText(t, r.Succeed("history", "show", id), "pending")
	r.Handled(r.users["raj"].Say("/pending"))
	r.told("raj", "No question is open")

	r.Broker().Kill()
	r.Succeed("prune", "--older-than", "0s")
	r.Restart()
	r.Handled(r.users["raj"].Say("/respond " + id + " Not today"))
	wantText(t, r.Succeed("history", "show", id), "pending")
	r.answer("ana", "Deploy v2", "Approve")
	wantText(t, votesOf(r.Rig, ask), "approved me@telegram ana@telegram")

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
	wantText(t, r.Toast(tap), "the team changed")
	r.wantPeople("me ana raj")

	// Notices keep their order, so none is still to come after this one.
	r.Handled(r.users["raj"].Say("/pending"))
	r.told("raj", "No question is open")
	r.wantSeenBy("not paired")
}
