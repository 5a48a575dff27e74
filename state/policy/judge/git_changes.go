package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// gitChanges finds what a subcommand would lose or overwrite.
func (r *programRun) gitChanges(subcommand string, parsed arguments, words []shell.Word) {
	first := parsed.operand(0)
	dryRun := parsed.hasExactly("-n --dry-run") && !parsed.has("--no-dry-run")
	switch subcommand {
	case "push":
		forced := slices.ContainsFunc(parsed.operands, func(w shell.Word) bool { return match.Any("+* :*", w.Text) })
		if (forced || parsed.has("-f --force --force-with-lease --mirror -d --delete --prune")) && !dryRun {
			r.markRisky(policy.ForcePush)
		}
		if match.Listed("heroku dokku", first) && !dryRun {
			r.markRisky(policy.Deploys)
		}
	case "add":
		r.limitIf(policy.SecretFile, parsed.has("-f --force") && r.reachesSecrets(parsed.operands))
	case "fetch", "pull":
		// A forced refspec overwrites a local branch.
		r.limitIf(policy.OpenEnded, slices.ContainsFunc(parsed.operands, func(w shell.Word) bool {
			return strings.Contains(w.Text, ":") && (w.Text[0] == '+' || parsed.has("-f --force"))
		}))
	case "reset", "read-tree", "checkout-index":
		if parsed.has("--hard") || parsed.has("--reset") && parsed.has("-u") || parsed.has("-f --force") && parsed.has("-a --all") {
			r.markRisky(policy.DiscardsWork)
		}
	case "clean":
		if !dryRun {
			r.markRisky(policy.DiscardsWork)
		}
	case "checkout", "restore", "switch":
		r.gitRestores(subcommand, parsed, words)
	case "rm":
		if !parsed.hasExactly("--cached") && !dryRun {
			r.deletes(parsed.operands, parsed.has("-r"))
		}
	case "mv":
		r.program = programs.Lookup("mv")
		r.transfer(parsed, parsed.operands)
	case "branch", "tag":
		r.limitIf(policy.OpenEnded, parsed.has("-D -M -C -f --force"))
	case "stash", "worktree", "submodule", "bisect", "lfs":
		r.limitIf(policy.OpenEnded, match.Listed("remove foreach run", first) || subcommand == "lfs" && first == "push")
		// As in checkout, -B moves a branch that exists.
		r.limitIf(policy.OpenEnded, subcommand == "worktree" && parsed.has("-B"))
		if match.Listed("clear drop", first) || match.Listed("remove deinit update", first) && parsed.has("-f --force") {
			r.markRisky(policy.DiscardsWork)
		}
		if at := slices.IndexFunc(words, func(w shell.Word) bool { return match.Listed("foreach run", w.Text) }); at >= 0 {
			_, code, _ := leading(programs.Syntax{}, nil, words[at+1:])
			r.encloseScript(joined(code), r.Folders)
		}
	case "filter-branch", "filter-repo":
		r.markRisky(policy.DiscardsWork)
	case "reflog", "prune":
		if (subcommand == "prune" || match.Listed("expire delete drop", first)) && !dryRun {
			r.markRisky(policy.DiscardsWork)
		}
	case "gc", "update-ref":
		prunes := parsed.has("--prune") && !match.Listed("never false", joined(parsed.values("--prune")))
		if prunes || parsed.has("-d") {
			r.markRisky(policy.DiscardsWork)
		}
	case "config":
		r.gitConfig(parsed)
	}
}

// reachesSecrets reports whether pathspecs may take in a secret file without naming it.
func (r *programRun) reachesSecrets(pathspecs []shell.Word) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(w shell.Word) bool {
		place := r.locate(r.Folders, w, true)
		return strings.ContainsAny(w.Text, "*?[:") || place.Folder && place.Inside && len(r.disk.Secrets(place.Path)) > 0
	})
}

// gitRestores judges checkout, restore and switch. Restoring one file is open-ended, and a whole folder is risky.
func (r *programRun) gitRestores(subcommand string, parsed arguments, words []shell.Word) {
	if subcommand == "restore" && parsed.hasExactly("-S --staged --stage --stag --sta --st") && !parsed.has("-W --worktree") {
		r.name += " --staged"
		return
	}
	if subcommand != "restore" && parsed.has("-f --force --discard-changes") {
		r.markRisky(policy.DiscardsWork)
	}
	// These move a branch that exists, or discard changes piece by piece.
	r.limitIf(policy.OpenEnded, parsed.has("-B -C -p --patch") || parsed.hasExactly("--force-create"))
	if subcommand == "switch" || parsed.hasExactly("-b -B --orphan") {
		return
	}
	paths, certain := parsed.operands, subcommand == "restore"
	if dashes := slices.IndexFunc(words, func(w shell.Word) bool { return w.Text == "--" }); dashes >= 0 && !certain {
		paths, certain = words[dashes+1:], true
	}
	for i, file := range paths {
		place := r.locate(r.Folders, file, false)
		wholeFolder := place.Folder || match.Listed(". ./ :/", file.Text) || match.Listed("* **", path.Base(cmp.Or(file.Pattern, file.Text)))
		// Paths that are not known yet may be all that has changed.
		wholeFolder = wholeFolder || file.FoundBelow || (certain || i > 0) && (file.Unknown || file.Text == foundFile)
		// Without "--", the first operand of checkout is a branch unless it looks like a path.
		if !certain && i == 0 && !wholeFolder && !place.Exists && !strings.ContainsAny(file.Text, "*?[") {
			continue
		}
		if !certain && i == 0 && r.isBranch(file) {
			// An earlier command of the line may have deleted the branch.
			r.limitIf(policy.OpenEnded, r.changed)
			continue
		}
		r.limit(policy.OpenEnded)
		r.changes([]shell.Word{file}, place.Folder)
		if wholeFolder {
			r.markRisky(policy.DiscardsWork)
		}
	}
}

// isBranch reports whether a word names a branch, which git prefers to a folder of the same name.
func (r *programRun) isBranch(word shell.Word) bool {
	return !slices.ContainsFunc(r.Folders, func(folder string) bool { return !r.disk.HasBranch(folder, word.Text) })
}

// gitConfig treats git's config as a protected file, except for plain settings such as user.name.
func (r *programRun) gitConfig(parsed arguments) {
	operands := parsed.operands
	verb := parsed.operand(0)
	if match.Listed("get list set unset edit", verb) {
		operands = operands[1:]
	}
	switch {
	case match.Listed("get list", verb), parsed.hasExactly("-l --list --get --get-all --get-regexp --get-urlmatch"):
	case len(operands) < 2 && !match.Listed("unset edit", verb) && !parsed.has("-e --edit --unset --unset-all --remove-section"):
	case parsed.has("--global --system") || len(operands) == 0 || !match.Any(gitPlainSettings, strings.ToLower(operands[0].Text)):
		r.markRisky(policy.EditsProtected)
	}
}
