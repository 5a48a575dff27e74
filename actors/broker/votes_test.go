package broker_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestApprovalsAreCountedByPerson(t *testing.T) {
	s := running(t, threePeople, withTerminal)
	asked := s.askPeople("Deploy v2", 3)
	s.contains(s.cardOf(rajID, "Deploy v2").Text, "0 of 3 approvals")
	equal(s, "the first toast", s.vote(anaID, "Deploy v2"), "1 of 3 approvals: ana")
	s.contains(s.vote(anaID, "Deploy v2"), "approved already")
	s.contains(s.vote(anasOtherID, "Deploy v2"), "approved already")
	s.cardOf(rajID, "1 of 3 approvals: ana")

	// The terminal is the first person, and so is their chat.
	s.shows("[1]")
	s.typeLine("approve 1")
	s.shows("2 of 3 approvals: ana, me")
	s.cutPower()
	s.start()
	s.contains(s.vote(telegramtest.PersonID, "Deploy v2"), "approved already")
	asked.stands(approval.Pending)

	anas := s.cardOf(anaID, "Deploy v2")
	s.vote(rajID, "Deploy v2")
	view := asked.resolves(approval.Approved)
	equal(s, "answered_by", voters(view)+" "+view.AnsweredBy[1].Channel, "ana me raj terminal")
	s.contains(s.closed(anas), "Approved by ana, me, raj")
}

func TestOneRejectOrRespondEndsAVote(t *testing.T) {
	s := running(t, threePeople)
	for want, end := range map[approval.Resolution]func(telegramtest.Message){
		approval.Rejected:  func(card telegramtest.Message) { s.press(card, "Reject") },
		approval.Responded: func(card telegramtest.Message) { s.fake.User(rajID).Reply(card, "not today") },
	} {
		asked := s.askPeople("To be "+string(want), 2)
		anas := s.cardOf(anaID, asked.wait.Action)
		s.vote(anaID, asked.wait.Action)
		end(s.cardOf(rajID, asked.wait.Action))
		equal(s, "answered_by", voters(asked.resolves(want)), "ana raj")
		s.contains(strings.ToLower(s.closed(anas)), string(want)+" by raj")
	}
}

func TestRacingVotesNeverApproveOnTooFewPeople(t *testing.T) {
	s := running(t, onRealTime, threePeople, withTerminal)
	for round := range 20 {
		asked := s.askPeople(fmt.Sprintf("Deploy v%d.", round), 3)
		s.shows(asked.wait.Action)
		var racers sync.WaitGroup
		for _, user := range []int64{anaID, anasOtherID, anaID, telegramtest.PersonID} {
			card := s.cardOf(user, asked.wait.Action)
			racers.Go(func() {
				tap, _ := s.fake.User(user).Tap(card, "Approve")
				_ = s.fake.WaitConfirmed(s.ctx, s.fake.Repeat(tap))
			})
		}
		s.typeLine(fmt.Sprint("approve ", round+1))
		racers.Wait()
		s.settle()
		view := asked.look()
		equal(s, "after two people", fmt.Sprint(view.Resolution, len(view.AnsweredBy)), "pending2")
		s.vote(rajID, asked.wait.Action)
		asked.resolves(approval.Approved)
	}
}

func TestAVoteIsRecordedBeforeItIsShown(t *testing.T) {
	s := running(t, threePeople)
	asked := s.askPeople("Deploy v2", 2)
	card := s.cardOf(anaID, "Deploy v2")
	sync := s.holdSyncOf(`"person":"ana"`)
	tap := s.press(card, "Approve")
	s.awaitHeld(sync)
	s.toldNobody(asked, tap)
	s.cutPower()
	s.start()
	s.handled(tap)
	equal(s, "the votes", voters(asked.look()), "ana")
}

func TestTheNumberIsFixedWhenTheQuestionIsAsked(t *testing.T) {
	const rule = `{"command": "deploy", "then": "%s"%s}`
	s := running(t, threePeople, func(s *fixture) {
		s.saveRules(fmt.Sprintf(rule, "ask", `, "approvers": ["ana", "raj"], "approvals": 2`))
	})
	asked := s.hook("Deploy v2", "deploy")
	_, offered := s.cardOf(anaID, "Deploy v2").Button("llow")
	equal(s, "a grant is on offer", offered, false)
	s.vote(anaID, "Deploy v2")

	s.saveRules("")
	granting := s.hook("Deploy v3", "deploy")
	s.press(s.cardOf(telegramtest.PersonID, "Deploy v3"), "Always allow")
	granting.resolves(approval.Approved)
	s.saveRules(fmt.Sprintf(rule, "allow", ""))
	s.restart()
	rejoined := asked.again()
	s.settle()
	asked.stands(approval.Pending)
	s.vote(rajID, "Deploy v2")
	equal(s, "answered_by", voters(rejoined.resolves(approval.Approved)), "ana raj")
}

