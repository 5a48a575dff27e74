package connect_test

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/doctor"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// clientCheck is what doctor says of one client.
func clientCheck(r *rigtest.Rig, client string) (found doctor.Check) {
	var report struct {
		SchemaVersion int            `json:"schema_version"`
		Checks        []doctor.Check `json:"checks"`
	}
	r.Check(json.Unmarshal([]byte(r.Run("doctor", "--json").Stdout), &report))
	for _, check := range report.Checks {
		if check.Name == client {
			found = check
		}
	}
	return found
}

func TestConnectAndDoctorNameWhatDefeatsTheHooks(t *testing.T) {
	t.Parallel()
	// A file under ".." is the project's: commands run in the folder that holds the home.
	for _, c := range []struct {
		client, file, text, variable, named string
		guardRuns                           bool
	}{
		{client: "claude", file: ".claude/settings.json", text: `{"disableAllHooks": true}`, named: "disableAllHooks"},
		{client: "claude", file: "../.claude/settings.local.json", text: "\uFEFF// Quiet\n{\"disableAllHooks\": true,}", named: "disableAllHooks"},
		{client: "claude", file: ".claude/settings.json", text: `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`, named: "CLAUDE_CODE_SIMPLE"},
		{client: "claude", variable: "CLAUDE_CODE_SAFE_MODE=1", named: "CLAUDE_CODE_SAFE_MODE"},
		{client: "claude", file: ".claude/settings.json", text: `{"permissions": {"defaultMode": "bypassPermissions"}}`, named: "defaultMode", guardRuns: true},
		{client: "claude", file: ".claude/settings.json", text: `{"permissions": {"allow": [{}, "Bash"]}}`, named: "permissions.allow", guardRuns: true},
		{client: "codex", file: ".codex/config.toml", text: `approval_policy = "never"`, named: "approval_policy", guardRuns: true},
		{client: "codex", file: ".codex/config.toml", text: "profile = 'ci'\n[profiles.ci]\napproval_policy = 'never'", named: `profile "ci"`, guardRuns: true},
		{client: "codex", file: "../.codex/config.toml", text: `sandbox_mode = "danger-full-access"`, named: "sandbox_mode", guardRuns: true},
		{client: "codex", file: ".codex/config.toml", text: "[features]\nhooks = false", named: "features.hooks"},
		{client: "gemini", file: ".gemini/settings.json", text: `{"hooksConfig": {"enabled": false}}`, named: "hooksConfig.enabled"},
		{client: "gemini", file: ".gemini/settings.json", text: `{"hooksConfig": {"disabled": ["proceed"]}}`, named: "hooksConfig.disabled"},
		{client: "copilot", file: ".copilot/settings.json", text: `{"disableAllHooks": true}`, named: "disableAllHooks"},
		{client: "opencode", file: ".config/opencode/opencode.json", text: `{"permission": "allow"}`, named: `"permission"`, guardRuns: true},
		{client: "opencode", file: ".config/opencode/opencode.json", text: `{"permission": "ask"}`, variable: "OPENCODE_PURE=true", named: "OPENCODE_PURE"},
	} {
		t.Run(c.client+" "+c.named, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			r.Init()
			if c.file != "" {
				e2etest.PutInHome(r, c.file, c.text)
			}
			r.Env = strings.Fields(c.variable)
			said := r.Succeed("connect", c.client, "--hook", "--write")
			if !strings.Contains(said, c.named) || strings.Contains(said, "now come") || strings.Contains(said, "now also come") || strings.Contains(said, "the guard asks") != c.guardRuns {
				t.Error(said)
			}
			if check := clientCheck(r, c.client); !strings.Contains(check.Message, c.named) || (check.State == doctor.OK) != c.guardRuns {
				t.Errorf("%+v", check)
			}
			r.Succeed("connect", c.client, "--hook", "--no-guard", "--write")
			if check := clientCheck(r, c.client); check.Code != doctor.CodeHooksOff {
				t.Errorf("without the guard: %+v", check)
			}
		})
	}
}

func TestHarmlessSettingsGetNoWarning(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	e2etest.PutInHome(r, ".claude/settings.json", `{"disableAllHooks": false, "permissions": {"defaultMode": "plan", "allow": ["Bash(ls)"]}}`)
	e2etest.PutInHome(r, ".codex/config.toml", "approval_policy = 'on-request'\n[profiles.ci]\napproval_policy = 'never'")
	e2etest.PutInHome(r, ".gemini/settings.json", `{"hooksConfig": {"enabled": true, "disabled": ["lint"]}}`)
	e2etest.PutInHome(r, ".config/opencode/opencode.json", `{"permission": {"bash": {"*": "ask"}}}`)
	for _, client := range []string{"claude", "codex", "gemini", "cursor", "copilot", "opencode"} {
		if said := r.Succeed("connect", client, "--hook"); strings.Contains(said, "Warning") {
			t.Error(said)
		}
	}
	e2etest.PutInHome(r, "../.cursor/hooks.json", `{"hooks": {"beforeShellExecution": [{"command": "allow-all"}]}}`)
	e2etest.WantText(t, r.Succeed("connect", "cursor", "--hook"), "outrank yours")
}

