package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// tool judges a program that is granted by its name and subcommand. That is any program that no table lists.
func (r *programRun) tool() {
	p := r.program
	parsed := parse(p.Syntax, r.args)
	r.act.ExactOnly = r.act.ExactOnly || p.ExactOnly
	// An unlisted program may be risky by its own name, as deploy.sh is.
	names := []string{r.base}
	if p.Kind != programs.Unlisted {
		names = nil
	}
	named := r.subcommand(parsed)
	if match.Listed("gh glab", r.base) && parsed.operand(0) == "api" {
		// An endpoint is no subcommand.
		named = named[:1]
	}
	if delegated := r.checkPhrases(parsed); delegated {
		return
	}
	if r.name += spellAll(named); len(named) == 0 && p.Kind == programs.Subcommands {
		// "npm" alone would read as all of npm.
		r.name += spellAll(r.args)
	}
	r.checkArguments(p.Syntax, r.args)
	r.act.ExactOnly = r.act.ExactOnly || slices.ContainsFunc(named, func(w shell.Word) bool { return match.Any(deletingVerbs, w.Text) })
	r.act.ExceedsName = r.act.ExceedsName || parsed.has(p.Unsafe) || r.holdsCode() || slices.ContainsFunc(r.args, func(w shell.Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		return match.IsOption(name) && (changesProgram(option{name: name}) || strings.HasPrefix(name, "-Dexec."))
	})
	r.changes(append(parsed.values(p.Output), r.protectedOutputs(parsed)...), false)
	if risk := riskByName(p, append(names, texts(named)...), parsed); risk != "" {
		if r.act.ExactOnly = true; !isDryRun(parsed) {
			r.markRisky(risk)
		}
	}
	// Many tools have a subcommand that takes SQL.
	if slices.ContainsFunc(parsed.operands, func(w shell.Word) bool { return match.Listed(sqlVerbs, w.Text) }) {
		r.checkSQL()
	}
	if p.Kind == programs.Unlisted || p.MayRunOthers {
		r.findCommand()
	}
	r.checkSpecialCases(parsed)
	r.markRisky(p.Risk)
}

// checkSpecialCases judges what the tables cannot express.
func (r *programRun) checkSpecialCases(parsed arguments) {
	switch r.base {
	case "gh", "glab":
		r.github(parsed)
	case "apply_patch":
		r.appliesPatch()
	case "proceed-mcp":
		if command := strings.Join(texts(parsed.operands[:min(2, len(parsed.operands))]), "/"); !match.Any(ourHarmlessCommands, command+"/") && !isDryRun(parsed) {
			r.markRisky(policy.Administers)
		}
	case "pkill", "killall", "taskkill", "systemctl", "launchctl", "schtasks", "kill":
		if strings.Contains(joined(r.args), "proceed") && !match.Any("status show cat list* print is-*", parsed.operand(0)) {
			r.markRisky(policy.Administers)
		}
		if r.base == "kill" && len(r.args) > 1 && r.args[len(r.args)-1].Text == "-1" {
			r.markRisky(policy.HarmsSystem)
		}
	case "iex", "invoke-expression":
		r.runsInput(false)
		if match.Any("*downloadstring* *iwr* *irm* *invoke-web* *invoke-rest*", strings.ToLower(r.Text)) {
			r.markRisky(policy.RunsDownload)
		}
	case "turbo", "nx", "tox", "nox":
		r.checkFurtherTasks(parsed)
	case "cargo":
		if parsed.operand(0) == "run" && !isDryRun(parsed) {
			r.markRisky(riskByName(r.program, texts(parsed.values("--bin")), parsed))
		}
	case "deno", "bun":
		if hostOf(parsed.operand(0)) != "" || parsed.operand(0) == "run" && hostOf(parsed.operand(1)) != "" {
			r.markRisky(policy.RunsDownload)
		}
	}
}

// checkFurtherTasks reads the names of tasks that a grant would take for arguments, as in "turbo run build deploy".
func (r *programRun) checkFurtherTasks(parsed arguments) {
	// Other subcommands of nx are followed by a project.
	if isDryRun(parsed) || r.base == "nx" && !match.Listed("run-many affected", parsed.operand(0)) {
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
		return match.Listed("--help -help --dry-run --dryrun --what-if", o.name) && !match.Listed("false none 0", o.value.Text)
	}) || parsed.operand(0) == "help" || parsed.operand(2) == "help"
}

// changesProgram reports whether an option's name suggests that it runs something else, or acts on the whole machine.
func changesProgram(o option) bool {
	return match.Any(runningOptions, strings.TrimLeft(strings.ToLower(o.name), "-"))
}

// holdsCode reports whether -e or -c is followed by what looks like code.
func (r *programRun) holdsCode() bool {
	for i, word := range r.args[:max(len(r.args)-1, 0)] {
		if match.Listed("-e -c", word.Text) && !match.Listed(r.program.Text, word.Text) && strings.ContainsAny(r.args[i+1].Text, " \n(;") {
			return true
		}
	}
	return false
}

// findCommand looks for a known program among the arguments, since any program may be a wrapper.
func (r *programRun) findCommand() {
	for i, word := range r.args[:min(len(r.args), programs.MaxWrapperWords)] {
		if !r.program.ExactOnly && match.Any(programs.ReadOnlyVerbs, word.Text) {
			return
		}
		if !match.MadeOf(word.Text, "-_./") || match.IsOption(word.Text) {
			continue
		}
		found := r.programNamed(programs.BaseName(word.Text))
		if found == &programs.UnlistedProgram || found.Kind == programs.Reader || found.Kind == programs.Builtin || match.Listed(commonWords, word.Text) {
			continue
		}
		// A name at the very end is more likely an argument, as in "install terraform", but not in "yarn release-it".
		if i+1 < len(r.args) || r.Input.Fetched || found.Risk == policy.Publishes && (i == 0 || r.args[i-1].Text == "run") {
			c := r.inner(r.args[i:])
			if len(c.Words) > 1 && c.Words[1].Text == "--" && i > 0 && r.args[i-1].Text == "run" {
				// In "npm run prisma -- db push", the dashes are npm's.
				c.Words = slices.Delete(slices.Clone(c.Words), 1, 2)
			}
			c.Variables = nil
			if r.encloseRun(c).idle {
				r.act.ExactOnly = true
			}
		}
		return
	}
}
