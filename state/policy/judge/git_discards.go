package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// changedFiles are what checking out a commit by force replaces.
const changedFiles = policy.Modified | policy.Staged

// discards judges a command that is risky only if it would lose something, or if that cannot be known.
func (r *programRun) discards(losses ...policy.Loss) {
	r.limit(policy.OpenEnded)
	// Options such as --git-dir, and variables such as GIT_DIR, make git act on something else.
	redirected := r.act.Limits&(policy.UnsafeOption|policy.UnknownWord) != 0 ||
		slices.ContainsFunc(r.Variables, redirectsProgram)
	known := !redirected && !r.acted && !r.call.Opaque && len(r.Folders) == 1 && r.Folders[0] != ""
	if known && !r.disk.WouldLose(losses) {
		return
	}
	r.markRisky(policy.DiscardsWork)
	r.keeps(losses...)
	if r.acted {
		// As in "git stash && git stash drop", an earlier command may have put unsaved work where this one destroys it.
		r.keeps(r.inCheckout(changedFiles|policy.Untracked, "")...)
	}
}

// keeps notes losses that need a snapshot and no question.
func (r *programRun) keeps(losses ...policy.Loss) {
	for _, loss := range losses {
		r.note(&r.act, loss)
	}
}

// inCheckout is the loss of files in the whole checkout that the command runs in.
func (r *programRun) inCheckout(states policy.FileStates, revision string) (losses []policy.Loss) {
	for _, folder := range r.Folders {
		root := r.disk.Checkout(folder)
		losses = append(losses, policy.Loss{Kind: policy.Discards, Path: root, Only: states, FromRevision: revision})
	}
	return losses
}

// inPathspec is the loss of files that a pathspec may match.
func (r *programRun) inPathspec(spec shell.Word, states policy.FileStates, revision string) (losses []policy.Loss) {
	if strings.HasPrefix(spec.Text, ":") {
		return r.inCheckout(states, revision)
	}
	for _, folder := range r.Folders {
		place := r.locate([]string{folder}, spec, false)
		if place.Path == "" || !place.Exists && strings.ContainsAny(spec.Text, "*?[{") {
			place = r.startOf([]string{folder}, spec)
		}
		if place.Path == "" {
			return r.inCheckout(states, revision)
		}
		losses = append(losses, policy.Loss{
			Kind: policy.Discards, Path: place.Path, Only: states, FromRevision: revision,
		})
	}
	return losses
}

func (r *programRun) gitReset(parsed arguments) {
	revision := parsed.operand(0)
	// With paths, reset only unstages.
	movesHead := len(parsed.operands) == 1 && revision != "HEAD" &&
		!r.locate(r.Folders, parsed.operands[0], false).Exists
	var losses []policy.Loss
	if movesHead || parsed.has("--hard") && revision != "" && revision != "HEAD" {
		losses = append(losses, policy.Loss{Path: r.Folders[0], Ref: "HEAD", NewTip: revision})
	}
	switch {
	case parsed.has("--hard"):
		r.discards(append(losses, r.inCheckout(changedFiles, revision)...)...)
	case parsed.has("--merge"):
		r.keeps(append(losses, r.inCheckout(policy.Staged, "")...)...)
	case parsed.has("--soft"):
		r.keeps(losses...)
	default:
		r.keeps(append(losses, r.inCheckout(policy.OnlyInIndex, "")...)...)
	}
}

func (r *programRun) gitClean(parsed arguments) {
	states := policy.Untracked
	switch {
	case parsed.has("-x"), r.acted: // An earlier command may have changed what is ignored.
		states |= policy.Ignored
	case parsed.has("-X"):
		states = policy.Ignored
	}
	if parsed.count("-f --force") > 1 {
		states |= policy.Repositories
	}
	// A pattern with "!" makes an ignored file an untracked one, and with -X a pattern adds to what goes.
	if patterns := joined(parsed.values("-e --exclude")); strings.Contains(patterns, "!") ||
		patterns != "" && parsed.has("-X") {
		states |= policy.Untracked | policy.Ignored
	}
	specs := parsed.operands
	if len(specs) == 0 {
		specs = []shell.Word{{Text: "."}}
	}
	var losses []policy.Loss
	for _, spec := range specs {
		losses = append(losses, r.inPathspec(spec, states, "")...)
	}
	for i := range losses {
		losses[i].Kind, losses[i].FromTop = policy.Deletes, parsed.has("-X")
		// A repository that is named goes whole.
		name := losses[i].Path
		if states&policy.Repositories != 0 && r.disk.Checkout(name) == name && r.disk.Checkout(r.Folders[0]) != name {
			losses[i].Only = 0
		}
	}
	r.discards(losses...)
}

