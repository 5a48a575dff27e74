package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// wrapper judges a program that runs the rest of its words.
func (r *programRun) wrapper() {
	p := r.program
	options, rest, _ := leading(p.Syntax, nil, r.args)
	parsed := arguments{options: options}
	rest = rest[min(p.Skip, len(rest)):]
	if r.base == "command" && parsed.has("-v -V") {
		r.reads = true
		return
	}
	for _, folder := range parsed.values(p.Folder) {
		r.enter(folder)
	}
	for p.TakesVariables && len(rest) > 0 && (rest[0].Text == "-" || strings.Index(rest[0].Text, "=") > 0) {
		value := rest[0]
		name, text, _ := strings.Cut(value.Text, "=")
		value.Text, rest = text, rest[1:]
		if len(r.Variables) > maxDepth || name == "-" || !match.MadeOf(name, "_") {
			r.limit(policy.UnknownEffect)
			continue
		}
		r.Variables = append(slices.Clip(r.Variables), shell.Variable{Name: name, Value: value, Exported: true})
	}
	own := r.Words[:len(r.Words)-len(rest)]
	if !r.act.Limits.ExactOnly() && len(rest) > 0 && parsed.only(p.Plain+" "+p.Text+" "+p.Folder) &&
		!slices.ContainsFunc(own, isUnknown) {
		r.idle, r.act.Words = true, r.act.Words[:len(own)]
		r.output = r.run(r.inner(rest)).output
		return
	}
	r.limitIf(policy.UnsafeOption, !p.ExactOnly)
	for _, code := range parsed.values(p.Code) {
		r.checkDownloaded(code)
		r.encloseScript(code.Text+" "+joined(rest), r.Folders)
	}
	switch {
	case r.base == "ssh":
		r.remote(rest)
	case r.base == "parallel":
		r.parallel(rest)
	case p.Joins:
		r.encloseScript(joined(rest), r.Folders)
	case r.base == "xargs":
		r.xargs(parsed, rest)
	case len(rest) == 0 && r.act.Risk == policy.Elevates:
		r.runsInput(true)
	case len(rest) > 1 && match.Listed("-c --command", rest[0].Text):
		r.encloseScript(rest[1].Text, r.Folders)
	default:
		r.encloseRun(r.inner(rest))
	}
}

// parallel judges GNU parallel, whose command is shell code, and whose items follow ":::" or come from its input.
func (r *programRun) parallel(words []shell.Word) {
	items := r.inputFiles(true)
	if at := indexOfWord(words, ":::"); at >= 0 {
		words, items = words[:at], words[at+1:]
	}
	if len(words) == 0 {
		// Each item is a command then.
		r.encloseScript(strings.Join(append(texts(items), r.Input.Text), "\n"), r.Folders)
		return
	}
	if !strings.Contains(joined(words), foundFile) {
		words = append(slices.Clip(words), shell.Word{Text: foundFile})
	}
	r.encloseScript(joined(substitute(words, foundFile, items)), r.Folders)
}

func (r *programRun) xargs(parsed arguments, command []shell.Word) {
	var program programs.Program
	if len(command) > 0 {
		program = *programs.Lookup(programs.BaseName(command[0].Text))
	}
	items := r.inputFiles(program.Effect == programs.Removes || program.Kind == programs.Shell)
	c := r.inner(command)
	c.Input = shell.Stream{}
	switch marks := parsed.values("-I -J --replace"); {
	case len(marks) > 0:
		c.Words = substitute(command, marks[0].Text, items)
	case parsed.has("-i --replace"):
		c.Words = substitute(command, foundFile, items)
	case len(command) > 0:
		c.Words = slices.Concat(command, items)
	}
	r.encloseRun(c)
	r.limit(policy.UnknownEffect)
}

// substitute puts items where xargs or find would: in place of a mark, and within a word such as "rm -rf {}/cache".
func substitute(command []shell.Word, mark string, items []shell.Word) (words []shell.Word) {
	for _, word := range command {
		switch {
		case word.Text == mark:
			words = append(words, items...)
		case strings.Contains(word.Text, mark) && len(items) > 0:
			// The word may be shell code, where only a variable keeps an item from being read as more.
			item := items[0]
			isAll := item.Text == "." || item.FoundBelow && !strings.ContainsAny(item.Text, "{*")
			if len(items) > 1 || item.Unknown || isAll || !match.MadeOf(item.Text, "/._-~{}*") {
				item = shell.Word{Text: "$ITEM", Unknown: true}
			} else if item.FoundBelow {
				item.Text = path.Dir(item.Text) + "/" + foundFile // The shell would expand "*.md" in one folder only.
			}
			word.Text, word.Unknown = strings.ReplaceAll(word.Text, mark, item.Text), word.Unknown || item.Unknown
			words = append(words, word)
		default:
			words = append(words, word)
		}
	}
	return words
}

// inputFiles stands for the files that the command's input names.
func (r *programRun) inputFiles(toRemove bool) []shell.Word {
	listing, local := slices.Clone(r.Input.Listing), r.Input.Local && r.Input.Text == ""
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
		return []shell.Word{{Text: foundFile}}
	}
	return []shell.Word{{Text: "$ITEM", Unknown: true, Fetched: r.Input.Fetched, FoundBelow: true}}
}

// runner judges a command such as "uv run pytest", whose grant names both the runner and what it runs.
// The runner's own options start at word from, and skip operands come before the program.
func (r *programRun) runner(from int, s programs.Syntax, skip int) {
	options, rest, _ := leading(s, nil, r.Words[from:])
	if len(rest) > skip && skip > 0 {
		options, rest, _ = leading(s, options, rest[skip:])
	}
	parsed := arguments{options: options}
	// Dashes come before the program, but after the task in "mise run deploy -- --prod".
	end := indexOfWord(rest, "--")
	if end >= 0 && match.Listed("mise rtx aws-vault", r.base) && r.Words[from-1].Text != "run" {
		rest = rest[end+1:]
	}
	own := r.Words[1 : len(r.Words)-len(rest)]
	r.checkArguments(s, own)
	if len(rest) == 0 || parsed.has("-c --call --shell-mode") {
		r.limit(policy.OpenEnded)
		r.encloseScript(joined(append(parsed.values("-c --call"), rest...)), r.Folders)
		return
	}
	r.limitIf(policy.UnsafeOption, slices.ContainsFunc(options, changesProgram))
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
	r.limitIf(policy.OpenEnded, inner.idle)
	name := inner.name
	if packaged {
		name = quoteWord(rest[0].Text) + strings.TrimPrefix(name, c.Words[0].Text)
	}
	changesNothing := func(w shell.Word) bool { return match.Listed("-q --quiet -y --yes -T -i -t -it", w.Text) }
	r.name += quoteWords(slices.DeleteFunc(slices.Clone(own), changesNothing)) + " " + name
}
