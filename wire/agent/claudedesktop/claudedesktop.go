// Package claudedesktop holds all that is particular to Claude Desktop.
package claudedesktop

import "proceed-mcp/wire/agent"

const name = "claude-desktop"

// Agent is Claude Desktop. It has no hooks.
type Agent struct{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }

// Paths are its protected files.
func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlNames: []string{"claude_desktop_config.json"},
	}
}
