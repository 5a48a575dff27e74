package policy

import (
	"cmp"
	"slices"
	"strings"
)

// shell judges sh and its like.
func (r *programRun) shell() {
	p := r.program
	options, rest, _ := p.leading(nil, r.args)
	// An option may start with a plus sign too.
	plus := false
	for len(rest) > 0 && strings.HasPrefix(rest[0].Text, "+") {
		plus = true
		options, rest, _ = p.leading(options, rest[1:])
	}
	parsed := arguments{options: options}
	plain := !p.open && !plus && parsed.only("-c -l -e -u -x -v -n -o --login --noprofile --norc") &&
		!slices.ContainsFunc(parsed.values("-o"), func(w Word) bool { return !listed(harmlessShellOptions, w.Text) })
	r.act.Strays = r.act.Strays || !plain
	inline := slices.ContainsFunc(options, func(o option) bool { return listed("-c -command --command", strings.ToLower(o.name)) })
	if r.base == "cmd" && len(rest) > 1 {
		inline, rest = true, rest[1:]
	}
	switch {
	case len(rest) == 0 || rest[0].Text == "-" || parsed.has("-s"):
		r.act.Open = true
		if !parsed.has("--version --help") {
			r.runsInput(true)
		}
	case inline && plain && !rest[0].Unknown && rest[0].Text != "":
		r.idle, r.act.Words = true, r.act.Words[:len(r.Words)-len(rest)]
		r.runScript(rest[0].Text, r.Folders)
	case inline:
		r.checkDownloaded(Word{Fetched: rest[0].Fetched})
		r.act.Unclear = true
		if !p.joins {
			rest = rest[:1]
		}
		r.encloseScript(joined(rest), r.Folders)
	case parsed.has("-n"):
		r.name += " -n"
		r.checkArguments(syntax{}, rest)
	default:
		r.scriptWithArguments(rest)
	}
}

// runsInput judges a program that takes its code from standard input.
func (r *programRun) runsInput(isShell bool) {
	r.act.Open, r.act.Unclear = true, true
	// A bare "sh" would tell the person nothing.
	r.act.Text = cmp.Or(r.Input.Pipeline, r.Text)
	if r.Input.Fetched {
		r.markRisky(runsDownload)
	}
	if code := r.Input.Text; isShell && code != "" {
		r.Input = Stream{}
		r.encloseScript(code, r.Folders)
	}
}

// scriptWithArguments judges a script file like a program of its name.
func (r *programRun) scriptWithArguments(words []Word) {
	if listed("/dev/stdin /dev/fd/0", words[0].Text) {
		r.runsInput(r.program.kind != interpreter)
		return
	}
	r.name += " " + spell(r.script(words[0], true))
	r.base, r.args = baseName(words[0].Text), words[1:]
	if r.program = r.programNamed(r.base); r.program.kind > subcommands {
		r.program = lookUp("")
	}
	r.tool()
}

// interpreter judges python and its like.
func (r *programRun) interpreter() {
	p := r.program
	args := r.args
	// What follows "-m module" belongs to the module.
	module := slices.IndexFunc(args, func(w Word) bool { return p.module != "" && strings.HasPrefix(w.Text, p.module) })
	if module >= 0 {
		if _, rest, _ := p.leading(nil, args[:module]); len(rest) == 0 {
			args = args[:module]
		} else {
			module = -1
		}
	}
	options, rest, _ := p.leading(nil, args)
	parsed := arguments{options: options}
	own := args[:len(args)-len(rest)]
	r.checkArguments(p.syntax, own)
	if parsed.has(p.inPlace) {
		r.changes(rest, false)
	}
	name := r.name
	if !parsed.only(p.plain) {
		r.name += spellAll(own)
	}
	switch {
	case parsed.has(p.code):
		r.act.Open = true
		for _, code := range parsed.values(p.code) {
			r.checkDownloaded(Word{Fetched: code.Fetched})
		}
	case module >= 0:
		words := slices.Clone(r.args[module:])
		if words[0].Text = strings.TrimPrefix(words[0].Text, p.module); words[0].Text == "" {
			words = words[1:]
		}
		c := r.inner(words)
		c.Variables = nil
		inner := r.encloseRun(c)
		r.act.Open = r.act.Open || len(words) == 0 || inner.idle || listed(openModules, inner.base)
		r.name += " " + p.module + " " + inner.name
	case len(rest) == 0 && len(options) > 0 && parsed.only("--version -V -v -version --help -h"):
		r.name = name + " --version"
	case parsed.hasExactly(p.checks):
		r.checkArguments(syntax{}, rest)
	case len(rest) == 0 || rest[0].Text == "-":
		r.runsInput(false)
	default:
		r.act.Strays = r.act.Strays || slices.ContainsFunc(options, changesProgram)
		r.scriptWithArguments(rest)
	}
}
