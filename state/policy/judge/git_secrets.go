package judge

import (
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// GitView is the content that a reading git command prints.
type GitView struct {
	Shows            GitShows
	Revisions, Paths []string
	// MaxCommits narrows a history to its newest commits. Zero is all.
	MaxCommits int
	// Untracked says that an earlier command may have added untracked files.
	Untracked bool
}

// GitShows is a kind of GitView.
type GitShows int

// What git grep, git diff, git show and git log -p print.
const (
	GitFiles GitShows = iota
	GitChanges
	GitCommits
	GitHistory
)

const (
	// gitSummaries replace a patch with names and numbers, unless one of gitPatches asks for both.
	gitSummaries = "--stat --shortstat --numstat --name-only --name-status --summary --raw -s --no-patch --quiet " +
		"--dirstat"
	gitPatches = "-p -u -U -c -L --patch --unified --cc --dd --patch-with-stat --patch-with-raw --word-diff " +
		"--color-words --diff-merges --remerge-diff --binary --check"
)

// checkGitOutput notes a reading git command that would print from a secret file that it does not name.
func (r *programRun) checkGitOutput(subcommand string, parsed arguments, words []shell.Word) {
	patch := parsed.hasExactly(gitPatches)
	view := GitView{Untracked: r.acted}
	var patterns []string
	switch subcommand {
	case "remote":
		printsURLs := parsed.has("-v --verbose") || parsed.operand(0) == "get-url"
		r.limitIf(policy.SecretFile, printsURLs && slices.ContainsFunc(r.Folders, r.disk.RemoteHasPassword))
		return
	case "grep":
		if parsed.hasExactly("-l -L -q --name-only --files-with-matches") {
			return
		}
		patterns = texts(parsed.values("-e"))
		if !parsed.has("-e -f") && len(parsed.operands) > 0 {
			patterns, parsed.operands = texts(parsed.operands[:1]), parsed.operands[1:]
		}
		if !parsed.only(searchSwitches+" -e -E -A -B -C") || parsed.has("-v") {
			patterns = nil
		}
	case "diff", "show", "range-diff":
		if parsed.hasExactly(gitSummaries) && !patch {
			return
		}
		view.Shows = map[string]GitShows{"diff": GitChanges, "show": GitCommits, "range-diff": GitHistory}[subcommand]
	case "diff-files", "diff-index", "diff-tree", "log", "reflog", "stash":
		if !patch {
			return
		}
		view.Shows = GitHistory
		if subcommand == "diff-files" || subcommand == "diff-index" {
			view.Shows = GitChanges
		}
	default:
		return
	}
	r.selectView(&view, subcommand, parsed, words)
	for _, folder := range r.Folders {
		r.limitIf(policy.SecretFile, r.anyPrinted(r.disk.GitSecrets(folder, view), patterns))
	}
}

// selectView tells revisions from paths as git does: by "--", or else by what is on the disk.
func (r *programRun) selectView(view *GitView, subcommand string, parsed arguments, words []shell.Word) {
	firstPath := len(parsed.operands)
	if dashes := indexOfWord(words, "--"); dashes >= 0 {
		firstPath -= len(words) - dashes - 1
	}
	for i, operand := range parsed.operands {
		isPattern := strings.HasPrefix(operand.Text, ":") || strings.Contains(operand.Text, "*")
		if i >= firstPath || isPattern || r.locate(r.Folders, operand, false).Exists && !r.isBranch(operand) {
			view.Paths = append(view.Paths, operand.Text)
		} else if !strings.HasPrefix(operand.Text, "-") {
			view.Revisions = append(view.Revisions, operand.Text)
		}
	}
	for _, word := range words {
		if count, isCount := strings.CutPrefix(word.Text, "-"); isCount && match.IsNumber(count) &&
			view.Shows >= GitCommits {
			view.MaxCommits, _ = strconv.Atoi(count) // Too large a number is all.
		}
	}
	if counts := parsed.values("-n --max-count"); len(counts) == 1 && view.Shows >= GitCommits {
		view.MaxCommits, _ = strconv.Atoi(counts[0].Text)
	}
	if view.Shows == GitCommits && view.MaxCommits > 0 {
		view.Shows = GitHistory // "git show -3" walks.
	}
	// A filter picks other commits than the newest.
	if parsed.has("-S -G --grep --author --since --until --before --after --skip --follow --no-merges --diff-filter") {
		view.MaxCommits = 0
	}
	switch {
	case subcommand == "stash":
		view.Revisions, view.MaxCommits, view.Shows = []string{"--reflog", "^HEAD"}, 0, GitHistory
	case subcommand == "reflog" || parsed.has("--all --branches --remotes --tags -g --walk-reflogs --reflog"):
		view.Revisions, view.MaxCommits, view.Shows = []string{"--all", "--reflog"}, 0, GitHistory
	}
}
