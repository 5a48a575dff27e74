package broker_test

import (
	"encoding/hex"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestAReplayRejoinsOrConflicts(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card, deadline := asked.card(), asked.look().ExpiresAt
	s.clock.jump(time.Minute)
	other := link.Wait{Prompt: link.Prompt{Question: question("Deploy v3")}, Ticket: asked.wait.Ticket}
	s.await(s.laptop, other).fails(fault.IdempotencyConflict)
	rejoined := asked.again()
	s.tap(card, "Approve")
	equal(s, "the decision", *rejoined.resolves(approval.Approved).DecisionID, *asked.resolves(approval.Approved).DecisionID)
	equal(s, "the deadline", asked.look().ExpiresAt, deadline)
	s.await(s.laptop, other).fails(fault.IdempotencyConflict)
	equal(s, "cards", s.sent("Deploy v"), 1)
}

func TestARequestOpensOnlyToItsOwnerAndCapability(t *testing.T) {
	s := running(t)
	asked, server := s.ask("Deploy v2"), s.addOwner("server")
	id, ticket, wrong := asked.look().ID, asked.wait.Ticket, approval.NewTicket()
	unused := must(s.laptop.Prepare(s.ctx, wrong, ""))(t)
	for _, err := range []error{
		errorOf(s.laptop.Get(s.ctx, id, wrong.Capability)),
		errorOf(s.laptop.Cancel(s.ctx, id, wrong.Capability)),
		errorOf(server.Get(s.ctx, id, ticket.Capability)),
		errorOf(server.Cancel(s.ctx, id, ticket.Capability)),
		errorOf(server.Look(s.ctx, ticket)),
		errorOf(s.laptop.Get(s.ctx, unused, wrong.Capability)),
		errorOf(s.laptop.Get(s.ctx, approval.ID{1}, ticket.Capability)),
	} {
		s.refused(err, fault.NotFound)
		equal(s, "the message", err.Error(), approval.ErrNotFound.Message)
	}
	ticket.Capability = wrong.Capability
	s.await(s.laptop, link.Wait{Prompt: asked.wait.Prompt, Ticket: ticket, Reserve: true}).fails(fault.NotFound)
	s.refused(errorOf(s.laptop.Pair(s.ctx, "")), fault.AuthRequired)
	s.refused(errorOf(s.control.Cancel(s.ctx, id, asked.wait.Ticket.Capability)), fault.AuthRequired)
	asked.stands(approval.Pending)
}

func TestDeliveryStateFollowsTheOutcomeToItsCaller(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card, id, capability := asked.card(), asked.look().ID, asked.wait.Ticket.Capability
	is := func(want approval.DeliveryState) {
		t.Helper()
		view := asked.look()
		equal(s, "delivery_state", view.DeliveryState, want)
		equal(s, "there is a delivery_error", view.DeliveryError != nil, want == approval.DeliveryBlocked)
	}
	handOver := func(received bool) {
		rejoined := asked.again()
		rejoined.outcome()
		rejoined.wait.HandOver(received)
	}
	acknowledge := func(decision string) error { return errorOf(s.laptop.Acknowledge(s.ctx, id, capability, decision)) }
	another := "dec_" + approval.RandomHex(16)

	s.refused(acknowledge(another), fault.DecisionMismatch)
	asked.leave()
	is(approval.DeliveryNotApplicable)
	s.handled(s.tap(card, "Approve"))
	is(approval.DeliveryUnavailable)

	rejoined := asked.again()
	equal(s, "the call's own result", rejoined.outcome().DeliveryState, approval.DeliveryPending)
	is(approval.DeliveryPending)
	rejoined.wait.HandOver(false)
	is(approval.DeliveryBlocked)
	handOver(true)
	is(approval.DeliveryReturned)
	handOver(false)
	is(approval.DeliveryReturned)

	s.refused(acknowledge(another), fault.DecisionMismatch)
	for range 2 {
		s.check(acknowledge(*asked.look().DecisionID))
		handOver(true)
		is(approval.DeliveryConfirmed)
	}
	s.restart()
	is(approval.DeliveryConfirmed)
}

func TestTelegramStateFollowsTheQuestionToTheChat(t *testing.T) {
	s := running(t)
	lift := s.fake.Fail("sendMessage", telegramtest.BadGateway())
	asked := s.ask("Deploy v2")
	s.awaitTimer(firstSlowRetry)
	s.awaitTelegram(link.ChannelOffline)
	view := asked.look()
	equal(s, "while Telegram is down", view.TelegramState, approval.TelegramPending)
	s.contains(view.DeliveryError.Message, "keeps trying")

	refuse := s.fake.Fail("sendMessage", telegramtest.Refuse(400, "Bad Request: no"))
	lift()
	s.clock.advance(firstSlowRetry)
	s.contains(asked.fails(fault.NotDelivered), "Bad Request: no")
	equal(s, "after a refusal", asked.look().TelegramState, approval.TelegramFailed)
	asked.again().fails(fault.NotDelivered)

	refuse()
	asked.again().card()
	s.awaitTelegram(link.ChannelOK)
	equal(s, "delivery_error", asked.look().DeliveryError, nil)
}

func TestWithoutATokenAQuestionIsKeptAndNotDelivered(t *testing.T) {
	s := running(t, withoutToken)
	asked := s.ask("Deploy v2")
	s.contains(asked.fails(fault.NotDelivered), "PROCEED_TELEGRAM_BOT_TOKEN")
	equal(s, "telegram_state", asked.look().TelegramState, approval.TelegramFailed)
	s.useBot(telegramtest.Config{})
	s.restart()
	s.tap(asked.card(), "Approve")
	asked.again().resolves(approval.Approved)
}

func TestNoSecretAndNoRequestTextGetsOut(t *testing.T) {
	s := running(t, unpaired, withTerminal)
	code := s.invite()
	s.pairs(s.fake.Person.Say("/pair "+code), true)
	s.fake.FailOnce("getUpdates", telegramtest.BadGateway())
	s.fake.FailOnce("sendMessage", telegramtest.BadGateway())
	q := hookPrompt("private action", "private-scope")
	q.Context, q.Details, q.ClientRequestID, q.Label = "private context", "private details", "private-id", "private label"
	asked := s.promptAs(s.laptop, q)
	card := asked.card()

	s.ask("Use " + s.fake.Token).fails(fault.InvalidArgument)
	s.refused(errorOf(s.laptop.Prepare(s.ctx, approval.NewTicket(), s.fake.Token)), fault.InvalidArgument)
	s.answered(s.fake.Person.Reply(card, "It is "+s.fake.Token), "not passed on")
	s.shows("private action")
	s.typeLine("respond 1 It is " + s.fake.Token)
	s.shows("not passed on")
	s.fake.Person.Reply(card, "private response")
	asked.resolves(approval.Responded)
	s.closed(card)
	s.stop()

	s.contains(s.log.String(), "msg=responded request="+asked.wait.View.ID.String())
	s.contains(s.log.String(), "polling failed")
	s.lacks(s.log.String(), "private")
	credential := s.endpoint("laptop").Secret
	for _, secret := range []string{s.fake.Token[11:], code, asked.wait.Ticket.Capability[4:], hex.EncodeToString(credential[:])} {
		s.lacks(s.log.String()+s.screen.String()+s.journal(), secret)
		equal(s, "messages with a secret", s.sent(secret), 0)
	}
}
