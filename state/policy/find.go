package policy

import (
	"slices"
	"strings"
)

// findFiles judges find, whose options follow its folders.
func (r *programRun) findFiles() {
	args := r.args
	for len(args) > 0 && matchesAny("-H -L -P -E -X -d -s -x -O* --", args[0].Text) {
		r.act.Strays = r.act.Strays || args[0].Text == "-L"
		args = args[1:]
	}
	count := slices.IndexFunc(args, func(w Word) bool { return isOption(w.Text) || listed("! (", w.Text) })
	if count < 0 {
		count = len(args)
	}
	starts, filtered := args[:count], false
	if count == 0 {
		starts = []Word{{Text: "."}}
	}
	for _, word := range args {
		if word.Unknown {
			r.checkPath(word)
		}
	}
	for _, start := range starts {
		r.checkPath(start)
	}
	// found gives one word for the results in each folder: a file in it if a test narrows the search, or else the whole folder.
	name := foundFile
	found := func() []Word {
		words := slices.Clone(starts[:min(len(starts), maxDepth)])
		for i := range words {
			if words[i].foundBelow = true; filtered {
				words[i].Text += "/" + name
			}
		}
		return words
	}
	for i := count; i < len(args); i++ {
		switch word := args[i].Text; {
		case listed(findTests, word) && i+1 < len(args):
			i++
			// These tests, and negated ones, still match nearly every file.
			if listed("-type -maxdepth -mindepth -printf", word) || listed("! -not", args[max(i-2, 0)].Text) || args[i].Text == "*" {
				continue
			}
			if filtered = true; listed("-name -iname", word) {
				name = args[i].Text
			}
		case word == "-empty":
			filtered = true
		case word == "-delete":
			r.reads, r.act.Strays = false, true
			r.deletes(found(), true)
		case listed("-exec -execdir -ok -okdir", word):
			r.reads, r.act.Strays = false, true
			var words []Word
			for i++; i < len(args) && !listed("; +", args[i].Text); i++ {
				if args[i].Text == "{}" {
					words = append(words, found()...)
				} else {
					words = append(words, args[i])
				}
			}
			r.encloseRun(r.inner(words))
		case strings.HasPrefix(word, "-f") && listed("-fprint -fprint0 -fprintf -fls", word) && i+1 < len(args):
			r.reads, r.act.Strays = false, true
			r.changes(args[i+1:i+2], false)
		case isOption(word) && !listed(findFlags, word):
			r.act.Strays = true
		case !isOption(word):
			r.checkPath(args[i])
		}
	}
	r.output.listing = found()
}

// fdRuns judges the command that fd runs on what it finds.
func (r *programRun) fdRuns() {
	at := slices.IndexFunc(r.args, func(w Word) bool { return listed("-x -X --exec --exec-batch", w.Text) })
	if at < 0 || at+1 == len(r.args) {
		return
	}
	words := slices.Clone(r.args[at+1:])
	if operands := r.program.parse(r.args[:at]).operands; len(operands) > 1 && r.programNamed(baseName(words[0].Text)).effect == removes {
		for _, folder := range operands[1:] {
			folder.Text, folder.foundBelow = folder.Text+"/{}", true
			words = append(words, folder)
		}
	}
	r.encloseRun(r.inner(words))
}
