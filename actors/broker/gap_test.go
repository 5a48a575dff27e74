package broker_test

import (
	"testing"
	"time"

	"proceed-mcp/state/approval"
)

const tapAgain = "please tap again"

// pollFor lets time pass with a poll ending every 50 s, as Telegram's do.
func (s *fixture) pollFor(d time.Duration) {
	s.t.Helper()
	for ; d > 0; d -= 50 * time.Second {
		s.clock.jump(50 * time.Second)
		s.handled(s.fake.Stranger.Say("hello"))
		s.health() // which follows word of that poll
	}
}

// notices counts them once all that were queued have gone out.
func (s *fixture) notices() int {
	s.t.Helper()
	s.handled(s.fake.Stranger.Say("hello"))
	s.answered(s.fake.Person.Say("/away"), "You are away")
	s.settle()
	return s.sent(tapAgain)
}

func TestOneNoticeFollowsAGapInPolling(t *testing.T) {
	t.Parallel()
	for name, gap := range map[string]func(s *fixture, pass func()){
		"asleep": func(s *fixture, pass func()) {
			lift := s.conflict()
			pass()
			lift()
			s.clock.advance(briefDelay)
		},
		"stopped":   func(s *fixture, pass func()) { s.stop(); pass(); s.start() },
		"power cut": func(s *fixture, pass func()) { s.cutPower(); pass(); s.start() },
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t)
			asked := s.ask("Deploy v2")
			card := asked.card()
			s.pollFor(100 * time.Second)
			gap(s, func() {
				s.tap(card, "Approve")
				s.clock.jump(151 * time.Second)
			})
			s.eventually("the notice", func() bool { return s.sent(tapAgain) > 0 })
			asked.stands(approval.Pending)
			s.pollFor(200 * time.Second)
			s.restart()
			equal(s, "notices", s.notices(), 1)
			s.tap(card, "Approve")
			asked.resolves(approval.Approved)
		})
	}
}

func TestNoNoticeWithoutAGapThatCouldLoseATap(t *testing.T) {
	s := running(t)
	s.clock.jump(time.Hour)
	equal(s, "after a gap with nothing open", s.notices(), 0)

	s.ask("Deploy v2").card()
	s.restart()
	equal(s, "after a quick restart with a new card", s.notices(), 0)
	s.pollFor(10 * time.Minute)
	equal(s, "after steady polling", s.notices(), 0)
	s.stop()
	s.clock.jump(time.Minute)
	s.start()
	equal(s, "after a minute's stop with an old card", s.notices(), 0)
	s.stop()
	s.clock.jump(time.Hour)
	s.start()
	equal(s, "after a gap in which the question expired", s.notices(), 0)
}
