package team_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
)

const onCallRule = `{"action": "Deploy*", "then": "ask", "channel": "#deploys", "approvers": ["@oncall"], "approvals": 2}`

// onCall is a workspace in which only "me" has paired, and is not on call.
type onCall struct {
	*rigtest.Rig
	room          slacktest.Room
	ana, kim, raj slacktest.User
}

func newOnCall(t *testing.T) onCall {
	r, _ := onSlack(t)
	o := onCall{Rig: r, ana: r.Slack.User("ana"), kim: r.Slack.User("kim"), raj: r.Slack.User("raj")}
	r.Slack.Room("general", false).SetBotInvited(true)
	r.Slack.Room("random", false)
	o.room = r.Slack.Room("deploys", true).SetBotInvited(true)
	r.Slack.SetGroup("oncall", o.ana, o.kim, o.raj)
	e2etest.SaveHookRules(r, onCallRule)
	return o
}

func (o onCall) card(text string) slacktest.Message { return o.SlackCard(o.ana.In(o.room), text) }

// refused wants a click to get a note that nobody else sees.
func (o onCall) refused(t *testing.T, by slacktest.User, card slacktest.Message) {
	t.Helper()
	if note := o.SlackText(by.In(o.room), o.Click(by, card, "Approve").TS, "decided nothing"); !note.Ephemeral {
		t.Errorf("the whole channel sees %q", note.Text)
	}
}

func TestAChannelHasOneCardThatOnlyTheGroupCanAnswer(t *testing.T) {
	o := newOnCall(t)
	ask := o.Start("ask", "--json", "--requester", o.ana.Email(), "Deploy v2 <!channel>")
	card := o.card("Deploy v2")
	if !slices.Equal(card.Live, []string{o.kim.ID, o.raj.ID}) {
		t.Errorf("the card mentions %q", card.Live)
	}
	late := o.Slack.User("late")
	o.Slack.SetGroup("oncall", o.ana, o.kim, late)
	for _, outsider := range []slacktest.User{o.ana, late, o.Slack.Person, o.Slack.Stranger} {
		o.refused(t, outsider, card)
	}
	o.Acked(o.kim.In(o.room).Reply(card, "No, is this tested?"))
	o.Click(o.kim, card, "Approve")
	o.SlackText(o.kim.In(o.room), o.Click(o.kim, card, "Approve").TS, "approved already")

	// The voters are on disk, so the question needs no lookup any more.
	o.Slack.Fail("usergroups.list", slacktest.Refuse("plan_upgrade_required"))
	o.Slack.DropSockets()
	o.Restart()
	o.SlackText(o.kim.In(o.room), card.TS, "tap again")
	o.Click(o.raj, card, "Approve")
	e2etest.WantText(t, votesOf(o.Rig, ask), "approved @kim@slack @raj@slack")
	if result := o.Wait(ask).Stdout; !strings.Contains(result, `"requester":"ana@team.example"`) || strings.Contains(result, o.kim.ID) {
		t.Errorf("a result has the requester, and no account: %s", result)
	}
	e2etest.WantText(t, o.SlackClosed(card).Text, "Approved by @kim, @raj")
	o.SlackText(o.kim.In(o.room), o.Click(o.kim, card, "Reject").TS, "has ended")
	for _, m := range o.Slack.Messages() {
		if strings.Contains(m.Text, "Deploy v2") && m.TS != card.TS {
			t.Errorf("a second card: %+v", m)
		}
	}
	e2etest.WantText(t, o.Succeed("history", "--json", "--person", "@kim"), `"account":"`+o.kim.ID, `"channel_name":"deploys"`)
}

