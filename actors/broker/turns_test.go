package broker_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

// follower is a hook that waits at the end of a turn.
type follower struct {
	client  *link.Client
	replies chan string
	done    chan error
}

func (s *fixture) finish(id string, holdsDesk bool, deliveryErr error) *follower {
	f := &follower{client: s.connect("laptop"), replies: make(chan string, 2), done: make(chan error, 1)}
	turn := link.Turn{Session: session(id), Message: "Last words of " + id, Lifetime: time.Hour, HoldsDesk: holdsDesk}
	go func() {
		f.done <- f.client.Follow(s.ctx, turn, func(reply string) error {
			f.replies <- reply
			return deliveryErr
		})
	}()
	s.eventually("the turn of "+id, func() bool { return s.state(id).State == approval.Finished })
	return f
}

func TestEachReplyReachesItsOwnSessionOnceThroughARestart(t *testing.T) {
	s := running(t)
	followers, cards := map[string]*follower{}, map[string]telegramtest.Message{}
	for _, id := range []string{"one", "two", "three"} {
		followers[id], cards[id] = s.finish(id, false, nil), s.card("Last words of "+id)
	}
	s.answered(s.fake.Person.Say("/status"), "waiting for your reply")
	equal(s, "pending questions", s.health().Pending, 0)
	for _, id := range []string{"three", "one", "two"} {
		s.stop()
		reply := s.fake.Person.Reply(cards[id], "approve $(for "+id+")")
		s.start()
		equal(s, "the reply", receive(s, "the reply", followers[id].replies), "approve $(for "+id+")")
		s.check(receive(s, "the hook to end", followers[id].done))
		s.contains(s.closed(cards[id]), "Replied")
		s.handled(s.fake.Repeat(reply))
		equal(s, "further replies", len(followers[id].replies), 0)
	}
	s.settle()
	equal(s, "word of a lost reply", s.sent("arrive"), 0)
}

func TestAReplyThatCannotReachItsAgentSaysSo(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*fixture, *follower, telegramtest.Message){
		"killed a moment ago": func(_ *fixture, f *follower, _ telegramtest.Message) { f.client.Close() },
		"killed long ago": func(s *fixture, f *follower, card telegramtest.Message) {
			f.client.Close()
			s.awaitTimer(30 * time.Second)
			s.clock.advance(30 * time.Second)
			s.closed(card)
		},
		"closed": func(s *fixture, _ *follower, card telegramtest.Message) {
			s.laptop.Report(link.Activity{Session: session("one"), Kind: link.Ended})
			s.closed(card)
		},
		"a newer turn": func(s *fixture, _ *follower, card telegramtest.Message) {
			newer := s.finish("one", false, nil)
			s.closed(card)
			newer.client.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, onRealTime)
			f, card := s.finish("one", false, nil), s.card("Last words of one")
			end(s, f, card)
			s.eventually("the session to stop waiting", func() bool { return !s.state("one").TakesReply })
			reply := s.fake.Person.Reply(card, "go on")
			s.handled(reply)
			s.clock.advance(briefDelay)
			s.answered(reply, "Your reply did not arrive")
			equal(s, "replies", len(f.replies), 0)
		})
	}
}

func TestAReplyToATurnThatWasAnsweredAtTheDeskIsOnlyAMessage(t *testing.T) {
	s := running(t, onRealTime)
	f, card := s.finish("one", false, nil), s.card("Last words of one")
	s.laptop.Report(link.Activity{Session: session("one"), Kind: link.Typed})
	s.contains(s.closed(card), "Answered at the desk")
	s.answered(s.fake.Person.Reply(card, "go on"), "That turn has ended")
	equal(s, "replies", len(f.replies), 0)
	equal(s, "messages", s.state("one").WaitingMessages, 1)
}

func TestAReplyThatTheAgentRefusesSaysSo(t *testing.T) {
	s := running(t)
	s.finish("one", false, errors.New("the agent has gone"))
	card := s.card("Last words of one")
	s.answered(s.fake.Person.Reply(card, "go on"), "Your reply did not arrive")
	s.contains(s.closed(card), "did not arrive")
	equal(s, "the session", s.state("one").State, approval.Finished)
	s.contains(s.answered(s.fake.Person.Reply(card, "go on"), "reply").Text, "did not arrive")
}

