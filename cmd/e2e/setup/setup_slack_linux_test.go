package setup_test

import (
	"strings"
	"testing"

	"proceed-mcp/wire/chat/slack/slacktest"
)

func TestSetupForSlackAloneAndThenBesideTelegram(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	approve := func(text string) {
		t.Helper()
		card, err := n.Slack.WaitMessage(t.Context(), text, func(m slacktest.Message) bool { return strings.Contains(m.Text, text) && len(m.Buttons) > 0 })
		n.Check(err)
		_, err = n.Slack.Person.Click(card, "Approve")
		n.Check(err)
	}
	run, _ := n.inTerminal(n.Command("setup", "--slack"))
	n.Expect(run.Stdout, `(?s)manifest_json=.*xoxb-\.\.\. \(not shown`)
	n.press(run, n.Slack.AppToken+"\r"+n.Slack.BotToken+"\r")
	n.Slack.Person.Say("pair " + n.Expect(run.Stdout, `Pairing code: (\S+)\s`)[1])
	approve(testQuestion)
	n.Expect(run.Stdout, "Setup is done")
	n.wantText(n.Succeed("doctor"), "Slack accepts both tokens")

	run = n.launchSetup(n.Token, "--token-stdin")
	n.pair(run)
	approve("Telegram")
	printed := n.finish(run)
	if n.wantText(printed, "Your Slack account is paired"); strings.Contains(printed, "In Slack, send") {
		t.Errorf("setup offered Slack the code that it awaited from Telegram:\n%s", printed)
	}
	n.Succeed("service", "stop")
	n.wantText(n.Run("doctor").Stdout, "Slack accepts both tokens", "Telegram accepts the token")
}
