package team_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func wantRefused(t *testing.T, r *rigtest.Rig, code int, words string, args ...string) {
	t.Helper()
	if got := r.Run(args...); got.Code != code || !strings.Contains(got.Stderr, words) {
		t.Errorf("%.80q: want exit %d and %q; got %v", args, code, words, got)
	}
}

func TestAnOwnersUnpairedApproversAreNamed(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	if got := r.Run("owner", "add", "good", "--approvers", "me"); got.Code != 0 || got.Stderr != "" {
		t.Errorf("a paired approver: %v", got)
	}
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 0, nil)
	wantRefused(t, r, 0, "not asked: bob;", "owner", "add", "ci", "--approvers", "me, bob,me")
	e2etest.WantText(t, r.Succeed("owner", "list"), "asks me, bob\n")
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{"pairing": "owner ci has approvers who are not paired: bob;"})

	r.Succeed("owner", "add", "nightly", "--approvers", "bob")
	wantRefused(t, r, 2, "this is for bob, and nobody of that name is paired", "notify", "Built", "--owner", "nightly")
	r.Broker().Kill()
	wantRefused(t, r, 0, "not asked: zed;", "owner", "add", "stopped", "--approvers", "zed,me")
}

func TestARuleThatCannotWorkIsNamed(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	e2etest.SaveToolRules(r, `{"owner":"cii","then":"ask"}`)
	wantRefused(t, r, 2, "matches no owner", "rules", "check")
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{"rules": "matches no owner"})
	e2etest.SaveToolRules(r, `{"owner":"def*","then":"ask","approvals":2}`)
	e2etest.WantChecks(t, r.Run("doctor", "--json"), 3, map[string]string{"rules": "asks for 2 approvals"})
}

func TestWrongInputToTheTeamsCommandsIsNamed(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	wantRefused(t, r, 2, "--approvers is empty", "owner", "add", "ci", "--approvers", "")
	wantRefused(t, r, 2, "the broker's own questions", "owner", "add", "proceed-mcp")
	if owners := r.Succeed("owner", "list"); strings.Count(owners, "\n") != 1 {
		t.Errorf("a refused owner was added:\n%s", owners)
	}
	wantRefused(t, r, 2, "2 of me, but", "ask", "Deploy", "--approvers", "me,me", "--approvals", "2")
	wantRefused(t, r, 2, "no grant's id", "grants", "revoke", "1")
	wantRefused(t, r, 2, "the text must be", "notify", "")
	wantRefused(t, r, 2, "more fits in --details", "notify", strings.Repeat("é", 1001))
	wantRefused(t, r, 3, "name the person", "unpair")
	wantRefused(t, r, 3, "proceed-mcp setup", "people", "--state-dir", filepath.Join(r.Dir, "none"))
}

func TestAChoiceDoesNotStandInForARulesApprovals(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	e2etest.SaveToolRules(r.Rig, `{"action":"Deploy*","then":"ask","approvals":2}`)
	wantRefused(t, r.Rig, 2, "a rule needs 2 approvals", "ask", "Deploy where?", "--choice", "eu", "--choice", "us", "--expires", "1s")
}

func TestStatusTellsTheTruthOfTheTeamAndTheRules(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	if got := r.Succeed("status"); strings.Contains(got, "repeat its call") || strings.Contains(got, "Rules") {
		t.Errorf("nothing is amiss, but status says:\n%s", got)
	}
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte("{\"rules\":[\n{\"then\":\"asc\"}]}"), 0o600))
	e2etest.WantText(t, r.Succeed("status"), "rules.json, line 2", "last good rules")
}

func TestAMessageIsNotCalledAQuestion(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	if got := r.Feed(strings.Repeat("a long log\n", 1000), "notify", "Built", "--details", "-"); got.Code != 0 {
		t.Fatal(got)
	}
	file := r.Document("a long log")
	e2etest.WantText(t, file.Text, "the message below")
	if got := r.Succeed("history", "show", requestIDPattern().FindString(file.Text)); strings.Contains(got, "approval") || !strings.Contains(got, "For       me") {
		t.Errorf("history shows:\n%s", got)
	}
}
