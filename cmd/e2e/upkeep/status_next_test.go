package upkeep_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
)

func TestStatusSaysThatAPromptIsHeldAtTheDesk(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Say("/here")
	e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make"), "claude")
	text := e2etest.AwaitStatusText(r, "Run: make")
	e2etest.WantText(t, text, "send /away")
	for _, text := range []string{text, r.Succeed("status", "--all"), r.Succeed("status", "--request", r.Requests()[0].ID.String())} {
		e2etest.WantText(t, text, "answer it at the desk")
	}
	if exported := r.Succeed("status", "--json"); strings.Contains(exported, "whereabouts") {
		t.Errorf("status --json has a key that results lack: %s", exported)
	}
	r.Say("/away")
	e2etest.AwaitStatusText(r, "next: answer it in Telegram\n")
}

func TestStatusSpeaksOfSlackToSomebodyWhoHasOnlySlack(t *testing.T) {
	t.Parallel()
	r := rigtest.PairedOnSlack(t)
	r.SlackSay(r.Slack.Person, "here", "You are here")
	e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookShell("PermissionRequest", "make")), "claude")
	e2etest.AwaitStatusText(r, "next: answer it at the desk")
	r.SlackSay(r.Slack.Person, "pending", "Run: make")
	e2etest.AwaitStatusText(r, "next: answer it in Slack\n")
	r.Click(r.Slack.Person, r.SlackCard(r.Slack.Person, "Run: make"), "Always allow")
	if text := e2etest.AwaitStatusText(r, "1 active"); strings.Contains(text, "/away") || strings.Contains(text, "/grants") {
		t.Errorf("status names commands that Slack keeps to itself:\n%s", text)
	}

	r.Slack.Fail("chat.postMessage", slacktest.Hang())
	r.Start("ask", "Deploy")
	e2etest.AwaitStatusText(r, "next: wait; it is on its way to Slack\n")
}

func TestStatusSpeaksOfTheTerminalWhereItShowsTheQuestion(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve("--terminal")
	r.Start("ask", "Deploy")
	e2etest.AwaitStatusText(r, "next: answer it in the broker's terminal\n")
	r.Pair()
	e2etest.AwaitStatusText(r, "next: answer it in Telegram or the broker's terminal\n")
}
