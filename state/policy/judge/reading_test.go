package judge_test

import (
	"os"
	"path/filepath"
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestReadingCoversScratchAndProtectedFilesThatHoldNoSecret(t *testing.T) {
	f := workspacetest.New(t)
	f.Write(".github/workflows/ci.yml", "env:\n  TOKEN: ${{ secrets.TOKEN }}\n")
	f.Write(".mcp.json", `{"mcpServers":{"db":{"env":{"DB_PASSWORD":"made-up-k3Jq8zLw"}}}}`)
	f.Write(".git/config", "[remote \"origin\"]\n\turl = https://ana:made-up-k3Jq8zLw@git.example/x\n")
	for _, name := range []string{".claude/skills/review/SKILL.md", ".claude/.credentials.json", ".claude/history.jsonl", ".zshrc"} {
		f.Write(f.Home+"/"+name, "text\n")
	}
	temp := filepath.ToSlash(os.TempDir())
	for line, want := range map[string]string{
		"cat .github/workflows/ci.yml":          "read",
		"tail " + temp + "/proceed-build.log":   "read",
		"cat ~/.claude/skills/review/SKILL.md":  "read",
		"cat .mcp.json":                         "exact",
		"cat .git/config":                       "exact",
		"grep -r url .git":                      "exact",
		"grep -r url /tmp":                      "exact",
		"cat ~/.claude/.credentials.json":       "exact",
		"cat ~/.claude/history.jsonl":           "exact",
		"cat ~/.zshrc":                          "exact",
		"cat ../out/.github/workflows/ci.yml":   "exact",
		"cat " + f.State + "/config.json":       "exact",
		"sh ~/.claude/skills/review/install.sh": "exact",
		"echo x > /tmp/proceed-build.log":       "exact",
	} {
		if got := f.Offer(f.Command(line)); got != want {
			t.Errorf("%s: offered %q, want %q", line, got, want)
		}
	}
}
