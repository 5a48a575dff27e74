// Package vscode holds all that is particular to VS Code.
package vscode

import "proceed-mcp/wire/agent"

const name = "vscode"

// Agent is VS Code. It has no hooks.
type Agent struct{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }

// Paths are its protected files.
func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlParts: []string{"/.vscode/mcp.json/", "/.vscode/settings.json/", "/.vscode/tasks.json/"},
	}
}
