package policy

import (
	"path"
	"slices"
	"strings"
)

// reader judges a program that only reads, unless an option says otherwise.
func (r *programRun) reader() {
	p := r.program
	parsed := p.parse(r.args)
	r.reads = true
	for _, word := range r.args {
		// Even echo lists a folder, given a glob.
		if word.Pattern != "" && word.Pattern != word.Text {
			r.checkPath(word)
		}
		r.output.Fetched = r.output.Fetched || word.Fetched || len(r.downloads) > 0 && r.downloads[path.Base(word.Text)]
	}
	switch r.base {
	case "echo", "printf":
		r.print()
		return
	case "find":
		r.findFiles()
		return
	case "cat":
		r.output.Text = r.Input.Text
	case "date":
		// An operand sets the clock, unless it is a format.
		r.act.Strays = r.act.Strays || len(parsed.operands) > 0 && !strings.HasPrefix(parsed.operand(0), "+")
	case "fd", "fdfind":
		r.fdRuns()
	case "ls":
		if len(parsed.operands) == 0 {
			r.output.listing = []Word{{Text: "."}}
		}
	}
	operands := parsed.operands
	if parsed.has(p.inPlace) && len(operands) > 0 && operands[0].Text == "" {
		// BSD's sed takes the backup's suffix as a word of its own.
		operands = operands[1:]
	}
	var patterns []Word
	if p.pattern != "" {
		if patterns = parsed.values(p.pattern); !parsed.has(p.pattern) && len(operands) > 0 {
			patterns, operands = operands[:1], operands[1:]
			// If an option was misread, this is a file after all.
			certain := p.searches != "" && parsed.only(searchSwitches+" -E")
			if place := r.locate(r.Folders, patterns[0], true); !certain && place.Exists && !place.ordinary() && (!place.Folder || len(operands) == 0 || p.searches == "") {
				r.act.Strays = true
			}
		}
	}
	r.checkOptions(p.syntax, parsed, r.args)
	scripts := patterns
	if r.base == "jq" {
		// Some of its options take two words, so any operand may be the script.
		scripts = parsed.operands
	}
	if parsed.has(p.unsafe) || p.plain != "" && !parsed.only(p.plain) || slices.ContainsFunc(scripts, func(w Word) bool { return !r.harmless(w.Text) }) {
		r.act.Strays = true
	}
	changed := parsed.values(p.output)
	if p.inputs > 0 && len(operands) > p.inputs {
		changed = append(changed, operands[p.inputs:]...)
	}
	if parsed.has(p.inPlace) {
		changed = append(changed, operands...)
		// A suffix for the backup can hold a path.
		r.act.Strays = r.act.Strays || slices.ContainsFunc(r.args, func(w Word) bool {
			return strings.HasPrefix(w.Text, "-i") && strings.ContainsAny(w.Text, "/*")
		}) || slices.ContainsFunc(parsed.values(p.inPlace), func(w Word) bool { return strings.ContainsAny(w.Text, "/*") })
		r.name += " -i"
	} else if len(changed) > 0 {
		r.act.Open = true
	}
	r.reads = len(changed) == 0 && !parsed.has(p.inPlace)
	r.changes(changed, false)
	if !p.noFiles {
		for _, operand := range operands {
			r.checkPath(operand)
		}
	}
	if p.searches == always || parsed.has(p.searches) {
		r.search(parsed, patterns, operands)
	}
}

// print judges echo and printf, whose arguments are only text.
func (r *programRun) print() {
	words := r.args
	for len(words) > 1 && (isOption(words[0].Text) || r.base == "printf" && strings.HasPrefix(words[0].Text, "%")) {
		words = words[1:]
	}
	r.output.Text = strings.ReplaceAll(joined(words), `\n`, "\n")
	// printf assigns with -v and %n, and an array index in the name runs code.
	if r.base == "printf" && len(r.args) > 0 {
		format := r.args[0]
		if format.Text == "--" && len(r.args) > 1 {
			format = r.args[1]
		}
		directives := strings.Split(format.Text, "%")[1:]
		if format.Unknown || strings.HasPrefix(format.Text, "-v") ||
			slices.ContainsFunc(directives, func(d string) bool { return strings.HasPrefix(strings.TrimLeft(d, "0123456789.*-+ #'hjlLtz"), "n") }) {
			r.GiveUp()
		}
	}
}

// harmless reports whether a reader's pattern or script can only read its input.
func (r *programRun) harmless(script string) bool {
	switch r.base {
	case "sed", "gsed":
		return script == "" || sedOnlyPrints(script)
	case "awk", "gawk", "mawk", "nawk":
		return awkOnlyPrints(script)
	case "jq":
		return jqOnlyPrints(script)
	}
	return true
}
