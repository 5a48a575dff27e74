package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// tool judges a program that is granted by its name and subcommand. That is any program that has no file.
func (r *programRun) tool() {
	p := r.program
	parsed := parse(p.Syntax, r.args)
	named := r.subcommand(parsed)
	if p.File == "gh" && parsed.operand(0) == "api" {
		// An endpoint is no subcommand.
		named = named[:1]
	}
	// An unlisted program may be risky by its own name, as deploy.sh is.
	var names []string
	if p.Kind == programs.Unlisted {
		names = []string{r.base}
	}
	if delegated := r.checkUses(parsed); delegated {
		r.checkNames(names, parsed)
		return
	}
	r.name += quoteWords(named)
	if len(named) == 0 && p.Kind == programs.Subcommands {
		// "npm" alone would read as all of npm.
		r.name += quoteWords(r.args)
	}
	r.checkArguments(p.Syntax, r.args)
	r.limitIf(policy.OpenEnded, indexOfWord(named, deletingVerbs) >= 0)
	r.limitIf(policy.GlobalOption, parsed.has(p.Global) || parsed.hasExactly("--global"))
	r.limitIf(policy.UnsafeOption, parsed.has(p.Unsafe) || r.holdsCode() ||
		slices.ContainsFunc(r.args, isRunningOption))
	r.checkOutputs(parsed)
	r.checkNames(append(names, texts(named)...), parsed)
	// Many tools have a subcommand that takes SQL.
	if indexOfWord(parsed.operands, sqlVerbs) >= 0 {
		r.checkSQL()
	}
	if p.Kind == programs.Unlisted || p.MayRunOthers {
		r.findCommand()
	}
	r.checkSpecialCases(parsed)
}

// checkNames marks a command as risky by a name such as "deploy". Its dry run is granted only exactly.
func (r *programRun) checkNames(names []string, parsed arguments) {
	risk := riskByName(r.program, names, parsed)
	r.limitIf(policy.OpenEnded, risk != "")
	if !r.isDryRun(parsed) {
		r.markRisky(risk)
	}
}

// checkSpecialCases judges what a program's file cannot express.
func (r *programRun) checkSpecialCases(parsed arguments) {
	switch r.base {
	case "gh", "glab":
		r.github(parsed)
	case "apply_patch":
		r.appliesPatch()
	case "proceed-mcp":
		r.ourCommand(parsed)
	case "pkill", "killall", "taskkill", "systemctl", "launchctl", "schtasks", "service", "kill":
		if strings.Contains(joined(r.args), "proceed") &&
			!match.Any("status show cat list* print is-*", parsed.operand(0)) {
			r.markRisky(policy.Administers)
		}
		if r.base == "kill" && len(r.args) > 1 && r.args[len(r.args)-1].Text == "-1" {
			r.markRisky(policy.HarmsSystem)
		}
		if strings.Contains(r.base, "kill") {
			r.kills(parsed)
		}
	case "iex", "invoke-expression":
		r.runsInput(false)
		r.runsText("pwsh", "", joined(r.args)+"\n"+r.Input.Text, nil)
		if match.Any("*downloadstring* *iwr* *irm* *invoke-web* *invoke-rest*", strings.ToLower(r.Text)) {
			r.markRisky(policy.RunsDownload)
		}
	case "turbo", "nx", "tox", "nox":
		r.checkFurtherTasks(parsed)
	case "cargo":
		if parsed.operand(0) == "run" && !r.isDryRun(parsed) {
			r.markRisky(riskByName(r.program, texts(parsed.values("--bin")), parsed))
		}
	case "deno", "bun":
		if r.base == "bun" &&
			(parsed.has("-e --eval") || parsed.operand(0) == "run" || strings.Contains(parsed.operand(0), ".")) {
			r.evaluates(r.args)
		}
		if hostOf(parsed.operand(0)) != "" || parsed.operand(0) == "run" && hostOf(parsed.operand(1)) != "" {
			r.markRisky(policy.RunsDownload)
		}
	}
}

// ourCommand leaves to the person all that changes approvals or snapshots.
func (r *programRun) ourCommand(parsed arguments) {
	command := strings.Join(texts(parsed.operands[:min(2, len(parsed.operands))]), "/")
	switch {
	case r.isDryRun(parsed), match.Any(ourHarmlessCommands, command+"/"):
	case parsed.operand(0) != "undo":
		r.markRisky(policy.Administers)
	case command != "undo" || parsed.has("--forget"):
		r.markRisky(policy.Undoes)
	}
}

// checkFurtherTasks reads the names of tasks that a grant would take for arguments, as in "turbo run build deploy".
func (r *programRun) checkFurtherTasks(parsed arguments) {
	// Other subcommands of nx are followed by a project.
	if r.isDryRun(parsed) || r.base == "nx" && !match.Listed("run-many affected", parsed.operand(0)) {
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

// changesProgram reports whether an option's name suggests that it runs something else, or acts on the whole machine.
func changesProgram(o option) bool {
	return match.Any(runningOptions, strings.TrimLeft(strings.ToLower(o.name), "-"))
}

// isRunningOption is changesProgram for a word as it was typed.
func isRunningOption(word shell.Word) bool {
	name, _, _ := strings.Cut(word.Text, "=")
	return match.IsOption(name) && (changesProgram(option{name: name}) || strings.HasPrefix(name, "-Dexec."))
}

// holdsCode reports whether -e or -c is followed by what looks like code.
func (r *programRun) holdsCode() bool {
	for i, word := range r.args[:max(len(r.args)-1, 0)] {
		if match.Listed("-e -c", word.Text) && !match.Listed(r.program.Text, word.Text) &&
			strings.ContainsAny(r.args[i+1].Text, " \n(;") {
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
		base := programs.BaseName(word.Text)
		found := programs.Lookup(base)
		if !found.GrantedByName() && found.Kind != programs.Interpreter && !match.Listed(found.Names, base) {
			continue // "ex1" is more likely a name than a version of ex.
		}
		if !found.Known() || found.Kind == programs.Reader || found.Kind == programs.Builtin ||
			match.Listed(commonWords, word.Text) {
			continue
		}
		if r.program.File == "docker" && match.Listed("rm kill", word.Text) &&
			!slices.Contains(texts(r.args[:i]), "run") {
			return // These are its own subcommands.
		}
		// A name at the very end is more likely an argument, as in "install terraform", but not in "yarn release-it".
		if i+1 < len(r.args) || r.Input.Fetched || found.File == "publishers" && (i == 0 || r.args[i-1].Text == "run") {
			c := r.inner(r.args[i:])
			if len(c.Words) > 1 && c.Words[1].Text == "--" && i > 0 && r.args[i-1].Text == "run" {
				// In "npm run prisma -- db push", the dashes are npm's.
				c.Words = slices.Delete(slices.Clone(c.Words), 1, 2)
			}
			c.Variables = nil
			if r.encloseRun(c).idle {
				r.limit(policy.OpenEnded)
			}
		}
		return
	}
}
