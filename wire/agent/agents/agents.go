// Package agents lists every agent that the product knows. To add one, write its package and add it to All.
package agents

import (
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/claudedesktop"
	"proceed-mcp/wire/agent/codex"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/agent/copilot"
	"proceed-mcp/wire/agent/cursor"
	"proceed-mcp/wire/agent/gemini"
	"proceed-mcp/wire/agent/opencode"
	"proceed-mcp/wire/agent/pi"
	"proceed-mcp/wire/agent/vscode"
)

// Agent is a coding agent or another MCP client. One that has hooks is an agent.Host too.
type Agent interface {
	Name() string
	Paths() agent.Paths
	connect.App
}

// All is the list. Nothing else outside an agent's own package names it.
func All() []Agent {
	return []Agent{
		claude.Agent{},
		codex.Agent{},
		gemini.Agent{},
		copilot.Agent{},
		opencode.Agent{},
		pi.Agent{},
		cursor.Agent{},
		claudedesktop.Agent{},
		vscode.Agent{},
	}
}

// Named is nil for a name that is not in the list.
func Named(name string) Agent {
	for _, known := range All() {
		if known.Name() == name {
			return known
		}
	}
	return nil
}

// Host is nil unless the named agent has hooks.
func Host(name string) agent.Host {
	host, _ := Named(name).(agent.Host)
	return host
}

// Names lists all the agents, and those that have hooks.
func Names() (all, hosts []string) {
	for _, known := range All() {
		all = append(all, known.Name())
		if _, hasHooks := known.(agent.Host); hasHooks {
			hosts = append(hosts, known.Name())
		}
	}
	return all, hosts
}

// Clients describes each agent's settings on this machine. It leaves out one whose folder is unknown.
func Clients() (clients []connect.Client) {
	for _, known := range All() {
		if client, err := connect.Locate(known); err == nil {
			clients = append(clients, client)
		}
	}
	return clients
}

// Paths are the protected files of all the agents.
func Paths() (all agent.Paths) {
	for _, known := range All() {
		paths := known.Paths()
		all.SecretParts = append(all.SecretParts, paths.SecretParts...)
		all.ControlNames = append(all.ControlNames, paths.ControlNames...)
		all.ControlParts = append(all.ControlParts, paths.ControlParts...)
		all.InstructionParts = append(all.InstructionParts, paths.InstructionParts...)
		all.Notes = append(all.Notes, paths.Notes...)
		all.Folders = append(all.Folders, paths.Folders...)
	}
	return all
}
