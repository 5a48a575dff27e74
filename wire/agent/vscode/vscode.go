// Package vscode holds all that is particular to VS Code.
package vscode

const name = "vscode"

// Agent is VS Code. It has no hooks.
type Agent struct{}

// Name is the agent on the command line.
func (Agent) Name() string { return name }