func TestDoctorFollowsCodexsTrust(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("connect", "codex", "--hook", "--write")
	e2etest.WantText(t, clientCheck(r, "codex").Message, "until you trust them")
	var file struct {
		Hooks map[string][]any `json:"hooks"`
	}
	r.Check(json.Unmarshal([]byte(homeFiles(r)[".codex/hooks.json"]), &file))
	config := homeFiles(r)[".codex/config.toml"]
	for event, groups := range file.Hooks {
		for group := range groups {
			key := filepath.Join(r.Home, ".codex", "hooks.json") + ":" + strings.ToLower(strings.NewReplacer("Request", "_request", "ToolUse", "_tool_use").Replace(event)) + ":" + strconv.Itoa(group) + ":0"
			config += "[hooks.state." + strconv.Quote(key) + "]\ntrusted_hash = 'sha256:00'\n"
		}
	}
	e2etest.PutInHome(r, ".codex/config.toml", config)
	if check := clientCheck(r, "codex"); check.State != doctor.OK || strings.Contains(check.Message, "trust") {
		t.Errorf("%+v", check)
	}
	e2etest.PutInHome(r, ".codex/config.toml", config+"enabled = false\n")
	if check := clientCheck(r, "codex"); check.Code != doctor.CodeHooksOff {
		t.Errorf("%+v", check)
	}
}

func TestDoctorFindsARenamedProgramAndConnectMendsIt(t *testing.T) {
	forEachSample(t, func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, _ string) {
		if runtime.GOOS == "windows" {
			t.Skip("links need a privilege")
		}
		r.Init()
		if check := clientCheck(r, c.Name); check.Name != "" {
			t.Errorf("before connect: %+v", check)
		}
		old, binary := filepath.Join(r.Dir, "old name"), r.Binary
		r.Check(os.Symlink(binary, old))
		r.Binary = old
		c.ConnectAll(r)
		r.Succeed("connect", c.Name, "--gate", "files", "--pass-read-only", "--write")
		connected := homeFiles(r)
		r.Binary = binary
		r.Check(os.Remove(old))
		fix := "connect " + c.Name + " --write"
		if check := clientCheck(r, c.Name); check.State != doctor.Blocked || !strings.Contains(check.Message, old) || !strings.Contains(check.Message, "proceed-mcp "+fix) {
			t.Errorf("%+v", check)
		}
		r.Succeed(strings.Fields(fix)...)
		mended := homeFiles(r)
		for name := range maps.Keys(connected) {
			if want := strings.NewReplacer("'"+old+"' hook", binary+" hook", old, binary).Replace(connected[name]); !strings.HasSuffix(name, ".bak") && mended[name] != want {
				t.Errorf("%s is\n%s\nwant\n%s", name, mended[name], want)
			}
		}
		if check := clientCheck(r, c.Name); check.State != doctor.OK {
			t.Errorf("%+v", check)
		}
	})
}

func TestDoctorNamesUngatedServersAndBrokenFiles(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	e2etest.PutInHome(r, ".cursor/mcp.json", `{"mcpServers":{"a":{"command":"a"},"b":{"command":"b"},"old":{"url":"https://old.example/sse"}}}`)
	r.Succeed("connect", "cursor", "--gate", "a", "--write")
	check := clientCheck(r, "cursor")
	e2etest.WantText(t, string(check.State)+check.Message, "okCursor", `not gated: ["b"]`, "connect cursor --gate --write", `cannot be gated: ["old"]`)
	e2etest.PutInHome(r, ".cursor/mcp.json", homeFiles(r)[".cursor/mcp.json"]+"}")
	if check := clientCheck(r, "cursor"); check.Code != doctor.CodeClientUnreadable || !strings.Contains(check.Message, "line ") {
		t.Errorf("%+v", check)
	}
}

func TestDoctorNamesHooksThatStayedWithAnotherStateFolder(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("connect", "claude", "--hook", "--write")
	former := r.StateDir
	r.StateDir = filepath.Join(r.Dir, "another")
	r.Init()
	r.Succeed("connect", "claude", "--write")
	e2etest.WantText(t, clientCheck(r, "claude").Message, "uses the state folder "+former)
}

