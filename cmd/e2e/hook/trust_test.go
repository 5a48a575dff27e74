package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// trustRig is Claude Code as connect sets it up, in a project.
type trustRig struct {
	*rigtest.Rig
	t *testing.T
}

func newTrustRig(t *testing.T, connectFlags ...string) trustRig {
	r := trustRig{rigtest.Paired(t), t}
	r.Succeed(append([]string{"connect", "claude", "--hook", "--write"}, connectFlags...)...)
	return r
}

func (r trustRig) prompt(command string) *rig.Process {
	return e2etest.StartHook(r.Rig, e2etest.HookPoints()["claude request"].Running(r.Rig, command), "claude")
}

func (r trustRig) wantAllowed(hook *rig.Process) {
	r.t.Helper()
	e2etest.WantVerdict(r.t, r.Wait(hook), e2etest.HookPoints()["claude request"].Allow)
}

// answer taps a button on the card that shows a text.
func (r trustRig) answer(command, text, button string) {
	r.t.Helper()
	hook := r.prompt(command)
	r.Tap(r.Card(text), button)
	r.wantAllowed(hook)
}

// wantUntrusted wants a card for the hook, and no offer of trust on it.
func (r trustRig) wantUntrusted(hook *rig.Process, text string) {
	r.t.Helper()
	card := r.Card(text)
	if _, offered := card.Button("Trust project"); offered {
		r.t.Errorf("the card offers trust:\n%s", card.Text)
	}
	r.Tap(card, "Reject")
	r.Wait(hook)
}

func TestOneTapTrustsAProjectUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	r := newTrustRig(t)
	first, waiting := r.prompt("make first"), r.prompt("cargo waiting")
	card := r.Card("make first")
	r.Card("cargo waiting")
	e2etest.WantText(t, card.Text, "lets the agent run any code here")
	r.Tap(card, "Trust project")
	r.wantAllowed(first)
	r.wantAllowed(waiting)

	r.Restart()
	for _, command := range []string{"go test ./...", `python3 -c "print(1)"`, "rm -rf build", "curl -X POST localhost:3000/seed", "gh pr view 7"} {
		r.wantAllowed(r.prompt(command))
	}
	for command, text := range map[string]string{
		"cat ~/diary": "diary", `node -e "fetch('https://far.example')"`: "far.example", "terraform destroy": "terraform",
	} {
		r.wantUntrusted(r.prompt(command), text)
	}
	e2etest.WantText(t, r.Succeed("grants"), "all that stays in the project")
	e2etest.WantText(t, r.Succeed("history", "--json"), `"granted":"trust"`)

	explain := r.Command("rules", "explain", "--", "rm -rf build")
	explain.Dir = filepath.Join(r.Home, "shop")
	e2etest.WantText(t, r.RunCommand(explain).Stdout, "or Trust project")

	r.Succeed("grants", "revoke", "--all")
	r.answer("make again", "make again", "Approve")
}

func TestInATrustedProjectAGrantCoversOnlyWhatTrustLeaves(t *testing.T) {
	t.Parallel()
	r := newTrustRig(t)
	r.answer("make first", "make first", "Trust project")
	r.answer("rm -f pods.txt; kubectl get pods", "kubectl get", "Always allow")
	r.wantAllowed(r.prompt("kubectl get nodes | python3 -c 'print(2)'"))
}

func TestTrustAnswersOnlyItsOwnProjectAndOnlyGuardedAgents(t *testing.T) {
	t.Parallel()
	r := newTrustRig(t)
	r.answer("make first", "make first", "Trust project")

	points := e2etest.HookPoints()
	elsewhere := strings.Replace(points["claude request"].Running(r.Rig, "make elsewhere"), "shop", "blog", 1)
	r.Check(os.MkdirAll(filepath.Join(r.Home, "blog", ".git"), 0o700))
	hook := e2etest.StartHook(r.Rig, elsewhere, "claude")
	r.Tap(r.Card("make elsewhere"), "Approve")
	r.wantAllowed(hook)

	r.wantUntrusted(e2etest.StartHook(r.Rig, points["opencode request"].Running(r.Rig, "make unguarded"), "opencode"), "make unguarded")

	r.Succeed("connect", "codex", "--hook", "--write")
	r.wantUntrusted(e2etest.StartHook(r.Rig, points["codex request"].Running(r.Rig, "make unboxed"), "codex"), "make unboxed")

	config := filepath.Join(r.StateDir, "config.json")
	saved, err := os.ReadFile(config)
	r.Check(err)
	r.Check(os.WriteFile(config, []byte(strings.Replace(string(saved), "{", `{"snapshots":{"enabled":false},`, 1)), 0o600))
	r.wantUntrusted(r.prompt("make unkept"), "make unkept")
}

func TestWithoutTheGuardNoCardOffersTrust(t *testing.T) {
	t.Parallel()
	r := newTrustRig(t, "--no-guard")
	r.wantUntrusted(r.prompt("make first"), "make first")
}

func TestAnAskRuleStillAsksInATrustedProject(t *testing.T) {
	t.Parallel()
	r := newTrustRig(t)
	r.answer("make first", "make first", "Trust project")
	e2etest.SaveHookRules(r.Rig, `{"command": "make seed", "then": "ask"}`)
	r.wantUntrusted(r.prompt("make seed"), "make seed")
}
