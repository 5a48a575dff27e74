// Package vscode holds all that is particular to VS Code.
package vscode

import "proceed-mcp/wire/agent"

const name = "vscode"

// Agent is VS Code. It has no hooks.
type Agent struct{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlParts: []string{"/.vscode/mcp.json/", "/.vscode/settings.json/", "/.vscode/tasks.json/"},
	}
}
