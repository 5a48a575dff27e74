// Package claudedesktop holds all that is particular to Claude Desktop.
package claudedesktop

import "proceed-mcp/wire/agent"

const name = "claude-desktop"

// Agent is Claude Desktop. It has no hooks.
type Agent struct{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlNames: []string{"claude_desktop_config.json"},
	}
}
