package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

func copilot(p places) client {
	folder := cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(p.home, ".copilot"))
	return client{
		name: "copilot", title: "Copilot CLI", folder: folder, program: "copilot",
		restart: "Restart Copilot CLI.",

		serverFiles: []string{filepath.Join(folder, "mcp-config.json")},
		format:      settings.JSON,
		serversKey:  "mcpServers",
		addTools: func(s Setup) edit {
			return setTools(slices.Concat([]settings.Setting{stdio()}, s.toolsCommand(), []settings.Setting{{Name: "tools", Value: []string{"*"}, Suggested: true}, timeoutMillis()}), "mcpServers")
		},
		dialect:     commonDialect(timeoutKey("timeout", time.Millisecond, 3*time.Minute), "oauthClientId", "oauthGrantType", "oidc"),
		projectFile: p.inProject(".mcp.json"),

		hookFile: filepath.Join(folder, "hooks", "proceed.json"),
		layout:   hookLayout{host: hook.Copilot, flat: true},
		obstacles: func(search *obstacleSearch) {
			for _, file := range settingsFiles(settings.JSON, search.hookFile, filepath.Join(folder, "settings.json"), filepath.Join(folder, "config.json"),
				p.inProject(".github", "copilot", "settings.json"), p.inProject(".github", "copilot", "settings.local.json")) {
				search.setting(NoHooks, file, "disableAllHooks", true)
			}
		},
	}
}

func (s Setup) copilotHooks() hookSet {
	set := hookSet{Promise: "Every command, file change, fetch and MCP call now comes to you, unless Copilot CLI allows all. To be prompted at the desk, send the bot /here (on Slack, without the slash)."}
	set.add(s.hookEntry(hook.Copilot, "permissionRequest", "", askFlags()...))
	if s.Guard {
		set.add(s.hookEntry(hook.Copilot, "preToolUse", "", askFlags("--guard")...))
	}
	s.addSession(&set, hook.Copilot, "agentStop", "userPromptSubmitted", "sessionEnd")
	return set
}
