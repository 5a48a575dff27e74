package hook_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// guardAsks reports whether the guard stops a call. It needs no broker, since it then denies or asks at the desk.
func guardAsks(r *rigtest.Rig, host, event string) bool {
	return r.Feed(e2etest.InShop(r, event), "hook", host, "--guard").Stdout != ""
}

func TestUnderCodexAProgramThatTakesTypingAsks(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for command, asks := range map[string]bool{
		"bash": true, "cd . && zsh -il": true, "python3": true, "ssh -p 22 web": true, "docker exec -it web sh": true,
		"psql -h db shop": true, "mysql -u root": true, "redis-cli -h cache": true, "sqlite3 -header shop.db": true,

		"bash -c ls": false, "echo ls | sh | cat": false, "python3 - <<END\nprint(1)\nEND": false, "bash --version": false,
		"ssh web uptime": false, "ssh -N -L 80:localhost:80 web": false, "ssh -T git@github.com": false,
		`psql -Atc '\dt'`: false, "psql shop < /dev/null": false, "redis-cli --raw ping": false, "sqlite3 shop.db .tables": false,
		"mysqladmin ping": false, "mongosh --eval 1": false,
	} {
		if runtime.GOOS == "windows" && strings.Contains(command, "<") {
			continue // Its commands count as PowerShell, which has no such redirection.
		}
		event := e2etest.HookShell("PreToolUse", command)
		if got := guardAsks(r, "codex", event); got != asks {
			t.Errorf("%q asks: %t", command, got)
		}
		if asks && guardAsks(r, "claude", event) {
			t.Errorf("%q asks under Claude Code, which cannot type into it", command)
		}
	}
}

func TestClaudeCodesOwnToolsAreJudgedLikeCommands(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	e2etest.SaveHookRules(r, `{"fetch":"feed.example","then":"ask"},{"command":"git worktree remove","then":"ask"}`)
	for _, test := range []struct {
		tool, input string
		asks        bool
	}{
		{"ExitWorktree", `{"action":"remove","discard_changes":true}`, true},
		{"ExitWorktree", `{"action":"keep"}`, false},
		{"SendUserFile", `{"files":["report.pdf",".env"],"status":"normal"}`, true},
		{"SendUserFile", `{"files":["report.pdf"]}`, false},
		{"Artifact", `{"file_path":".env"}`, true},
		{"Artifact", `{"action":"upload_asset","file_paths":["~/.ssh/id_rsa"]}`, true},
		{"Artifact", `{"action":"list"}`, false},
		{"Monitor", `{"ws":{"url":"wss://feed.example/live"},"description":"Watch","timeout_ms":5}`, true},
		{"Monitor", `{"ws":{"url":"wss://other.example/live"}}`, false},
	} {
		if got := guardAsks(r, "claude", e2etest.HookEvent("PreToolUse", test.tool, test.input)); got != test.asks {
			t.Errorf("%s %s asks: %t", test.tool, test.input, got)
		}
	}
}

func TestAGrantCoversWhatItsCardSays(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	prompt := func(host, tool, input string) *rig.Process {
		return e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookEvent("PermissionRequest", tool, input)), host)
	}
	wantAllowed := func(hook *rig.Process) { t.Helper(); e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`) }
	grant := func(hook *rig.Process, action, covers string) {
		t.Helper()
		card := r.Card(action)
		e2etest.WantText(t, card.Text, covers)
		r.Tap(card, "Always allow")
		wantAllowed(hook)
	}
	grant(prompt("claude", "WebFetch", `{"url":"https://go.dev/doc","prompt":"Sum up"}`), "go.dev/doc", "fetching from go.dev")
	wantAllowed(prompt("claude", "WebFetch", `{"url":"https://go.dev/ref","prompt":"Go on","offset":9000}`))

	grant(prompt("claude", "Bash", `{"command":"npm install left"}`), "install left", "with any arguments")
	// On Windows its commands count as PowerShell, for which a grant is exact.
	if runtime.GOOS != "windows" {
		outside := prompt("codex", "Bash", `{"command":"npm install right"}`)
		grant(outside, "install right", "with any arguments, outside the sandbox")
		wantAllowed(prompt("codex", "Bash", `{"command":"npm install more"}`))
	}

	grant(prompt("claude", "Read", `{"file_path":"a.txt"}`), "Read a.txt", "reading")
	sending := prompt("claude", "Artifact", `{"file_path":"a.txt"}`)
	r.Tap(r.Card("Use Artifact on a.txt"), "Approve")
	wantAllowed(sending)
}

func TestAGuardWhoseProgramIsGoneBlocks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the entries are for a POSIX shell")
	}
	r := rigtest.New(t)
	saved := func(client, file string) string {
		r.Succeed("connect", client, "--hook", "--write")
		text, err := os.ReadFile(filepath.Join(r.Home, file))
		r.Check(err)
		return string(text)
	}
	e2etest.WantText(t, saved("claude", ".claude/settings.json"), `"onFailure": "block"`)
	for client, file := range map[string]string{"codex": ".codex/hooks.json", "cursor": ".cursor/hooks.json"} {
		command := regexp.MustCompile(`"command": "(.* --guard .*)"`).FindStringSubmatch(saved(client, file))[1]
		shell := r.Program("sh", "-c", strings.Replace(command, r.Binary, filepath.Join(r.Dir, "moved"), 1))
		if _ = shell.Run(); shell.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: %v", client, shell.ProcessState)
		}
	}
}
