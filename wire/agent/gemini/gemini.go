// Package gemini holds all that is particular to Gemini CLI.
package gemini

import "proceed-mcp/wire/agent"

const name = "gemini"

// Agent is Gemini CLI. It has no event for its prompts, and a hook's allow does not skip them.
type Agent struct{}

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		SecretParts: []string{"/.gemini/oauth"},
		ControlParts: []string{
			"/.gemini/settings", "/.gemini/hooks/", "/.gemini/policies/",
			"/.gemini/extensions/", "/.gemini/trusted",
		},
		InstructionParts: []string{"/.gemini/agents/", "/.gemini/commands/", "/.gemini/skills/"},
		Notes:            []string{".gemini/tmp/*/plans/*"},
		Folders:          []string{".gemini"},
	}
}
