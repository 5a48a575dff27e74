package team_test

import (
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

// threeOnSlack pairs me, ana and raj.
func threeOnSlack(t *testing.T) (r *rigtest.Rig, me, ana, raj slacktest.User) {
	r, me = onSlack(t)
	ana, raj = r.Slack.User("ana"), r.Slack.User("raj")
	ana.Say("pair " + r.CodeFor("ana"))
	r.Click(me, r.SlackCard(me, "Add ana"), "Approve")
	r.SlackText(ana, "", "Paired.")
	raj.Say("pair " + r.CodeFor("raj"))
	r.Click(me, r.SlackCard(me, "Add raj"), "Approve")
	r.Click(ana, r.SlackCard(ana, "Add raj"), "Approve")
	r.SlackText(raj, "", "Paired.")
	return r, me, ana, raj
}

func wantUnseen(t *testing.T, user slacktest.User, text string) {
	t.Helper()
	if slices.ContainsFunc(user.Inbox(), func(m slacktest.Message) bool { return strings.Contains(m.Text, text) }) {
		t.Errorf("%s got %q", user.ID, text)
	}
}

func TestARequesterIsNeverOneOfSeveralApprovers(t *testing.T) {
	r, me, ana, raj := threeOnSlack(t)
	r.Succeed("owner", "add", "laptop", "--person", "ana")
	for action, flags := range map[string][]string{"Her own": {"--owner", "laptop"}, "By CI": {"--requester", "ana"}} {
		ask := r.Start(append([]string{"ask", "--json", "--approvals", "2", action}, flags...)...)
		mine := r.SlackCard(me, action)
		r.Acked(ana.ClickValue(slacktest.Message{Channel: ana.Channel, TS: mine.TS}, mine.Buttons[0][0].Value))
		r.Click(me, mine, "Approve")
		r.Click(raj, r.SlackCard(raj, action), "Approve")
		e2etest.WantText(t, votesOf(r, ask), "approved me@slack raj@slack")
		e2etest.WantText(t, r.Wait(ask).Stdout, `"requester":"ana"`)
		wantUnseen(t, ana, action)
	}
	// Naming another does not bring the owner's person back, and a mistyped name is no way round.
	twice := []string{"ask", "--approvals", "2", "Deploy v2"}
	e2etest.WantOneDiagnostic(t, r.Run(append(twice, "--owner", "laptop", "--requester", "raj")...), 2, "which leaves me")
	e2etest.WantOneDiagnostic(t, r.Run(append(twice, "--requester", "anna")...), 2, "anna is not paired")
	e2etest.WantOneDiagnostic(t, r.Run(append(twice, "--requester", "")...), 2, "requester is empty")

	// Naming a requester brings them no question.
	ask := r.Start("ask", "--requester", "raj", "Only one")
	r.Click(me, r.SlackCard(me, "Only one"), "Approve")
	e2etest.WantAsked(t, r.Wait(ask), 0, "approved\n")
	wantUnseen(t, raj, "Only one")
}

func TestPromptsAndTurnsGoToTheOwnersPerson(t *testing.T) {
	r, me, ana, raj := threeOnSlack(t)
	finish := func(words string) string {
		return `{"hook_event_name":"Stop","session_id":"s","cwd":"/w/shop","last_assistant_message":"` + words + `"}`
	}
	const note = "has no person, so its questions go to me"
	e2etest.WantText(t, r.Succeed("owner", "add", "laptop"), note, "owner set laptop --person")
	e2etest.WantText(t, r.Succeed("doctor"), "laptop "+note, "--person")
	e2etest.WantAsked(t, r.Wait(e2etest.StartHook(r, finish("For nobody"), "claude", "--follow", "--owner", "laptop")), 0, "")

	// A client that is connected already follows the change.
	client := r.MCP("--owner", "laptop")
	client.Prepare()
	r.Succeed("owner", "set", "laptop", "--person", "ana")
	call := client.Ask(client.Prepare().Question("Run the tests"))
	r.Click(ana, r.SlackCard(ana, "Run the tests"), "Approve")
	call.Answer()

	r.Succeed("owner", "set", "laptop", "--approvers", "raj")
	e2etest.WantText(t, r.Succeed("owner", "list"), "acts for ana; asks raj")
	hook := e2etest.StartHook(r, finish("All done"), "claude", "--follow", "--owner", "laptop")
	r.Acked(ana.Reply(r.SlackCard(ana, "All done"), "Now the docs"))
	e2etest.WantText(t, r.Wait(hook).Stderr, "Now the docs")
	for _, text := range []string{"For nobody", "Run the tests", "All done"} {
		wantUnseen(t, me, text)
		wantUnseen(t, raj, text)
	}

	for _, wrong := range [][]string{{"laptop"}, {"laptop", "--person", ""}, {"laptop", "--person", "Ana"}, {"nobody", "--person", "ana"}} {
		e2etest.WantAsked(t, r.Run(append([]string{"owner", "set"}, wrong...)...), 2, "")
	}
	e2etest.WantText(t, r.Run("owner", "set", "laptop", "--person", "anna").Stderr, "not paired, and so not asked: anna")
	e2etest.WantText(t, r.Succeed("owner", "set", "laptop", "--no-person", "--no-approvers"), note)
}

func TestTheHistoryHasChangesToOwnersRulesAndItsLength(t *testing.T) {
	r, me := onSlack(t)
	r.Succeed("owner", "add", "ci", "--approvers", "me")
	r.Succeed("owner", "set", "ci", "--person", "me")
	e2etest.SaveHookRules(r, `{"owner": "ci", "then": "ask"}`)
	ask := r.Start("ask", "--owner", "ci", "Deploy v2")
	card := r.SlackCard(me, "Deploy v2")
	r.Click(me, card, "Approve")
	r.Wait(ask)
	e2etest.WantText(t, r.Succeed("history", "--csv"), ",requester,", me.ID)
	r.Stop(r.Broker())
	r.Succeed("owner", "remove", "ci")
	r.Succeed("prune", "--older-than", "1ms")
	r.Serve()
	r.Stop(r.Broker())
	r.Serve()
	r.Succeed("status")

	changes := r.Succeed("history")
	for _, once := range []string{"ci was added: asks me", "ci was changed: acts for me", "now 1 rule", "pruned: 1 request", "ci was removed"} {
		if strings.Count(changes, once) != 1 {
			t.Errorf("%q is not there once:\n%s", once, changes)
		}
	}
	e2etest.WantText(t, r.Succeed("history", "--json", "--owner", "ci"), `"change":"owner_changed","owner_id":"ci","person":"me"`)
}

func TestTheHistoryHasTheProjectAndItsBranch(t *testing.T) {
	r, me := onSlack(t)
	event := e2etest.InShop(r, e2etest.HookShell("PermissionRequest", "make"))
	shop := filepath.Join(r.Home, "shop")
	r.Check(os.WriteFile(filepath.Join(shop, ".git", "HEAD"), []byte("ref: refs/heads/fix/rounding\n"), 0o600))
	cmd := r.Command("ask", "Deploy v2")
	cmd.Dir = shop
	for action, caller := range map[string]*rig.Process{"make": e2etest.StartHook(r, event, "codex"), "Deploy v2": r.Launch(cmd)} {
		r.Click(me, r.SlackCard(me, action), "Approve")
		r.Wait(caller)
	}
	entries := exportedHistory(r, "--grep", "fix/rounding")
	if len(entries) != 2 {
		t.Fatalf("%d requests are on that branch", len(entries))
	}
	for _, entry := range entries {
		if filepath.Base(entry.Project) != "shop" || entry.Branch != "fix/rounding" || entry.AnsweredBy[0].Account != me.ID {
			t.Errorf("the history has %+v", entry)
		}
	}
}
