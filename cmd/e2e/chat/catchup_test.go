package chat_test

import (
	"strings"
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

func TestAnApproverIsWarnedOfAChatThatStaysOffline(t *testing.T) {
	r, ana, _ := onBothChats(t)
	older := r.Start("ask", "--approvers", "me,ana", "Deploy v2")
	opposed := r.Start("ask", "--approvers", "me,ana", "Drop the index")
	hers := r.SlackCard(ana, "Drop the index")
	r.SlackCard(ana, "Deploy v2")
	var reconnect func()
	whileDown(r, func() {
		ana.Reply(hers, "No")
		reconnect = r.Slack.Fail("apps.connections.open", slacktest.Page(502, "%.0s"))
	})
	for _, action := range []string{"Deploy v2", "Drop the index"} {
		e2etest.WantText(t, r.Toast(r.Tap(r.Card(action), "Approve")), "Not counted")
	}
	r.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, "may have answered in Slack") })

	r.Tap(r.Card("Deploy v2"), "Approve")
	e2etest.WantAsked(t, r.Wait(older), 0, "approved\n")
	// Nobody can have answered a question that Slack never got.
	newer := r.Start("ask", "--approvers", "me,ana", "Rotate the keys")
	r.Tap(r.Card("Rotate the keys"), "Approve")
	e2etest.WantAsked(t, r.Wait(newer), 0, "approved\n")
	reconnect()
	e2etest.WantAsked(t, r.Wait(opposed), 1, "No\n")
}

func TestAChatThatGoesOfflineUnderARunningBrokerIsNotOvertaken(t *testing.T) {
	r, ana, _ := onBothChats(t)
	reconnect := r.Fake.Fail("getUpdates", telegramtest.BadGateway())
	e2etest.AwaitStatusText(r, "Telegram cannot be reached")
	ask := r.Start("ask", "--approvers", "me,ana", "Deploy v2")
	r.Fake.Person.Reply(r.Card("Deploy v2"), "No")
	e2etest.AwaitStatus(r, `"telegram_state":"sent"`, true)
	click := r.Click(ana, r.SlackCard(ana, "Deploy v2"), "Approve")
	r.SlackText(ana, click.TS, "may have answered in Telegram")
	reconnect()
	e2etest.WantAsked(t, r.Wait(ask), 1, "No\n")
}

func TestOnesOwnOfflineChatHoldsUpNoAnswer(t *testing.T) {
	r, _, _ := onBothChats(t)
	r.Slack.Person.Say("pair " + r.CodeFor("me"))
	ana := r.Slack.User("ana")
	r.Click(ana, r.SlackCard(ana, "another account"), "Approve")
	r.Tap(r.Card("another account"), "Approve")
	r.SlackText(r.Slack.Person, "", "Paired.")
	ask := r.Start("ask", "Deploy v2")
	mine := r.Card("Deploy v2")
	r.SlackCard(r.Slack.Person, "Deploy v2")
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
