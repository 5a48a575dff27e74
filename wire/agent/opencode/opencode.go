// Package opencode holds all that is particular to OpenCode.
package opencode

import "proceed-mcp/wire/agent"

const name = "opencode"

// Agent is OpenCode, which has no hooks of its own. The plugin that connect installs sends these events.
type Agent struct{ agent.Plugin }

var _ agent.Host = Agent{}

func (Agent) Name() string { return name }

func (Agent) Paths() agent.Paths {
	return agent.Paths{
		ControlNames:     []string{"opencode.json", "opencode.jsonc"},
		ControlParts:     []string{"/.opencode/plugin", "/.opencode/tool", "/.config/opencode/"},
		InstructionParts: []string{"/.opencode/agent", "/.opencode/command", "/.opencode/skill"},
		Notes:            []string{".local/share/opencode/plans/*"},
		Folders:          []string{".opencode"},
	}
}