// gitRestores judges checkout, restore and switch. Restoring named files takes a snapshot, and a folder may be risky.
func (r *programRun) gitRestores(subcommand string, parsed arguments, words []shell.Word) {
	staged := parsed.hasExactly("-S --staged --stage --stag --sta --st")
	if subcommand == "restore" && staged && !parsed.has("-W --worktree") {
		r.name += " --staged"
		r.keeps(r.inCheckout(policy.OnlyInIndex, "")...)
		return
	}
	// These move a branch that exists, or discard changes piece by piece.
	r.limitIf(policy.OpenEnded, parsed.has("-B -C -p --patch") || parsed.hasExactly("--force-create"))
	for _, branch := range parsed.values("-B -C") {
		r.losesRef("refs/heads/"+branch.Text, cmp.Or(parsed.operand(0), "HEAD"))
	}
	revision, paths := r.restored(subcommand, parsed, words)
	forced := subcommand != "restore" && parsed.has("-f --force --discard-changes")
	if len(paths) == 0 && forced {
		r.discards(r.inCheckout(changedFiles, revision)...)
	} else if len(paths) == 0 && parsed.has("-p --patch --pathspec-from-file") {
		r.keeps(r.inCheckout(changedFiles, revision)...)
	}
	states := policy.Modified
	if staged || revision != "" {
		states = changedFiles
	}
	var folders []policy.Loss
	r.keepsContent = true
	for _, file := range paths {
		place := r.locate(r.Folders, file, false)
		r.limit(policy.OpenEnded)
		r.changes([]shell.Word{file}, place.Folder)
		// Paths that are not known yet may be all that has changed.
		r.limitIf(policy.UnknownWord, file.FoundBelow || file.Text == foundFile)
		losses := r.inPathspec(file, states, revision)
		if r.isWholeFolder(file) || r.act.Limits&policy.UnknownWord != 0 {
			folders = append(folders, losses...)
		} else {
			r.keeps(losses...)
		}
	}
	if len(folders) > 0 {
		r.discards(folders...)
	}
}

// restored returns the revision that files are taken from, or "" for the index, and the paths that are restored.
func (r *programRun) restored(
	subcommand string, parsed arguments, words []shell.Word,
) (revision string, paths []shell.Word) {
	operands := parsed.operands
	dashes := indexOfWord(words, "--")
	switch {
	case subcommand == "restore":
		return joined(parsed.values("-s --source")), operands
	case len(operands) == 0, subcommand == "switch", parsed.hasExactly("-b -B --orphan"):
		return parsed.operand(0), nil
	case dashes >= 0 && len(words[dashes+1:]) >= len(operands):
		return "", operands
	case dashes >= 0:
		return operands[0].Text, words[dashes+1:]
	}
	// Without "--", the first operand is a branch unless it looks like a path.
	first := operands[0]
	isPath := r.isWholeFolder(first) || r.locate(r.Folders, first, false).Exists ||
		strings.ContainsAny(first.Text, "*?[")
	if isPath && !r.isBranch(first) {
		return "", operands
	}
	// An earlier command of the line may have deleted the branch.
	r.limitIf(policy.OpenEnded, isPath && r.changed)
	if first.Unknown && len(operands) == 1 {
		// "git checkout $X" mostly names a branch, but may name files.
		r.keeps(r.inCheckout(policy.Modified, "")...)
	}
	return first.Text, operands[1:]
}

func (r *programRun) isWholeFolder(spec shell.Word) bool {
	name := path.Base(cmp.Or(spec.Pattern, spec.Text))
	return r.locate(r.Folders, spec, false).Folder || match.Listed(". ./ :/", spec.Text) || match.Listed("* **", name)
}

// isBranch reports whether a word names a branch, which git prefers to a folder of the same name.
func (r *programRun) isBranch(word shell.Word) bool {
	return !slices.ContainsFunc(r.Folders, func(folder string) bool { return !r.disk.HasBranch(folder, word.Text) })
}

// gitRemoves judges "git rm", which deletes only tracked files and matches a pattern itself.
func (r *programRun) gitRemoves(parsed arguments) {
	for _, spec := range parsed.operands {
		r.enclose(func() { r.add(r.removal(spec, parsed.has("-r"))) })
		for _, loss := range r.inPathspec(spec, changedFiles, "") {
			loss.Kind = policy.Deletes
			r.keeps(loss)
		}
	}
}

func (r *programRun) gitBranch(parsed arguments) {
	for i, name := range parsed.operands {
		last := i == len(parsed.operands)-1
		switch {
		case name.Unknown || name.Text == foundFile:
			if parsed.has("-D -d --delete") {
				r.losesRef(policy.AnyBranch, "")
			}
		case parsed.has("-r --remotes"):
		case parsed.has("-D -d --delete"), last && parsed.has("-M -C"):
			r.losesRef("refs/heads/"+name.Text, "")
		case i == 0 && parsed.has("-f --force"):
			r.losesRef("refs/heads/"+name.Text, cmp.Or(parsed.operand(1), "HEAD"))
		}
	}
}

func (r *programRun) gitDropsStash(parsed arguments) {
	ref := cmp.Or(parsed.operand(1), "0")
	if match.IsNumber(ref) {
		ref = "stash@{" + ref + "}"
	}
	if parsed.operand(0) == "clear" || !strings.HasPrefix(ref, "stash@{") {
		ref = "refs/stash"
	}
	r.discards(policy.Loss{Path: r.Folders[0], Ref: ref})
}

// gitRemovesWorktree judges "git worktree remove". Even without force, that deletes ignored files.
func (r *programRun) gitRemovesWorktree(parsed arguments) {
	forced := parsed.has("-f --force")
	for _, worktree := range parsed.operands[1:] {
		place := r.locate(r.Folders, worktree, true)
		whole := policy.Loss{Kind: policy.Deletes, Path: place.Path}
		if place.Folder {
			r.keeps(whole)
		}
		// Git also takes the last part of a worktree's path for its name.
		unsaved := []policy.Loss{{Path: place.Path, Only: policy.Unsaved}}
		if forced && !worktree.Temporary && (!place.Folder || r.acted || r.disk.WouldLose(unsaved)) {
			r.markRisky(policy.DiscardsWork)
		}
	}
}
