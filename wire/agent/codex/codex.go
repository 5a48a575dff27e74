// Package codex holds all that is particular to OpenAI's Codex CLI.
package codex

import "proceed-mcp/wire/agent"

const name = "codex"

// Agent is OpenAI's Codex CLI.
type Agent struct{}

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		SecretParts:      []string{"/.codex/auth.json/"},
		ControlParts:     []string{"/.codex/config", "/.codex/hooks", "/.codex/rules/"},
		InstructionParts: []string{"/.codex/agents/", "/.codex/skills/", "/.codex/plugins/"},
		Folders:          []string{".codex"},
	}
}
