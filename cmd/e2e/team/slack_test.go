package team_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/slack/slacktest"
)

func onSlack(t *testing.T) (*rigtest.Rig, slacktest.User) {
	t.Parallel()
	r := rigtest.PairedOnSlack(t)
	t.Cleanup(func() {
		if refused := r.Slack.Refusals(); len(refused) > 0 {
			t.Errorf("Slack refused %+v", refused)
		}
	})
	return r, r.Slack.Person
}

// votesOf waits for an `ask --json`, and lists who answered what, and where.
func votesOf(r *rigtest.Rig, ask *rig.Process) string {
	var view approval.View
	r.Check(json.Unmarshal([]byte(r.Wait(ask).Stdout), &view))
	words := []string{string(view.Resolution)}
	for _, vote := range view.AnsweredBy {
		words = append(words, vote.Person+"@"+vote.Channel)
	}
	return strings.Join(words, " ")
}

func TestSlackAloneAnswersInEveryWay(t *testing.T) {
	r, me := onSlack(t)
	e2etest.WantText(t, r.Succeed("status"), "Slack", "connected as @proceed")
	e2etest.WantText(t, r.Succeed("doctor"), "Slack accepts both tokens")
	e2etest.WantText(t, r.Succeed("pair", "--name", "ana"), "direct message: pair ")

	ask := r.Start("ask", "--json", "Deploy v2")
	card := r.SlackCard(me, "Deploy v2")
	r.Acked(r.Slack.Stranger.ClickValue(slacktest.Message{Channel: r.Slack.Stranger.Channel, TS: card.TS}, card.Buttons[0][0].Value))
	r.Click(r.Slack.Stranger, card, "Reject")
	r.Click(me, card, "Approve")
	e2etest.WantText(t, r.Wait(ask).Stdout, `"resolution":"approved"`, `"decided_by":"slack"`, `"channel":"slack"`)
	e2etest.WantText(t, r.SlackClosed(card).Text, "Approved")
	r.SlackText(me, r.Click(me, card, "Reject").TS, "This question has ended")

	ask = r.Start("ask", "Which region?", "--choice", "eu", "--choice", strings.Repeat("us", 32))
	r.Click(me, r.SlackCard(me, "Which region?"), "1. eu")
	e2etest.WantAsked(t, r.Wait(ask), 1, "eu\n")

	ask = r.Start("ask", "Drop the index")
	r.Acked(me.Reply(r.SlackCard(me, "Drop the index"), "ask db.py & see if a < b"))
	e2etest.WantAsked(t, r.Wait(ask), 1, "ask db.py & see if a < b\n")

	ask = r.Start("ask", "Rename it")
	prompt := r.SlackText(me, r.Click(me, r.SlackCard(me, "Rename it"), "Respond").TS, "approves nothing")
	_, err := me.Enter(prompt, "Keep the name")
	r.Check(err)
	e2etest.WantAsked(t, r.Wait(ask), 1, "Keep the name\n")

	r.Succeed("notify", "The build is green")
	r.SlackText(me, prompt.TS, "The build is green")
}

func TestSlackShowsLongAndHostileTextAsText(t *testing.T) {
	r, me := onSlack(t)
	const hostile = "<!channel> <@U0STRANGER> <https://a.example|safe> https://a.example ```"
	cmd := r.Command("ask", hostile, "--context", hostile, "--details", "-", "--choice", "<!here>", "--choice", "a.example")
	cmd.Stdin = strings.NewReader(strings.Repeat("a line of the plan\n", 5000) + "the last line")
	ask := r.Launch(cmd)
	card := r.SlackCard(me, hostile)
	inbox := me.Inbox()
	file := inbox[len(inbox)-2]
	e2etest.WantText(t, string(file.File.Content), "the last line")
	if len(card.Live) != 1 || !strings.HasSuffix(card.Live[0], strings.ReplaceAll(file.TS, ".", "")) || card.Unfurls() || len(file.Live) > 0 {
		t.Errorf("only the link to the file may be live: %q and %q", card.Live, file.Live)
	}
	r.Acked(me.Reply(file, hostile))
	e2etest.WantAsked(t, r.Wait(ask), 1, hostile+"\n")
	if closed := r.SlackClosed(card); len(closed.Live) > 0 {
		t.Errorf("the closed card has %q", closed.Live)
	}
}

