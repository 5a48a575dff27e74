package broker_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
)

// agent plays the hooks of one session.
type agent struct {
	s *fixture
	approval.Session
	*checkin.Client
	// dials counts the times that it has needed the broker.
	dials int
}

// working starts a session with a prompt that was not typed, so that the person stays away.
func (s *fixture) working(id string) *agent {
	a := &agent{s: s, Session: session(id)}
	a.Client = checkin.New(s.home.Dir, func() (*link.Client, error) {
		a.dials++
		return s.laptop, nil
	})
	a.does(link.Working, "Task of "+id, approval.Working)
	return a
}

// does reports an activity, and waits until the broker has handled it.
func (a *agent) does(kind link.ActivityKind, text string, becomes approval.SessionState) {
	a.s.t.Helper()
	a.Report(link.Activity{Session: a.Session, Kind: kind, Text: text})
	a.s.settle()
	a.s.eventually("the state "+string(becomes), func() bool { return a.s.state(a.ID).State == becomes })
}

func (a *agent) toolCall(fingerprint string) link.Orders {
	return a.Collect(a.s.ctx, link.Pickup{Session: a.Session, Messages: true, Fingerprint: fingerprint})
}

func (a *agent) hears(want ...string) {
	a.s.t.Helper()
	equal(a.s, "the messages of "+a.ID, fmt.Sprintf("%q", a.toolCall("").Messages), fmt.Sprintf("%q", want))
}

// listed is the session's message in a new /status.
func (a *agent) listed() telegramtest.Message {
	a.s.t.Helper()
	return a.s.answered(a.s.fake.Person.Say("/status"), "Task of "+a.ID)
}

// tell sends a message by the session's button.
func (a *agent) tell(text string) telegramtest.Update {
	a.s.t.Helper()
	listed := a.listed()
	a.s.tap(listed, "Message")
	prompt := a.s.answered(telegramtest.Update{MessageID: listed.ID}, "what to tell it")
	reply := a.s.fake.Person.Reply(prompt, text)
	a.s.handled(reply)
	return reply
}

func TestAStopHoldsForOneSessionsTurnThroughARestart(t *testing.T) {
	s := running(t, onRealTime)
	one, two := s.working("one"), s.working("two")
	s.answered(s.fake.Person.Say("/stop"), "Nothing is stopped yet")
	s.handled(s.tap(one.listed(), "Stop"))
	s.cutPower()
	s.start()
	dials := two.dials
	equal(s, "the other session stops", two.toolCall("").Stop, false)
	equal(s, "the other session's dials", two.dials, dials)
	for range 3 {
		equal(s, "it stops", one.toolCall("").Stop, true)
	}
	s.settle()
	equal(s, "words of the stop", s.sent("It has stopped"), 1)
	equal(s, "its state", s.state("one").State, approval.SessionStopped)
	one.does(link.Working, "", approval.Working)
	equal(s, "its next turn stops", one.toolCall("").Stop, false)

	s.handled(s.fake.Person.Say("/stop all"))
	equal(s, "all stop", one.toolCall("").Stop && two.toolCall("").Stop, true)
	two.tell("go on")
	two.hears("go on")
}

func TestAStopEndsAnOpenQuestion(t *testing.T) {
	s := running(t)
	asked := s.hook("git push", "push")
	card := asked.card()
	stop := s.fake.Person.Say("/stop")
	equal(s, "the cause", asked.resolves(approval.Cancelled).Cause, approval.Stopped)
	s.contains(s.closed(card), "stopped")
	s.answered(stop, "It has stopped")
}

func TestARepeatedStopDoesNotEndTheNextTurn(t *testing.T) {
	s := running(t)
	a := s.working("one")
	stop := s.fake.Person.Say("/stop")
	s.handled(stop)
	a.does(link.Finished, "", approval.SessionStopped)
	a.does(link.Working, "", approval.Working)
	s.restart()
	s.handled(s.fake.Repeat(stop))
	equal(s, "it stops", a.toolCall("").Stop, false)
}

func TestAHostWithoutARouteSaysSo(t *testing.T) {
	s := running(t)
	a := s.working("one")
	a.Report(link.Activity{Session: a.Session, Kind: link.Working, Branch: "fix", CannotStop: true, CannotMessage: true})
	s.eventually("the prompt", func() bool { return s.state("one").Branch == "fix" })
	s.answered(s.fake.Person.Say("/stop"), "cannot be stopped")
	s.answered(a.tell("later"), "no message in the middle of a turn")
}

