package chat_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// whileDown restarts the broker, after a gap that outlasts Slack's repeats.
func whileDown(r *rigtest.Rig, meanwhile func()) {
	r.Slack.StopRetries()
	r.Broker().Kill()
	r.Slack.DropSockets()
	meanwhile()
	r.Restart()
}

// onBothChats pairs "me" on Telegram, and ana and raj on Slack.
func onBothChats(t *testing.T) (r *rigtest.Rig, ana, raj slacktest.User) {
	t.Parallel()
	r = rigtest.New(t)
	r.UseSlack = true
	r.Init()
	r.Serve()
	r.Pair()
	r.Check(r.Slack.WaitSockets(t.Context(), 1))
	ana, raj = r.Slack.User("ana"), r.Slack.User("raj")
	e2etest.JoinOnSlack(r, "ana", ana)
	raj.Say("pair " + r.CodeFor("raj"))
	r.Click(ana, r.SlackCard(ana, "Add raj"), "Approve")
	r.Tap(r.Card("Add raj"), "Approve")
	r.SlackText(raj, "", "Paired.")
	return r, ana, raj
}

func TestAReplyFromAGapComesBeforeLaterApprovals(t *testing.T) {
	r, ana, raj := onBothChats(t)
	refused := r.Start("ask", "--approvers", "me,ana,raj", "Deploy v2")
	unopposed := r.Start("ask", "--approvers", "me,ana", "Drop the index")
	hers, his := r.SlackCard(ana, "Deploy v2"), r.SlackCard(raj, "Deploy v2")
	mine, other := r.Card("Deploy v2"), r.Card("Drop the index")
	var goOn func()
	whileDown(r, func() {
		ana.Reply(hers, "No")
		r.Tap(mine, "Approve")
		r.Tap(other, "Approve")
		r.Slack.FailOnce("apps.connections.open", slacktest.Page(502, "%.0s"))
		r.Slack.FailOnce("conversations.history", slacktest.RateLimit(1))
		goOn = r.Slack.FailOnce("conversations.replies", slacktest.HoldReply())
	})
	e2etest.AwaitStatusText(r, "catching up")

	// A new question does not wait.
	fresh := r.Start("ask", "--approvers", "raj", "Rotate the keys")
	r.Click(raj, r.SlackCard(raj, "Rotate the keys"), "Approve")
	e2etest.WantAsked(t, r.Wait(fresh), 0, "approved\n")

	click, err := raj.Click(his, "Approve")
	r.Check(err)
	r.Check(r.Slack.WaitCount(t.Context(), "conversations.replies", 1))
	goOn()
	e2etest.WantAsked(t, r.Wait(refused), 1, "No\n")
	e2etest.WantAsked(t, r.Wait(unopposed), 0, "approved\n")
	r.SlackText(raj, click.TS, "This question has ended")
	e2etest.AwaitStatusText(r, "Slack     connected as")
}

func TestAReplyThatTelegramHoldsComesBeforeALaterClick(t *testing.T) {
	r, ana, _ := onBothChats(t)
	ask := r.Start("ask", "--approvers", "me,ana", "Deploy v2")
	mine, hers := r.Card("Deploy v2"), r.SlackCard(ana, "Deploy v2")
	var goOn func()
	whileDown(r, func() {
		r.Fake.Person.Reply(mine, "No")
		r.Fake.FailOnce("getMe", telegramtest.BadGateway())
		goOn = r.Fake.FailOnce("getMe", telegramtest.HoldReply())
	})
	e2etest.AwaitStatusText(r, "Slack     connected as")
	_, err := ana.Click(hers, "Approve")
	r.Check(err)
	r.Succeed("status") // gives the click the time to overtake
	goOn()
	e2etest.WantAsked(t, r.Wait(ask), 1, "No\n")
}

func TestALiveReplyThatCannotBeLookedUpIsNotOvertaken(t *testing.T) {
	r, ana, raj := onBothChats(t)
	ask := r.Start("ask", "--approvers", "ana,raj", "Deploy v2")
	hers, his := r.SlackCard(ana, "Deploy v2"), r.SlackCard(raj, "Deploy v2")
	r.Slack.StopRetries()
	r.Slack.FailOnce("conversations.replies", slacktest.RateLimit(1))
	ana.Reply(hers, "No")
	r.Click(raj, his, "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 1, "No\n")
}

func TestAChatThatStaysOfflineHoldsUpNoOther(t *testing.T) {
	r, ana, _ := onBothChats(t)
	ask := r.Start("ask", "--approvers", "me,ana", "Deploy v2")
	mine := r.Card("Deploy v2")
	r.SlackCard(ana, "Deploy v2")
	whileDown(r, func() { r.Slack.Fail("", slacktest.Disconnect()) })
	r.Tap(mine, "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
}

func TestASlackSocketStaysOpenUntilTheNextSaysHello(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]slacktest.Fault{"429": slacktest.RateLimit(60), "502": slacktest.Page(502, "%.0s")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.PairedOnSlack(t)
			ask := r.Start("ask", "Deploy v2")
			card := r.SlackCard(r.Slack.Person, "Deploy v2")
			r.Slack.Fail("apps.connections.open", fault)
			r.Slack.Disconnect("refresh_requested")
			r.Check(r.Slack.WaitCount(t.Context(), "apps.connections.open", 2))
			e2etest.WantText(t, r.Succeed("status"), "connected as")
			r.Click(r.Slack.Person, card, "Approve")
			e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
		})
	}
}
