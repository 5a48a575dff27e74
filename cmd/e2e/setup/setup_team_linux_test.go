package setup_test

import (
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/wire/chat/slack/slacktest"
)

// With -v this prints the transcript that the guide to teams shows.
func TestATeamOfSixNeedsFiveCommandsAndOneRule(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	room := n.Slack.Room("deploys", false).SetBotInvited(true)
	team := map[string]slacktest.User{}
	for _, name := range []string{"ana", "kim", "lee", "raj", "zoe"} {
		team[name] = n.Slack.User(name).In(room)
	}
	n.Slack.SetGroup("oncall", team["ana"], team["kim"], team["raj"])
	run := func(args ...string) string {
		output := n.Succeed(args...)
		t.Logf("$ proceed-mcp %s\n%s", strings.Join(args, " "), output)
		return output
	}

	setup := n.launchSetup(n.Slack.BotToken+"\n"+n.Slack.AppToken, "--slack", "--token-stdin")
	n.Slack.Person.Say("pair " + n.Expect(setup.Stdout, `Pairing code: (\S+)\s`)[1])
	n.Click(n.Slack.Person, n.SlackCard(n.Slack.Person, testQuestion), "Approve")
	t.Log(n.Wait(setup).Stdout)
	run("owner", "add", "ci")
	e2etest.SaveHookRules(n.Rig, `{"owner": "ci", "then": "ask", "channel": "#deploys", "approvers": ["@oncall"], "approvals": 2}`)
	run("rules", "check")
	exported := filepath.Join(n.Dir, "ci-state")
	run("owner", "export", "ci", "--to", exported)

	ask := n.Start("ask", "--state-dir", exported, "--requester", team["ana"].Email(), "Deploy shop 4.2 to production")
	card := n.SlackCard(team["kim"], "Deploy shop 4.2")
	t.Log(card.Text)
	for _, name := range []string{"ana", "lee", "zoe"} {
		t.Log(n.SlackText(team[name], n.Click(team[name], card, "Approve").TS, "decided nothing").Text)
	}
	n.Click(team["kim"], card, "Approve")
	n.Click(team["raj"], card, "Approve")
	result := n.Wait(ask)
	t.Log(result)
	e2etest.WantAsked(t, result, 0, "approved\n")
	n.wantText(run("history", "show", card.Literals[len(card.Literals)-1]), "approved by @kim, @raj", team["kim"].ID, team["ana"].Email())
}