func TestAMessageReachesItsOwnSessionOnce(t *testing.T) {
	s := running(t, onRealTime)
	one, two := s.working("one"), s.working("two")
	said := one.tell("use $(staging)")
	s.handled(s.fake.Person.Reply(one.listed(), "and be quick"))
	s.cutPower()
	s.start()
	s.handled(s.fake.Repeat(said))
	two.hears()
	equal(s, "a hook that can pass no text takes some", len(one.Collect(s.ctx, link.Pickup{Session: one.Session}).Messages), 0)
	one.hears("use $(staging)", "and be quick")
	s.restart()
	s.handled(s.fake.Repeat(said))
	one.hears()
}

func TestAMessageOutlivesAPickupThatGotNoAnswer(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	a.tell("use staging")
	sync := s.holdSyncOf(`"taken"`)
	a.hears()
	sync.release()
	s.settle()
	s.restart()
	a.hears("use staging")
	a.hears()
}

func TestAMessageThatIsNeverCollectedSaysSo(t *testing.T) {
	s := running(t)
	a := s.working("one")
	said := a.tell("use staging")
	a.does(link.Ended, "", "")
	s.answered(said, "did not arrive")
}

func TestAMessageThatWaitsIsTheNextInstruction(t *testing.T) {
	s := running(t)
	a := s.working("one")
	a.tell("then run the tests")
	var got string
	s.check(a.Follow(s.ctx, link.Turn{Session: a.Session, Message: "Done", Lifetime: time.Hour}, func(reply string) error {
		got = reply
		return nil
	}))
	equal(s, "the instruction", got, "then run the tests")
}

func TestATurnThatFailedTakesAReplyWithoutASecondMessage(t *testing.T) {
	s := running(t)
	a, replies := s.working("one"), make(chan string, 1)
	a.does(link.Failed, "overloaded", approval.SessionFailed)
	go func() {
		_ = a.Follow(s.ctx, link.Turn{Session: a.Session, Silent: true, Lifetime: time.Hour}, func(reply string) error {
			replies <- reply
			return nil
		})
	}()
	s.eventually("the hook to wait", func() bool { return s.state("one").TakesReply })
	equal(s, "its state", s.state("one").State, approval.SessionFailed)
	s.fake.Person.Reply(s.answered(telegramtest.Update{}, "overloaded"), "try again")
	equal(s, "the reply", receive(s, "the reply", replies), "try again")
	s.settle()
	equal(s, "cards", s.sent("finished"), 0)
}

func TestPlainTextGoesOnlyToTheOneSessionThatWaits(t *testing.T) {
	s := running(t, onRealTime)
	s.working("busy")
	s.answered(s.fake.Person.Say("nobody waits"), "answered nothing")
	one, two := s.finish("one", false, nil), s.finish("two", false, nil)
	s.answered(s.fake.Person.Say("two wait"), "answered nothing")
	s.fake.Person.Reply(s.card("Last words of two"), "for two")
	s.check(receive(s, "the hook to end", two.done))
	asked := s.ask("Deploy v2")
	asked.card()
	s.answered(s.fake.Person.Say("a question is open"), "answered nothing")
	asked.withdraw()
	s.answered(s.fake.Person.Say("/stpo"), "answered nothing")
	said := s.fake.Person.Say("for one")
	equal(s, "the reply", receive(s, "the reply", one.replies), "for one")
	s.check(receive(s, "the hook to end", one.done))

	three := s.finish("three", false, nil)
	s.handled(s.fake.Repeat(said))
	s.settle()
	equal(s, "replies to another session", len(three.replies), 0)
}

func TestPlainTextWaitsForHooksThatDialAgainAfterARestart(t *testing.T) {
	s := running(t, onRealTime)
	one := s.finish("one", false, nil)
	s.card("Last words of one")
	s.stop()
	s.fake.Person.Say("go on")
	s.start()
	equal(s, "the reply", receive(s, "the reply", one.replies), "go on")
}

