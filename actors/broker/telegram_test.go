package broker_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// conflict makes polls fail, and returns once the first has.
func (s *fixture) conflict() (lift func()) {
	s.t.Helper()
	s.awaitTelegram(link.ChannelOK)
	s.check(s.fake.WaitPoll(s.ctx))
	lift = s.fake.Fail("getUpdates", telegramtest.Refuse(409, "Conflict: a rival polls"))
	s.awaitTelegram(link.ChannelConflict)
	return lift
}

// retryThrough lets each of the poller's delays pass, and waits for the failure after the last.
func (s *fixture) retryThrough(seconds ...int) {
	s.t.Helper()
	for i, count := range seconds {
		delay := time.Duration(count) * time.Second
		if s.awaitTimer(delay); i < len(seconds)-1 {
			s.clock.advance(delay)
		}
	}
}

func TestAShortConflictIsReportedAndPasses(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	lift := s.conflict()
	polls := s.fake.Count("getUpdates")
	s.retryThrough(5, 10, 20, 40)
	equal(s, "polls", s.fake.Count("getUpdates")-polls, 3)
	s.contains(s.health().Telegram.Message, "409")

	lift()
	s.tap(card, "Approve")
	s.clock.advance(40 * time.Second)
	asked.resolves(approval.Approved)
	s.awaitTelegram(link.ChannelOK)
}

func TestAConflictOfOverFiveMinutesIsNotDeliveredAndRecovers(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	lift := s.conflict()
	s.retryThrough(5, 10, 20, 40, 80, 160)
	equal(s, "delivery_error after 155 s", asked.look().DeliveryError, nil)
	s.retryThrough(160, 300)
	s.contains(asked.fails(fault.NotDelivered), "409")
	asked.again().fails(fault.NotDelivered)

	lift()
	s.clock.advance(300 * time.Second)
	s.awaitTelegram(link.ChannelOK)
	asked = asked.again()
	s.tap(card, "Approve")
	asked.resolves(approval.Approved)
}

func TestTheBrokerStopsDuringAConflict(t *testing.T) {
	s := running(t)
	s.conflict()
	s.stop()
}

func TestAWebhookIsReportedAndNeverDeleted(t *testing.T) {
	s := running(t, func(s *fixture) { s.fake.SetWebhook("https://example.com/hook") })
	s.awaitTelegram(link.ChannelWebhook)
	asked := s.ask("Deploy v2")
	s.contains(asked.fails(fault.NotDelivered), "webhook")

	s.fake.SetWebhook("")
	s.clock.advance(5 * time.Second)
	s.awaitTelegram(link.ChannelOK)
	asked = asked.again()
	s.tap(asked.card(), "Approve")
	asked.resolves(approval.Approved)
	equal(s, "calls of deleteWebhook", s.fake.Count("deleteWebhook"), 0)
}

func TestARejectedTokenIsTriedAgainSlowlyAndRecovers(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"getMe", "getUpdates", "sendMessage"} {
		t.Run(method, func(t *testing.T) {
			var lift func()
			s := running(t, func(s *fixture) { lift = s.fake.Fail(method, telegramtest.Unauthorized()) })
			asked := s.ask("Deploy v2")
			s.contains(asked.fails(fault.NotDelivered), "rejected the bot token")
			s.awaitTimer(8 * time.Second)
			s.settle()
			equal(s, "the state", s.health().Telegram.State, link.ChannelTokenRejected)
			equal(s, "calls of "+method+" in the first 14 s", s.fake.Count(method), 3)

			lift()
			s.clock.advance(8 * time.Second)
			s.awaitTelegram(link.ChannelOK)
			asked = asked.again()
			s.tap(asked.card(), "Approve")
			asked.resolves(approval.Approved)
		})
	}
}

func TestOneRejectionOfTheTokenEndsNoWait(t *testing.T) {
	s := running(t)
	s.fake.FailOnce("sendMessage", telegramtest.Unauthorized())
	asked := s.ask("Deploy v2")
	card := asked.card()
	s.fake.FailOnce("getUpdates", telegramtest.Unauthorized())
	s.tap(card, "Approve")
	asked.resolves(approval.Approved)
}

