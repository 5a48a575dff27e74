package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// git judges git, whose subcommands range from reading to the risky.
func (r *run) git() {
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
	r.checkGitArguments(s, parsed, rest)
	r.reads = gitOnlyReads(subcommand, parsed, words)
	if subcommand == "ls-files" && len(parsed.operands) == 0 && parsed.only("-z") {
		r.output.listing = Word{Text: ".", sweeps: true}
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
func (r *run) gitAlias(settings, words []Word) {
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

// onlyWhole reports whether every option that abbreviates one of a list is really an option of its own.
func (a arguments) onlyWhole(list, whole string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return o.is(list) && !listed(whole, o.name) })
}

func (r *run) checkGitArguments(s syntax, parsed arguments, words []Word) {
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

// gitChanges finds what a subcommand would lose or overwrite.
func (r *run) gitChanges(subcommand string, parsed arguments, words []Word) {
	first := parsed.operand(0)
	rehearsal := parsed.hasExactly("-n --dry-run") && !parsed.has("--no-dry-run")
	switch subcommand {
	case "push":
		forced := slices.ContainsFunc(parsed.operands, func(w Word) bool { return matchesAny("+* :*", w.Text) })
		if (forced || parsed.has("-f --force --force-with-lease --mirror -d --delete --prune")) && !rehearsal {
			r.risk(forcePush)
		}
		if listed("heroku dokku", first) && !rehearsal {
			r.risk(deploys)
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
			r.risk(discardsWork)
		}
	case "clean":
		if !rehearsal {
			r.risk(discardsWork)
		}
	case "checkout", "restore", "switch":
		r.gitRestores(subcommand, parsed, words)
	case "rm":
		if !parsed.hasExactly("--cached") && !rehearsal {
			r.deletes(parsed.operands, parsed.has("-r"))
		}
	case "mv":
		r.program = r.find("mv")
		r.transfer(parsed, parsed.operands)
	case "branch", "tag":
		r.act.Open = r.act.Open || parsed.has("-D -M -C -f --force")
	case "stash", "worktree", "submodule", "bisect", "lfs":
		r.act.Open = r.act.Open || listed("remove foreach run push", first) && (subcommand != "stash" || first != "push")
		if listed("clear drop", first) || listed("remove deinit update", first) && parsed.has("-f --force") {
			r.risk(discardsWork)
		}
		if at := slices.IndexFunc(words, func(w Word) bool { return listed("foreach run", w.Text) }); at >= 0 {
			_, code, _ := syntax{}.leading(nil, words[at+1:])
			r.encloseScript(joined(code), r.Folders)
		}
	case "reflog", "filter-branch", "filter-repo", "prune":
		if subcommand != "reflog" || listed("expire delete drop", first) {
			r.risk(discardsWork)
		}
	case "gc", "update-ref":
		if parsed.has("--prune -d") {
			r.risk(discardsWork)
		}
	case "config":
		r.gitConfig(parsed)
	}
}

// reachesSecrets reports whether pathspecs may take in a secret file without naming it.
func (r *run) reachesSecrets(pathspecs []Word) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(w Word) bool {
		place := r.locate(r.Folders, w, true)
		return strings.ContainsAny(w.Text, "*?[:") || place.Folder && place.Inside && len(r.files.Secrets(place.Path)) > 0
	})
}

// gitRestores judges checkout, restore and switch. Restoring one file is open-ended, and a whole folder is risky.
func (r *run) gitRestores(subcommand string, parsed arguments, words []Word) {
	if subcommand == "restore" && parsed.hasExactly("-S --staged") && !parsed.has("-W --worktree") {
		r.name += " --staged"
		return
	}
	if subcommand != "restore" && parsed.has("-f --force --discard-changes") {
		r.risk(discardsWork)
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
		r.act.Open = true
		r.changes([]Word{file}, place.Folder)
		if wholeFolder {
			r.risk(discardsWork)
		}
	}
}

// gitConfig lets plain settings be changed, since git's config is a protected file.
func (r *run) gitConfig(parsed arguments) {
	operands := parsed.operands
	verb := parsed.operand(0)
	if listed("get list set unset edit", verb) {
		operands = operands[1:]
	}
	switch {
	case listed("get list", verb), parsed.hasExactly("-l --list --get --get-all --get-regexp --get-urlmatch"):
	case len(operands) < 2 && !listed("unset edit", verb) && !parsed.has("-e --edit --unset --unset-all --remove-section"):
	case parsed.has("--global --system") || len(operands) == 0 || !matchesAny(gitPlainSettings, strings.ToLower(operands[0].Text)):
		r.risk(editsProtected)
	}
}
