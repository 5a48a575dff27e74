package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// subcommand returns the words after the program that its grant names.
func (r *programRun) subcommand(parsed arguments) (named []shell.Word) {
	p := r.program
	operands := parsed.operands
	switch p.Kind {
	case programs.Standalone:
		return nil
	case programs.Tasks:
		for _, operand := range operands {
			if name, value, assigns := strings.Cut(operand.Text, "="); assigns {
				r.checkVariable(shell.Variable{
					Name: name, Value: shell.Word{Text: value, Unknown: operand.Unknown}, Exported: true,
				})
			} else if !match.IsNumber(operand.Text) {
				named = append(named, operand)
			}
		}
		return named
	case programs.Unlisted:
		// A word after an option may be its value or the subcommand. So the name runs up to one that is certain.
		for i, word := range r.args {
			if match.IsOption(word.Text) || !mayBeSubcommand(word.Text) {
				continue
			}
			named = r.args[:i+1]
			if i == 0 || !match.IsOption(r.args[i-1].Text) || strings.Contains(r.args[i-1].Text, "=") {
				operands = r.args[i+1:]
				return withFollowingVerb(named, operands)
			}
		}
		return named
	}
	if len(operands) > 0 && strings.HasPrefix(operands[0].Text, "+") {
		operands = operands[1:]
	}
	count := min(1, len(operands))
	// An option that the program's file lacks may have taken a word as its value.
	first, _, _ := leading(p.Syntax, nil, r.args)
	for _, o := range first {
		if o.value.Text == "" && !match.Listed(quietOptions, o.name) && count < len(operands) &&
			mayBeSubcommand(operands[count].Text) {
			count++
		}
	}
	for ; count < len(operands); count++ {
		last := operands[count-1].Text
		inGroup := match.Listed(p.Groups, last) || count >= 2 && match.Listed(p.NamedGroups, operands[count-2].Text)
		if !inGroup && (count >= p.Depth || p.IsReadOnlyVerb(last)) {
			break
		}
	}
	return withFollowingVerb(operands[:count], operands[count:])
}

// mayBeSubcommand reports whether an operand could be a subcommand, rather than a file, a number or prose.
func mayBeSubcommand(text string) bool {
	return text != "" && match.IsLetter(rune(text[0])) && match.MadeOf(text, "-_:.") &&
		!match.Listed(fileExtensions, path.Ext(text))
}

// withFollowingVerb adds a verb such as "delete" that follows a subcommand, so that "x db list" does not
// grant "x db delete".
func withFollowingVerb(named, rest []shell.Word) []shell.Word {
	if len(named) > 0 && match.Any(programs.ReadOnlyVerbs, named[len(named)-1].Text) {
		return named
	}
	// Tasks such as "db:create db:drop" come in a row.
	afterTask := len(named) > 0 && strings.Contains(named[len(named)-1].Text, ":")
	isTask := func(word shell.Word) bool { return strings.Contains(word.Text, ":") && mayBeSubcommand(word.Text) }
	for afterTask && len(named) < maxDepth && len(rest) > 0 && isTask(rest[0]) {
		named, rest = append(slices.Clip(named), rest[0]), rest[1:]
	}
	for i, word := range rest[:min(2, len(rest))] {
		if !mayBeSubcommand(word.Text) || match.Any(programs.ReadOnlyVerbs, word.Text) {
			break
		}
		if match.Listed(grantedApartVerbs, word.Text) {
			return append(slices.Clip(named), rest[:i+1]...)
		}
	}
	return named
}
