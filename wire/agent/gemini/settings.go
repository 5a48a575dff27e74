package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/mcp/names"
	"proceed-mcp/wire/settings"
)

func folder() string {
	home, _ := os.UserHomeDir() // No client is looked at without one.
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
}

func (Agent) Client(p connect.Places) connect.Client {
	file := filepath.Join(folder(), "settings.json")
	return connect.Client{
		Name: name, Title: "Gemini CLI", Folder: folder(), Program: "gemini",
		Restart: "Restart Gemini CLI, in a folder that it trusts.",

		ServerFiles: []string{file},
		Format:      settings.JSON,
		ServersKey:  "mcpServers",
		AddTools: func(s connect.Setup) connect.Edit {
			trust := settings.Setting{Name: "trust", Value: true, Suggested: true}
			return connect.SetTools(append(s.ToolsCommand(), connect.TimeoutMillis(), trust), "mcpServers")
		},
		Dialect: connect.CommonDialect(connect.TimeoutKey("timeout", time.Millisecond, 10*time.Minute), "oauth",
			"authProviderType"),
		ProjectFile: p.InProject(".gemini", "settings.json"),

		HookFile: file,
		Hooks:    addHooks,
		AdaptHandler: func(run *connect.Handler, _ []string) {
			run.Name, run.Timeout = names.Server, run.Timeout*1000 // in milliseconds
		},
		Obstacles: findObstacles,
		Leftovers: []connect.Leftover{{
			Path: policyFile(), Text: policy, Format: settings.TOML, Name: "policy", Harm: "let commands run unasked",
		}},
	}
}

func policyFile() string { return filepath.Join(folder(), "policies", "proceed.toml") }

func findObstacles(search *connect.ObstacleSearch) {
	system := connect.BySystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	managed := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json"))
	for _, file := range connect.SettingsFiles(settings.JSON, managed, search.HookFile, search.ProjectFile) {
		search.Setting(connect.NoHooks, file, "hooksConfig.enabled", false)
		search.Setting(connect.NoHooks, file, "hooksConfig.disabled", names.Server)
	}
}

// policy leaves shell commands to the hook alone. It is tied to a mode because Gemini CLI runs no hooks in an
// untrusted folder, where it refuses that mode but would obey a plain rule.
const policy = `[[rule]]
toolName = "run_shell_command"
modes = ["autoEdit"]
decision = "allow"
priority = 100
allowRedirection = true
allowCommandSubstitution = true
`

// addHooks has one entry for every tool, since Gemini CLI would run two side by side and each would ask.
func addHooks(set *connect.HookSet) {
	set.Promise = "Every command, file change and fetch now comes to you, except reading in the project. After " +
		"Approve, Gemini CLI still prompts at the desk."
	set.Notes = []string{"To walk away, save this as " + policyFile() +
		" and run gemini --approval-mode auto_edit:\n\n" + policy}
	if set.Guard {
		set.Ask("BeforeTool", "", "--guard", "--changes")
	} else {
		set.Ask("BeforeTool", "", "--changes")
	}
	// The name is all that the desk shows of a hook that waits.
	set.AddSession("AfterAgent", "BeforeAgent", "AfterTool", "Notification", "SessionEnd").Name = agent.TakeOverHint
}
