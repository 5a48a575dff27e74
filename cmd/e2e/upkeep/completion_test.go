package upkeep_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestCompletionFollowsTheCommands(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for line, want := range map[string]string{
		"proceed-mcp co":                         "connect completion",
		"proceed-mcp --state-dir connect ho":     "hook hosted",
		"proceed-mcp owner ":                     "add set list remove token export",
		"proceed-mcp connect --hook cl":          "claude claude-desktop",
		"proceed-mcp connect claude ":            "",
		"proceed-mcp connect claude --h":         "--help --hook",
		"proceed-mcp history --si":               "--since",
		"proceed-mcp history --owner ci --c":     "--csv",
		"proceed-mcp history show --c":           "",
		"proceed-mcp completion bash --l":        "",
		"proceed-mcp ask --details ":             "",
		"proceed-mcp gate --label x -- serve --": "",
	} {
		if got := strings.Join(strings.Fields(r.Succeed("completion", "bash", "--line="+line)), " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestCompletionScriptsRunInTheirShells(t *testing.T) {
	t.Parallel()
	for shell, script := range map[string]string{
		"bash": `eval "$(proceed-mcp completion bash)"; COMP_LINE="proceed-mcp hook gem --owner x" COMP_POINT=20; _proceed_mcp proceed-mcp; echo "${COMPREPLY[@]}"`,
		"zsh":  `compdef() { :; }; compadd() { echo $@[2,-1]; }; eval "$(proceed-mcp completion zsh)"; words=(proceed-mcp hook gem) CURRENT=3 PREFIX=gem; _proceed-mcp`,
		"fish": `proceed-mcp completion fish | source; complete -C "proceed-mcp hook gem"`,
		"pwsh": `proceed-mcp completion powershell | Out-String | Invoke-Expression; (TabExpansion2 "proceed-mcp hook gem" 20).CompletionMatches.CompletionText`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			path, err := exec.LookPath(shell)
			if err != nil || runtime.GOOS == "windows" && shell != "pwsh" {
				t.Skip("the shell is not installed")
			}
			r := rigtest.New(t)
			r.Env = append(r.Env, "PATH="+filepath.Dir(r.Binary)+string(filepath.ListSeparator)+os.Getenv("PATH"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			if result := r.RunCommand(r.Program(path, "-c", script)); strings.TrimSpace(result.Stdout) != "gemini" {
				t.Error(result)
			}
		})
	}
}
