// Package pi holds all that is particular to Pi, the coding agent of npm's @mariozechner/pi-coding-agent.
package pi

import "proceed-mcp/wire/agent"

const name = "pi"

// Agent is Pi, which has no hooks, prompts or MCP servers of its own. The extension that connect installs
// sends its events, and shows the guard's prompt.
type Agent struct{ agent.Plugin }

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		SecretParts: []string{"/.pi/agent/auth.json/", "/.pi/agent/models.json/"},
		ControlParts: []string{
			"/.pi/settings.json/", "/.pi/extensions/", "/.pi/git/", "/.pi/npm/",
			"/.pi/agent/settings.json/", "/.pi/agent/extensions/", "/.pi/agent/git/", "/.pi/agent/bin/",
		},
		InstructionParts: []string{"/.pi/skills/", "/.pi/prompts/", "/.pi/agent/skills/", "/.pi/agent/prompts/"},
		Folders:          []string{".pi"},
	}
}
