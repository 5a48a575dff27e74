package judge

import (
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
	dryRun := parsed.hasExactly("-n --dry-run --help") && !parsed.has("--no-dry-run")
	r.followBranches(subcommand, parsed)
	switch subcommand {
	case "push":
		if !dryRun {
			r.gitPush(parsed)
		}
	case "add":
		r.limitIf(policy.SecretFile, parsed.has("-f --force") && r.reachesSecrets(parsed.operands))
	case "fetch", "pull":
		// A forced refspec overwrites a local branch.
		r.limitIf(policy.OpenEnded, slices.ContainsFunc(parsed.operands, func(w shell.Word) bool {
			return strings.Contains(w.Text, ":") && (w.Text[0] == '+' || parsed.has("-f --force"))
		}))
	case "reset":
		r.gitReset(parsed)
	case "read-tree", "checkout-index":
		if parsed.has("--reset") && parsed.has("-u") || parsed.has("-f --force") && parsed.has("-a --all") {
			r.discards(r.inCheckout(changedFiles, first)...)
		}
	case "merge", "rebase", "cherry-pick", "revert", "am":
		if parsed.has("--abort --skip") {
			r.keeps(r.inCheckout(changedFiles, "")...)
		}
	case "apply":
		if parsed.has("-R --reverse") {
			r.keeps(r.inCheckout(changedFiles, "")...)
		}
	case "clean":
		if !dryRun {
			r.gitClean(parsed)
		}
	case "checkout", "restore", "switch":
		r.gitRestores(subcommand, parsed, words)
	case "rm":
		if !parsed.hasExactly("--cached") && !dryRun {
			r.gitRemoves(parsed)
		}
	case "mv":
		r.program = programs.Lookup("mv")
		r.transfer(parsed, parsed.operands)
	case "branch", "tag":
		r.limitIf(policy.OpenEnded, parsed.has("-D -M -C -f --force"))
		if subcommand == "branch" {
			r.gitBranch(parsed)
		}
	case "stash", "worktree", "submodule", "bisect", "lfs":
		r.limitIf(policy.OpenEnded, match.Listed("remove foreach run", first) || subcommand == "lfs" && first == "push")
		// As in checkout, -B moves a branch that exists.
		r.limitIf(policy.OpenEnded, subcommand == "worktree" && parsed.has("-B"))
		switch {
		case subcommand == "stash" && match.Listed("clear drop", first):
			r.gitDropsStash(parsed)
		case subcommand == "worktree" && first == "remove":
			r.gitRemovesWorktree(parsed)
		case match.Listed("deinit update", first) && parsed.has("-f --force"):
			r.markRisky(policy.DiscardsWork)
			r.keeps(r.inCheckout(policy.Unsaved, "")...)
		}
		if at := indexOfWord(words, "foreach run"); at >= 0 {
			_, code, _ := leading(programs.Syntax{}, nil, words[at+1:])
			r.acted = true // The command runs in other checkouts.
			r.encloseScript(joined(code), r.Folders)
		}
	case "filter-branch", "filter-repo":
		r.markRisky(policy.DiscardsWork)
		r.losesRef(policy.AnyBranch, "")
	case "reflog", "prune":
		if (subcommand == "prune" || match.Listed("expire delete drop", first)) && !dryRun {
			r.markRisky(policy.DiscardsWork)
		}
	case "gc", "update-ref":
		if subcommand == "update-ref" && first != "" {
			r.losesRef(first, parsed.operand(1))
		}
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
		return strings.ContainsAny(w.Text, "*?[:") ||
			place.Folder && place.Inside && len(r.disk.Secrets(place.Path)) > 0
	})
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
	case len(operands) < 2 && !match.Listed("unset edit", verb) &&
		!parsed.has("-e --edit --unset --unset-all --remove-section"):
	case parsed.has("--global --system") || len(operands) == 0 ||
		!match.Any(gitPlainSettings, strings.ToLower(operands[0].Text)):
		r.markRisky(policy.EditsProtected)
	}
}