func TestSlackCommandsNeedNoSlash(t *testing.T) {
	r, me := onSlack(t)
	if help := r.SlackSay(me, "help", "pending brings"); strings.Contains(help.Text, "/") {
		t.Errorf("the help names what Slack would swallow: %s", help.Text)
	}
	r.SlackSay(me, "Here", "You are here")
	r.SlackSay(me, "away", "You are away")
	r.SlackSay(me, "grants", "No grants")
	r.SlackSay(me, "yes", "That answered nothing")
	ask := r.Start("ask", "Deploy v2")
	first := r.SlackCard(me, "Deploy v2")
	e2etest.AwaitStatusText(r, "answer it in Slack") // a card whose send has not returned is not sent again
	r.SlackText(me, r.Click(me, first, "Respond").TS, "approves nothing")
	r.SlackSay(me, "status", "Open questions: 1")
	again := r.SlackSay(me, "pending", "Deploy v2")
	r.SlackText(me, r.Acked(me.Reply(again, "use "+r.Slack.AppToken)).TS, "token")
	r.Acked(me.Say("respond " + first.Literals[len(first.Literals)-1] + " Not today"))
	e2etest.WantAsked(t, r.Wait(ask), 1, "Not today\n")
	r.SlackClosed(first)
	r.SlackClosed(again)
}

func TestSlackMakesAndRevokesAGrant(t *testing.T) {
	r, me := onSlack(t)
	hook := e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make one"), "codex")
	r.Click(me, r.SlackCard(me, "make one"), "Allow for session")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`)
	e2etest.WantText(t, r.Wait(e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make one"), "codex")).Stdout, `"allow"`)

	revoked := r.Click(me, r.SlackSay(me, "grants", "make one"), "Revoke")
	hook = e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "make one"), "codex")
	r.Click(me, r.SlackText(me, revoked.TS, "make one"), "Reject")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"deny"`)
}

func TestSlackTakesTheReplyToAFinishedTurnOnce(t *testing.T) {
	r, me := onSlack(t)
	hook := e2etest.StartHook(r, `{"hook_event_name":"Stop","session_id":"s","cwd":"/w/shop","last_assistant_message":"All done."}`, "claude", "--follow")
	sent := r.SlackCard(me, "All done.")
	prompt := r.SlackText(me, r.Click(me, sent, "Reply").TS, "Reply to this")
	r.Slack.StopRetries()
	r.Broker().Kill()
	r.Slack.DropSockets()
	me.Reply(prompt, "Now the docs")
	me.Reply(prompt, "And the tests")
	r.Restart()
	if got := r.Wait(hook); got.Code != 2 || !strings.HasSuffix(got.Stderr, "Now the docs\n") {
		t.Error(got)
	}
	e2etest.WantText(t, r.SlackClosed(sent).Text, "Replied")
}

func TestSlackAsksAgainForALostClickAndRecoversAReply(t *testing.T) {
	for name, gap := range map[string]func(r *rigtest.Rig, meanwhile func()){
		"killed": func(r *rigtest.Rig, meanwhile func()) {
			r.Broker().Kill()
			r.Slack.DropSockets()
			meanwhile()
			r.Restart()
		},
		"offline": func(r *rigtest.Rig, meanwhile func()) {
			defer r.Slack.Fail("apps.connections.open", slacktest.Disconnect())()
			r.Slack.DropSockets()
			meanwhile()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, me := onSlack(t)
			clicked, typed := r.Start("ask", "Deploy v2"), r.Start("ask", "Drop the index")
			card := r.SlackCard(me, "Deploy v2")
			// A click on Respond has the card's post on disk, and leaves the question open.
			r.Click(me, card, "Respond")
			prompt := r.SlackText(me, r.Click(me, r.SlackCard(me, "Drop the index"), "Respond").TS, "Drop the index")
			r.Slack.StopRetries()
			r.Slack.FailOnce("conversations.history", slacktest.Disconnect())
			gap(r, func() {
				_, err := me.Click(card, "Reject")
				r.Check(err)
				me.Reply(prompt, "Not that one")
			})
			e2etest.WantAsked(t, r.Wait(typed), 1, "Not that one\n")
			r.SlackText(me, prompt.TS, "please tap again")
			r.Click(me, card, "Approve")
			e2etest.WantAsked(t, r.Wait(clicked), 0, "approved\n")
		})
	}
}

