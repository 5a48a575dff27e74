package link

import (
	"cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/git"
)

// InFolder names the repository that holds a folder as the project of a prompt that has no Call.
func (p *Prompt) InFolder(folder string) {
	if repository := git.Find(folder); repository != nil {
		p.Session.Project, p.Folder = repository.Root, folder
	}
}

// findBranch gives the one that is checked out where a prompt comes from. It is empty if that is unknown.
func (p *Prompt) findBranch() string {
	folder := p.Folder
	if call := p.Call; call != nil && len(call.Aliases) > 0 {
		folder = cmp.Or(folder, call.Aliases[0]) // a worktree has a branch of its own
	} else if call != nil {
		folder = cmp.Or(folder, call.Project)
	}
	repository := git.Find(folder)
	if repository == nil {
		return ""
	}
	branch := repository.Branch()
	if approval.ValidateLabel(branch) != nil {
		return ""
	}
	return branch
}
