package main

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
)

// awaitStatusText is awaitStatus for the text that a person reads, which it returns.
func awaitStatusText(r *rigtest.Rig, want string) (text string) {
	for range 500 {
		if text = r.Succeed("status"); strings.Contains(text, want) {
			return text
		}
	}
	r.Check(fmt.Errorf("waited in vain for %q in:\n%s", want, text))
	return text
}

func TestStatusSaysThatAPromptIsHeldAtTheDesk(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Say("/here")
	startHook(r, hookShell("PermissionRequest", "make"), "claude")
	text := awaitStatusText(r, "Run: make")
	wantText(t, text, "send /away")
	for _, text := range []string{text, r.Succeed("status", "--all"), r.Succeed("status", "--request", r.Requests()[0].ID.String())} {
		wantText(t, text, "answer it at the desk")
	}
	if exported := r.Succeed("status", "--json"); strings.Contains(exported, "whereabouts") {
		t.Errorf("status --json has a key that results lack: %s", exported)
	}
	r.Say("/away")
	awaitStatusText(r, "next: answer it in Telegram\n")
}

func TestStatusSpeaksOfSlackToSomebodyWhoHasOnlySlack(t *testing.T) {
	t.Parallel()
	r := rigtest.PairedOnSlack(t)
	r.SlackSay(r.Slack.Person, "here", "You are here")
	startHook(r, inShop(r, hookShell("PermissionRequest", "make")), "claude")
	awaitStatusText(r, "next: answer it at the desk")
	r.SlackSay(r.Slack.Person, "pending", "Run: make")
	awaitStatusText(r, "next: answer it in Slack\n")
	r.Click(r.Slack.Person, r.SlackCard(r.Slack.Person, "Run: make"), "Always allow")
	if text := awaitStatusText(r, "1 active"); strings.Contains(text, "/away") || strings.Contains(text, "/grants") {
		t.Errorf("status names commands that Slack keeps to itself:\n%s", text)
	}

	r.Slack.Fail("chat.postMessage", slacktest.Hang())
	r.Start("ask", "Deploy")
	awaitStatusText(r, "next: wait; it is on its way to Slack\n")
}

func TestStatusSpeaksOfTheTerminalWhereItShowsTheQuestion(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve("--terminal")
	r.Start("ask", "Deploy")
	awaitStatusText(r, "next: answer it in the broker's terminal\n")
	r.Pair()
	awaitStatusText(r, "next: answer it in Telegram or the broker's terminal\n")
}
