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

// reader judges a program that only reads, unless an option says otherwise.
func (r *programRun) reader() {
	p := r.program
	parsed := parse(p.Syntax, r.args)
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
		r.output.Text, r.output.Files = r.Input.Text, slices.Concat(r.Input.Files, parsed.operands)
	case "date":
		// An operand sets the clock, unless it is a format.
		r.limitIf(policy.BeyondReading, len(parsed.operands) > 0 && !strings.HasPrefix(parsed.operand(0), "+"))
	case "fd", "fdfind":
		r.fdRuns()
	case "ls":
		if len(parsed.operands) == 0 {
			r.output.Listing = []shell.Word{{Text: "."}}
		} else if parsed.has("-d --directory") {
			r.output.Listing = parsed.operands
		}
	}
	operands := parsed.operands
	if parsed.has(p.InPlace) && len(operands) > 0 && operands[0].Text == "" {
		// BSD's sed takes the backup's suffix as a word of its own.
		operands = operands[1:]
	}
	var patterns []shell.Word
	if p.Pattern != "" {
		patterns = parsed.values(p.Pattern)
		if !parsed.has(p.Pattern) && len(operands) > 0 {
			patterns, operands = operands[:1], operands[1:]
			// If an option was misread, this is a file after all.
			certain := p.Searches != "" && parsed.only(searchSwitches+" -E")
			place := r.locate(r.Folders, patterns[0], true)
			mayBeRead := place.Exists && (!place.Folder || len(operands) == 0 || p.Searches == "")
			r.limitIf(place.Limits(), !certain && mayBeRead && !place.Ordinary())
		}
	}
	r.checkOptions(p.Syntax, parsed, r.args)
	scripts := patterns
	if r.base == "jq" {
		// Some of its options take two words, so any operand may be the script.
		scripts = parsed.operands
	}
	hasUnsafeOption := parsed.has(p.Unsafe) || p.Plain != "" && !parsed.only(p.Plain)
	r.limitIf(policy.UnsafeOption, hasUnsafeOption || !allWords(scripts, r.harmless))
	changed := parsed.values(p.Output)
	if p.Inputs > 0 && len(operands) > p.Inputs {
		changed = append(changed, operands[p.Inputs:]...)
	}
	if parsed.has(p.InPlace) {
		changed = append(changed, operands...)
		// A suffix for the backup can hold a path.
		holdsPath := func(w shell.Word) bool { return strings.ContainsAny(w.Text, "/*") }
		isSuffix := func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-i") && holdsPath(w) }
		r.limitIf(policy.UnsafeOption, slices.ContainsFunc(r.args, isSuffix) ||
			slices.ContainsFunc(parsed.values(p.InPlace), holdsPath))
		r.name += " -i"
	} else if len(changed) > 0 {
		r.limit(policy.OpenEnded)
	}
	r.reads = len(changed) == 0 && !parsed.has(p.InPlace)
	r.changes(changed, false)
	if !p.NoFiles {
		for _, operand := range operands {
			r.checkPath(operand)
		}
	}
	if p.Searches == programs.Always || parsed.has(p.Searches) {
		r.search(parsed, patterns, operands)
	}
}

// print judges echo and printf, whose arguments are only text.
func (r *programRun) print() {
	words := r.args
	for len(words) > 1 &&
		(match.IsOption(words[0].Text) || r.base == "printf" && strings.HasPrefix(words[0].Text, "%")) {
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
		assigns := func(directive string) bool {
			return strings.HasPrefix(strings.TrimLeft(directive, "0123456789.*-+ #'hjlLtz"), "n")
		}
		if format.Unknown || strings.HasPrefix(format.Text, "-v") || slices.ContainsFunc(directives, assigns) {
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
