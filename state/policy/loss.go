package policy

import "cmp"

// LossKind says how a call would destroy something. The values cross the link.
type LossKind string

// The kinds of loss.
const (
	Deletes    LossKind = "deletes"
	Overwrites LossKind = "overwrites"
	// Discards is git putting a file back as it was.
	Discards LossKind = "discards"
	// Changes is a mix of those.
	Changes LossKind = "changes"
)

// FileStates is a set of what git may say of a file.
type FileStates uint8

// The states.
const (
	Modified FileStates = 1 << iota
	Staged
	Untracked
	Ignored
	// Repositories are untracked ones within the repository.
	Repositories
	// OnlyInIndex is staged content that the file has no longer, which unstaging loses.
	OnlyInIndex

	// Unsaved is all that git cannot bring back.
	Unsaved = Modified | Staged | Untracked | Ignored
)

// AnyBranch is the Ref of a branch whose name is not known yet.
const AnyBranch = "refs/heads/*"

// Loss is files or commits that a call would destroy, if they are there.
type Loss struct {
	Kind LossKind
	// Path is a file or a folder. It is empty for the project's checkout.
	Path string
	// Only narrows the loss to files in some states. Unsaved is for a call whose targets are unknown.
	Only FileStates
	// Name is a pattern for the names of unknown targets, for when all that is unsaved is too much to keep.
	Name string
	// FromTop widens it to the highest folder above Path that has no tracked file, which is what "git clean -X" takes.
	FromTop bool
	// FromRevision adds the untracked files that checking out this revision would replace.
	FromRevision string
	// FromFolder narrows the loss to the files that a copy of this folder would replace.
	FromFolder string

	// Ref makes this the loss of commits, in the repository that holds Path. It is a full name, HEAD or stash@{n}.
	Ref string
	// NewTip is the revision that the ref is moved to. It is empty if the ref is deleted.
	NewTip string
}

// Facts say what a call would do, for its card. A fact that was not found in time is left out.
type Facts struct {
	// Loss says what happens to Files, of which git cannot bring back Unsaved. Example is one of those.
	Loss    LossKind `json:"loss,omitzero"`
	Files   int      `json:"files,omitzero"`
	Unsaved int      `json:"unsaved,omitzero"`
	Example string   `json:"example,omitzero"`
	// UnknownTargets says that the call may touch any of those files, or none.
	UnknownTargets bool `json:"unknown_targets,omitzero"`
	// NoSnapshot is why none could be taken.
	NoSnapshot string `json:"no_snapshot,omitzero"`

	// Commits are dropped, or more with MoreCommits. Author and Subject are those of the newest.
	Commits      int    `json:"commits,omitzero"`
	MoreCommits  bool   `json:"more_commits,omitzero"`
	Author       string `json:"author,omitzero"`
	Subject      string `json:"subject,omitzero"`
	OtherAuthors int    `json:"other_authors,omitzero"`

	// PushedTo is the remote branch that a push overwrites or deletes, such as "origin/topic".
	PushedTo string `json:"pushed_to,omitzero"`
	// ScriptRuns is the command that matters most in what the call runs.
	// It is on ScriptLine of Script, or in inline code.
	Script     string `json:"script,omitzero"`
	ScriptLine int    `json:"script_line,omitzero"`
	ScriptRuns string `json:"script_runs,omitzero"`

	// Of the ChangedFiles that the call names, ProtectedFiles are protected. Protected is the first.
	ChangedFiles   int    `json:"changed_files,omitzero"`
	ProtectedFiles int    `json:"protected_files,omitzero"`
	Protected      string `json:"protected,omitzero"`
}

// Texts lists the facts that quote something, such as a file's name or a commit's subject.
func (f *Facts) Texts() []*string {
	return []*string{
		&f.Example, &f.NoSnapshot, &f.Author, &f.Subject, &f.PushedTo, &f.Script, &f.ScriptRuns, &f.Protected,
	}
}

// MarkUnkept makes the acts that would destroy something risky, for a call of which no snapshot could be taken.
func (c *Call) MarkUnkept() {
	marked := false
	for i := range c.Acts {
		if act := &c.Acts[i]; act.Limits&HasLoss != 0 && act.NeedsCover() {
			act.Risk, marked = cmp.Or(act.Risk, Unkept), true
		}
	}
	if !marked {
		c.Acts = append(c.Acts, Act{ExactOnly: true, Risk: Unkept})
	}
}