func TestRespondInAChannelAsksInADirectMessage(t *testing.T) {
	o := newOnCall(t)
	for action, answer := range map[string]func(prompt slacktest.Message){
		"Deploy live": func(prompt slacktest.Message) {
			o.SlackText(o.kim, o.kim.Send(slacktest.Incoming{Text: "See this", Thread: prompt.TS, WithFile: true}).TS, "only text")
			o.kim.Reply(prompt, "Not on a Friday")
		},
		"Deploy missed": func(prompt slacktest.Message) {
			o.Slack.StopRetries()
			o.Broker().Kill()
			o.Slack.DropSockets()
			o.kim.Reply(prompt, "Not on a Friday")
			o.Restart()
		},
	} {
		cmd := o.Command("ask", action, "--details", "-")
		cmd.Stdin = strings.NewReader(strings.Repeat("a line of the plan\n", 1000))
		ask := o.Launch(cmd)
		card := o.card(action)
		e2etest.WantText(t, card.Text, "Open the file")
		answer(o.SlackText(o.kim, o.Click(o.kim, card, "Respond").TS, "approves nothing"))
		e2etest.WantAsked(t, o.Wait(ask), 1, "Not on a Friday\n")
	}
}

func TestAnAgentsPromptGoesToTheChannelEvenFromTheDesk(t *testing.T) {
	o := newOnCall(t)
	e2etest.SaveHookRules(o.Rig, `{"command": "make deploy", "then": "ask", "channel": "`+o.room.ID+`"}`)
	o.SlackSay(o.Slack.Person, "here", "You are here")
	hook := e2etest.StartHook(o.Rig, e2etest.HookShell("PermissionRequest", "make deploy"), "codex")
	card := o.card("make deploy")
	o.refused(t, o.kim, card)
	o.SlackSay(o.Slack.Person, "pending", "only on their cards")
	o.Click(o.Slack.Person, card, "Approve")
	e2etest.WantText(t, o.Wait(hook).Stdout, `"allow"`)
}

func TestAGroupOfAHundredFitsOneCard(t *testing.T) {
	o := newOnCall(t)
	var members []slacktest.User
	for i := range 101 {
		members = append(members, o.Slack.User(fmt.Sprint("member", i)))
	}
	o.Slack.SetGroup("oncall", members...)
	e2etest.WantOneDiagnostic(t, o.Run("ask", "Deploy v1"), 2, "101 members")
	o.Slack.SetGroup("oncall", members[:100]...)
	ask := o.Start("ask", "Deploy v2")
	card := o.card("Deploy v2")
	o.Click(members[0], card, "Approve")
	o.Click(members[99], card, "Approve")
	e2etest.WantAsked(t, o.Wait(ask), 0, "approved\n")
}

func TestAGroupWithoutAChannelIsAskedOneByOne(t *testing.T) {
	o := newOnCall(t)
	o.raj.SetDeactivated(true)
	e2etest.SaveHookRules(o.Rig, `{"owner": "*", "then": "ask", "approvers": ["@OnCall", "me"]},
		{"action": "Drop*", "then": "ask", "approvers": ["@dba"]}`)
	o.Slack.SetGroup("dba", o.kim, o.Slack.Stranger)
	o.Slack.FailOnce("usergroups.list", slacktest.RateLimit(1))
	ask := o.Start("ask", "--json", "Drop the index")
	o.Click(o.kim, o.SlackCard(o.kim, "Drop the index"), "Approve")
	e2etest.WantText(t, votesOf(o.Rig, ask), "approved @kim@slack")
	if got := len(o.ana.Inbox()) + len(o.Slack.Stranger.Inbox()); got > 0 {
		t.Errorf("%d messages went to those whom only one of the rules names", got)
	}
}

func TestAQuestionThatItsGroupCannotAnswerIsRefusedAtOnce(t *testing.T) {
	o := newOnCall(t)
	refused := func(hint string, flags ...string) {
		t.Helper()
		e2etest.WantOneDiagnostic(t, o.Run(append([]string{"ask", "Deploy v2"}, flags...)...), 2, hint)
	}
	refused("its requester nobody@team.example has none", "--requester", "nobody@team.example")
	refused("its requester U0NOBODY has none", "--requester", "U0NOBODY")
	refused("its requester ana has none that is paired", "--requester", "ana")
	o.room.SetBotInvited(false)
	refused("invite the app")
	o.room.SetBotInvited(true)
	o.raj.SetDeactivated(true)
	o.Restart()
	refused("which leaves @kim", "--requester", o.ana.ID)
	o.Slack.Fail("usergroups.list", slacktest.Page(502, "%.0s"))
	if got := o.Run("ask", "Deploy v2"); got.Code != 3 || !strings.Contains(got.Stderr, "did not say who may answer") {
		t.Error(got)
	}
}