func TestNoGrantOrAllowRuleStandsInForSeveralPeople(t *testing.T) {
	s := running(t, threePeople)
	granting := s.hook("Deploy v1", "deploy")
	s.press(s.cardOf(telegramtest.PersonID, "Deploy v1"), "Always allow")
	granting.resolves(approval.Approved)
	prompt := hookPrompt("Deploy v2", "deploy")
	prompt.Approvals = 2
	equal(s, "by a grant", s.granted(s.laptop, prompt), false)
	s.saveRules(`{"command": "deploy", "then": "allow"}`)
	equal(s, "by a rule", s.granted(s.laptop, prompt), false)
	prompt.Approvals = 1
	equal(s, "by a rule, for one approval", s.granted(s.laptop, prompt), true)
}

func TestANumberThatCannotBeMetIsAnErrorAtOnce(t *testing.T) {
	s := running(t, threePeople)
	s.contains(s.askPeople("Deploy v2", 4).fails(fault.InvalidArgument), "only 3 of them")
	s.askPeople("Deploy v2", 2, "ana").fails(fault.InvalidArgument)
	narrowed := question("Deploy v2")
	narrowed.Approvers = []string{"me"}
	s.contains(s.askAs(s.addOwner("ci", "ana", "raj"), narrowed).fails(fault.InvalidArgument), "only narrow")
	equal(s, "pending", s.health().Pending, 0)
}

func TestSomebodyWhoWasNotAskedNeitherSeesNorAnswers(t *testing.T) {
	s := running(t, threePeople, withTerminal)
	anas, raj := s.addOwner("anas-laptop", "ana"), s.fake.User(rajID)
	granting := s.promptAs(anas, hookPrompt("A secret grant", "secret"))
	s.press(s.cardOf(anaID, "A secret grant"), "Always allow")
	grant := granting.resolves(approval.Approved).ID
	asked := s.promptAs(anas, hookPrompt("A secret plan", "plan"))
	s.cardOf(anaID, "A secret plan")
	id, elsewhere := asked.look().ID.String(), telegramtest.Message{ID: 1, ChatID: rajID}

	for _, verb := range []string{"approve", "allow", "reject", "respond"} {
		s.contains(s.toast(raj.TapData(elsewhere, verb+":"+id)), "does not know that question")
	}
	s.answered(raj.Say("/respond "+id+" go on"), "does not know that question")
	s.answered(raj.Say("/pending"), "No question is open")
	s.answered(raj.Say("/status"), "No agent session")
	s.answered(raj.Say("/grants"), "No grants of yours")
	s.contains(s.toast(raj.TapData(elsewhere, "revoke:"+grant.String())), "already ended")
	s.contains(s.toast(raj.TapData(elsewhere, "revoke:all")), "revoked: 0")
	s.typeLine("revoke")
	s.shows("revoked: 0")
	asked.stands(approval.Pending)
	equal(s, "grants", s.health().Grants, 1)

	asked.withdraw()
	s.contains(s.toast(raj.TapData(elsewhere, "approve:"+id)), "does not know that question")
	s.settle()
	for _, message := range s.fake.Messages() {
		if message.ChatID != anaID && message.ChatID != anasOtherID {
			s.lacks(message.Text, "secret")
		}
	}
	s.lacks(s.screen.String(), "secret")
}

func TestAGrantPassesOnlyWhatItsMakerIsAsked(t *testing.T) {
	s := running(t, threePeople)
	to := func(person string) (prompt link.Prompt) {
		prompt = hookPrompt("Deploy for "+person, "deploy")
		prompt.Approvers = []string{person}
		return prompt
	}
	granting := s.promptAs(s.laptop, to("raj"))
	s.press(s.cardOf(rajID, "Deploy for raj"), "Always allow")
	granting.resolves(approval.Approved)
	equal(s, "raj's own", s.granted(s.laptop, to("raj")), true)
	equal(s, "ana's", s.granted(s.laptop, to("ana")), false)
}

func TestAnEarlierCheckNeverStandsInForMorePeopleThanApprovedIt(t *testing.T) {
	s := running(t, threePeople)
	passesAGateThatNeedsTwo := func(call string) bool {
		prompt := atCheck(policy.Gate, call)
		prompt.Approvals = 2
		return s.granted(s.laptop, prompt)
	}
	asked := s.promptAs(s.laptop, atCheck(policy.Permission, "first"))
	s.tap(asked.card(), "Allow for session")
	asked.resolves(approval.Approved)
	equal(s, "after one person", passesAGateThatNeedsTwo("first"), false)
	s.promptAs(s.laptop, atCheck(policy.Permission, "second")).resolves(approval.Approved)
	equal(s, "after a grant", passesAGateThatNeedsTwo("second"), false)
}