func TestSlackReplacesASocketWithoutAWordToThePerson(t *testing.T) {
	r, me := onSlack(t)
	ask := r.Start("ask", "Deploy v2")
	card := r.SlackCard(me, "Deploy v2")
	r.Slack.Disconnect("refresh_requested")
	r.Check(r.Slack.WaitSockets(t.Context(), 1))
	r.Click(me, card, "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
	r.SlackSay(me, "help", "pending brings")
	e2etest.WantText(t, r.Succeed("status"), "connected as @proceed")
	if slices.ContainsFunc(me.Inbox(), func(m slacktest.Message) bool { return strings.Contains(m.Text, "tap again") }) {
		t.Error("the person was told of a gap")
	}
}

func TestSlackTroubleIsNamedWithItsFix(t *testing.T) {
	t.Run("a second broker", func(t *testing.T) {
		first, _ := onSlack(t)
		r := rigtest.New(t)
		r.Token, r.UseSlack, r.Env = "", true, []string{rig.SlackAPIURLVariable + "=" + first.Slack.URL}
		r.Init()
		r.Expect(r.Serve().Stderr, "another connection")
		e2etest.WantText(t, r.Run("status").Stdout, "takes some of the clicks", "a Slack app of its own")
	})
	t.Run("Socket Mode off", func(t *testing.T) {
		r, _ := onSlack(t)
		r.Slack.Disconnect("link_disabled")
		r.Expect(r.Broker().Stderr, "turn Socket Mode on")
	})
	t.Run("a revoked token", func(t *testing.T) {
		r, _ := onSlack(t)
		r.Slack.Fail("apps.connections.open", slacktest.Refuse("token_revoked"))
		r.Slack.DropSockets()
		r.Expect(r.Broker().Stderr, "token_revoked for "+rig.SlackAppTokenVariable)
		r.Expect(r.Broker().Stderr, "setup --slack")
		e2etest.WantText(t, r.Run("status").Stdout, "Slack rejected")
	})
	t.Run("one token of the two", func(t *testing.T) {
		t.Parallel()
		r := rigtest.New(t)
		r.Env = []string{rig.SlackBotTokenVariable + "=" + r.Slack.BotToken}
		if got := r.Run("serve"); got.Code != 2 || !strings.Contains(got.Stderr, rig.SlackAppTokenVariable) {
			t.Error(got)
		}
	})
}

func TestSlackBesideTelegramCountsPeople(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.UseSlack = true
	r.Init()
	r.Serve()
	r.Pair()
	r.Check(r.Slack.WaitSockets(t.Context(), 1))
	me, ana := r.Slack.Person, r.Slack.User("ana")
	e2etest.JoinOnSlack(r, "me", me)
	e2etest.JoinOnSlack(r, "ana", ana)

	ask := r.Start("ask", "--json", "Only for me")
	inTelegram := r.Card("Only for me")
	r.Click(me, r.SlackCard(me, "Only for me"), "Reject")
	e2etest.WantText(t, votesOf(r, ask), "rejected me@slack")
	r.Closed(inTelegram)

	ask = r.Start("ask", "--json", "--approvals", "2", "Deploy v2")
	mine, hers := r.SlackCard(me, "Deploy v2"), r.SlackCard(ana, "Deploy v2")
	r.Handled(r.Tap(r.Card("Deploy v2"), "Approve"))
	r.Click(me, mine, "Approve")
	r.SlackCard(ana, "1 of 2")
	r.Click(ana, hers, "Approve")
	e2etest.WantText(t, votesOf(r, ask), "approved me@telegram ana@slack")
	r.SlackClosed(mine)
	if slices.ContainsFunc(ana.Inbox(), func(m slacktest.Message) bool { return strings.Contains(m.Text, "Only for me") }) {
		t.Error("ana saw a question that was not for her")
	}
}
