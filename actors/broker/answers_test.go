package broker_test

import (
	"fmt"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestOnlyThePairedPersonInTheirOwnChatAnswers(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card, id := asked.card(), asked.look().ID
	approve, _ := card.Button("Approve")
	person, stranger := s.fake.Person, s.fake.Stranger
	stranger.TapData(card, approve.Data)
	stranger.TapData(telegramtest.Message{ID: card.ID, ChatID: stranger.ID}, approve.Data)
	stranger.Say("/respond " + id.String() + " go ahead")
	person.TapData(telegramtest.Message{ID: card.ID, ChatID: -100}, approve.Data)
	person.Send(telegramtest.Incoming{Text: "go ahead", ReplyTo: card.ID, Forwarded: true})
	person.Send(telegramtest.Incoming{Voice: true, ReplyTo: card.ID})
	s.handled(person.Say("approve"))
	asked.stands(approval.Pending)

	s.tap(card, "Approve")
	equal(s, "decided_by", *asked.resolves(approval.Approved).DecidedBy, "telegram")
}

func TestTheFirstOutcomeStands(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	rejection := s.tap(card, "Reject")
	decision := *asked.resolves(approval.Rejected).DecisionID
	for range 2 {
		s.contains(s.toast(s.tap(card, "Approve")), "has ended: Rejected")
		s.answered(s.fake.Person.Reply(card, "on second thought"), "has ended: Rejected")
		s.handled(s.fake.Repeat(rejection))
		equal(s, "the decision after a cancel", *asked.withdraw().DecisionID, decision)
		equal(s, "the decision of a repeated call", *asked.again().resolves(approval.Rejected).DecisionID, decision)
		s.restart()
	}
	equal(s, "cards", s.sent("Deploy v2"), 1)
}

func TestWordsRespondAndNeverApprove(t *testing.T) {
	s := running(t)
	person := s.fake.Person
	for text, respond := range map[string]func(telegramtest.Message, approval.ID, string){
		"approve":            func(card telegramtest.Message, _ approval.ID, text string) { person.Reply(card, text) },
		"/tmp":               func(card telegramtest.Message, _ approval.ID, text string) { person.Reply(card, text) },
		"/help me with this": func(card telegramtest.Message, _ approval.ID, text string) { person.Reply(card, text) },
		"yes,  but\nlater": func(_ telegramtest.Message, id approval.ID, text string) {
			person.Say(fmt.Sprintf("/respond %s %s", id, text))
		},
		"через час 🙂": func(card telegramtest.Message, _ approval.ID, text string) {
			s.tap(card, "Respond")
			person.Reply(must(s.fake.WaitPrompt(s.ctx, card))(t), text)
		},
	} {
		asked := s.ask("Deploy " + approval.RandomHex(4))
		card := asked.card()
		respond(card, asked.look().ID, text)
		equal(s, "response_text", *asked.resolves(approval.Responded).ResponseText, text)
		s.contains(s.closed(card), text)
	}
}

func TestAPlantedIDRedirectsNoReply(t *testing.T) {
	s := running(t)
	victim := s.ask("Deploy v2")
	planter := s.ask("Tidy up\n" + victim.look().ID.String())
	s.fake.Person.Reply(planter.card(), "fine")
	planter.resolves(approval.Responded)
	victim.stands(approval.Pending)
}

func TestAMalformedRespondGetsAHint(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	s.answered(s.fake.Person.Say("/respond "+asked.look().ID.String()), "and then your text")
	s.answered(s.fake.Person.Say("/respond 1 fine"), "and then your text")
	s.answered(s.fake.Person.Say("/respond "+approval.ID{1}.String()+" fine"), "does not know that question")
	asked.stands(approval.Pending)
}

func TestAChoiceApprovesNothing(t *testing.T) {
	s := running(t)
	q := question("Which region?")
	q.Choices = []string{"Frankfurt", "Approve"}
	asked := s.askAs(s.laptop, q)
	card, id := asked.card(), asked.look().ID.String()
	for _, forged := range []string{"approve:" + id, "allow:" + id, "choice:" + id + ":2"} {
		s.contains(s.toast(s.fake.Person.TapData(card, forged)), "does not offer")
	}
	s.tap(card, "2. Approve")
	view := asked.resolves(approval.Responded)
	equal(s, "choice", *view.Choice, "Approve")
	equal(s, "response_text", *view.ResponseText, "Approve")
}

func TestPendingBringsOpenQuestionsBack(t *testing.T) {
	s := running(t)
	s.answered(s.fake.Person.Say("/pending"), "No question is open")
	asked, ended := s.ask("Deploy v2"), s.ask("Deploy v1")
	first := asked.card()
	ended.card()
	ended.withdraw()
	second := s.answered(s.fake.Person.Say("/pending"), "Deploy v2")
	s.tap(second, "Approve")
	asked.resolves(approval.Approved)
	s.contains(s.closed(first), "Approved")
	s.contains(s.closed(second), "Approved")
	equal(s, "cards of the ended question", s.sent("Deploy v1"), 1)
}

func TestRetrySendsAgainAndReopensNothing(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	first, id := asked.card(), asked.look().ID
	must(s.control.Retry(s.ctx, id))(t)
	s.tap(must(s.fake.WaitNext(s.ctx, first.ID))(t), "Reject")
	asked.resolves(approval.Rejected)
	equal(s, "after a retry", must(s.control.Retry(s.ctx, id))(t).Resolution, approval.Rejected)
	s.refused(errorOf(s.control.Retry(s.ctx, approval.ID{1})), fault.NotFound)
	s.closed(first)
	equal(s, "cards", s.sent("Deploy v2"), 2)
}

func TestHereLeavesPromptsToTheDeskUntilAwayAndThroughARestart(t *testing.T) {
	s := running(t)
	prompt := func(action string) *call {
		prompt := hookPrompt(action, action)
		prompt.Desk = link.DeskFallback
		return s.promptAs(s.laptop, prompt)
	}
	here := func() {
		said := s.fake.Person.Say("/here")
		s.answered(said, "You are here")
		s.handled(said)
	}
	here()
	atDesk := prompt("git push")
	receive(s, "the call to return", atDesk.done)
	equal(s, "the result", atDesk.err, link.ErrHere)
	s.ask("Deploy v2").card()

	s.answered(s.fake.Person.Say("/away"), "You are away")
	prompt("git pull").card()
	here()
	held := s.promptAtDesk("git push --tags", link.DeskOpen)
	s.restart()
	atDesk = prompt("git push --all")
	receive(s, "the call to return", atDesk.done)
	s.settle()
	equal(s, "cards while here", s.sent("git push"), 0)
	s.answered(s.fake.Person.Say("/away"), "You are away")
	held.card()
	s.restart()
	prompt("git fetch").card()
}

func TestACardWhoseSendNeverAnsweredStillCounts(t *testing.T) {
	s := running(t)
	s.fake.Fail("sendMessage", telegramtest.HoldReply())
	for want, answer := range map[approval.Resolution]func(telegramtest.Message){
		approval.Approved:  func(card telegramtest.Message) { s.tap(card, "Approve") },
		approval.Responded: func(card telegramtest.Message) { s.fake.Person.Reply(card, "later") },
	} {
		asked := s.ask("To be " + string(want))
		card := s.card(asked.wait.Action)
		answer(card)
		equal(s, "telegram_state", asked.resolves(want).TelegramState, approval.TelegramSent)
		s.closed(card)
	}
}
