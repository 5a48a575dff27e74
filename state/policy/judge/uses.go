package judge

import (
	"iter"
	"path"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/code"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// checkUses applies what the program's file lists. It reports whether the command runs another, which is then judged.
func (r *programRun) checkUses(parsed arguments) (delegated bool) {
	files := []*programs.Program{r.program}
	if r.program.Kind == programs.Unlisted {
		files = append(files, programs.Other())
	}
	for _, file := range files {
		for use, end := range r.matching(file.Runs, parsed) {
			if !delegated {
				delegated = true
				s := programs.Syntax{Valued: r.program.Valued + " " + runnerOptions}
				r.runner(len(r.Words)-len(r.args)+end, s, use.Skip)
			}
		}
		for range r.matching(file.Exact, parsed) {
			r.limit(policy.OpenEnded)
		}
		for range r.matching(file.RemoteUses, parsed) {
			r.limit(policy.RemoteSystem)
		}
		for range r.matching(file.Trusted, parsed) {
			r.act.Limits &^= policy.RemoteSystem
		}
		for _, end := range r.matching(file.Uploads, parsed) {
			r.uploads(parse(r.program.Syntax, r.args[end:]).operands)
		}
		for use, end := range r.matching(file.Sensitive, parsed) {
			// A program of the project's own, such as ./bin/todo, is not known to reach a server.
			if file == r.program || r.Words[0].Text == r.base {
				r.checkSensitive(use, end, parsed)
			}
		}
		for use, end := range r.matching(file.Overwrites, parsed) {
			r.overwrites(use, parse(r.program.Syntax, r.args[end:]))
		}
		for _, end := range r.matching(file.Evaluates, parsed) {
			r.evaluates(r.args[end:])
		}
		for use := range r.matching(file.Risky, parsed) {
			r.limit(policy.OpenEnded)
			if use.IsEvery() || !r.isDryRun(parsed) {
				r.markRisky(use.Risk)
			}
		}
	}
	return delegated
}

// matching yields each of the uses that the command is, with the number of arguments up to the end of its words.
func (r *programRun) matching(uses []programs.Use, parsed arguments) iter.Seq2[*programs.Use, int] {
	return func(yield func(*programs.Use, int) bool) {
		args := r.act.Words[len(r.act.Words)-len(r.args):]
		for i := range uses {
			use := &uses[i]
			lacksOption := use.With != "" && !parsed.hasExactly(use.With)
			if use.InCode || lacksOption || parsed.hasExactly(use.Without) || use.Bare && len(parsed.operands) > 0 {
				continue
			}
			if end, found := r.program.Find(use, args); found && !yield(use, end) {
				return
			}
		}
	}
}

// isDryRun reports whether the command only says what it would do.
func (r *programRun) isDryRun(parsed arguments) bool {
	p := r.program
	switch {
	case p.HelpComesLast && len(parsed.operands) == 3 && parsed.operand(2) == "help":
		return true
	case parsed.operand(0) == "help" && (p.Kind == programs.Unlisted || p.Kind == programs.Subcommands):
		// Elsewhere "help" may be a name, as in "kubectl delete namespace help", or one task of several.
		return true
	}
	own := parsed
	if p.OptionsComeFirst {
		own.options, _, _ = leading(p.Syntax, nil, r.args)
	}
	return parsed.switchesOn("--help -help --dry-run --dryrun --what-if") || own.switchesOn(p.DryRun)
}

// evaluates judges the code, or the file of code, that follows a subcommand such as "rails runner".
func (r *programRun) evaluates(words []shell.Word) {
	interpreter := r.program.File
	if code.LanguageOf(r.base) != nil {
		interpreter = r.base
	}
	r.runsText(interpreter, "", r.Input.Text, nil)
	for i, word := range words {
		if match.Listed(scriptExtensions, path.Ext(word.Text)) && !strings.ContainsAny(word.Text, " (") {
			r.runsFile(interpreter, words[i:])
			return
		}
		if _, value, _ := strings.Cut(word.Text, "="); match.IsOption(word.Text) {
			word.Text = value
		}
		r.runsText(interpreter, "", word.Text, nil)
	}
}
