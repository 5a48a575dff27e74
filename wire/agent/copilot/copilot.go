// Package copilot holds all that is particular to GitHub Copilot CLI.
package copilot

import "proceed-mcp/wire/agent"

const name = "copilot"

// Agent is GitHub Copilot CLI. It shows no dialog while a hook waits.
type Agent struct{}

var _ agent.Host = Agent{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }
