package policy

import (
	"path"
	"slices"
	"strings"
)

// unknownFolder is the folders of a command that runs on another machine.
func unknownFolder() []string { return []string{""} }

// wrapper judges a program that runs the rest of its words.
func (r *programRun) wrapper() {
	p := r.program
	options, rest, _ := p.leading(nil, r.args)
	parsed := arguments{options: options}
	rest = rest[min(p.skip, len(rest)):]
	if r.base == "command" && parsed.has("-v -V") {
		r.reads = true
		return
	}
	for _, folder := range parsed.values(p.folder) {
		r.enter(folder)
	}
	for listed("env sudo cross-env", r.base) && len(rest) > 0 && (rest[0].Text == "-" || strings.Index(rest[0].Text, "=") > 0) {
		value := rest[0]
		name, text, _ := strings.Cut(value.Text, "=")
		value.Text, rest = text, rest[1:]
		if len(r.Variables) > maxDepth || name == "-" || !madeOf(name, "_") {
			r.act.Open, r.act.Unclear = true, true
			continue
		}
		r.Variables = append(slices.Clip(r.Variables), Variable{name, value, true})
	}
	own := r.Words[:len(r.Words)-len(rest)]
	if !p.open && !r.act.Open && len(rest) > 0 && parsed.only(p.plain+" "+p.text+" "+p.folder) &&
		!slices.ContainsFunc(own, func(w Word) bool { return w.Unknown }) {
		r.idle, r.act.Words = true, r.act.Words[:len(own)]
		r.output = r.run(r.inner(rest)).output
		return
	}
	r.act.Open, r.act.Strays = true, !p.open
	r.markRisky(p.risk)
	for _, code := range parsed.values(p.code) {
		r.checkDownloaded(code)
		r.encloseScript(code.Text+" "+joined(rest), r.Folders)
	}
	switch {
	case r.base == "ssh":
		r.remote(rest)
	case p.joins:
		r.encloseScript(joined(rest), r.Folders)
	case r.base == "xargs":
		r.xargs(parsed, rest)
	case len(rest) == 0 && p.risk == elevates:
		r.runsInput(true)
	case len(rest) > 1 && listed("-c --command", rest[0].Text):
		r.encloseScript(rest[1].Text, r.Folders)
	default:
		r.encloseRun(r.inner(rest))
	}
}

// remote judges the command that ssh runs.
func (r *programRun) remote(words []Word) {
	_, words, _ = r.program.leading(nil, words)
	if r.Input.Protected {
		r.markRisky(sendsProtected)
	}
	if len(words) == 0 {
		r.encloseScript(r.Input.Text, unknownFolder())
		return
	}
	strays, unclear := r.act.Strays, r.act.Unclear
	r.encloseScript(joined(words), unknownFolder())
	// A remote command is always outside the project, and that must not keep an allow rule for ssh from matching.
	r.act.Strays, r.act.Unclear = strays, unclear || slices.ContainsFunc(r.args, func(w Word) bool { return w.Unknown })
}

func (r *programRun) xargs(parsed arguments, command []Word) {
	items := r.inputFiles(len(command) > 0 && r.programNamed(baseName(command[0].Text)).effect == removes)
	marks := parsed.values("-I -J --replace")
	var words []Word
	for _, word := range command {
		if len(marks) > 0 && word.Text == marks[0].Text {
			words = append(words, items...)
		} else {
			words = append(words, word)
		}
	}
	if len(marks) == 0 && len(words) > 0 {
		words = append(words, items...)
	}
	c := r.inner(words)
	c.Input = Stream{}
	r.encloseRun(c)
	r.act.Unclear = true
}

// inputFiles stands for the files that the command's input names.
func (r *programRun) inputFiles(toRemove bool) []Word {
	listing, local := slices.Clone(r.Input.listing), r.Input.Local && r.Input.Text == ""
	switch {
	case len(listing) > 0 && toRemove && local:
		return listing
	case len(listing) > 0 && !toRemove:
		// Unlike a removal, a change to all that is in a folder does not reach the folder.
		for i, word := range listing {
			if r.locate(r.Folders, word, true).Folder {
				listing[i].Text += "/" + foundFile
			}
		}
		return listing
	case local:
		return []Word{{Text: foundFile}}
	}
	return []Word{{Text: "$ITEM", Unknown: true, Fetched: r.Input.Fetched, foundBelow: true}}
}

// runner judges a command such as "uv run pytest", whose grant names both the runner and what it runs.
// The runner's own options start at word from, and skip operands come before the program.
func (r *programRun) runner(from int, s syntax, skip int) {
	options, rest, _ := s.leading(nil, r.Words[from:])
	if len(rest) > skip && skip > 0 {
		options, rest, _ = s.leading(options, rest[skip:])
	}
	parsed := arguments{options: options}
	// Dashes come before the program, but after the task in "mise run deploy -- --prod".
	if end := slices.IndexFunc(rest, func(w Word) bool { return w.Text == "--" }); end >= 0 && listed("mise rtx aws-vault", r.base) && r.Words[from-1].Text != "run" {
		rest = rest[end+1:]
	}
	own := r.Words[1 : len(r.Words)-len(rest)]
	r.checkArguments(s, own)
	if len(rest) == 0 || parsed.has("-c --call --shell-mode") {
		r.act.Open = true
		r.encloseScript(joined(append(parsed.values("-c --call"), rest...)), r.Folders)
		return
	}
	r.act.Strays = r.act.Strays || slices.ContainsFunc(options, changesProgram)
	for _, folder := range parsed.values("--directory") {
		r.enter(folder)
	}
	c := r.inner(rest)
	// The variables become part of the runner's name, so the inner command does not repeat them.
	c.Variables = nil
	if strings.ContainsAny(rest[0].Text, " \t\n") {
		r.encloseScript(joined(rest), r.Folders)
		return
	}
	packaged := !strings.HasPrefix(rest[0].Text, ".") && strings.Contains(rest[0].Text, "@")
	if packaged {
		// "@scope/tool@1.2" runs tool.
		c.Words = slices.Clone(rest)
		c.Words[0].Text, _, _ = strings.Cut(strings.TrimPrefix(path.Base(rest[0].Text), "@"), "@")
	}
	inner := r.encloseRun(c)
	r.act.Open = r.act.Open || inner.idle
	name := inner.name
	if packaged {
		name = spell(rest[0].Text) + strings.TrimPrefix(name, c.Words[0].Text)
	}
	r.name += spellAll(slices.DeleteFunc(slices.Clone(own), func(w Word) bool { return listed("-q --quiet -y --yes -T -i -t -it", w.Text) })) + " " + name
}
