package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// checkPhrases applies the phrases that match. It reports whether one of them runs another command, which is then judged.
func (r *programRun) checkPhrases(parsed arguments) (delegated bool) {
	p := r.program
	for i := range programs.Phrases {
		ph := &programs.Phrases[i]
		if !match.Listed(ph.Programs, r.base) && (ph.Programs != "" || p.Kind != programs.Unlisted) {
			continue
		}
		end, ok := matchPhrase(ph, p, r.args)
		switch {
		case !ok || ph.With != "" && !parsed.hasExactly(ph.With) || parsed.hasExactly(ph.Without):
		case ph.Bare && len(parsed.operands) > 0:
		case ph.Sends:
			r.uploads(parse(p.Syntax, r.args[end:]).operands)
		case ph.Runs && !delegated:
			delegated = true
			r.runner(len(r.Words)-len(r.args)+end, programs.Syntax{Valued: p.Valued + " " + programs.RunnerOptions}, ph.Skip)
		case ph.Risk != "" && !isDryRun(parsed):
			r.markRisky(ph.Risk)
		case !ph.Runs:
			r.act.ExactOnly = true
		}
	}
	return delegated
}

// match returns the number of arguments up to the end of the phrase.
func matchPhrase(ph *programs.Phrase, p *programs.Program, args []shell.Word) (end int, ok bool) {
	for word := range strings.FieldsSeq(ph.Words) {
		alternatives := strings.ReplaceAll(word, "|", " ")
		i := p.NextOperand(len(args)-end, func(i int) string { return args[end+i].Text }, func(text string) bool { return match.Any(alternatives, text) })
		if p.Kind == programs.Tasks || ph.Anywhere {
			i = slices.IndexFunc(args[end:], func(w shell.Word) bool { return match.Any(alternatives, w.Text) })
		}
		if i < 0 {
			return 0, false
		}
		end += i + 1
	}
	return end, true
}