func TestABlockedBotIsNotDeliveredUntilUnblocked(t *testing.T) {
	s := running(t)
	shown := s.ask("Deploy v2")
	shown.card()
	s.fake.Person.Block()
	s.contains(shown.fails(fault.NotDelivered), "blocked the bot")
	unsent := s.ask("Deploy v3")
	unsent.fails(fault.NotDelivered)
	s.awaitTelegram(link.ChannelBlocked)

	s.fake.Person.Unblock()
	s.tap(unsent.card(), "Approve")
	s.awaitTelegram(link.ChannelOK)
	unsent.again().resolves(approval.Approved)
	equal(s, "cards of the question that was shown", s.sent("Deploy v2"), 1)
}

func TestAMissedUnblockingRefusesNoQuestion(t *testing.T) {
	s := running(t)
	s.fake.FailOnce("sendMessage", telegramtest.Refuse(403, "Forbidden: bot was blocked by the user"))
	asked := s.ask("Deploy v2")
	s.contains(asked.fails(fault.NotDelivered), "blocked the bot")
	s.awaitTelegram(link.ChannelBlocked)
	asked = asked.again()
	s.tap(asked.card(), "Approve")
	asked.resolves(approval.Approved)
}

func TestThePollerRestartsAHundredTimes(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	faults := []telegramtest.Fault{telegramtest.Disconnect(), telegramtest.BadGateway(), telegramtest.Refuse(500, "Internal Server Error: restart")}
	for i := range 100 {
		s.fake.FailOnce("getUpdates", faults[i%len(faults)])
	}
	s.awaitTimer(firstSlowRetry)
	s.awaitTelegram(link.ChannelOffline)
	s.eventually("a hundred failed polls", func() bool {
		s.clock.pass(0, 30*time.Second)
		return s.fake.CountFaulted("getUpdates") == 100
	})
	s.tap(card, "Approve")
	s.eventually("the outcome", func() bool {
		s.clock.pass(0, briefDelay)
		return asked.returned()
	})
	asked.resolves(approval.Approved)
}

func TestARestartedOutboxRebuildsItsWork(t *testing.T) {
	s := running(t, func(s *fixture) { s.clock.fatalDelay = 77 * time.Second })
	decided := s.ask("Deploy v1")
	card := decided.card()
	s.fake.FailOnce("editMessageText", telegramtest.Hang())
	s.tap(card, "Approve")
	s.check(s.fake.WaitCount(s.ctx, "editMessageText", 1))
	s.fake.FailOnce("sendMessage", telegramtest.Hang())
	hanging := s.ask("Deploy v2")
	s.check(s.fake.WaitCount(s.ctx, "sendMessage", 2))

	s.fake.FailOnce("sendMessage", telegramtest.RateLimit(77))
	s.ask("Deploy v3").card()
	s.contains(s.log.String(), "the outbox failed and restarts")
	hanging.card()
	s.contains(s.closed(card), "Approved")
	equal(s, "cards", s.sent("Deploy v"), 3)
}

func TestOwedCardsAndEditsSurviveAPowerCut(t *testing.T) {
	s := running(t)
	decided := s.ask("Deploy v1")
	card := decided.card()
	s.fake.FailOnce("editMessageText", telegramtest.Hang())
	s.fake.FailOnce("sendMessage", telegramtest.Hang())
	s.handled(s.tap(card, "Approve"))
	s.ask("Deploy v2")
	s.check(s.fake.WaitCount(s.ctx, "sendMessage", 2))
	s.check(s.fake.WaitCount(s.ctx, "editMessageText", 1))
	s.cutPower()
	s.start()
	s.card("Deploy v2")
	s.contains(s.closed(card), "Approved")
	s.settle()
	equal(s, "sends", s.fake.Count("sendMessage"), 3)
	equal(s, "edits", s.fake.Count("editMessageText"), 2)
}

