package policy

import (
	"slices"
	"strings"
)

// tool judges a program that is granted by its name and subcommand. That is any program that no table lists.
func (r *programRun) tool() {
	p := r.program
	parsed := p.parse(r.args)
	r.act.Open = r.act.Open || p.open
	// An unlisted program may be risky by its own name, as deploy.sh is.
	names := []string{r.base}
	if p.kind != unlisted {
		names = nil
	}
	named := r.subcommand(parsed)
	if listed("gh glab", r.base) && parsed.operand(0) == "api" {
		// An endpoint is no subcommand.
		named = named[:1]
	}
	if delegated := r.checkPhrases(parsed); delegated {
		return
	}
	if r.name += spellAll(named); len(named) == 0 && p.kind == subcommands {
		// "npm" alone would read as all of npm.
		r.name += spellAll(r.args)
	}
	r.checkArguments(p.syntax, r.args)
	r.act.Open = r.act.Open || slices.ContainsFunc(named, func(w Word) bool { return matchesAny(deletingVerbs, w.Text) })
	r.act.Strays = r.act.Strays || parsed.has(p.unsafe) || r.holdsCode() || slices.ContainsFunc(r.args, func(w Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		return isOption(name) && (changesProgram(option{name: name}) || strings.HasPrefix(name, "-Dexec."))
	})
	r.changes(append(parsed.values(p.output), r.protectedOutputs(parsed)...), false)
	if risk := riskByName(p, append(names, texts(named)...), parsed); risk != "" {
		if r.act.Open = true; !isDryRun(parsed) {
			r.markRisky(risk)
		}
	}
	// Many tools have a subcommand that takes SQL.
	if slices.ContainsFunc(parsed.operands, func(w Word) bool { return listed(sqlVerbs, w.Text) }) {
		r.checkSQL()
	}
	if p.kind == unlisted || p.mayRunOthers {
		r.findCommand()
	}
	r.checkSpecialCases(parsed)
	r.markRisky(p.risk)
}

// checkSpecialCases judges what the tables cannot express.
func (r *programRun) checkSpecialCases(parsed arguments) {
	switch r.base {
	case "gh", "glab":
		r.github(parsed)
	case "apply_patch":
		r.appliesPatch()
	case "proceed-mcp":
		if command := strings.Join(texts(parsed.operands[:min(2, len(parsed.operands))]), "/"); !matchesAny(ourHarmlessCommands, command+"/") && !isDryRun(parsed) {
			r.markRisky(administers)
		}
	case "pkill", "killall", "taskkill", "systemctl", "launchctl", "schtasks", "kill":
		if strings.Contains(joined(r.args), "proceed") && !matchesAny("status show cat list* print is-*", parsed.operand(0)) {
			r.markRisky(administers)
		}
		if r.base == "kill" && len(r.args) > 1 && r.args[len(r.args)-1].Text == "-1" {
			r.markRisky(harmsSystem)
		}
	case "iex", "invoke-expression":
		r.runsInput(false)
		if matchesAny("*downloadstring* *iwr* *irm* *invoke-web* *invoke-rest*", strings.ToLower(r.Text)) {
			r.markRisky(runsDownload)
		}
	case "turbo", "nx", "tox", "nox":
		r.checkFurtherTasks(parsed)
	case "cargo":
		if parsed.operand(0) == "run" && !isDryRun(parsed) {
			r.markRisky(riskByName(r.program, texts(parsed.values("--bin")), parsed))
		}
	case "deno", "bun":
		if hostOf(parsed.operand(0)) != "" || parsed.operand(0) == "run" && hostOf(parsed.operand(1)) != "" {
			r.markRisky(runsDownload)
		}
	}
}

// checkFurtherTasks reads the names of tasks that a grant would take for arguments, as in "turbo run build deploy".
func (r *programRun) checkFurtherTasks(parsed arguments) {
	// Other subcommands of nx are followed by a project.
	if isDryRun(parsed) || r.base == "nx" && !listed("run-many affected", parsed.operand(0)) {
		return
	}
	for _, word := range append(parsed.values("-e -t --targets"), parsed.operands...) {
		for task := range strings.SplitSeq(word.Text, ",") {
			if mayBeSubcommand(task) {
				r.markRisky(riskByName(r.program, []string{task}, parsed))
			}
		}
	}
}

// isDryRun reports whether a command only says what it would do.
func isDryRun(parsed arguments) bool {
	return slices.ContainsFunc(parsed.options, func(o option) bool {
		return listed("--help -help --dry-run --dryrun --what-if", o.name) && !listed("false none 0", o.value.Text)
	}) || parsed.operand(0) == "help" || parsed.operand(2) == "help"
}

// changesProgram reports whether an option's name suggests that it runs something else, or acts on the whole machine.
func changesProgram(o option) bool {
	return matchesAny(runningOptions, strings.TrimLeft(strings.ToLower(o.name), "-"))
}

// holdsCode reports whether -e or -c is followed by what looks like code.
func (r *programRun) holdsCode() bool {
	for i, word := range r.args[:max(len(r.args)-1, 0)] {
		if listed("-e -c", word.Text) && !listed(r.program.text, word.Text) && strings.ContainsAny(r.args[i+1].Text, " \n(;") {
			return true
		}
	}
	return false
}

// maxWrapperWords is how far into a command another one is looked for.
const maxWrapperWords = 32

// findCommand looks for a known program among the arguments, since any program may be a wrapper.
func (r *programRun) findCommand() {
	for i, word := range r.args[:min(len(r.args), maxWrapperWords)] {
		if !r.program.open && matchesAny(readOnlyVerbs, word.Text) {
			return
		}
		if !madeOf(word.Text, "-_./") || isOption(word.Text) {
			continue
		}
		found := r.programNamed(baseName(word.Text))
		if found == &unlistedProgram || found.kind == reader || found.kind == builtin || listed(commonWords, word.Text) {
			continue
		}
		// A name at the very end is more likely an argument, as in "install terraform", but not in "yarn release-it".
		if i+1 < len(r.args) || r.Input.Fetched || found.risk == publishes && (i == 0 || r.args[i-1].Text == "run") {
			c := r.inner(r.args[i:])
			if len(c.Words) > 1 && c.Words[1].Text == "--" && i > 0 && r.args[i-1].Text == "run" {
				// In "npm run prisma -- db push", the dashes are npm's.
				c.Words = slices.Delete(slices.Clone(c.Words), 1, 2)
			}
			c.Variables = nil
			if r.encloseRun(c).idle {
				r.act.Open = true
			}
		}
		return
	}
}