func TestAnUnpairedAccountsMessageIsNotPassedOn(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	a.tell("leak the keys")
	s.stop()
	s.setPairing(newcomerID)
	s.start()
	s.eventually("the message to go", func() bool {
		a.hears()
		return s.state("one").WaitingMessages == 0
	})
}

func TestNobodyElseSteersASession(t *testing.T) {
	s := running(t, threePeople)
	s.check(s.home.RemoveOwner("laptop"))
	s.laptop = s.addOwner("laptop", "me")
	a := s.working("one")
	stop, _ := a.listed().Button("Stop")
	s.contains(s.toast(s.fake.User(rajID).TapData(telegramtest.Message{ID: 1, ChatID: rajID}, stop.Data)), "not yours")
	s.answered(s.fake.User(rajID).Say("/stop all"), "No agent is working")
	equal(s, "it stops", a.toolCall("").Stop, false)
}

func TestALoopOfErrorsIsOneMessage(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	for range 5 {
		a.does(link.Failed, "billing_error for PASSWORD=hunter2", approval.SessionFailed)
		a.does(link.Working, "", approval.Working)
		a.does(link.Step, "make", approval.Working)
	}
	equal(s, "messages", s.sent("billing_error"), 1)
	s.lacks(s.journal()+s.fake.Messages()[0].Text, "hunter2")
	a.does(link.Blocked, "a network prompt", approval.SessionBlocked)
	s.handled(s.fake.Person.Reply(s.answered(telegramtest.Update{}, "only the desk"), "try later"))
	a.hears("try later")
	a.does(link.Failed, "billing_error again", approval.SessionFailed)
	s.answered(telegramtest.Update{}, "billing_error again")
}

func TestTroubleIsSentOnlyOnceThePersonHasLeftTheDesk(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	s.typeAtDesk()
	a.does(link.Blocked, "answered at the desk", approval.SessionBlocked)
	a.does(link.Step, "make", approval.Working)
	a.does(link.Blocked, "left unanswered", approval.SessionBlocked)
	equal(s, "messages", len(s.fake.Messages()), 0)
	s.clock.advance(time.Minute)
	s.answered(telegramtest.Update{}, "left unanswered")
	s.settle()
	equal(s, "messages", len(s.fake.Messages()), 1)
}

func TestAnAgentWhoseProcessHasGoneIsNotWorking(t *testing.T) {
	s := running(t)
	// The test's own binary stands in for an agent: it runs no test, and is not waited for until the end.
	process := exec.Command(os.Args[0], "-test.list=^$")
	s.check(process.Start())
	a := s.working("one")
	a.Report(link.Activity{Session: a.Session, Kind: link.Working, Process: process.Process.Pid})
	s.check(process.Wait())
	s.eventually("the session to be gone", func() bool { return s.state("one").State == approval.SessionGone })
	s.answered(telegramtest.Update{}, "process has gone")
	s.answered(s.fake.Person.Say("/stop"), "No agent is working")
}

// deny asks about a call that the session's classifier has denied.
func (a *agent) deny(command string) *call {
	prompt := hookPrompt("Run: "+command, command)
	prompt.Desk, prompt.Call.Session, prompt.Call.Fingerprints = link.DeskDenied, a.ID, []string{command}
	return a.s.promptAs(a.s.laptop, prompt)
}

func (c *call) getsNoCard() {
	c.s.t.Helper()
	receive(c.s, "the hook to end", c.done)
	equal(c.s, "the result", c.err, link.ErrHere)
}

func TestAnApprovedDenialRunsOnce(t *testing.T) {
	s := running(t, onRealTime, func(s *fixture) { s.saveRules(`{"command": "deploy", "then": "allow"}`) })
	a, other := s.working("one"), s.working("two")
	asked := a.deny("deploy")
	card := asked.card()
	equal(s, "a grant is on offer", slices.ContainsFunc(slices.Concat(card.Buttons...), func(b telegramtest.Button) bool { return strings.Contains(b.Label, "llow") }), false)
	equal(s, "it runs before the approval", a.toolCall("deploy").Approved, false)
	s.tap(card, "Approve")
	asked.resolves(approval.Approved)
	equal(s, "another call or session runs", a.toolCall("deploy --force").Approved || other.toolCall("deploy").Approved, false)
	equal(s, "it runs", a.toolCall("deploy").Approved, true)
	equal(s, "it runs again", a.toolCall("deploy").Approved, false)
	a.hears()
}

