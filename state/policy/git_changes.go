package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// gitChanges finds what a subcommand would lose or overwrite.
func (r *programRun) gitChanges(subcommand string, parsed arguments, words []Word) {
	first := parsed.operand(0)
	dryRun := parsed.hasExactly("-n --dry-run") && !parsed.has("--no-dry-run")
	switch subcommand {
	case "push":
		forced := slices.ContainsFunc(parsed.operands, func(w Word) bool { return matchesAny("+* :*", w.Text) })
		if (forced || parsed.has("-f --force --force-with-lease --mirror -d --delete --prune")) && !dryRun {
			r.markRisky(forcePush)
		}
		if listed("heroku dokku", first) && !dryRun {
			r.markRisky(deploys)
		}
	case "add":
		r.act.Strays = r.act.Strays || parsed.has("-f --force") && r.reachesSecrets(parsed.operands)
	case "fetch", "pull":
		// A forced refspec overwrites a local branch.
		r.act.Open = r.act.Open || slices.ContainsFunc(parsed.operands, func(w Word) bool {
			return strings.Contains(w.Text, ":") && (w.Text[0] == '+' || parsed.has("-f --force"))
		})
	case "reset", "read-tree", "checkout-index":
		if parsed.has("--hard") || parsed.has("--reset") && parsed.has("-u") || parsed.has("-f --force") && parsed.has("-a --all") {
			r.markRisky(discardsWork)
		}
	case "clean":
		if !dryRun {
			r.markRisky(discardsWork)
		}
	case "checkout", "restore", "switch":
		r.gitRestores(subcommand, parsed, words)
	case "rm":
		if !parsed.hasExactly("--cached") && !dryRun {
			r.deletes(parsed.operands, parsed.has("-r"))
		}
	case "mv":
		r.program = r.programNamed("mv")
		r.transfer(parsed, parsed.operands)
	case "branch", "tag":
		r.act.Open = r.act.Open || parsed.has("-D -M -C -f --force")
	case "stash", "worktree", "submodule", "bisect", "lfs":
		r.act.Open = r.act.Open || listed("remove foreach run", first) || subcommand == "lfs" && first == "push"
		// As in checkout, -B moves a branch that exists.
		r.act.Open = r.act.Open || subcommand == "worktree" && parsed.has("-B")
		if listed("clear drop", first) || listed("remove deinit update", first) && parsed.has("-f --force") {
			r.markRisky(discardsWork)
		}
		if at := slices.IndexFunc(words, func(w Word) bool { return listed("foreach run", w.Text) }); at >= 0 {
			_, code, _ := syntax{}.leading(nil, words[at+1:])
			r.encloseScript(joined(code), r.Folders)
		}
	case "filter-branch", "filter-repo":
		r.markRisky(discardsWork)
	case "reflog", "prune":
		if (subcommand == "prune" || listed("expire delete drop", first)) && !dryRun {
			r.markRisky(discardsWork)
		}
	case "gc", "update-ref":
		if parsed.has("--prune -d") {
			r.markRisky(discardsWork)
		}
	case "config":
		r.gitConfig(parsed)
	}
}

// reachesSecrets reports whether pathspecs may take in a secret file without naming it.
func (r *programRun) reachesSecrets(pathspecs []Word) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(w Word) bool {
		place := r.locate(r.Folders, w, true)
		return strings.ContainsAny(w.Text, "*?[:") || place.Folder && place.Inside && len(r.files.Secrets(place.Path)) > 0
	})
}

// gitRestores judges checkout, restore and switch. Restoring one file is open-ended, and a whole folder is risky.
func (r *programRun) gitRestores(subcommand string, parsed arguments, words []Word) {
	if subcommand == "restore" && parsed.hasExactly("-S --staged") && !parsed.has("-W --worktree") {
		r.name += " --staged"
		return
	}
	if subcommand != "restore" && parsed.has("-f --force --discard-changes") {
		r.markRisky(discardsWork)
	}
	// These move a branch that exists, or discard changes piece by piece.
	r.act.Open = r.act.Open || parsed.has("-B -C -p --patch") || parsed.hasExactly("--force-create")
	if subcommand == "switch" || parsed.hasExactly("-b -B --orphan") {
		return
	}
	paths, certain := parsed.operands, subcommand == "restore"
	if dashes := slices.IndexFunc(words, func(w Word) bool { return w.Text == "--" }); dashes >= 0 && !certain {
		paths, certain = words[dashes+1:], true
	}
	for i, file := range paths {
		place := r.locate(r.Folders, file, false)
		wholeFolder := place.Folder || listed(". ./ :/", file.Text) || listed("* **", path.Base(cmp.Or(file.Pattern, file.Text)))
		// Without "--", the first operand of checkout is a branch unless it looks like a path.
		if !certain && i == 0 && !wholeFolder && !place.Exists && !strings.ContainsAny(file.Text, "*?[") {
			continue
		}
		if !certain && i == 0 && r.isBranch(file) {
			// An earlier command of the line may have deleted the branch.
			r.act.Open = r.act.Open || r.changed
			continue
		}
		r.act.Open = true
		r.changes([]Word{file}, place.Folder)
		if wholeFolder {
			r.markRisky(discardsWork)
		}
	}
}

// isBranch reports whether a word names a branch, which git prefers to a folder of the same name.
func (r *programRun) isBranch(word Word) bool {
	return !slices.ContainsFunc(r.Folders, func(folder string) bool { return !r.files.HasBranch(folder, word.Text) })
}

// gitConfig treats git's config as a protected file, except for plain settings such as user.name.
func (r *programRun) gitConfig(parsed arguments) {
	operands := parsed.operands
	verb := parsed.operand(0)
	if listed("get list set unset edit", verb) {
		operands = operands[1:]
	}
	switch {
	case listed("get list", verb), parsed.hasExactly("-l --list --get --get-all --get-regexp --get-urlmatch"):
	case len(operands) < 2 && !listed("unset edit", verb) && !parsed.has("-e --edit --unset --unset-all --remove-section"):
	case parsed.has("--global --system") || len(operands) == 0 || !matchesAny(gitPlainSettings, strings.ToLower(operands[0].Text)):
		r.markRisky(editsProtected)
	}
}
