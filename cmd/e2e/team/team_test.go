package team_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// teamRig is a broker with several people, each in their own Telegram chat.
type teamRig struct {
	*rigtest.Rig
	t     *testing.T
	users map[string]telegramtest.User
}

// newTeam pairs me, and then the others, with the approvals that each needs.
func newTeam(t *testing.T, others ...string) *teamRig {
	r := rigtest.Paired(t)
	team := &teamRig{Rig: r, t: t, users: map[string]telegramtest.User{"me": r.Fake.Person}}
	for i, name := range others {
		team.redeem(name)
		team.answer("me", "Add "+name, "Approve")
		if i > 0 {
			team.answer(others[0], "Add "+name, "Approve")
		}
		team.told(name, "Paired.")
	}
	return team
}

// redeem has a new account send a code that was made for a name.
func (r *teamRig) redeem(name string) {
	r.users[name] = r.Fake.User(telegramtest.PersonID + 100 + int64(len(r.users)))
	r.Handled(r.users[name].Say("/pair " + r.CodeFor(name)))
}

func (r *teamRig) told(name, text string) telegramtest.Message {
	r.t.Helper()
	return r.Message(func(m telegramtest.Message) bool {
		return m.ChatID == r.users[name].ID && strings.Contains(m.Text, text)
	})
}

func (r *teamRig) cardOf(name, text string) telegramtest.Message {
	r.t.Helper()
	return r.Message(func(m telegramtest.Message) bool {
		return m.ChatID == r.users[name].ID && m.IsCard() && strings.Contains(m.Text, text)
	})
}

// answer returns once the answer is on disk.
func (r *teamRig) answer(name, text, button string) telegramtest.Message {
	r.t.Helper()
	card := r.cardOf(name, text)
	tap, err := r.users[name].Tap(card, button)
	r.Check(err)
	r.Handled(tap)
	return card
}

// wantSeenBy checks who has had a message with this text. Call it once the question has ended.
func (r *teamRig) wantSeenBy(text string, want ...string) {
	r.t.Helper()
	for _, name := range want {
		r.told(name, text)
	}
	for _, m := range r.Fake.Messages() {
		asked := false
		for _, name := range want {
			asked = asked || m.ChatID == r.users[name].ID
		}
		if m.FromBot && !asked && strings.Contains(m.Text, text) {
			r.t.Errorf("chat %d was not asked, and got %q", m.ChatID, m.Text)
		}
	}
}

func (r *teamRig) wantPeople(want string) {
	r.t.Helper()
	var names []string
	for line := range strings.Lines(r.Succeed("people")) {
		names = append(names, strings.Fields(line)[0])
	}
	if got := strings.Join(names, " "); got != want {
		r.t.Errorf("people lists %q, want %q", got, want)
	}
}

func (r *teamRig) wantEnd(process *rig.Process, code int, words string) {
	r.t.Helper()
	if result := r.Wait(process); result.Code != code || !strings.Contains(result.Stdout+result.Stderr, words) {
		r.t.Errorf("want exit %d and %q; got %v", code, words, result)
	}
}

// permissionHook is a prompt that Codex would show at the desk.
func (r *teamRig) permissionHook(command string, flags ...string) *rig.Process {
	// Claude's Bash is a POSIX shell on every system, so its commands can be granted.
	return e2etest.StartHook(r.Rig, e2etest.InShop(r.Rig, e2etest.HookShell("PermissionRequest", command)), append([]string{"claude"}, flags...)...)
}

func TestAFurtherPersonCountsOnlyOnceOneAndThenTwoApprove(t *testing.T) {
	t.Parallel()
	r := newTeam(t)
	r.redeem("ana")
	r.cardOf("me", fmt.Sprint("account ", r.users["ana"].ID))
	r.wantPeople("me")
	r.answer("me", "Add ana", "Approve")
	r.wantPeople("me ana")

	e2etest.WantText(t, r.Succeed("pair", "--name", "raj"), "needs 2 approvals")
	r.redeem("raj")
	r.answer("me", "Add raj", "Approve")
	r.told("ana", "1 of 2 approvals: me")
	r.wantPeople("me ana")
	e2etest.WantOneDiagnostic(t, r.Run("ask", "--approvers", "raj", "Too early"), 2, "raj")
	r.Restart()
	r.answer("ana", "Add raj", "Approve")
	r.told("raj", "Paired.")

	r.redeem("eve")
	r.answer("me", "Add eve", "Approve")
	r.answer("raj", "Add eve", "Reject")
	r.told("eve", "not paired")
	r.wantSeenBy("Add eve", "me", "ana", "raj")
	r.wantPeople("me ana raj")
	r.Broker().Kill()
	r.wantPeople("me ana raj")
	wantInOrder(t, r.Succeed("history"), "Add ana", "approved by me\n", "Add raj", "approved by me, ana\n", "Add eve", "rejected by raj; 1 of 2 approvals: me\n", "me paired first")
}

