package broker_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func session(id string) approval.Session {
	return approval.Session{Agent: "claude", ID: id, Project: "/srv/app"}
}

func (s *fixture) state(id string) (found approval.SessionStatus) {
	if sessions := slices.DeleteFunc(s.health().Sessions, func(other approval.SessionStatus) bool { return other.ID != id }); len(sessions) > 0 {
		found = sessions[0]
	}
	return found
}

// typeAtDesk returns once the broker has heard of it.
func (s *fixture) typeAtDesk() {
	s.t.Helper()
	marker := approval.RandomHex(4)
	s.laptop.Report(link.Activity{Session: session(marker), Kind: link.Typed})
	s.eventually("word of the typing", func() bool { return s.state(marker).State == approval.Working })
}

func deskPrompt(action string, desk link.Desk) link.Prompt {
	prompt := hookPrompt(action, action)
	prompt.Desk, prompt.Call.Acts = desk, nil
	return prompt
}

// promptAtDesk returns once the question is recorded.
func (s *fixture) promptAtDesk(action string, desk link.Desk) *call {
	s.t.Helper()
	asked := s.promptAs(s.laptop, deskPrompt(action, desk))
	asked.look()
	s.health()
	return asked
}

// answerAtDesk asks, lets some time pass, and has the person answer the agent's own prompt.
func (s *fixture) answerAtDesk(action string, meanwhile func()) approval.View {
	s.t.Helper()
	ctx, answer := context.WithCancelCause(s.ctx)
	prompt, recorded, done := deskPrompt(action, link.DeskOpen), make(chan approval.ID, 1), make(chan error, 1)
	prompt.Recorded = func(view *approval.View) { recorded <- view.ID }
	go func() { done <- errorOf(s.laptop.Ask(ctx, prompt)) }()
	id := receive(s, "the question", recorded)
	meanwhile()
	answer(link.ErrAnsweredAtDesk)
	equal(s, "the hook has no answer", receive(s, "the hook to end", done) != nil, true)
	return s.inspect(id)
}

func TestAnAfternoonAtTheDeskSendsNothingUntilThePersonLeaves(t *testing.T) {
	s := running(t, onRealTime)
	s.typeAtDesk()
	for i := range 10 {
		s.clock.advance(90 * time.Second) // only the answers keep the person at the desk
		view := s.answerAtDesk(fmt.Sprint("Prompt ", i), func() { s.clock.advance(20 * time.Second) })
		equal(s, "the history", fmt.Sprint(view.Resolution, " ", view.Cause, " ", view.DeliveryError), "cancelled answered_at_desk <nil>")
	}
	unanswered := s.promptAtDesk("After they left", link.DeskOpen)
	s.clock.advance(24 * time.Second)
	s.settle()
	equal(s, "messages", len(s.fake.Messages()), 0)
	s.clock.advance(6 * time.Second)
	s.tap(unanswered.card(), "Approve")
	unanswered.resolves(approval.Approved)

	// An answer in the chat shows that they are away, so the next one does not wait.
	s.promptAtDesk("The next one", link.DeskOpen).card()
}

func TestACardSaysThatItWasAnsweredAtTheDesk(t *testing.T) {
	s := running(t)
	var card telegramtest.Message
	s.answerAtDesk("Deploy v2", func() { card = s.card("Deploy v2") })
	s.contains(s.closed(card), "Answered at the desk")
}

func TestHereAndAwayMovePromptsThatAlreadyWait(t *testing.T) {
	s := running(t, onRealTime)
	s.typeAtDesk()
	// An agent that shows no prompt meanwhile would be stuck at an empty desk.
	fallback := s.promptAtDesk("Shown nowhere else", link.DeskFallback)
	card := fallback.card()
	s.answered(s.fake.Person.Say("/here"), "You are here")
	receive(s, "the hook to let go", fallback.done)
	equal(s, "the result", fallback.err, link.ErrHere)
	s.contains(s.closed(card), "Moved to the desk")

	open := s.promptAtDesk("Open at the desk", link.DeskOpen)
	s.clock.advance(30 * time.Minute)
	s.settle()
	equal(s, "cards", s.sent("Open at the desk"), 0)
	s.fake.Person.Say("/away")
	open.card()
}

func TestTheDeskNeverStandsInForThoseWhomARuleNames(t *testing.T) {
	s := running(t, threePeople, func(s *fixture) { s.saveRules(`{"command": "deploy", "then": "ask", "approvers": ["me"]}`) })
	s.answered(s.fake.Person.Say("/here"), "You are here")
	prompt := hookPrompt("Deploy v2", "deploy")
	prompt.Desk = link.DeskFallback
	s.promptAs(s.laptop, prompt).card()
}

func TestAPromptThatCannotBeDeliveredGoesBackToTheDesk(t *testing.T) {
	s := running(t)
	s.fake.Fail("sendMessage", telegramtest.BadGateway())
	asked := s.promptAtDesk("Deploy v2", link.DeskFallback)
	s.awaitTelegram(link.ChannelOffline)
	s.clock.advance(15 * time.Second)
	s.contains(asked.fails(fault.NotDelivered), "never reached the person")
}

func TestAQuestionThatNeverArrivedSaysSo(t *testing.T) {
	s := running(t)
	s.fake.Fail("sendMessage", telegramtest.BadGateway())
	asked := s.ask("Deploy v2")
	s.awaitTimer(firstSlowRetry)
	s.settle()
	s.clock.advance(time.Hour)
	view := asked.resolves(approval.Expired)
	s.contains(view.Reason(), "never reached the person: sending it to Telegram kept failing (HTTP 502")
	s.restart()
	stored := s.inspect(view.ID)
	equal(s, "the history", fmt.Sprint(stored.NeverArrived(), " ", stored.TelegramState), "true failed")
}