func TestAReplyThatWasTakenJustBeforeARestartMayHaveArrived(t *testing.T) {
	s := running(t, onRealTime)
	taken, restarted := make(chan struct{}), make(chan struct{})
	go func() {
		_ = s.laptop.Follow(s.ctx, link.Turn{Session: session("one"), Message: "Last words", Lifetime: time.Hour}, func(string) error {
			close(taken)
			<-restarted
			return nil
		})
	}()
	card := s.card("Last words")
	reply := s.fake.Person.Reply(card, "go on")
	s.handled(reply)
	receive(s, "the hook to take the reply", taken)
	s.restart()
	close(restarted)
	s.settle()
	s.clock.advance(briefDelay)
	s.answered(reply, "Your reply may not have arrived")
	s.contains(s.closed(card), "may not have arrived")
	s.contains(s.answered(s.fake.Person.Reply(card, "go on"), "reply").Text, "may not have arrived")
}

func TestAFinishedTurnWaitsForAQuietMinute(t *testing.T) {
	s := running(t, onRealTime)
	s.typeAtDesk()
	s.finish("free", false, nil)
	holding := s.finish("holding", true, nil)
	equal(s, "a hook that would hold the desk", receive(s, "it to let go", holding.done), link.ErrHere)
	for range 5 {
		s.clock.advance(50 * time.Second)
		s.typeAtDesk()
	}
	s.settle()
	equal(s, "messages while they type", len(s.fake.Messages()), 0)
	s.clock.advance(time.Minute)
	s.card("Last words of free")
	left := s.answered(telegramtest.Update{}, "Last words of holding")
	s.contains(left.Text, "cannot take a reply")
	s.answered(s.fake.Person.Reply(left, "go on"), "Your reply did not arrive")
}

func TestAHookThatHoldsTheDeskLetsGo(t *testing.T) {
	s := running(t)
	tapped := s.finish("one", true, nil)
	s.tap(s.card("Last words of one"), "Let go")
	s.check(receive(s, "the hook to end", tapped.done))
	back := s.finish("two", true, nil)
	s.card("Last words of two")
	s.typeAtDesk()
	equal(s, "when the person is back", receive(s, "the hook to end", back.done), link.ErrHere)
}

func TestALongLastMessageIsOneMaskedMessage(t *testing.T) {
	s := running(t)
	turn := link.Turn{Session: session("one"), Lifetime: time.Hour, Message: "Done.\n" + strings.Repeat("More.\n", 300_000) + "Use PASSWORD=hunter2 here?"}
	go func() { _ = s.laptop.Follow(s.ctx, turn, nil) }()
	s.contains(s.card("finished").Text, "PASSWORD=▒▒▒▒ here?")
	equal(s, "messages", len(s.fake.Messages()), 1)
	s.lacks(s.journal(), "hunter2")
}

func TestAKilledSessionStopsShowingAsWaiting(t *testing.T) {
	s := running(t)
	client := s.connect("laptop")
	card := s.promptAs(client, hookPrompt("git push", "push")).card()
	s.answered(s.fake.Person.Say("/status"), "waiting for you")
	client.Close()
	s.eventually("the session to go", func() bool { return s.state("session-1").State == "" })
	s.handled(s.tap(card, "Approve"))
	equal(s, "the session after an answer that nobody waited for", s.state("session-1").State, "")
}

func TestANoticeEndsOnceAChatHasTakenIt(t *testing.T) {
	s := running(t, withTerminal)
	ctx, cancel := context.WithTimeout(s.ctx, telegramtest.WaitLimit)
	defer cancel()
	s.fake.FailOnce("sendMessage", telegramtest.BadGateway())
	s.check(s.laptop.Notify(ctx, approval.Question{Action: "The build is done"}))
	equal(s, "messages", s.sent("The build is done"), 1)
	notice := s.fake.Messages()[0]
	equal(s, "it has buttons", notice.IsCard(), false)
	s.shows("The build is done")
	s.answered(s.fake.Person.Reply(notice, "thanks"), "takes no reply")
	equal(s, "requests that status lists", len(must(s.control.Overview(s.ctx))(t).Latest), 0)

	s.check(s.keyboard.Close())
	s.fake.Fail("sendMessage", telegramtest.Refuse(400, "Bad Request: no"))
	s.refused(s.laptop.Notify(ctx, approval.Question{Action: "Lost"}), fault.NotDelivered)
}