func TestAQuestionGoesToItsApproversAndNobodyElse(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	r.Succeed("owner", "add", "ci", "--approvers", "ana,raj")
	e2etest.WantText(t, r.Succeed("owner", "list"), "asks ana, raj")
	for i, c := range []struct {
		flags, asked []string
	}{
		{[]string{"--owner", "default"}, []string{"me"}},
		{[]string{"--owner", "default", "--approvers", "raj"}, []string{"raj"}},
		{[]string{"--owner", "ci"}, []string{"raj", "ana"}},
		{[]string{"--owner", "ci", "--approvers", "ana"}, []string{"ana"}},
	} {
		action := fmt.Sprint("Question ", i)
		ask := r.Start(append([]string{"ask", "--json", action}, c.flags...)...)
		for _, name := range c.asked {
			r.cardOf(name, action)
		}
		r.answer(c.asked[0], action, "Approve")
		r.wantEnd(ask, 0, `"answered_by":[{"person":"`+c.asked[0]+`"`)
		r.wantSeenBy(action, c.asked...)
	}
	for hint, flags := range map[string][]string{
		"only narrow":    {"--approvers", "me"},
		"nobody called":  {"--approvers", "bob"},
		"only 2 of them": {"--approvals", "3"},
		"only 1 of them": {"--approvals", "2", "--approvers", "ana,ana"},
	} {
		e2etest.WantOneDiagnostic(t, r.Run(append([]string{"ask", "--owner", "ci", "Refused"}, flags...)...), 2, hint)
	}
	r.wantSeenBy("Refused")
}

func TestSeveralApprovalsComeFromDifferentPeople(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	ask := r.Start("ask", "--approvals", "2", "Deploy v2")
	card := r.answer("ana", "Deploy v2", "Approve")
	again, err := r.users["ana"].Tap(card, "Approve")
	r.Check(err)
	r.Handled(again)
	r.told("me", "1 of 2 approvals: ana")
	wantInOrder(t, r.Succeed("history"), "Deploy v2", "pending; 1 of 2 approvals: ana\n")
	r.answer("raj", "Deploy v2", "Approve")
	r.wantEnd(ask, 0, "approved")
	e2etest.WantText(t, r.Closed(r.told("me", "Deploy v2")).Text, "Approved by ana, raj")

	ask = r.Start("ask", "--approvals", "3", "Deploy v3")
	r.answer("me", "Deploy v3", "Approve")
	r.answer("ana", "Deploy v3", "Approve")
	r.answer("raj", "Deploy v3", "Reject")
	r.wantEnd(ask, 1, "rejected")
}

func TestARuleNamesItsApproversAndACallerCannotLowerThem(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	e2etest.SaveToolRules(r.Rig, `{"action": "Deploy*", "then": "ask", "approvers": ["ana", "raj"], "approvals": 2},
		{"command": "make release", "then": "ask", "approvers": ["raj"]}`)
	e2etest.WantOneDiagnostic(t, r.Run("ask", "--approvers", "me", "Deploy v1"), 2, "a rule lets only ana or raj")
	e2etest.WantOneDiagnostic(t, r.Run("ask", "--approvers", "me,ana", "Deploy v1"), 2, "only 1 of them")
	ask := r.Start("ask", "--approvers", "me,ana,raj", "--approvals", "1", "Deploy v2")
	r.answer("ana", "Deploy v2", "Approve")
	r.answer("raj", "Deploy v2", "Approve")
	r.wantEnd(ask, 0, "approved")
	r.wantSeenBy("Deploy v2", "ana", "raj")

	hook := r.permissionHook("make release")
	if card := r.answer("raj", "make release", "Approve"); strings.Contains(fmt.Sprint(card.Buttons), "llow") {
		t.Errorf("a grant is on offer against a rule: %v", card.Buttons)
	}
	r.wantEnd(hook, 0, `"allow"`)
	r.wantSeenBy("make release", "raj")
}

