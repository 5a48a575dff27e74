// Package copilot holds all that is particular to GitHub Copilot CLI.
package copilot

import "proceed-mcp/wire/agent"

const name = "copilot"

// Agent is GitHub Copilot CLI. It shows no dialog while a hook waits.
type Agent struct{}

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlParts: []string{
			"/.github/hooks/", "/.copilot/hooks/", "/.copilot/config",
			"/.copilot/settings", "/.copilot/mcp-config",
		},
		InstructionParts: []string{"/.github/agents/", "/.github/skills/", "/.copilot/agents/", "/.copilot/skills/"},
		Notes:            []string{".copilot/session-state/*/plan.md"},
		Folders:          []string{".copilot"},
	}
}
