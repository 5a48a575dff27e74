// Package claude holds all that is particular to Claude Code.
package claude

import "proceed-mcp/wire/agent"

const name = "claude"

// Agent is Claude Code. Other hosts copied many of its names, and so use parts of this file.
type Agent struct{}

var _ agent.Host = Agent{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }
