package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// findFiles judges find, whose options follow its folders.
func (r *programRun) findFiles() {
	args := r.args
	for len(args) > 0 && match.Any("-H -L -P -E -X -d -s -x -O* --", args[0].Text) {
		r.limitIf(policy.OutsideProject, args[0].Text == "-L")
		args = args[1:]
	}
	count := slices.IndexFunc(args, func(w shell.Word) bool {
		return match.IsOption(w.Text) || match.Listed("! (", w.Text)
	})
	if count < 0 {
		count = len(args)
	}
	starts, filtered := args[:count], false
	if count == 0 {
		starts = []shell.Word{{Text: "."}}
	}
	for _, word := range args {
		if word.Unknown {
			r.checkPath(word)
		}
	}
	for _, start := range starts {
		r.checkPath(start)
	}
	// found gives one word for the results in each folder: a file in it if a test narrows the search, or
	// else the whole folder.
	name, certainName := foundFile, ""
	hasAlternatives := slices.ContainsFunc(args, func(w shell.Word) bool {
		return w.Unknown || match.Listed("-o -or , (", w.Text)
	})
	found := func() []shell.Word {
		words := slices.Clone(starts[:min(len(starts), maxDepth)])
		for i := range words {
			words[i].FoundBelow = true
			if filtered {
				words[i].Text += "/" + name
				words[i].FoundName = certainName
			}
		}
		return words
	}
	for i := count; i < len(args); i++ {
		switch word := args[i].Text; {
		case match.Listed(findTests, word) && i+1 < len(args):
			i++
			// These tests, and negated ones, still match nearly every file.
			if match.Listed("-type -maxdepth -mindepth -printf", word) ||
				match.Listed("! -not", args[max(i-2, 0)].Text) || args[i].Text == "*" {
				continue
			}
			filtered = true
			if match.Listed("-name -iname", word) {
				name = args[i].Text
				if !hasAlternatives && !strings.ContainsAny(name, `[\`) {
					certainName = name
				}
			}
		case word == "-empty":
			filtered = true
		case word == "-delete":
			r.reads = false
			r.limit(policy.BeyondReading)
			r.deletes(found(), true)
		case match.Listed("-exec -execdir -ok -okdir", word):
			r.reads = false
			r.limit(policy.BeyondReading)
			first := i + 1
			for i++; i < len(args) && !match.Listed("; +", args[i].Text); {
				i++
			}
			r.encloseRun(r.inner(substitute(args[first:i], foundFile, found())))
		case strings.HasPrefix(word, "-f") && match.Listed("-fprint -fprint0 -fprintf -fls", word) && i+1 < len(args):
			r.reads = false
			r.limit(policy.BeyondReading)
			r.changes(args[i+1:i+2], false)
		case match.IsOption(word) && !match.Listed(findFlags, word):
			r.limit(policy.UnsafeOption)
		case !match.IsOption(word):
			r.checkPath(args[i])
		}
	}
	r.output.Listing = found()
}

// fdRuns judges the command that fd runs on what it finds.
func (r *programRun) fdRuns() {
	at := indexOfWord(r.args, "-x -X --exec --exec-batch")
	if at < 0 || at+1 == len(r.args) {
		return
	}
	words := slices.Clone(r.args[at+1:])
	operands := parse(r.program.Syntax, r.args[:at]).operands
	if len(operands) > 1 && programs.Lookup(programs.BaseName(words[0].Text)).Effect == programs.Removes {
		for _, folder := range operands[1:] {
			folder.Text, folder.FoundBelow = folder.Text+"/{}", true
			words = append(words, folder)
		}
	}
	r.encloseRun(r.inner(words))
}
