package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestAFailingMenuIsNotTriedAfterEveryPoll(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Fake.Fail("setMyCommands", telegramtest.RateLimit(600))
	r.Init()
	r.Serve()
	r.Pair()
	for range 10 {
		r.Say("/help")
	}
	if tries := r.Fake.Count("setMyCommands"); tries != 1 {
		t.Errorf("%d tries", tries)
	}
}

func TestFailingUploadsAreNamedAsSuch(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) (r *rigtest.Rig, lift func()){
		"Telegram": func(t *testing.T) (*rigtest.Rig, func()) {
			r := rigtest.Paired(t)
			return r, r.Fake.Fail("sendDocument", telegramtest.BadGateway())
		},
		"Slack": func(t *testing.T) (*rigtest.Rig, func()) {
			r := rigtest.PairedOnSlack(t)
			return r, r.Slack.Fail("files.getUploadURLExternal", slacktest.Page(502, "%.0s"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, lift := start(t)
			cmd := r.Command("ask", "A long plan", "--details", "-")
			cmd.Stdin = strings.NewReader(strings.Repeat("a line of the plan\n", 1000))
			r.Launch(cmd)
			cause := "file to " + name + " keeps failing"
			e2etest.AwaitStatusText(r, cause)
			r.Succeed("notify", "A short one gets through")
			for _, report := range []string{r.Succeed("status"), r.Run("doctor").Stdout} {
				if !strings.Contains(report, cause) || strings.Contains(report, "cannot be reached") {
					t.Errorf("the cause is not named in:\n%s", report)
				}
			}
			lift()
			e2etest.AwaitStatusText(r, "answer it in "+name)
			e2etest.AwaitStatusText(r, "connected as")
		})
	}
}

func TestGrantsComeOnePageAtATime(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	const grants = 12
	for i := range grants {
		command := fmt.Sprintf("make target%dx", i)
		hook := e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", command), "codex")
		r.Tap(r.Card(command), "Allow for session")
		r.Wait(hook)
	}
	first := r.Say("/grants")
	e2etest.WantText(t, first.Text, "Grant 1\n", "12 in all")
	e2etest.WantText(t, r.Say("/help").Text, "Tap Approve") // no further page came in between
	r.Tap(first, "Next page")
	e2etest.WantText(t, r.Toast(r.Tap(r.Card("Grant 12"), "Revoke all")), "12")
}

func TestADeactivatedAccountIsNamed(t *testing.T) {
	r, ana, raj := onBothChats(t)
	ana.SetDeactivated(true)
	named := "ana, account " + ana.ID
	refused := r.Run("ask", "--approvers", "ana", "Deploy v2")
	e2etest.WantText(t, refused.Stderr, named)
	for _, report := range []string{r.Succeed("status"), r.Run("doctor").Stdout, r.Broker().Stderr.String()} {
		e2etest.WantText(t, report, named)
	}
	ask := r.Start("ask", "--approvers", "ana,raj", "Deploy v3")
	r.Click(raj, r.SlackCard(raj, "Deploy v3"), "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
}