func TestUnpairOnARunningBrokerNeedsApprovalAndTakesVotesAndGrants(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	r.Succeed("owner", "add", "laptop", "--approvers", "raj")
	hook := r.permissionHook("go test ./...", "--owner", "laptop")
	r.answer("raj", "go test", "Always allow")
	r.wantEnd(hook, 0, `"allow"`)
	ask := r.Start("ask", "--json", "--owner", "default", "--approvals", "2", "Deploy v2")
	r.answer("raj", "Deploy v2", "Approve")

	unpair := r.Start("unpair", "raj")
	r.answer("me", "Remove raj", "Approve")
	r.wantPeople("me ana raj")
	r.answer("ana", "Remove raj", "Approve")
	r.wantEnd(unpair, 0, "Removed raj")
	r.wantPeople("me ana")
	e2etest.WantText(t, r.Succeed("grants"), "No grants")

	r.answer("me", "Deploy v2", "Approve")
	wantInOrder(t, r.Succeed("history", "--grep", "Deploy v2"), "pending; 1 of 2 approvals: me\n")
	r.answer("ana", "Deploy v2", "Approve")
	e2etest.WantText(t, votesOf(r.Rig, ask), "approved me@telegram ana@telegram")

	unpair = r.Start("unpair", "ana")
	r.answer("ana", "Remove ana", "Reject")
	r.wantEnd(unpair, 1, "ana stays")
	e2etest.WantOneDiagnostic(t, r.Run("unpair", "raj"), 2, "nobody of that name")
	r.wantPeople("me ana")
}

func TestUnpairOnAStoppedBrokerIsAtOnceAndOnRecord(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	ask := r.Start("ask", "--approvals", "2", "Deploy v2")
	r.answer("ana", "Deploy v2", "Approve")
	r.Broker().Kill()
	e2etest.WantOneDiagnostic(t, r.Run("unpair"), 2, "me, ana")
	e2etest.WantText(t, r.Succeed("unpair", "ana"), "Removed ana")
	r.wantPeople("me")
	r.Restart()
	r.wantEnd(ask, 1, "too few of its approvers")
	wantInOrder(t, r.Succeed("history"), "Deploy v2", "cancelled: too few of its approvers are left", "ana was removed while the broker was stopped")
	e2etest.WantText(t, r.Succeed("history", "--json", "--person", "ana"), `"person":"ana","change":"removed"}]}`)
}

func TestGrantsAreListedAndRevokedWithTheBrokerUpOrDown(t *testing.T) {
	t.Parallel()
	r := newTeam(t)
	commands := []string{"go test", "make lint", "npm run build", "cargo check"}
	for _, command := range commands {
		hook := r.permissionHook(command)
		r.Closed(r.answer("me", command, "Always allow"))
		r.wantEnd(hook, 0, `"allow"`)
	}
	r.wantEnd(r.permissionHook("go test -run X"), 0, `"allow"`)
	listed := r.Succeed("grants")
	wantInOrder(t, listed, "made by me · used 1 time\n", "go test", "used 0 times", "make lint")
	ids := requestIDPattern().FindAllString(listed, -1)
	e2etest.WantText(t, r.Succeed("grants", "revoke", ids[0]), "Revoked 1 grant.")
	e2etest.WantOneDiagnostic(t, r.Run("grants", "revoke", ids[0]), 2, "no grant")
	e2etest.WantOneDiagnostic(t, r.Run("grants", "revoke"), 2, "--all")

	listed = r.Succeed("grants")
	r.Broker().Kill()
	if down := r.Succeed("grants"); down != listed || strings.Contains(down, "go test") {
		t.Errorf("with the broker down:\n%s\nwith it up:\n%s", down, listed)
	}
	e2etest.WantText(t, r.Succeed("grants", "revoke", ids[1]), "Revoked 1 grant.")
	r.Restart()
	asksAgain := func(command string) {
		t.Helper()
		hook := r.permissionHook(command + " again")
		r.answer("me", command+" again", "Reject")
		r.wantEnd(hook, 0, `"deny"`)
	}
	asksAgain("go test")
	asksAgain("make lint")
	r.wantEnd(r.permissionHook("cargo check"), 0, `"allow"`)
	e2etest.WantText(t, r.Succeed("grants", "revoke", "--all"), "Revoked 2 grants.")
	asksAgain("cargo check")
}

func TestNotifyReachesItsOwnersPeopleAndAsksNothing(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	r.Succeed("owner", "add", "ci", "--approvers", "ana")
	log := filepath.Join(r.Dir, "deploy.log")
	r.Check(os.WriteFile(log, []byte("3 pods ready\nDB_PASSWORD=Hush7Hush7Hush7\n"), 0o600))
	r.Succeed("notify", "--owner", "ci", "--details", log, "Deployed v2")
	if sent := r.told("ana", "3 pods ready"); sent.IsCard() || strings.Contains(sent.Text, "Hush7") {
		t.Errorf("the message is %+v", sent)
	}
	r.wantSeenBy("Deployed v2", "ana")
	if listed := r.Succeed("history", "--owner", "ci"); strings.Contains(listed, "Deployed") {
		t.Errorf("a message is listed as a question:\n%s", listed)
	}

	r.Handled(r.users["ana"].Block())
	e2etest.WantOneDiagnostic(t, r.Run("notify", "--owner", "ci", "Deployed v3"), 3, "block")
	r.Broker().Kill()
	e2etest.WantOneDiagnostic(t, r.Run("notify", "--owner", "ci", "Deployed v4"), 3)
}
