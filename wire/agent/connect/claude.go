package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/mcp/maxwait"
	"proceed-mcp/wire/settings"
)

func claude(p places) client {
	moved := os.Getenv("CLAUDE_CONFIG_DIR")
	folder := cmp.Or(moved, filepath.Join(p.home, ".claude"))
	dialect := commonDialect(func(s server) time.Duration {
		return min(maxwait.ClaudeBackground, timeoutKey("timeout", time.Millisecond, maxwait.ClaudeBackground)(s))
	}, "headersHelper")
	dialect.exactType = true
	return client{
		name: "claude", title: "Claude Code", folder: folder, program: "claude",
		restart:     "Restart Claude Code.",
		withoutHook: "Claude Code asks at the desk before it uses these tools, until you allow mcp__proceed in /permissions.",

		serverFiles: []string{filepath.Join(cmp.Or(moved, p.home), ".claude.json")},
		format:      settings.JSON,
		serversKey:  "mcpServers",
		otherLists:  claudeProjects,
		addTools: func(s Setup) edit {
			return setTools(slices.Concat([]settings.Setting{stdio()}, s.toolsCommand(), []settings.Setting{timeoutMillis()}), "mcpServers")
		},
		dialect:     dialect,
		projectFile: p.inProject(".mcp.json"),

		hookFile:  filepath.Join(folder, "settings.json"),
		layout:    hookLayout{host: hook.Claude, retired: []hookEntry{retiredEntry("PreToolUse", "AskUserQuestion")}},
		obstacles: func(search *obstacleSearch) { claudeObstacles(search, p) },
	}
}

// claudeProjects finds the servers of single projects, which is where "claude mcp add" puts them by default.
func claudeProjects(root settings.Table) (lists []serverList) {
	projects := root.Table("projects")
	for _, folder := range projects.Keys() {
		// Most projects have only history, which is not worth parsing.
		if text := string(projects.Raw(folder)); strings.Contains(text, `"command"`) || strings.Contains(text, `"url"`) {
			lists = append(lists, serverList{"projects", folder, "mcpServers"})
		}
	}
	return lists
}

func claudeObstacles(search *obstacleSearch, p places) {
	system := bySystem("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	dropIns, _ := filepath.Glob(filepath.Join(system, "managed-settings.d", "*.json"))
	managed := settingsFiles(settings.JSON, append(dropIns, filepath.Join(system, "managed-settings.json"))...)
	for _, file := range managed {
		search.setting(NoHooks, file, "allowManagedHooksOnly", true)
		search.setting(NoHooks, file, "strictPluginOnlyCustomization", true, "hooks")
	}
	own := settingsFiles(settings.JSON, search.hookFile, p.inProject(".claude", "settings.json"), p.inProject(".claude", "settings.local.json"))
	switches := []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"}
	for _, file := range append(managed, own...) {
		search.setting(NoHooks, file, "disableAllHooks", true)
		search.setting(NoPrompts, file, "permissions.defaultMode", "bypassPermissions", "dontAsk", "auto")
		search.setting(NoPrompts, file, "permissions.allow", "Bash", "Bash(*)")
		for _, name := range switches {
			search.setting(NoHooks, file, "env."+name, "1", "true")
		}
	}
	for _, name := range switches {
		search.variable(NoHooks, name)
	}
}

func (s Setup) claudeHooks() hookSet {
	set := hookSet{Promise: "Whatever Claude Code prompts for, its questions too, now also comes to you; the first answer wins."}
	set.add(s.hookEntry(hook.Claude, "PermissionRequest", "", askFlags()...))
	if s.Guard {
		set.add(s.hookEntry(hook.Claude, "PreToolUse", "", askFlags("--guard")...)).Handler.Status = waitsInChat
	}
	s.addSession(&set, hook.Claude, "Stop", "UserPromptSubmit", "StopFailure", "SessionEnd").AsyncRewake = true
	if s.Follow {
		set.Env = []settings.Setting{{Name: "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", Value: "0", Suggested: true}}
		set.Notes = []string{"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP=0 lifts the limit of 8 replies in a row, and does so for your other Stop hooks too."}
	}
	return set
}
