// Package claudedesktop holds all that is particular to Claude Desktop.
package claudedesktop

const name = "claude-desktop"

// Agent is Claude Desktop. It has no hooks.
type Agent struct{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }
