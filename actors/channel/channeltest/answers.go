package channeltest

import (
	"fmt"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
)

func approveAndReject(s *session) {
	deploy := question("Deploy v2")
	deploy.Context, deploy.Details = "The tests pass", "<b>3 hosts</b> & *one* _database_"
	approved, rejected := s.ask(deploy), s.ask(question("Drop the table"))
	first, second := s.card(s.person, deploy.Action), s.card(s.person, "Drop the table")
	for _, text := range []string{deploy.Context, deploy.Details} {
		equal(s, "the card shows "+text, strings.Contains(first.Text, text), true)
	}
	s.person.Press(second, "Reject")
	s.person.Press(first, "Approve")
	for _, view := range []approval.View{approved.resolves(approval.Approved), rejected.resolves(approval.Rejected)} {
		equal(s, "decided_by", string(*view.DecidedBy), s.spec.Name)
		equal(s, "answered_by", view.AnsweredBy[0].Person, approval.DefaultPerson)
	}
	s.closes(s.person, first, "Approved")
	s.closes(s.person, second, "Rejected")
	equal(s, "messages with the question", count(s.person, deploy.Action), 1)
}

func wordsApproveNothing(s *session) {
	for i, text := range []string{"approve", "yes", "Use <staging> & not “prod”, café 🙂"} {
		action := fmt.Sprintf("Deploy v%d", i)
		asked := s.ask(question(action))
		card := s.card(s.person, action)
		s.person.Reply(card, text)
		equal(s, "response_text", *asked.resolves(approval.Responded).ResponseText, text)
		s.closes(s.person, card, "Responded")
	}
}

func choices(s *session) {
	prompt := question("Which region?")
	prompt.Choices = []string{"east", "west", "north"}
	asked := s.ask(prompt)
	card := s.card(s.person, prompt.Action)
	equal(s, "Approve is on offer", slices.Contains(card.Buttons, "Approve"), false)
	s.person.Press(card, "2. west")
	equal(s, "choice", *asked.resolves(approval.Responded).Choice, "west")
	s.closes(s.person, card, "choice 2")
}

func longTextArrivesWhole(s *session) {
	lines := make([]string, 600)
	for i := range lines {
		lines[i] = fmt.Sprintf("step %d of the migration, which is long", i)
	}
	prompt := question("Migrate")
	prompt.Details = strings.Join(lines, "\n")
	asked := s.ask(prompt)
	card := s.card(s.person, prompt.Action)
	var seen string
	for _, message := range s.person.Messages() {
		if seen += message.Text + message.File; message.ID == card.ID {
			break
		}
	}
	for _, line := range lines {
		if !strings.Contains(seen, line) {
			s.Fatalf("the buttons came before %q", line)
		}
	}
	s.person.Press(card, "Approve")
	asked.resolves(approval.Approved)
	s.closes(s.person, card, "Approved")
}

func anEndingClosesTheQuestion(s *session) {
	asked := s.ask(question("Deploy v2"))
	card := s.card(s.person, "Deploy v2")
	asked.cancel()
	s.closes(s.person, card, "Cancelled")
	s.person.Press(card, "Approve")
	s.settle()
	check(s.T, s.broker.Control.History(s.ctx, func(view *approval.View) error {
		equal(s, view.Action+" is approved", view.Resolution == approval.Approved, false)
		return nil
	}))
}

func onlyTheFirstAnswerCounts(s *session) {
	asked := s.ask(question("Deploy v2"))
	card := s.card(s.person, "Deploy v2")
	s.person.Press(card, "Reject")
	s.person.Press(card, "Approve")
	s.person.Reply(card, "on second thoughts, go ahead")
	id := asked.resolves(approval.Rejected).ID
	s.settle()
	view := s.stored(id)
	equal(s, "the resolution", view.Resolution, approval.Rejected)
	equal(s, "answers that counted", len(view.AnsweredBy), 1)
	s.closes(s.person, card, "Rejected")
}

func aRestartKeepsTheQuestion(s *session) {
	asked := s.ask(question("Deploy v2"))
	s.recordedCard("Deploy v2")
	s.broker.Restart()
	card := s.card(s.person, "Deploy v2")
	s.person.Press(card, "Approve")
	asked.resolves(approval.Approved)
	s.closes(s.person, card, "Approved")
	s.settle()
	equal(s, "messages with the question", count(s.person, "Deploy v2"), 1)
}

func pendingBringsAQuestionBack(s *session) {
	s.needsAccounts()
	asked := s.ask(question("Deploy v2"))
	first := s.recordedCard("Deploy v2")
	s.person.Command("pending")
	s.eventually("a second card", func() bool { return count(s.person, "Deploy v2") == 2 })
	second := s.card(s.person, "Deploy v2")
	s.person.Press(second, "Approve")
	asked.resolves(approval.Approved)
	s.closes(s.person, first, "Approved")
	s.closes(s.person, second, "Approved")
}
