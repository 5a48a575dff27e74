package policy

import (
	"slices"
	"strings"
)

// git judges git, whose subcommands range from reading to the risky.
func (r *programRun) git() {
	options, rest, _ := r.program.leading(nil, r.args)
	global := arguments{options: options}
	for _, folder := range global.values("-C") {
		r.enter(folder)
	}
	r.act.Strays = r.act.Strays || !global.only(gitPlainOptions)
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
	parsed := s.parse(words)
	r.name += " " + spell(subcommand)
	r.reads = gitOnlyReads(subcommand, parsed, words)
	r.checkGitArguments(s, parsed, rest)
	if subcommand == "ls-files" && len(parsed.operands) == 0 && parsed.only("-z") {
		r.output.listing = []Word{{Text: ".", foundBelow: true}}
	}
	r.gitAlias(global.values("-c"), rest)
	switch {
	case parsed.has(gitUnsafeOptions) && !parsed.onlyWhole(gitUnsafeOptions, gitLookalikes),
		subcommand == "grep" && parsed.has("-O --untracked --no-exclude-standard"),
		subcommand == "rebase" && parsed.has("-x"):
		r.act.Strays = true
		r.changes(parsed.values("--output"), false)
		for _, code := range parsed.values("--exec -x") {
			r.encloseScript(code.Text, r.Folders)
		}
	case r.reads:
	case !listed(gitGrantable, subcommand):
		r.act.Open = true
	case listed("stash worktree submodule bisect lfs", subcommand) && parsed.operand(0) != "":
		r.name += " " + spell(parsed.operand(0))
	}
	if !r.reads {
		r.gitChanges(subcommand, parsed, words)
		r.checkedOut = r.checkedOut || !listed("add commit branch tag fetch push init mv rm ls-remote", subcommand)
	}
}

// gitAlias judges what an alias stands for, if the command itself defines it.
func (r *programRun) gitAlias(settings, words []Word) {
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

func (r *programRun) checkGitArguments(s syntax, parsed arguments, words []Word) {
	for i, operand := range parsed.operands {
		// ":!x" leaves a path out, and the first operand of grep is its pattern.
		if matchesAny(":!* :^* :(exclude)*", operand.Text) || i == 0 && words[0].Text == "grep" && !parsed.has("-e -f") {
			continue
		}
		r.checkWord(operand)
	}
	// A quoted message may come from anywhere, since git only stores it.
	words = slices.Clone(words)
	for i := 1; i < len(words); i++ {
		if words[i].Quoted && listed("-m -am --message", words[i-1].Text) && listed(s.text, "-m") {
			words[i] = Word{}
		}
	}
	r.checkOptions(s, parsed, words)
}

func gitSyntax(subcommand string) syntax {
	switch subcommand {
	case "commit", "merge", "stash", "notes":
		return syntax{text: "-m --message"}
	case "tag":
		return syntax{text: "-m --message --format --sort"}
	case "branch":
		return syntax{text: "--format --sort"}
	case "log", "show", "shortlog", "rev-list":
		return syntax{text: "-S -G --grep --author --since --until"}
	case "grep":
		return syntax{text: "-e -A -B -C"}
	case "push":
		return syntax{text: "-o --push-option"}
	case "clean":
		return syntax{text: "-e --exclude"}
	case "rebase":
		return syntax{text: "-x --exec"}
	case "checkout", "switch":
		return syntax{text: "-b -B -c -C"}
	case "restore":
		return syntax{text: "-s --source"}
	}
	return syntax{}
}

func gitOnlyReads(subcommand string, parsed arguments, words []Word) bool {
	switch first := parsed.operand(0); subcommand {
	case "branch", "tag":
		// An operand is a name to create, unless an option makes it a filter.
		return parsed.only(gitListingOptions+" "+gitFilterOptions) && (first == "" || parsed.hasExactly(gitFilterOptions))
	case "stash":
		// After an option, "list" is a file to stash.
		return listed("list show", first) && words[0].Text == first
	case "worktree":
		return first == "list"
	case "submodule":
		return first == "status"
	case "remote":
		return first == "" || first == "get-url"
	case "reflog":
		return first == "" || listed("show HEAD", first)
	}
	return listed(gitReading, subcommand)
}