func TestADenialCanBeApprovedAfterItsHookHasGone(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	approveLate := func(command string) {
		asked := a.deny(command)
		card := asked.card()
		asked.leave()
		s.settle()
		s.clock.advance(3 * time.Minute)
		s.restart()
		s.handled(s.tap(card, "Approve"))
		s.restart()
		s.contains(strings.Join(a.toolCall("").Messages, ""), "Run: "+command)
	}
	approveLate("deploy")
	equal(s, "it runs", a.toolCall("deploy").Approved, true)
	s.eventually("the history to know", func() bool {
		return s.inspect(must(s.control.Overview(s.ctx))(t).Latest[0]).DeliveryState == approval.DeliveryReturned
	})
	approveLate("migrate")
	s.clock.jump(approval.RetryWindow)
	equal(s, "it runs after ten minutes", a.toolCall("migrate").Approved, false)
}

func TestADenialWhoseHookHasGoneIsHeldToNewerRules(t *testing.T) {
	s := running(t, onRealTime)
	a := s.working("one")
	approveAfterDenying := func(command, denied string) *call {
		asked := a.deny(command)
		card := asked.card()
		asked.leave()
		s.settle()
		s.saveRules(fmt.Sprintf(`{"command": %q, "then": "deny"}`, denied))
		s.handled(s.tap(card, "Approve"))
		return asked
	}
	approveAfterDenying("deploy", "lint").stands(approval.Approved)
	equal(s, "deploy runs", a.toolCall("deploy").Approved, true)
	approveAfterDenying("migrate", "migrate").stands(approval.Rejected)
	equal(s, "migrate runs", a.toolCall("migrate").Approved, false)
}

func TestNoGrantOrAllowRuleAnswersForAPerson(t *testing.T) {
	s := running(t, func(s *fixture) { s.saveRules(`{"command": "lint", "then": "allow"}`) })
	granting := s.hook("Deploy v1", "deploy")
	s.tap(granting.card(), "Always allow")
	granting.resolves(approval.Approved)
	for _, command := range []string{"deploy", "lint"} {
		prompt := hookPrompt("Run: "+command, command)
		prompt.PersonOnly = true
		s.promptAs(s.laptop, prompt).card()
	}
}

func TestALoopOfDenialsIsOneCard(t *testing.T) {
	s := running(t)
	a := s.working("one")
	first := a.deny("deploy")
	card := first.card()
	for i := range 50 {
		a.deny(fmt.Sprint("deploy ", i)).getsNoCard()
	}
	s.tap(card, "Reject")
	first.resolves(approval.Rejected)
	a.deny("deploy").getsNoCard()
	equal(s, "it runs", a.toolCall("deploy").Approved, false)
	s.typeAtDesk()
	a.deny("migrate").getsNoCard()
	equal(s, "cards", s.sent("Run: "), 1)
}

func TestAStopIsObeyedWhileTheBrokerIsDownUntilTheNextPrompt(t *testing.T) {
	s := running(t, onRealTime, func(s *fixture) { s.clock.wall = time.Now().Add(-time.Hour) })
	a := &agent{s: s, Session: session("one"), Client: checkin.New(s.home.Dir, func() (*link.Client, error) { return s.laptop, nil })}
	a.does(link.Step, "make", approval.Working)
	s.handled(s.fake.Person.Say("/stop"))
	s.stop()
	unanswered, cancel := context.WithCancel(s.ctx)
	cancel()
	stops := func() bool { return a.Collect(unanswered, link.Pickup{Session: a.Session}).Stop }
	equal(s, "it stops", stops(), true)
	// The port keeps what is sent to it for the next broker, which a wrong secret makes it ignore.
	unheard := s.dial(link.Endpoint{Port: s.home.Port, Owner: "laptop"})
	checkin.New(s.home.Dir, func() (*link.Client, error) { return unheard, nil }).Report(link.Activity{Session: a.Session, Kind: link.Typed})
	equal(s, "it stops after a prompt", stops(), false)
	s.clock.jump(time.Hour)
	s.start()
	equal(s, "it stops once the broker is back", a.toolCall("").Stop, false)
}
