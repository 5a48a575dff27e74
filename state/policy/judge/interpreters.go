package judge

import (
	"cmp"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// shell judges sh and its like.
func (r *programRun) shell() {
	p := r.program
	options, rest, _ := leading(p.Syntax, nil, r.args)
	// An option may start with a plus sign too.
	plus := false
	for len(rest) > 0 && strings.HasPrefix(rest[0].Text, "+") {
		plus = true
		options, rest, _ = leading(p.Syntax, options, rest[1:])
	}
	parsed := arguments{options: options}
	plain := !p.ExactOnly && !plus && parsed.only("-c -l -e -u -x -v -n -o --login --noprofile --norc") &&
		!slices.ContainsFunc(parsed.values("-o"), func(w shell.Word) bool { return !match.Listed(harmlessShellOptions, w.Text) })
	r.limitIf(policy.UnsafeOption, !plain)
	inline := slices.ContainsFunc(options, func(o option) bool { return match.Listed("-c -command --command", strings.ToLower(o.name)) })
	if r.base == "cmd" && len(rest) > 1 {
		inline, rest = true, rest[1:]
	}
	switch {
	case len(rest) == 0 || rest[0].Text == "-" || parsed.has("-s"):
		r.limit(policy.OpenEnded)
		if !parsed.has("--version --help") {
			r.runsInput(true)
		}
	case inline && plain && !rest[0].Unknown && rest[0].Text != "":
		r.idle, r.act.Words = true, r.act.Words[:len(r.Words)-len(rest)]
		r.runScript(rest[0].Text, r.Folders)
	case inline:
		r.checkDownloaded(shell.Word{Fetched: rest[0].Fetched})
		r.limit(policy.UnknownEffect)
		if !p.Joins {
			rest = rest[:1]
		}
		r.encloseScript(joined(rest), r.Folders)
	case parsed.has("-n"):
		r.name += " -n"
		r.checkArguments(programs.Syntax{}, rest)
	default:
		r.scriptWithArguments(rest)
	}
}

// runsInput judges a program that takes its code from standard input.
func (r *programRun) runsInput(isShell bool) {
	r.limit(policy.InlineCode | policy.UnknownEffect)
	r.act.Interactive = !r.Input.Given
	// A bare "sh" would tell the person nothing.
	r.act.Text = cmp.Or(r.Input.Pipeline, r.Text)
	if r.Input.Fetched {
		r.markRisky(policy.RunsDownload)
	}
	if code := r.Input.Text; isShell && code != "" {
		r.Input = shell.Stream{}
		r.encloseScript(code, r.Folders)
	}
}

// scriptWithArguments judges a script file like a program of its name.
func (r *programRun) scriptWithArguments(words []shell.Word) {
	if match.Listed("/dev/stdin /dev/fd/0", words[0].Text) {
		r.runsInput(r.program.Kind != programs.Interpreter)
		return
	}
	r.name += " " + spell(r.script(words[0], true))
	r.become(programs.BaseName(words[0].Text))
	r.args = words[1:]
	if !r.program.GrantedByName() {
		r.program = programs.Lookup("")
	}
	r.limitIf(policy.OpenEnded, r.program.ExactOnly)
	r.tool()
}

// interpreter judges python and its like.
func (r *programRun) interpreter() {
	p := r.program
	args := r.args
	// What follows "-m module" belongs to the module.
	module := slices.IndexFunc(args, func(w shell.Word) bool { return p.Module != "" && strings.HasPrefix(w.Text, p.Module) })
	if module >= 0 {
		if _, rest, _ := leading(p.Syntax, nil, args[:module]); len(rest) == 0 {
			args = args[:module]
		} else {
			module = -1
		}
	}
	options, rest, _ := leading(p.Syntax, nil, args)
	parsed := arguments{options: options}
	own := args[:len(args)-len(rest)]
	r.checkArguments(p.Syntax, own)
	if parsed.has(p.InPlace) {
		r.changes(rest, false)
	}
	name := r.name
	if !parsed.only(p.Plain) {
		r.name += spellAll(own)
	}
	switch {
	case parsed.has(p.Code):
		r.limit(policy.InlineCode)
		for _, code := range parsed.values(p.Code) {
			r.checkDownloaded(shell.Word{Fetched: code.Fetched})
		}
	case module >= 0:
		words := slices.Clone(r.args[module:])
		if words[0].Text = strings.TrimPrefix(words[0].Text, p.Module); words[0].Text == "" {
			words = words[1:]
		}
		c := r.inner(words)
		c.Variables = nil
		inner := r.encloseRun(c)
		r.limitIf(policy.OpenEnded, len(words) == 0 || inner.idle || match.Listed(openModules, inner.base))
		r.name += " " + p.Module + " " + inner.name
	case len(rest) == 0 && len(options) > 0 && parsed.only("--version -V -v -version --help -h"):
		r.name = name + " --version"
	case parsed.hasExactly(p.Checks):
		r.checkArguments(programs.Syntax{}, rest)
	case len(rest) == 0 || rest[0].Text == "-":
		r.runsInput(false)
	default:
		r.limitIf(policy.UnsafeOption, slices.ContainsFunc(options, changesProgram))
		r.scriptWithArguments(rest)
	}
}
