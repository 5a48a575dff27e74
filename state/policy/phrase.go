package policy

import (
	"slices"
	"strings"
)

// phrase is a subcommand that is risky, open-ended, or runs another command.
type phrase struct {
	// programs is empty for all unlisted programs.
	programs string
	// words are the first operands, with "|" between alternatives and * for any characters.
	words string
	// anywhere lets other operands come before and between the words.
	anywhere bool
	// with lists options of which one must be present, and without those of which none may be.
	with, without string
	// bare says that the program has no operands at all.
	bare bool
	// sends says that the operands are files to upload.
	sends bool
	// A phrase that has no risk and runs nothing is open-ended.
	risk Risk
	// runs says that a command follows, after skip operands.
	runs bool
	skip int
}

// checkPhrases applies the phrases that match. It reports whether one of them runs another command, which is then judged.
func (r *programRun) checkPhrases(parsed arguments) (delegated bool) {
	p := r.program
	for i := range phrases {
		phrase := &phrases[i]
		if !listed(phrase.programs, r.base) && (phrase.programs != "" || p.kind != unlisted) {
			continue
		}
		end, ok := phrase.match(p, r.args)
		switch {
		case !ok || phrase.with != "" && !parsed.hasExactly(phrase.with) || parsed.hasExactly(phrase.without):
		case phrase.bare && len(parsed.operands) > 0:
		case phrase.sends:
			r.uploads(p.parse(r.args[end:]).operands)
		case phrase.runs && !delegated:
			delegated = true
			r.runner(len(r.Words)-len(r.args)+end, syntax{valued: p.valued + " " + runnerOptions}, phrase.skip)
		case phrase.risk != "" && !isDryRun(parsed):
			r.markRisky(phrase.risk)
		case !phrase.runs:
			r.act.Open = true
		}
	}
	return delegated
}

// match returns the number of arguments up to the end of the phrase.
func (ph *phrase) match(p *program, args []Word) (end int, ok bool) {
	for word := range strings.FieldsSeq(ph.words) {
		alternatives := strings.ReplaceAll(word, "|", " ")
		i := p.nextOperand(len(args)-end, func(i int) string { return args[end+i].Text }, func(text string) bool { return matchesAny(alternatives, text) })
		if p.kind == tasks || ph.anywhere {
			i = slices.IndexFunc(args[end:], func(w Word) bool { return matchesAny(alternatives, w.Text) })
		}
		if i < 0 {
			return 0, false
		}
		end += i + 1
	}
	return end, true
}

// nextOperand returns the index of the first operand if it is wanted, or else -1.
// A word after an option that the table lacks may be that option's value, so the word after it is tried too.
func (p *program) nextOperand(count int, word func(int) string, wanted func(string) bool) int {
	maybeValue := false
	for i := 0; i < count; i++ {
		switch text := word(i); {
		case isOption(text) || strings.HasPrefix(text, "+"):
			maybeValue = isOption(text) && !strings.Contains(text, "=") && p.kind != versionControl
			if p.takesValue(text) {
				i, maybeValue = i+1, false
			}
		case wanted(text):
			return i
		case !maybeValue:
			return -1
		default:
			maybeValue = false
		}
	}
	return -1
}
