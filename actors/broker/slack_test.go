package broker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func withSlack(s *fixture) {
	s.slack = slacktest.Start(slacktest.Config{})
	s.t.Cleanup(s.slack.Close)
}

func (s *fixture) awaitSlack(state link.ChannelState) {
	s.eventually("Slack's state", func() bool { return s.health().Channel("slack").State == state })
}

func TestAnApprovalThatWaitedInVainForACatchUpDoesNotCount(t *testing.T) {
	s := running(t, withSlack, func(s *fixture) {
		account := approval.Account{Channel: "slack", ID: s.slack.Person.ID}
		s.change(approval.Change{Join: &approval.Joining{Person: "me", Account: account}})
	})
	s.awaitSlack(link.ChannelOK)
	asked := s.ask("Deploy v2")
	card := s.cardOf(s.fake.Person.ID, "Deploy v2")
	s.slack.Fail("conversations.history", slacktest.Hang())
	s.stop()
	s.slack.DropSockets()
	s.start()
	s.awaitSlack(link.ChannelCatchingUp)

	sent := len(s.fake.Messages())
	s.press(card, "Approve")
	s.eventually("the refusal", func() bool {
		s.clock.advance(10 * time.Second)
		return slices.ContainsFunc(s.fake.Messages()[sent:], func(m telegramtest.Message) bool {
			return strings.Contains(m.Text, "did not count")
		})
	})
	equal(s, "the question", asked.look().Resolution, approval.Pending)
	s.press(card, "Approve")
	asked.resolves(approval.Approved)
}

func TestABurstOfQuestionsSharesItsLookupsAndNeedsNobodyPaired(t *testing.T) {
	s := running(t, unpaired, withSlack, func(s *fixture) {
		s.saveRules(`{"owner": "*", "then": "ask", "approvers": ["@oncall"], "channel": "deploys"}`)
	})
	kim := s.slack.User("kim").In(s.slack.Room("deploys", false).SetBotInvited(true))
	s.slack.SetGroup("oncall", kim)
	s.awaitSlack(link.ChannelOK)
	goOn := s.slack.FailOnce("usergroups.list", slacktest.HoldReply())
	var calls []*call
	for i := range 40 {
		calls = append(calls, s.ask(fmt.Sprintf("Deploy v%d.", i)))
	}
	s.check(s.slack.WaitCount(s.ctx, "usergroups.list", 1))
	s.settle()
	goOn()
	for _, asked := range calls {
		must(kim.Click(must(kim.WaitCard(s.ctx, asked.wait.Action))(t), "Approve"))(t)
		asked.resolves(approval.Approved)
	}
	// Slack allows 20 of the first a minute.
	if groups, users := len(s.slack.Calls("usergroups.list")), len(s.slack.Calls("users.info")); groups > 20 || users != 1 {
		t.Errorf("the groups were listed %d times, and the member was looked up %d times", groups, users)
	}
}
