package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// exported gives a new owner a folder of its own, and returns the flag that names it.
func exported(r *rigtest.Rig) string {
	folder := filepath.Join(r.Dir, "exported")
	r.Succeed("owner", "add", "build")
	r.Succeed("owner", "export", "build", "--to", folder)
	return "--state-dir=" + folder
}

func TestAGuardElsewhereObeysTheBrokersLatestRules(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	e2etest.SaveHookRules(r, `{"command":"git log","then":"deny"}`)
	folder := exported(r)
	guard := func(command string) *rig.Process {
		return e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookShell("PreToolUse", command)), "claude", "--guard", folder)
	}
	wantDenied := func(when string, want ...string) {
		t.Helper()
		var denied []string
		for _, command := range []string{"git log", "git status"} {
			if strings.Contains(r.Wait(guard(command)).Stdout, `"deny"`) {
				denied = append(denied, command)
			}
		}
		if strings.Join(denied, ", ") != strings.Join(want, ", ") {
			t.Errorf("%s, the guard denies %q, want %q", when, denied, want)
		}
	}
	r.Broker().Kill()
	wantDenied("before it has met the broker", "git log")
	r.Restart()
	e2etest.SaveHookRules(r, `{"command":"git status","then":"deny"},{"command":"ls","then":"ask"}`)
	wantDenied("after a change", "git status")
	e2etest.WantText(t, r.Succeed("history", "--owner", "build"), "git status", "rejected by a rule")
	e2etest.WantText(t, r.Succeed("rules", "explain", folder, "--", "git", "status"), "deny, by the rule")
	e2etest.WantText(t, r.Run("doctor", folder).Stdout, "rules: 2")
	asking := guard("ls")
	r.Tap(r.Card("ls"), "Approve")
	r.Wait(asking)
	r.Broker().Kill()
	wantDenied("with the broker down", "git status")

	r.Restart()
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte(`{"rules": [`), 0o600))
	unsure := guard("pwd")
	r.Tap(r.Card("pwd"), "Approve")
	r.Wait(unsure)
	r.Check(os.Remove(filepath.Join(r.StateDir, "rules.json")))
	wantDenied("once the rules are deleted")
}

func TestAGateAndHostedElsewhereObeyTheBrokersLatestRules(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	folder := exported(r)
	servers := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes","require_approval":"never",NOTES}]}`)
	gate := r.Connect(r.Command("gate", folder, "--servers", servers, "--label", "notes"), rig.ClientOptions{Protocol: rig.NewestProtocol})
	hosted := func(id string) string {
		response := e2etest.HostedResponse("resp_"+id, e2etest.FunctionItem(id, "notes__write", id))
		return r.Feed(response, "hosted", "answer", "--servers", servers, folder).Stdout
	}
	e2etest.WantText(t, gate.Call("write", e2etest.NoteText{Text: "free"}).Text, "wrote free")

	e2etest.SaveToolRules(r, `{"tool":"notes/write","then":"deny"}`)
	e2etest.WantRefusal(t, gate.Call("write", e2etest.NoteText{Text: "denied"}), "rules forbid")
	e2etest.WantText(t, hosted("up"), "rules forbid")
	r.Broker().Kill()
	e2etest.WantRefusal(t, gate.Call("write", e2etest.NoteText{Text: "denied"}), "rules forbid")
	e2etest.WantText(t, hosted("down"), "rules forbid")
	e2etest.WantNotes(t, r, "free\n")
}

func TestAGuardWithOnlyAnAddressObeysTheBrokersRulesAndAStop(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	guard := func(command string) string {
		hook := r.Command("hook", "claude", "--guard", "--state-dir", filepath.Join(r.Dir, "none"))
		hook.Env = append(hook.Env, api.Variables()...)
		hook.Stdin = strings.NewReader(e2etest.InShop(r, e2etest.HookShell("PreToolUse", command)))
		return r.RunCommand(hook).Stdout
	}
	r.Broker().Kill()
	e2etest.WantText(t, guard("git status"), `"ask"`, "rules are not known here yet")
	r.Restart()
	if got := guard("git status"); got != "" {
		t.Errorf("with no rules, the guard says %s", got)
	}
	e2etest.SaveHookRules(r, `{"owner":"default","command":"git status","then":"deny"}`)
	e2etest.WantText(t, guard("git status"), "rules forbid")
	r.Handled(r.Fake.Person.Say("/stop"))
	e2etest.WantText(t, guard("ls"), `"continue":false`)
	r.Broker().Kill()
	e2etest.WantText(t, guard("git status"), "rules forbid")
}
