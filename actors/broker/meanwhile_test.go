package broker_test

// These tests change the team, the grants or the rules while something is under way.

import (
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func (s *fixture) remove(person string, voters ...int64) {
	s.t.Helper()
	removal := s.unpair(person)
	for _, user := range voters {
		s.vote(user, "Remove "+person)
	}
	removal.resolves(approval.Approved)
}

func atCheck(check policy.Check, fingerprint string) link.Prompt {
	prompt := hookPrompt("Deploy "+approval.RandomHex(4), "deploy")
	prompt.Call.Check, prompt.Call.Fingerprints = check, []string{policy.Digest(fingerprint)}
	if check == policy.Gate {
		prompt.Origin, prompt.Call.Agent, prompt.Call.Session = approval.FromGate, "gate", "gate-1"
	}
	return prompt
}

func TestOneApprovalAddsNobodyOnceThereAreTwoPeople(t *testing.T) {
	s := running(t)
	s.redeem("raj", rajID)
	early := s.cardOf(telegramtest.PersonID, "Add raj")
	s.redeem("ana", anaID)
	s.vote(telegramtest.PersonID, "Add ana")
	s.contains(s.toast(s.press(early, "Approve")), "has ended")
	equal(s, "the people", s.people(), "[me ana]")
	s.answered(telegramtest.Update{}, "You were not paired, because the team changed")
}

func TestAFurtherAccountDoesNotBringBackARemovedPerson(t *testing.T) {
	s := running(t, threePeople)
	s.redeem("ana", newcomerID)
	rajs := s.cardOf(rajID, "another account for ana")
	s.vote(telegramtest.PersonID, "another account for ana")
	s.remove("ana", rajID, telegramtest.PersonID)
	s.contains(s.toast(s.press(rajs, "Approve")), "has ended")
	equal(s, "the people", s.people(), "[me raj]")
}

func TestARemovedPersonGetsNoCardThatWasStillQueued(t *testing.T) {
	s := running(t, onRealTime, threePeople)
	removal := s.unpair("raj")
	mine, anas := s.cardOf(telegramtest.PersonID, "Remove raj"), s.cardOf(anaID, "Remove raj")
	s.cardOf(anasOtherID, "Remove raj")
	lift := s.fake.Fail("sendMessage", telegramtest.BadGateway())
	s.askPeople("A secret plan", 1, "ana", "raj")
	s.awaitTimer(firstSlowRetry)
	s.press(mine, "Approve")
	s.press(anas, "Approve")
	removal.resolves(approval.Approved)
	s.settle()
	lift()
	s.clock.advance(time.Minute)
	s.cardOf(anaID, "A secret plan")
	s.settle()
	for _, message := range s.fake.Messages() {
		if message.ChatID == rajID {
			s.lacks(message.Text, "secret")
		}
	}
}

func TestAGrantFromBeforeAnyPairingGoesWithTheFirstPerson(t *testing.T) {
	s := running(t, unpaired, withTerminal)
	granting := s.hook("git status", "status")
	s.shows("[1]")
	s.typeLine("always 1")
	granting.resolves(approval.Approved)
	s.pairs(s.fake.Person.Say("/pair "+s.invite()), true)
	equal(s, "once they are paired", s.statusIsGranted(), true)
	s.stop()
	s.addAccount("ana", anaID)
	s.change(approval.Change{Leave: approval.DefaultPerson})
	s.start()
	equal(s, "grants once they are removed", s.health().Grants, 0)
}

func TestARevokedGrantPassesNoLaterCheck(t *testing.T) {
	s := running(t)
	granting := s.promptAs(s.laptop, atCheck(policy.Permission, "first"))
	s.tap(granting.card(), "Allow for session")
	granting.resolves(approval.Approved)
	for _, call := range []string{"second", "third"} {
		s.promptAs(s.laptop, atCheck(policy.Permission, call)).resolves(approval.Approved)
	}
	equal(s, "while it holds", s.granted(s.laptop, atCheck(policy.Gate, "second")), true)
	must(s.control.Revoke(s.ctx, nil))(t)
	equal(s, "once it is revoked", s.granted(s.laptop, atCheck(policy.Gate, "third")), false)
}

func TestAnApprovalAtOneAgentPassesNoHookOfAnother(t *testing.T) {
	s := running(t)
	asked := s.promptAs(s.laptop, atCheck(policy.Guard, "call"))
	s.tap(asked.card(), "Approve")
	asked.resolves(approval.Approved)
	other := atCheck(policy.Permission, "call")
	other.Call.Session = "session-2"
	equal(s, "another session's call", s.granted(s.laptop, other), false)
}

func TestANewGrantAnswersNoWaitingQuestionThatANewRuleMatches(t *testing.T) {
	t.Parallel()
	for then, want := range map[string]approval.Resolution{`"deny"`: approval.Rejected, `"ask"`: approval.Pending, `"ask", "approvals": 2`: approval.Pending} {
		t.Run(then, func(t *testing.T) {
			s := running(t, threePeople)
			prompt := hookPrompt("Deploy to production", "deploy")
			prompt.Call.Acts[0].Words = []string{"deploy", "production"}
			waiting, granting := s.promptAs(s.laptop, prompt), s.hook("Deploy to staging", "deploy")
			waiting.card()
			card := granting.card()
			s.saveRules(`{"command": "deploy production", "then": ` + then + `}`)
			s.tap(card, "Always allow")
			granting.resolves(approval.Approved)
			s.settle()
			waiting.stands(want)
			s.restart()
			waiting.again()
			s.settle()
			waiting.stands(want)
		})
	}
}

func TestAGrantAnswersAWaitingQuestionAfterAPowerCut(t *testing.T) {
	s := running(t, func(s *fixture) { s.saveRules(`{"command": "push", "then": "deny"}`) })
	waiting, granting := s.hook("Deploy v1", "deploy"), s.hook("Deploy v2", "deploy")
	waiting.card()
	card := granting.card()
	sync := s.holdSyncOf(`"by":"grant"`)
	s.tap(card, "Always allow")
	s.awaitHeld(sync)
	s.cutPower()
	s.start()
	equal(s, "decided_by", *waiting.resolves(approval.Approved).DecidedBy, approval.ByGrant)
}

func TestAReplyThatIsSentAgainIsNotDroppedInSilence(t *testing.T) {
	s := running(t)
	f, card := s.finish("one", false, nil), s.card("Last words of one")
	s.fake.Person.Reply(card, "go on")
	s.check(receive(s, "the hook to end", f.done))
	s.answered(s.fake.Person.Reply(card, "go on"), "not passed on again")
}

func TestLateNewsOfATurnDoesNotUndoItsSessionsLatestState(t *testing.T) {
	t.Parallel()
	for kind, want := range map[link.ActivityKind]approval.SessionState{link.Ended: "", link.Typed: approval.Working} {
		t.Run(string(kind), func(t *testing.T) {
			s := running(t)
			sync := s.holdSyncOf(`"posts"`)
			lift := s.fake.Fail("sendMessage", telegramtest.HoldReply())
			s.finish("one", false, nil)
			lift()
			s.awaitHeld(sync)
			s.laptop.Report(link.Activity{Session: session("one"), Kind: kind})
			s.settle()
			sync.release()
			s.settle()
			equal(s, "the state", s.state("one").State, want)
		})
	}
}

func TestARuleThatAsksSomebodyElseDoesNotHandThemTheSession(t *testing.T) {
	s := running(t, threePeople, func(s *fixture) { s.saveRules(`{"command": "deploy", "then": "ask", "approvers": ["raj"]}`) })
	s.tieLaptopTo("me")
	asked := s.hook("Deploy v2", "deploy")
	s.vote(rajID, "Deploy v2")
	asked.resolves(approval.Approved)
	s.laptop.Report(link.Activity{Session: session("session-1"), Kind: link.Finished})
	s.eventually("the session to finish", func() bool { return s.state("session-1").State == approval.Finished })
	s.contains(s.answered(s.fake.User(rajID).Say("/status"), "session").Text, "No agent session")
	s.answered(s.fake.Person.Say("/status"), "finished")
}

func TestARemovedOwnersSessionsGo(t *testing.T) {
	s := running(t)
	s.typeAtDesk()
	s.check(s.home.RemoveOwner("laptop"))
	s.check(s.control.OwnersChanged(s.ctx))
	equal(s, "sessions", len(s.health().Sessions), 0)
}