func TestANewBotGetsTheOpenQuestions(t *testing.T) {
	s := running(t)
	s.answered(s.fake.Person.Say("/away"), "You are away")
	asked := s.ask("Deploy v2")
	old := asked.card()
	s.stop()
	s.useBot(telegramtest.Config{Token: telegramtest.OtherToken})
	s.start()
	card := s.card("Deploy v2")

	s.ask("Deploy v3").card()
	other := s.ask("Deploy v4")
	equal(s, "another card has the old card's number", other.card().ID, old.ID)
	s.fake.Person.Reply(old, "this is about v4")
	other.resolves(approval.Responded)
	s.tap(card, "Approve")
	asked.resolves(approval.Approved)
	s.contains(s.closed(card), "Approved")
	s.settle()
	s.contains(s.closed(old), "this is about v4")
}

func TestAHangingToastHoldsUpNothing(t *testing.T) {
	s := running(t)
	s.fake.Fail("answerCallbackQuery", telegramtest.Hang())
	for i := range 20 { // more than are sent at once
		asked := s.ask(fmt.Sprintf("Deploy v%d.", i))
		card := s.card(asked.wait.Action)
		s.tap(card, "Approve")
		asked.resolves(approval.Approved)
		s.closed(card)
	}
	// A toast that had timed out would have made room for another.
	equal(s, "toasts have timed out", s.fake.Count("answerCallbackQuery") == 20, false)
}

func TestUpdateIDsMayDrop(t *testing.T) {
	s := running(t)
	for _, next := range []int64{900_000_000, 5, 3, 70_000} {
		asked := s.ask(fmt.Sprintf("Deploy v%d.", next))
		card := asked.card()
		s.fake.ResetUpdateIDs(next)
		s.handled(s.tap(card, "Approve"))
		asked.resolves(approval.Approved)
	}
}

func TestAFloodHoldsUpNoOtherCaller(t *testing.T) {
	s := running(t)
	s.fake.FailOnce("sendMessage", telegramtest.RateLimit(30))
	s.ask("Flood")
	s.awaitTelegram(link.ChannelThrottled)
	const flood = 150
	for range flood - 1 {
		s.ask("Flood")
	}
	s.eventually("the flood", func() bool { return s.health().Pending == flood })
	s.askAs(s.connect("laptop"), question("From another agent")).look()
	s.askAs(s.addOwner("server"), question("From another owner")).look()
	s.clock.advance(29 * time.Second)
	s.settle()
	equal(s, "sends before retry_after", s.fake.Count("sendMessage"), 1)

	// Each reply is held, and the next send follows only when one is let go.
	var replies []func()
	for range 6 {
		replies = append(replies, s.fake.FailOnce("sendMessage", telegramtest.HoldReply()))
	}
	s.fake.Fail("sendMessage", telegramtest.Hang())
	s.clock.advance(time.Second)
	for i, reply := range replies {
		s.check(s.fake.WaitCount(s.ctx, "sendMessage", i+2))
		reply()
	}
	for _, text := range []string{"From another agent", "From another owner"} {
		must(s.fake.WaitCall(s.ctx, func(call telegramtest.Call) bool { return strings.Contains(call.Params["text"], text) }))(t)
	}
	equal(s, "the flood is still queued", s.fake.Count("sendMessage") < flood/4, true)
}

func TestAQuestionWithdrawnInTheQueueIsNeverSent(t *testing.T) {
	s := running(t)
	s.fake.FailOnce("sendMessage", telegramtest.RateLimit(30))
	withdrawn := s.ask("Deploy v1")
	s.awaitTimer(30 * time.Second)
	withdrawn.withdraw()
	kept := s.ask("Deploy v2")
	kept.look()
	s.clock.advance(30 * time.Second)
	kept.card()
	s.settle()
	equal(s, "cards of the withdrawn question", s.sent("Deploy v1"), 0)
}

func TestAPromptOutlastsARunOfFaults(t *testing.T) {
	s := running(t)
	card := s.ask("Deploy v2").card()
	lift := s.fake.Fail("sendMessage", telegramtest.BadGateway())
	s.tap(card, "Respond")
	s.awaitTimer(firstSlowRetry)
	lift()
	s.clock.advance(firstSlowRetry)
	must(s.fake.WaitPrompt(s.ctx, card))(t)
}
