package vscode

import (
	"path/filepath"

	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	folder := filepath.Join(p.Apps, "Code", "User")
	return connect.Client{
		Name: name, Title: "VS Code", Folder: folder, Program: "code", Desktop: true,
		Restart: `In VS Code, run "MCP: List Servers" and restart those that changed.`,

		ServerFiles: []string{filepath.Join(folder, "mcp.json")},
		Format:      settings.JSON,
		ServersKey:  "servers",
		AddTools: func(s connect.Setup) connect.Edit {
			return connect.SetTools(append([]settings.Setting{connect.Stdio()}, s.ToolsCommand()...), "servers")
		},
		// A gate in its sandbox could not reach the broker, and its debugger wants the server's own command.
		Dialect:     connect.CommonDialect(connect.FixedTimeout(0), "sandboxEnabled", "dev", "oauth"),
		ProjectFile: p.InProject(".vscode", "mcp.json"),
	}
}
