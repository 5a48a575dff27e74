package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// git judges git, whose subcommands range from reading to the risky.
func (r *programRun) git() {
	options, rest, _ := leading(r.program.Syntax, nil, r.args)
	global := arguments{options: options}
	for _, folder := range global.values("-C") {
		r.enter(folder)
	}
	r.limitIf(policy.UnsafeOption, !global.only(gitPlainOptions))
	for _, word := range r.args[:len(r.args)-len(rest)] {
		if word.Unknown {
			r.checkPath(word)
		}
	}
	if len(rest) == 0 {
		r.reads = true
		return
	}
	subcommand, words := rest[0].Text, rest[1:]
	s := gitSyntax(subcommand)
	parsed := parse(s, words)
	r.name += " " + quoteWord(subcommand)
	r.reads = gitOnlyReads(subcommand, parsed, words)
	r.onlyRecords = subcommand == "add" || subcommand == "commit"
	r.checkGitArguments(s, parsed, rest)
	if subcommand == "ls-files" && len(parsed.operands) == 0 && parsed.only("-z") {
		r.output.Listing = []shell.Word{{Text: ".", FoundBelow: true}}
	}
	r.gitAlias(global.values("-c"), rest)
	switch {
	case parsed.has(gitUnsafeOptions) && !parsed.onlyWhole(gitUnsafeOptions, gitLookalikes),
		subcommand == "grep" && parsed.has("-O --untracked --no-exclude-standard"),
		subcommand == "rebase" && parsed.has("-x"):
		r.limit(policy.UnsafeOption)
		r.changes(parsed.values("--output"), false)
		for _, code := range parsed.values("--exec -x") {
			r.encloseScript(code.Text, r.Folders)
		}
	case r.reads:
		r.checkGitOutput(subcommand, parsed, words)
	case !match.Listed(gitGrantable, subcommand):
		r.limit(policy.OpenEnded)
	case match.Listed("stash worktree submodule bisect lfs", subcommand) && parsed.operand(0) != "":
		r.name += " " + quoteWord(parsed.operand(0))
	}
	if !r.reads {
		r.gitChanges(subcommand, parsed, words)
		r.checkedOut = r.checkedOut ||
			!match.Listed("add commit branch tag fetch push init mv rm ls-remote", subcommand)
	}
}

// gitAlias judges what an alias stands for, if the command itself defines it.
func (r *programRun) gitAlias(settings, words []shell.Word) {
	for _, setting := range settings {
		if code, found := strings.CutPrefix(setting.Text, "alias."+words[0].Text+"="); found {
			code, isShell := strings.CutPrefix(code, "!")
			if !isShell {
				code = "git " + code
			}
			r.encloseScript(code+" "+joined(words[1:]), r.Folders)
		}
	}
}

func (r *programRun) checkGitArguments(s programs.Syntax, parsed arguments, words []shell.Word) {
	for i, operand := range parsed.operands {
		// ":!x" leaves a path out, and the first operand of grep is its pattern.
		if match.Any(":!* :^* :(exclude)*", operand.Text) || i == 0 && words[0].Text == "grep" && !parsed.has("-e -f") {
			continue
		}
		r.checkWord(operand)
	}
	// A quoted message may come from anywhere, since git only stores it.
	words = slices.Clone(words)
	for i := 1; i < len(words); i++ {
		if words[i].Quoted && match.Listed("-m -am --message", words[i-1].Text) && match.Listed(s.Text, "-m") {
			words[i] = shell.Word{}
		}
	}
	r.checkOptions(s, parsed, words)
}

func gitSyntax(subcommand string) programs.Syntax {
	switch subcommand {
	case "commit", "merge", "stash", "notes":
		return programs.Syntax{Text: "-m --message"}
	case "tag":
		return programs.Syntax{Text: "-m --message --format --sort"}
	case "branch":
		return programs.Syntax{Text: "--format --sort"}
	case "log", "show", "rev-list":
		return programs.Syntax{Text: "-S -G -n --max-count --grep --author --since --until"}
	case "shortlog":
		return programs.Syntax{Text: "--grep --author --since --until"}
	case "grep":
		return programs.Syntax{Text: "-e -A -B -C"}
	case "push":
		return programs.Syntax{Text: "-o --push-option --repo"}
	case "clean":
		return programs.Syntax{Text: "-e --exclude"}
	case "rebase":
		return programs.Syntax{Text: "-x --exec"}
	case "checkout", "switch":
		return programs.Syntax{Text: "-b -B -c -C"}
	case "restore":
		return programs.Syntax{Text: "-s --source"}
	}
	return programs.Syntax{}
}

func gitOnlyReads(subcommand string, parsed arguments, words []shell.Word) bool {
	switch first := parsed.operand(0); subcommand {
	case "branch", "tag":
		// An operand is a name to create, unless an option makes it a filter.
		return parsed.only(gitListingOptions+" "+gitFilterOptions) &&
			(first == "" || parsed.hasExactly(gitFilterOptions))
	case "stash":
		// After an option, "list" is a file to stash.
		return match.Listed("list show", first) && words[0].Text == first
	case "worktree":
		return first == "list"
	case "submodule":
		return first == "status"
	case "remote":
		return first == "" || first == "get-url"
	case "reflog":
		return first == "" || match.Listed("show HEAD", first)
	}
	return match.Listed(gitReading, subcommand)
}
