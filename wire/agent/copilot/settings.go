package copilot

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

const hookFile = "proceed.json"

func configFolder(home string) string {
	return cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
}

func (Agent) Client(p connect.Places) connect.Client {
	folder := configFolder(p.Home)
	return connect.Client{
		Name: name, Title: "Copilot CLI", Folder: folder, Program: "copilot",
		Restart: "Restart Copilot CLI.",

		ServerFiles: []string{filepath.Join(folder, "mcp-config.json")},
		Format:      settings.JSON,
		ServersKey:  "mcpServers",
		AddTools: func(s connect.Setup) connect.Edit {
			all := settings.Setting{Name: "tools", Value: []string{"*"}, Suggested: true}
			entry := append([]settings.Setting{connect.Stdio()}, s.ToolsCommand()...)
			return connect.SetTools(append(entry, all, connect.TimeoutMillis()), "mcpServers")
		},
		Dialect: connect.CommonDialect(connect.TimeoutKey("timeout", time.Millisecond, 3*time.Minute),
			"oauthClientId", "oauthGrantType", "oidc"),
		ProjectFile: p.InProject(".mcp.json"),

		HookFile:  filepath.Join(folder, "hooks", hookFile),
		Hooks:     addHooks,
		FlatHooks: true,
		// It could start the program without a shell, but would then not show that the hook waits.
		AdaptHandler: func(run *connect.Handler, _ []string) { run.Timeout, run.TimeoutSec = 0, run.Timeout },
		Obstacles: func(search *connect.ObstacleSearch) {
			for _, file := range connect.SettingsFiles(settings.JSON, search.HookFile,
				filepath.Join(folder, "settings.json"), filepath.Join(folder, "config.json"),
				p.InProject(".github", "copilot", "settings.json"),
				p.InProject(".github", "copilot", "settings.local.json")) {
				search.Setting(connect.NoHooks, file, "disableAllHooks", true)
			}
		},
	}
}

func addHooks(set *connect.HookSet) {
	set.Promise = "Every command, file change, fetch and MCP call now comes to you, unless Copilot CLI allows all. " +
		"To be prompted at the desk, send the bot /here (on Slack, without the slash)."
	set.Ask("permissionRequest", "")
	if set.Guard {
		set.Ask("preToolUse", "", "--guard")
	}
	set.Add("notification", claude.PromptNotifications)
	if runtime.GOOS != "windows" {
		set.Watch("errorOccurred").RunInBackground()
	}
	set.AddSession("agentStop", "userPromptSubmitted", "sessionEnd")
}
