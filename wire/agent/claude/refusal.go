package claude

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

// mayRefuse looks for a rule in permissions.deny that is about this tool, and whose fixed parts are all in the call:
// Bash(git push:*) for any line with "git push", and Read(./.env) for any path with ".env". A wrong yes does no harm,
// since Claude Code then prompts, and the prompt's hook asks. So the settings must have that hook.
func mayRefuse(e *agent.Event) bool {
	home, _ := os.UserHomeDir() // Without one there are no settings to read.
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Folder)
	family := map[string]string{"Write": "Edit", "NotebookEdit": "Edit", "Grep": "Read", "Glob": "Read"}[e.Tool]
	concerns := func(rule string) bool {
		name, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
		pattern = strings.TrimPrefix(strings.ReplaceAll(pattern, ":*", "*"), "domain:")
		lacks := func(part string) bool {
			return !bytes.Contains(e.Input, []byte(strings.Trim(strings.TrimPrefix(part, "./"), "~/ ")))
		}
		aboutTool := name == cmp.Or(family, e.Tool) || name == e.Tool
		return aboutTool && !slices.ContainsFunc(strings.Split(pattern, "*"), lacks)
	}
	denies, hooked := false, false
	for _, file := range connect.SettingsFiles(settings.JSON, append(managedFiles(), ownFiles(home, project)...)...) {
		rules, _ := settings.List(file.Root.Table("permissions"), "deny")
		denies = denies || slices.ContainsFunc(rules, concerns)
		hooked = hooked || strings.Contains(string(file.Root.Table("hooks").Raw(permissionRequest)), "--state-dir")
	}
	return denies && hooked
}
