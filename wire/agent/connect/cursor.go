package connect

import (
	"path/filepath"
	"slices"
	"time"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

func cursor(p places) client {
	folder := filepath.Join(p.home, ".cursor")
	dialect := commonDialect(fixedTimeout(time.Minute), "auth")
	dialect.splitsCommand = true
	return client{
		name: "cursor", title: "Cursor", folder: folder, program: "cursor",
		restart: "Restart Cursor.",

		serverFiles: []string{filepath.Join(folder, "mcp.json")},
		format:      settings.JSON,
		serversKey:  "mcpServers",
		addTools:    func(s Setup) edit { return setTools(s.toolsCommand(maxWait(time.Minute)...), "mcpServers") },
		dialect:     dialect,
		projectFile: p.inProject(".cursor", "mcp.json"),

		hookFile:  filepath.Join(folder, "hooks.json"),
		layout:    hookLayout{host: hook.Cursor, flat: true},
		obstacles: func(search *obstacleSearch) { cursorObstacles(search, p) },
	}
}

// cursorObstacles looks for hooks of a higher rank. Cursor's documentation once let their answer win, and now lets any denial win.
func cursorObstacles(search *obstacleSearch, p places) {
	system := bySystem("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`)
	for _, file := range settingsFiles(settings.JSON, filepath.Join(system, "hooks.json"), p.inProject(".cursor", "hooks.json")) {
		if slices.ContainsFunc([]string{"preToolUse", "beforeShellExecution", "beforeMCPExecution"}, file.root.Table("hooks").Has) {
			search.add(Obstacle{Caution, "the hooks in " + file.path + " outrank yours, and an older Cursor lets them allow what you reject; keep Cursor up to date"})
		}
	}
}

// cursorHooks adds the guard only for tools that are not always asked about. Its entries do not set failClosed,
// since Cursor would then take the guard's silence on a harmless call for a failure.
func (s Setup) cursorHooks() hookSet {
	set := hookSet{Promise: "Every shell command and file change now comes to you. After Approve, Cursor may still prompt at the desk, as its run mode says."}
	set.add(s.hookEntry(hook.Cursor, "beforeShellExecution", "", askFlags()...)).Handler.FailClosed = true
	set.add(s.hookEntry(hook.Cursor, "preToolUse", "Write|Delete", askFlags()...)).Handler.FailClosed = true
	if s.Guard {
		set.add(s.hookEntry(hook.Cursor, "beforeMCPExecution", "", askFlags("--guard")...))
		set.add(s.hookEntry(hook.Cursor, "preToolUse", "^(Read|Grep|WebFetch)$", askFlags("--guard")...))
	}
	s.addSession(&set, hook.Cursor, "stop", "beforeSubmitPrompt", "sessionEnd").LoopLimit = 10_000
	return set
}
