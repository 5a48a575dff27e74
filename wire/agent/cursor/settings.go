package cursor

import (
	"path/filepath"
	"slices"
	"time"

	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	folder := filepath.Join(p.Home, ".cursor")
	dialect := connect.CommonDialect(connect.FixedTimeout(time.Minute), "auth")
	dialect.SplitsCommand = true
	return connect.Client{
		Name: name, Title: "Cursor", Folder: folder, Program: "cursor",
		Restart: "Restart Cursor.",

		ServerFiles: []string{filepath.Join(folder, "mcp.json")},
		Format:      settings.JSON,
		ServersKey:  "mcpServers",
		AddTools: func(s connect.Setup) connect.Edit {
			return connect.SetTools(s.ToolsCommand(connect.MaxWait(time.Minute)...), "mcpServers")
		},
		Dialect:     dialect,
		ProjectFile: p.InProject(".cursor", "mcp.json"),

		HookFile:     filepath.Join(folder, "hooks.json"),
		Hooks:        addHooks,
		FlatHooks:    true,
		AdaptHandler: func(run *connect.Handler, _ []string) { run.Type = "" },
		Obstacles:    func(search *connect.ObstacleSearch) { findObstacles(search, p) },
	}
}

// findObstacles looks for hooks of a higher rank.
// Cursor's documentation once let their answer win, and now lets any denial win.
func findObstacles(search *connect.ObstacleSearch, p connect.Places) {
	system := connect.BySystem("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`)
	paths := []string{filepath.Join(system, "hooks.json"), p.InProject(".cursor", "hooks.json")}
	for _, file := range connect.SettingsFiles(settings.JSON, paths...) {
		if slices.ContainsFunc([]string{"preToolUse", beforeShell, beforeMCP}, file.Root.Table("hooks").Has) {
			search.Add(connect.Caution, "the hooks in "+file.Path+
				" outrank yours, and an older Cursor lets them allow what you reject; keep Cursor up to date")
		}
	}
}

// addHooks adds the guard only for tools that are not always asked about. Its entries do not set FailClosed,
// since Cursor would then take the guard's silence on a harmless call for a failure.
func addHooks(set *connect.HookSet) {
	set.Promise = "Every shell command and file change now comes to you. After Approve, Cursor may still prompt at " +
		"the desk, as its run mode says."
	set.Ask("beforeShellExecution", "").FailClosed = true
	set.Ask("preToolUse", "Write|Delete").FailClosed = true
	if set.Guard {
		set.Ask("beforeMCPExecution", "", "--guard").BlockOnFailure()
		set.Ask("preToolUse", "^(Read|Grep|WebFetch)$", "--guard").BlockOnFailure()
	}
	set.AddSession("stop", "beforeSubmitPrompt", "sessionEnd").LoopLimit = 10_000
}
