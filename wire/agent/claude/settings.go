package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/mcp/maxwait"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	moved := os.Getenv("CLAUDE_CONFIG_DIR")
	folder := configFolder(p.Home)
	ownTimeout := connect.TimeoutKey("timeout", time.Millisecond, maxwait.ClaudeBackground)
	timeout := func(s connect.Server) time.Duration { return min(maxwait.ClaudeBackground, ownTimeout(s)) }
	dialect := connect.CommonDialect(timeout, "headersHelper")
	dialect.ExactType = true
	return connect.Client{
		Name: name, Title: "Claude Code", Folder: folder, Program: "claude",
		Restart: "Restart Claude Code.",
		WithoutHook: "Claude Code asks at the desk before it uses these tools, until you allow mcp__proceed in " +
			"/permissions.",

		ServerFiles: []string{filepath.Join(cmp.Or(moved, p.Home), ".claude.json")},
		Format:      settings.JSON,
		ServersKey:  "mcpServers",
		OtherLists:  projectLists,
		AddTools: func(s connect.Setup) connect.Edit {
			entry := append([]settings.Setting{connect.Stdio()}, s.ToolsCommand()...)
			return connect.SetTools(append(entry, connect.TimeoutMillis()), "mcpServers")
		},
		Dialect:     dialect,
		ProjectFile: p.InProject(".mcp.json"),

		HookFile:     filepath.Join(folder, "settings.json"),
		Hooks:        addHooks,
		AdaptHandler: adaptHandler,
		Obstacles:    func(search *connect.ObstacleSearch) { findObstacles(search, p) },
	}
}

// projectLists finds the servers of single projects, which is where "claude mcp add" puts them by default.
func projectLists(root settings.Table) (lists []connect.ServerList) {
	projects := root.Table("projects")
	for _, folder := range projects.Keys() {
		// Most projects have only history, which is not worth parsing.
		text := string(projects.Raw(folder))
		if strings.Contains(text, `"command"`) || strings.Contains(text, `"url"`) {
			lists = append(lists, connect.ServerList{"projects", folder, "mcpServers"})
		}
	}
	return lists
}

func configFolder(home string) string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// managedFiles are the administrator's settings.
func managedFiles() []string {
	system := connect.BySystem("/etc/claude-code", "/Library/Application Support/ClaudeCode",
		`C:\Program Files\ClaudeCode`)
	dropIns, _ := filepath.Glob(filepath.Join(system, "managed-settings.d", "*.json"))
	return append(dropIns, filepath.Join(system, "managed-settings.json"))
}

// ownFiles are the person's settings, and the project's if there is one.
func ownFiles(home, project string) []string {
	files := []string{filepath.Join(configFolder(home), "settings.json")}
	if project == "" {
		return files
	}
	return append(files, filepath.Join(project, ".claude", "settings.json"),
		filepath.Join(project, ".claude", "settings.local.json"))
}

func findObstacles(search *connect.ObstacleSearch, p connect.Places) {
	managed := connect.SettingsFiles(settings.JSON, managedFiles()...)
	for _, file := range managed {
		search.Setting(connect.NoHooks, file, "allowManagedHooksOnly", true)
		search.Setting(connect.NoHooks, file, "strictPluginOnlyCustomization", true, "hooks")
	}
	own := connect.SettingsFiles(settings.JSON, ownFiles(p.Home, p.InProject())...)
	switches := []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"}
	for _, file := range append(managed, own...) {
		search.Setting(connect.NoHooks, file, "disableAllHooks", true)
		search.Setting(connect.NoPrompts, file, "permissions.defaultMode", "bypassPermissions", "dontAsk", "auto")
		search.Setting(connect.NoPrompts, file, "permissions.allow", "Bash", "Bash(*)")
		for _, name := range switches {
			search.Setting(connect.NoHooks, file, "env."+name, "1", "true")
		}
	}
	for _, name := range switches {
		search.Variable(connect.NoHooks, name)
	}
}

func addHooks(set *connect.HookSet) {
	set.Promise = "Whatever Claude Code prompts for, its questions too, now also comes to you; the first answer wins."
	set.Ask("PermissionRequest", "").Timeout = int64((agent.OpenPromptLifetime + time.Minute).Seconds())
	if set.Guard {
		guard := set.Ask("PreToolUse", "", "--guard")
		guard.Status, guard.OnFailure = connect.WaitsInChat, "block"
		set.Ask("PermissionDenied", "").Status = connect.WaitsInChat
	}
	set.Add("Notification", PromptNotifications)
	set.AddSession("Stop", "UserPromptSubmit", "SessionEnd").AsyncRewake = true
	set.AddTurnEnd("StopFailure").AsyncRewake = true
	if set.Follow && set.Guard {
		set.Watch("UserPromptSubmit", "--follow").AsyncRewake = true
	}
	if set.Follow {
		set.Env = []settings.Setting{{Name: "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", Value: "0", Suggested: true}}
		set.Notes = []string{"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP=0 lifts the limit of 8 replies in a row, and does so " +
			"for your other Stop hooks too."}
	}
}

// adaptHandler allows for Windows, where the shell is Git Bash, or else PowerShell. Cursor and VS Code load these
// entries too and know no args, so the line stays whole wherever both shells read it alike.
func adaptHandler(run *connect.Handler, words []string) {
	if run.Command != connect.CommandLine(words, false) {
		run.Command, run.Args = words[0], words[1:]
	}
}