func TestARuleThatNamesAGroupAppliesToAnOpenCard(t *testing.T) {
	o := newOnCall(t)
	e2etest.SaveHookRules(o.Rig, "")
	ask := o.Start("ask", "--json", "Deploy v2")
	mine := o.SlackCard(o.Slack.Person, "Deploy v2")
	e2etest.SaveHookRules(o.Rig, onCallRule)
	o.Click(o.Slack.Person, mine, "Approve")
	card := o.card("0 of 2")
	o.Click(o.ana, card, "Approve")
	o.Click(o.raj, card, "Approve")
	e2etest.WantText(t, votesOf(o.Rig, ask), "approved @ana@slack @raj@slack")
}

func TestAnAppWithoutTheTeamScopesKeepsItsDirectMessages(t *testing.T) {
	t.Parallel()
	fake := slacktest.Start(slacktest.Config{Scopes: strings.Fields("chat:write im:write im:history files:write users:read")})
	t.Cleanup(fake.Close)
	r := rigtest.New(t)
	r.Token, r.UseSlack, r.Env = "", true, []string{rig.SlackAPIURLVariable + "=" + fake.URL}
	r.Init()
	e2etest.SaveHookRules(r, onCallRule)
	r.Serve()
	r.Check(fake.WaitSockets(t.Context(), 1))
	fake.Person.Say("pair " + r.CodeFor("me"))
	r.SlackText(fake.Person, "", "Paired.")

	e2etest.WantOneDiagnostic(t, r.Run("ask", "Deploy v2"), 2, "lacks the scope channels:read", "install the app again")
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{"rules": "lacks the scope usergroups:read"})
	ask := r.Start("ask", "Drop the index")
	_, err := fake.Person.Click(r.SlackCard(fake.Person, "Drop the index"), "Approve")
	r.Check(err)
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
}

func TestRulesCheckFailsOnNamesThatDoNotExist(t *testing.T) {
	o := newOnCall(t)
	const wrong = `{"owner": "cj", "then": "ask", "channel": "random", "approvers": ["@oncal", "anna"]}`
	check := func() {
		t.Helper()
		e2etest.SaveHookRules(o.Rig, onCallRule)
		if got := o.Succeed("rules", "check"); strings.Contains(got, "Not checked") {
			t.Error(got)
		}
		e2etest.SaveHookRules(o.Rig, wrong)
		got := o.Run("rules", "check")
		e2etest.WantAsked(t, got, 2, "")
		e2etest.WantText(t, got.Stderr, "not paired: anna", "matches no owner", "no user group @oncal", "no channel called #random")
	}
	check()
	proposed := filepath.Join(o.Dir, "proposed.json")
	o.Check(os.WriteFile(proposed, []byte(`{"rules": [`+onCallRule+`]}`), 0o600))
	e2etest.WantText(t, o.Succeed("rules", "check", proposed), "proposed.json has 1 rule")
	e2etest.WantOneDiagnostic(t, o.Run("rules", "check", proposed+".missing"), 2, "proposed.json.missing")
	o.Stop(o.Broker())
	e2etest.SaveHookRules(o.Rig, onCallRule)
	e2etest.WantText(t, o.Succeed("rules", "check"), "Not checked: @oncall", "Not checked: #deploys")
	o.Env = []string{rig.SlackBotTokenVariable + "=" + o.Slack.BotToken, rig.SlackAppTokenVariable + "=" + o.Slack.AppToken}
	check()
}