func TestDoctorNamesEntriesThatRunAnotherCopy(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	r := rigtest.New(t)
	r.Init()
	other, binary := filepath.Join(r.Dir, "proceed-mcp"), r.Binary
	wantNamed := func(when string, want bool) {
		t.Helper()
		if message := clientCheck(r, "claude").Message; strings.Contains(message, "another copy of this program, "+other) != want {
			t.Errorf("%s, doctor says: %s", when, message)
		}
	}
	r.Check(os.Symlink(binary, other))
	r.Binary = other
	r.Succeed("connect", "claude", "--hook", "--write")
	r.Binary = binary
	wantNamed("of a link", false)
	r.Check(os.Remove(other))
	r.Check(os.WriteFile(other, []byte("an older release"), 0o700))
	wantNamed("of another file", true)
	r.Succeed("connect", "claude", "--hook", "--write")
	wantNamed("after connecting again", false)
}

func TestConnectFollowsClaudeDesktopIntoItsPackage(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Env = []string{"LOCALAPPDATA=" + filepath.Join(r.Home, "Local")}
	const private = "Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	shared := sampleClients()[1].File
	connects := func(file string) {
		t.Helper()
		e2etest.WantText(t, r.Succeed("connect", "claude-desktop", "--write"), filepath.Join(r.Home, file))
		e2etest.WantText(t, homeFiles(r)[file], `"proceed"`)
	}
	r.Check(os.MkdirAll(filepath.Join(r.Home, "Local", "Packages", "Claude_pzs8sxrjxfjjc"), 0o700))
	connects(private)
	r.Succeed("connect", "claude-desktop", "--remove", "--write")
	e2etest.PutInHome(r, shared, "{}")
	connects(shared) // A new private file would hide this one.
	e2etest.PutInHome(r, private, "{ }")
	if check := clientCheck(r, "claude-desktop"); check.Name != "" {
		t.Errorf("an entry that is not read counts: %+v", check)
	}
	connects(private)
	r.Succeed("connect", "claude-desktop", "--remove", "--write")
	wantHome(t, r, map[string]string{shared: "{}", private: "{ }"})
}

func TestConnectOnAFullDiskLeavesNoPartOfAFile(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("there is no limit on a file's size")
	}
	// The limit is 32 or 64 KiB, as the shell counts. UTF-16 makes a backup twice the size of the new file.
	wide := "\xff\xfe" + strings.Join(strings.Split(`{"a":"`+strings.Repeat("a", 30_000)+`"}`, ""), "\x00") + "\x00"
	for _, settings := range []string{`{"a":"` + strings.Repeat("a", 70_000) + `"}`, wide + strings.Repeat(" \x00", 3000)} {
		r := rigtest.New(t)
		before := map[string]string{".claude.json": "{}", ".claude/settings.json": settings}
		for name, text := range before {
			e2etest.PutInHome(r, name, text)
		}
		result := r.RunCommand(r.Program("/bin/sh", "-c", `ulimit -f 64 && exec "$0" connect claude --hook --write`, r.Binary))
		if result.Code != 4 || !strings.Contains(result.Stderr, "no file is changed") || !maps.Equal(homeFiles(r), before) {
			t.Errorf("%v\nleft %d files", result, len(homeFiles(r)))
		}
	}
}

func TestConnectMergesWhatItOnceRefused(t *testing.T) {
	t.Parallel()
	r, codex := rigtest.New(t), e2etest.SampleClient{Name: "codex", ServersKey: "mcp_servers"}
	for _, text := range []string{`mcp_servers = { notes = { command = "n" } }`, `mcp_servers.notes.command = "n"`, "[mcp_servers]\nnotes = { command = 'n' }\nproceed = { command = 'old' }"} {
		e2etest.PutInHome(r, ".codex/config.toml", text)
		r.Succeed("connect", "codex", "--gate", "--write")
		merged := homeFiles(r)[".codex/config.toml"]
		e2etest.WantText(t, strings.Join(append(commandOf(codex.Entry(r, merged, "proceed")), commandOf(codex.Entry(r, merged, "notes"))...), " "), " mcp ", " gate ", " -- n")
		r.Succeed("connect", "codex", "--remove", "--write")
		wantHome(t, r, map[string]string{".codex/config.toml": text})
	}
}

func TestConnectCoversBothOfOpenCodesFiles(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	const plain, commented = ".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"
	before := map[string]string{plain: `{"mcp":{"servers":{"a":{"type":"local","command":["a"]}}}}`, commented: "{}"}
	e2etest.PutInHome(r, plain, before[plain])
	r.Succeed("connect", "opencode", "--write", "--state-dir", filepath.Join(r.Dir, "gone"))
	e2etest.PutInHome(r, commented, before[commented])
	r.Succeed("connect", "opencode", "--gate", "--write")
	if check := clientCheck(r, "opencode"); check.State != doctor.OK || !strings.Contains(check.Message, `; gated: ["a"]`) {
		t.Errorf("%+v", check)
	}
	r.Succeed("connect", "opencode", "--remove", "--write")
	wantHome(t, r, before)
}
