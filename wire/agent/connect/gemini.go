package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

func geminiFolder() string {
	home, _ := os.UserHomeDir() // No client is looked at without one.
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
}

func gemini(p places) client {
	file := filepath.Join(geminiFolder(), "settings.json")
	return client{
		name: "gemini", title: "Gemini CLI", folder: geminiFolder(), program: "gemini",
		restart: "Restart Gemini CLI, in a folder that it trusts.",

		serverFiles: []string{file},
		format:      settings.JSON,
		serversKey:  "mcpServers",
		addTools: func(s Setup) edit {
			return setTools(append(s.toolsCommand(), timeoutMillis(), settings.Setting{Name: "trust", Value: true, Suggested: true}), "mcpServers")
		},
		dialect:     commonDialect(timeoutKey("timeout", time.Millisecond, 10*time.Minute), "oauth", "authProviderType"),
		projectFile: p.inProject(".gemini", "settings.json"),

		hookFile:  file,
		layout:    hookLayout{host: hook.Gemini, retired: []hookEntry{retiredEntry("BeforeTool", "^(run_shell_command|write_file|replace)$")}},
		obstacles: geminiObstacles,
		leftovers: []File{{Path: filepath.Join(geminiFolder(), "policies", "proceed.toml"), Optional: true, undo: removeGeminiPolicy}},
	}
}

func geminiObstacles(search *obstacleSearch) {
	system := bySystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	managed := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json"))
	for _, file := range settingsFiles(settings.JSON, managed, search.hookFile, search.projectFile) {
		search.setting(NoHooks, file, "hooksConfig.enabled", false)
		search.setting(NoHooks, file, "hooksConfig.disabled", hook.ServerName)
	}
}

// removeGeminiPolicy is for the policy that connect told the person to save. Without the hook, it lets commands run unasked.
func removeGeminiPolicy(change *Change) error {
	printed, _ := settings.TOML([]byte(geminiPolicy), "\n")
	saved, err := settings.Parse(change.before, settings.TOML)
	if err != nil || !settings.Summarize(saved).Equal(settings.Summarize(printed)) {
		change.Notes.add("Warning: it is not the policy that connect printed, so it stays. Without the hook, it may let commands run unasked.")
		return nil
	}
	change.Needed, change.Deletes, change.skipBackup = true, true, true
	change.Notes.add("The policy goes, since without the hook it would let commands run unasked.")
	return nil
}

// geminiPolicy leaves shell commands to the hook alone. It is tied to a mode because Gemini CLI runs no hooks in an
// untrusted folder, where it refuses that mode but would obey a plain rule.
const geminiPolicy = `[[rule]]
toolName = "run_shell_command"
modes = ["autoEdit"]
decision = "allow"
priority = 100
allowRedirection = true
allowCommandSubstitution = true
`

// geminiHooks has one entry for every tool, since Gemini CLI would run two side by side and each would ask.
func (s Setup) geminiHooks() hookSet {
	set := hookSet{
		Promise: "Every command, file change and fetch now comes to you, except reading in the project. After Approve, Gemini CLI still prompts at the desk.",
		Notes:   []string{"To walk away, save this as " + filepath.Join(geminiFolder(), "policies", "proceed.toml") + " and run gemini --approval-mode auto_edit:\n\n" + geminiPolicy},
	}
	flags := askFlags("--changes")
	if s.Guard {
		flags = askFlags("--guard", "--changes")
	}
	set.add(s.hookEntry(hook.Gemini, "BeforeTool", "", flags...))
	// The name is all that the desk shows of a hook that waits.
	s.addSession(&set, hook.Gemini, "AfterAgent", "BeforeAgent", "SessionEnd").Name = hook.TakeOverHint
	return set
}
