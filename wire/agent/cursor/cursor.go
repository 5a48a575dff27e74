// Package cursor holds all that is particular to Cursor.
package cursor

import "proceed-mcp/wire/agent"

const name = "cursor"

// Agent is Cursor. It has no event for its prompts, and does not always obey a request for one.
type Agent struct{}

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlParts:     []string{"/.cursor/hooks", "/.cursor/mcp.json/", "/.cursor/cli"},
		InstructionParts: []string{"/.cursor/agents/", "/.cursor/commands/", "/.cursor/skills/"},
		Notes:            []string{".cursor/plans/*"},
		Folders:          []string{".cursor"},
	}
}
