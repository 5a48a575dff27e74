package connect_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/doctor"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestConnectNeedsOnlyItsOwnOwnersCredential(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "laptop")
	r.Succeed("owner", "add", "ci")
	r.Check(os.Remove(filepath.Join(r.StateDir, "credentials", "owner.ci.token")))
	e2etest.WantText(t, r.Succeed("connect", "claude", "--owner", "laptop"), `"laptop"`)
	e2etest.WantOneDiagnostic(t, r.Run("connect", "claude", "--owner", "ci"), 4, "owner.ci.token is missing")
}

func TestDoctorFindsEntriesOfARemovedOwner(t *testing.T) {
	t.Parallel()
	for _, client := range []string{"claude", "opencode"} {
		r := rigtest.New(t)
		r.Init()
		want := func(state doctor.State, text string) {
			t.Helper()
			if check := clientCheck(r, client); check.State != state || !strings.Contains(check.Message, text) {
				t.Errorf("%+v", check)
			}
		}
		r.Succeed("owner", "add", "laptop")
		r.Succeed("connect", client, "--hook", "--write")
		want(doctor.OK, "is connected")
		r.Succeed("owner", "add", "desk")
		r.Succeed("owner", "remove", "laptop")
		want(doctor.Blocked, "owner add laptop")
		r.Succeed("connect", client, "--write") // The hooks keep their owner.
		want(doctor.Blocked, "owner add laptop")
		r.Succeed("connect", client, "--hook", "--write")
		want(doctor.OK, "is connected")
	}
}

func TestDoctorFindsTheHooksOfAnEarlierRelease(t *testing.T) {
	t.Parallel()
	for client, file := range map[string]string{
		"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json",
		"copilot": ".copilot/hooks/proceed.json", "pi": ".pi/agent/extensions/proceed.js",
	} {
		r := rigtest.New(t)
		r.Init()
		want := func(outdated bool) {
			t.Helper()
			check := clientCheck(r, client)
			if strings.Contains(check.Message, "not those of this release; run proceed-mcp connect") != outdated {
				t.Errorf("%+v", check)
			}
		}
		r.Succeed("connect", client, "--hook", "--follow", "--write")
		want(false)
		text, err := os.ReadFile(filepath.Join(r.Home, file))
		r.Check(err)
		earlier := strings.NewReplacer(`"block"`, "null", "Interrupt", "X", "otification", "ote", "takes_message", "x")
		e2etest.PutInHome(r, file, earlier.Replace(string(text)))
		want(true)
		r.Succeed("connect", client, "--hook", "--write")
		want(false)
	}
}
