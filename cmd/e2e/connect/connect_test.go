package connect_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// homeFiles maps each file's path below the home folder to its text.
func homeFiles(r *rigtest.Rig) map[string]string {
	files, home := map[string]string{}, os.DirFS(r.Home)
	r.Check(fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(home, path)
			files[path] = string(text)
		}
		return err
	}))
	return files
}

func TestConnectWritesWhatItPrintsOnce(t *testing.T) {
	t.Parallel()
	apps := map[string]string{"darwin": "Library/Application Support", "windows": "AppData"}[runtime.GOOS]
	if apps == "" {
		apps = ".config"
	}
	for command, want := range map[string]map[string]string{
		"claude --hook":  {".claude.json": `"timeout": 86460000`, ".claude/settings.json": `"timeout": 3660`},
		"codex --hook":   {".codex/config.toml": "tool_timeout_sec = 86460", ".codex/hooks.json": `"PermissionRequest"`},
		"gemini --hook":  {".gemini/settings.json": `"timeout": 3660000`},
		"cursor --hook":  {".cursor/mcp.json": `"--max-wait", "50s"`, ".cursor/hooks.json": `"failClosed": true`},
		"claude":         {".claude.json": `"mcpServers"`},
		"claude-desktop": {apps + "/Claude/claude_desktop_config.json": `"--max-wait", "50s"`},
		"opencode":       {".config/opencode/opencode.json": `"codemode": false`},
		"vscode":         {apps + "/Code/User/mcp.json": `"servers"`},
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			r, args := rigtest.New(t), strings.Fields("connect "+command)
			r.Env = []string{rig.TokenVariable + "=" + r.Token, "AppData=" + filepath.Join(r.Home, apps)}
			printed := r.Succeed(args...)
			if files := homeFiles(r); len(files) > 0 {
				t.Fatalf("printing wrote %v", files)
			}
			r.Succeed(append(args, "--write")...)
			written := homeFiles(r)
			if !slices.Equal(slices.Sorted(maps.Keys(written)), slices.Sorted(maps.Keys(want))) {
				t.Fatalf("wrote %v", written)
			}
			for name, text := range written {
				if !strings.Contains(text, want[name]) || !strings.Contains(printed, filepath.Join(r.Home, name)+":\n\n"+text) {
					t.Errorf("printed\n%s\nand wrote in %s\n%s", printed, name, text)
				}
			}
			if r.Succeed(append(args, "--write")...); !maps.Equal(homeFiles(r), written) {
				t.Errorf("a second run left %v", homeFiles(r))
			}
		})
	}
}

func TestConnectedCommandsWorkFromAnEmptyEnvironment(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("hooks run in another shell")
	}
	r := rigtest.New(t)
	r.StateDir = filepath.Join(r.Dir, "it's $a `b`")
	r.Init()
	r.Succeed("owner", "add", "laptop")
	r.Serve()
	r.Pair()
	r.Succeed("connect", "gemini", "--hook", "--write")
	r.Succeed("owner", "add", "later") // Without a pinned owner, the commands would now be ambiguous.
	var settings struct {
		Servers map[string]struct {
			Command string
			Args    []string
		} `json:"mcpServers"`
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	r.Check(json.Unmarshal([]byte(homeFiles(r)[".gemini/settings.json"]), &settings, json.MatchCaseInsensitiveNames(true)))

	server := r.Program(settings.Servers["proceed"].Command, settings.Servers["proceed"].Args...)
	server.Env = []string{}
	r.Connect(server, rig.ClientOptions{}).Prepare()

	point := e2etest.HookPoints()["gemini"]
	shell := r.Program("/bin/sh", "-c", settings.Hooks["BeforeTool"][0].Hooks[0].Command)
	shell.Env, shell.Stdin = []string{}, strings.NewReader(point.Event)
	hook := r.Launch(shell)
	r.Tap(r.Card("Run: make"), "Approve")
	e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
}

func TestConnectLosesNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	e2etest.PutInHome(r, ".claude.json", `{"mine":1}`)
	e2etest.PutInHome(r, ".claude.json.bak", "an older backup")
	e2etest.PutInHome(r, ".claude/settings.json", "{\n\"cut\":")
	before := homeFiles(r)
	result := r.Run("connect", "claude", "--hook", "--write")
	if result.Code != 2 || !strings.Contains(result.Stderr, "settings.json") || !strings.Contains(result.Stdout, "PermissionRequest") || !maps.Equal(homeFiles(r), before) {
		t.Fatalf("%v\nleft %v", result, homeFiles(r))
	}
	r.Succeed("connect", "claude", "--write")
	if after := homeFiles(r); after[".claude.json.bak"] != "an older backup" || after[".claude.json.2.bak"] != `{"mine":1}` || !strings.HasPrefix(after[".claude.json"], `{"mine":1,`) {
		t.Errorf("left %v", after)
	}
}

func TestConnectSaysWhatBecameOfHandMadeEntries(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const hooks = `{"hooks":{"PermissionRequest":[{"hooks":[{"command":"tee log | proceed-mcp hook codex"}]}]}}`
	e2etest.PutInHome(r, ".codex/hooks.json", hooks)
	e2etest.PutInHome(r, ".codex/config.toml", "[mcp_servers.proceed]\ncommand = 'old'\n")
	e2etest.PutInHome(r, ".cursor/mcp.json", `{"mcpServers":{"proceed":{"command":"old"}}}`)
	said := r.Succeed("connect", "codex", "--hook", "--write") + r.Succeed("connect", "cursor", "--write")
	if !strings.Contains(said, "made by hand") || strings.Count(said, "new command line") != 2 || !strings.HasPrefix(homeFiles(r)[".codex/hooks.json"], strings.TrimSuffix(hooks, "}}")+",") {
		t.Errorf("said %s\nand left %v", said, homeFiles(r))
	}
}

func TestConnectRespectsLinksAndModes(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and modes mean little")
	}
	r := rigtest.New(t)
	r.Env = []string{"CODEX_HOME=" + r.Home}
	target, link := e2etest.PutInHome(r, "dotfiles/codex.toml", "a = 1\n"), filepath.Join(r.Home, "config.toml")
	r.Check(os.Symlink(target, link))
	r.Check(os.Chmod(target, 0o444))
	if result := r.Run("connect", "codex", "--write"); result.Code != 2 || !strings.Contains(result.Stderr, "read-only") {
		t.Error(result)
	}
	r.Check(os.Chmod(target, 0o640))
	r.Succeed("connect", "codex", "--write")
	for path, want := range map[string]fs.FileMode{target: 0o640, link + ".bak": 0o600} {
		if info, err := os.Lstat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if _, err := os.Readlink(link); err != nil || !strings.Contains(homeFiles(r)["dotfiles/codex.toml"], "[mcp_servers.proceed]") {
		t.Errorf("%v; left %v", err, homeFiles(r))
	}
}

func TestConnectRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "a")
	r.Succeed("owner", "add", "b")
	for command, cause := range map[string]string{
		"vscode --hook --owner a": "no permission hook", "codex --v1 --owner a": "leave out --v1", "claude": "--owner", "claude --owner c": "no owner c",
	} {
		if result := r.Run(strings.Fields("connect --write " + command)...); result.Code != 2 || !strings.Contains(result.Stderr, cause) || len(homeFiles(r)) > 0 {
			t.Errorf("%s: %v", command, result)
		}
	}
}
