package broker_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

func TestTerminalLinesAnswerByNumber(t *testing.T) {
	s := running(t, unpaired, withoutToken, withTerminal)
	for i, test := range []struct {
		line, text string
		want       approval.Resolution
		choices    []string
	}{
		{line: "approve %d", want: approval.Approved},
		{line: "  A [%d] \r", want: approval.Approved},
		{line: "\uFEFFreject %d", want: approval.Rejected},
		{line: "r %d", want: approval.Rejected},
		{line: "r %d approve  it", want: approval.Responded, text: "approve  it"},
		{line: "respond %d caf\xe9", want: approval.Responded, text: "caf\uFFFD"},
		{line: "c %d 2", want: approval.Responded, text: "west", choices: []string{"east", "west"}},
	} {
		q := question(fmt.Sprintf("Deploy v%d", i))
		q.Choices = test.choices
		asked := s.askAs(s.laptop, q)
		s.shows(fmt.Sprintf("[%d] laptop asks\n    │ %s", i+1, q.Action))
		s.typeLine(fmt.Sprintf(test.line, i+1))
		view := asked.resolves(test.want)
		equal(s, "decided_by", *view.DecidedBy, "terminal")
		equal(s, "telegram_state", view.TelegramState, approval.TelegramNotApplicable)
		if test.text != "" {
			equal(s, "response_text", *view.ResponseText, test.text)
		}
	}
}

func TestOtherTerminalLinesDecideNothing(t *testing.T) {
	s := running(t, withTerminal)
	asked := s.ask("Deploy v2")
	s.shows("[1]")
	for _, line := range []string{"", "y", "approve", "1", "yes 1", "approve 2", "approve -1", "approve 1 2", "approve 1 not", "approved 1", "respond 1", "allow 1", "choose 1 1", strings.Repeat(" ", 64<<10) + "approve 1", "approve 99"} {
		s.typeLine(line)
	}
	s.shows("No open question has the number 99.")
	asked.stands(approval.Pending)
}

func TestTerminalNumbersAreNeverReused(t *testing.T) {
	s := running(t, withTerminal)
	kept := s.ask("Deploy v1")
	s.shows("[1]")
	ended := s.ask("Deploy v2")
	s.shows("[2]")
	ended.withdraw()
	s.shows("[2] Cancelled")
	s.cutPower()
	s.start()
	fresh := s.ask("Deploy v3")
	s.shows("[3] laptop asks\n    │ Deploy v3")
	s.shows("[1] laptop asks\n    │ Deploy v1")
	s.typeLine("approve 2")
	s.shows("No open question has the number 2.")
	s.typeLine("approve 1")
	kept.resolves(approval.Approved)
	s.shows("[1] Approved")
	fresh.stands(approval.Pending)
	equal(s, "times that the old question was printed", strings.Count(s.screen.String(), "Deploy v1"), 1)
}

func TestTheFirstChannelToAnswerWins(t *testing.T) {
	s := running(t, withTerminal)
	asked := s.ask("Deploy v2")
	card := asked.card()
	s.shows("[1]")
	s.typeLine("reject 1")
	asked.resolves(approval.Rejected)
	s.contains(s.toast(s.tap(card, "Approve")), "Rejected")
	s.contains(s.closed(card), "Rejected (in the terminal)")
}

func TestARestartedTerminalShowsTheOpenQuestionsAgain(t *testing.T) {
	s := running(t, withTerminal)
	first := s.ask("Deploy v1")
	s.shows("[1]")
	s.screen.crashWriterOf("Deploy v2")
	s.ask("Deploy v2")
	s.shows("[2]")
	s.eventually("the first question again", func() bool { return strings.Count(s.screen.String(), "Deploy v1") == 2 })
	s.typeLine("approve 1")
	first.resolves(approval.Approved)
}

func TestCallersAreToldWhenTheTerminalEnds(t *testing.T) {
	s := running(t, unpaired, withoutToken, withTerminal)
	asked := s.ask("Deploy v2")
	s.shows("[1]")
	s.check(s.keyboard.Close())
	asked.fails(fault.NotPaired)
	asked.stands(approval.Pending)
	s.contains(s.log.String(), "the terminal takes no more answers")
}

func TestAQuestionThatAnEarlierTerminalShowedHasArrived(t *testing.T) {
	s := running(t, withoutToken, withTerminal)
	asked := s.ask("Deploy v2")
	s.shows("[1]")
	s.terminal = false
	s.restart()
	if view := asked.withdraw(); view.NeverArrived() {
		t.Errorf("it never arrived: %v", view.DeliveryError)
	}
}
