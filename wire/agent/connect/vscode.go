package connect

import (
	"path/filepath"

	"proceed-mcp/wire/settings"
)

func vscode(p places) client {
	folder := filepath.Join(p.apps, "Code", "User")
	return client{
		name: "vscode", title: "VS Code", folder: folder, program: "code",
		restart: `In VS Code, run "MCP: List Servers" and restart those that changed.`,

		serverFiles: []string{filepath.Join(folder, "mcp.json")},
		format:      settings.JSON,
		serversKey:  "servers",
		addTools: func(s Setup) edit {
			return setTools(append([]settings.Setting{stdio()}, s.toolsCommand()...), "servers")
		},
		// A gate in its sandbox could not reach the broker, and its debugger wants the server's own command.
		dialect:     commonDialect(fixedTimeout(0), "sandboxEnabled", "dev", "oauth"),
		projectFile: p.inProject(".vscode", "mcp.json"),
	}
}
