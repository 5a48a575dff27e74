package judge

import (
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/shell"
)

// Disk is all that a Judge asks of the world.
type Disk interface {
	shell.Disk
	// Secrets returns the files below a folder that hold secrets.
	Secrets(folder string) []Secret
	// GitSecrets returns the secret files whose content a reading git command prints.
	GitSecrets(folder string, view GitView) []Secret
	// RemoteHasPassword reports whether the address of one of a repository's remotes holds one.
	RemoteHasPassword(folder string) bool
	// Checkout returns the top of the checkout that holds a folder, or "".
	Checkout(folder string) string
	// Repositories returns the checkouts at or below a folder. If there is too much to search, it returns the folder.
	Repositories(folder string) []string
	// WouldLose reports whether some losses hold unsaved content or commits that nothing else holds, or may.
	// It runs git, so only a command that can lose something asks it.
	WouldLose([]policy.Loss) bool
	// ReadText returns at most so many bytes of a file's text, or fs.ErrNotExist.
	ReadText(file string, limit int) (string, error)
	// Push says where a push from a folder goes. An empty remote or local branch is the one that git would choose.
	Push(folder, remote, local string) Push
	// DropsOthers reports whether moving a remote's branch would drop a commit of somebody else's, or may.
	// Without a new tip, all that the default branch lacks counts as dropped.
	DropsOthers(folder string, to Push, newTip string) bool
	// HasBranch reports whether the repository that holds a folder is known to have a local branch.
	HasBranch(folder, name string) bool
}

// Secret is a file that a search should not print.
type Secret struct {
	Name, Text string
	// Hidden says that its name, or that of a folder on the way to it, starts with a dot.
	Hidden bool
	// Unread says that it may hold any text. Without a name it stands for all that a limit kept from being searched.
	Unread bool
}
