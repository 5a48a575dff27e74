package broker_test

import (
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestAQuestionExpiresAtItsDeadline(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	s.clock.advance(time.Hour - time.Millisecond)
	asked.stands(approval.Pending)
	s.clock.advance(time.Millisecond)
	view := asked.resolves(approval.Expired)
	equal(s, "resolved_at", *view.ResolvedAt, view.ExpiresAt)
	equal(s, "decided_by", view.DecidedBy, nil)
	s.contains(s.closed(card), "Expired")
	equal(s, "pending", s.health().Pending, 0)
}

func TestATapAfterTheDeadlineIsToldExpiredEverywhere(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	s.clock.jump(time.Hour) // no timer has noticed
	s.contains(s.toast(s.tap(card, "Approve")), "Expired")
	asked.resolves(approval.Expired)
	s.contains(s.closed(card), "Expired")
}

func TestAfterASleepPollingResumesAndOverdueQuestionsExpire(t *testing.T) {
	s := running(t)
	s.fake.FailOnce("getUpdates", telegramtest.Hang())
	long := question("Deploy v3")
	long.LifetimeMillis = (24 * time.Hour).Milliseconds()
	overdue, open := s.ask("Deploy v2"), s.askAs(s.laptop, long)
	card := overdue.card()
	open.card()
	s.eventually("a poll to hang", func() bool { return s.fake.CountFaulted("getUpdates") > 0 })
	s.clock.jump(8 * time.Hour)
	s.clock.advance(briefDelay)
	overdue.resolves(approval.Expired)
	s.contains(s.closed(card), "Expired")
	s.tap(open.card(), "Approve")
	open.resolves(approval.Approved)
	s.contains(s.log.String(), "context canceled") // and not the poll's own timeout, which would have stood still
}

func TestASweepFindsADeadlineThatPassedInASleep(t *testing.T) {
	s := running(t, unpaired, withoutToken, withTerminal) // so that nothing else stirs
	asked := s.ask("Deploy v2")
	asked.look()
	s.health()
	s.clock.jump(time.Hour)
	s.clock.advance(briefDelay)
	asked.resolves(approval.Expired)
}

func TestAQuestionThatExpiredWhileTheBrokerWasDownEndsAtTheStart(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	card := asked.card()
	asked.leave()
	s.stop()
	s.clock.jump(time.Hour)
	s.start()
	s.contains(s.closed(card), "Expired")
}

func TestAClockSetBackReopensNothing(t *testing.T) {
	s := running(t, onRealTime)
	asked := s.ask("Deploy v2")
	card := asked.card()
	s.clock.jump(time.Hour)
	asked.stands(approval.Expired)
	s.clock.jump(-time.Hour)
	s.restart()
	s.contains(s.toast(s.tap(card, "Approve")), "Expired")
}

func TestABoundQuestionOutlivesItsProcessBy30Seconds(t *testing.T) {
	s := running(t)
	bound, kept := s.hook("git push", "push"), s.ask("Deploy v2")
	card := bound.card()
	kept.card()
	kept.leave()
	pendingAfter := func(d time.Duration) {
		t.Helper()
		bound.stands(approval.Pending) // so the broker has seen all that came before
		s.clock.advance(d)
		bound.stands(approval.Pending)
	}
	bound.leave()
	pendingAfter(29 * time.Second)
	bound = bound.again()
	s.eventually("the wait to begin", func() bool { return !s.clock.holds(30 * time.Second) })
	pendingAfter(time.Minute)

	// Only the broker's uptime counts.
	bound.leave()
	pendingAfter(29 * time.Second)
	s.stop()
	s.clock.jump(10 * time.Minute)
	s.start()
	pendingAfter(29 * time.Second)
	s.clock.advance(time.Second)
	s.contains(s.closed(card), "Cancelled")
	kept.stands(approval.Pending)
}

func TestAnUnusedHandleLapsesAfterSevenDays(t *testing.T) {
	s := running(t)
	used, unused := approval.NewTicket(), approval.NewTicket()
	must(s.laptop.Prepare(s.ctx, used, "nightly job"))(t)
	must(s.laptop.Prepare(s.ctx, unused, ""))(t)
	s.clock.jump(7*24*time.Hour - time.Millisecond)
	asked := s.await(s.laptop, link.Wait{Prompt: link.Prompt{Question: question("Deploy v2")}, Ticket: used})
	equal(s, "session_label", asked.look().Label, "nightly job")
	s.clock.jump(time.Millisecond)
	s.await(s.laptop, link.Wait{Prompt: asked.wait.Prompt, Ticket: unused}).fails(fault.NotFound)
	asked.stands(approval.Pending)
}
