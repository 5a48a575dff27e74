package judge

import "proceed-mcp/state/policy/shell"

// Disk is all that a Judge asks of the world.
type Disk interface {
	shell.Disk
	// Secrets returns the files below a folder that hold secrets.
	Secrets(folder string) []Secret
	// HasBranch reports whether the repository that holds a folder is known to have a local branch.
	HasBranch(folder, name string) bool
}

// Secret is the name and the start of a file that a search should not print.
type Secret struct {
	Name, Text string
	// Hidden says that its name, or that of a folder on the way to it, starts with a dot.
	Hidden bool
}
