// Package claude holds all that is particular to Claude Code.
package claude

import "proceed-mcp/wire/agent"

const name = "claude"

// Agent is Claude Code. Other hosts copied many of its names, and so use parts of this package.
type Agent struct{}

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlNames:     []string{".claude.json", ".mcp.json", "managed-settings.json"},
		ControlParts:     []string{"/.claude/settings", "/.claude/hooks/", "/.claude/plugins/"},
		InstructionParts: []string{"/.claude/agents/", "/.claude/commands/", "/.claude/skills/"},
		Notes:            []string{".claude/plans/*", ".claude/todos/*", ".claude/projects/*/memory/*"},
		Folders:          []string{".claude"},
	}
}
