package policy

import (
	"path"
	"slices"
	"strings"
)

// subcommand returns the words after the program that its grant names.
func (r *programRun) subcommand(parsed arguments) (named []Word) {
	p := r.program
	operands := parsed.operands
	switch p.kind {
	case standalone:
		return nil
	case tasks:
		for _, operand := range operands {
			if name, value, assigns := strings.Cut(operand.Text, "="); assigns {
				r.checkVariable(Variable{name, Word{Text: value, Unknown: operand.Unknown}, true})
			} else if !isNumber(operand.Text) {
				named = append(named, operand)
			}
		}
		return named
	case unlisted:
		// A word after an option may be its value or the subcommand. So the name runs up to one that is certain.
		for i, word := range r.args {
			if isOption(word.Text) || !mayBeSubcommand(word.Text) {
				continue
			}
			named = r.args[:i+1]
			if i == 0 || !isOption(r.args[i-1].Text) || strings.Contains(r.args[i-1].Text, "=") {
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
	// An option that the table lacks may have taken a word as its value.
	leading, _, _ := p.leading(nil, r.args)
	for _, o := range leading {
		if o.value.Text == "" && !listed(quietOptions, o.name) && count < len(operands) && mayBeSubcommand(operands[count].Text) {
			count++
		}
	}
	for ; count < len(operands); count++ {
		last := operands[count-1].Text
		if !listed(p.groups, last) && (count >= p.depth || p.isReadOnlyVerb(last)) && (count < 2 || !listed(p.namedGroups, operands[count-2].Text)) {
			break
		}
	}
	return withFollowingVerb(operands[:count], operands[count:])
}

// mayBeSubcommand reports whether an operand could be a subcommand, rather than a file, a number or prose.
func mayBeSubcommand(text string) bool {
	return text != "" && isLetter(rune(text[0])) && madeOf(text, "-_:.") && !listed(fileExtensions, path.Ext(text))
}

// withFollowingVerb adds a verb such as "delete" that follows a subcommand, so that "x db list" does not grant "x db delete".
func withFollowingVerb(named, rest []Word) []Word {
	if len(named) > 0 && matchesAny(readOnlyVerbs, named[len(named)-1].Text) {
		return named
	}
	// Tasks such as "db:create db:drop" come in a row.
	for len(named) > 0 && len(named) < maxDepth && len(rest) > 0 && strings.Contains(named[len(named)-1].Text, ":") && strings.Contains(rest[0].Text, ":") && mayBeSubcommand(rest[0].Text) {
		named, rest = append(slices.Clip(named), rest[0]), rest[1:]
	}
	for i, word := range rest[:min(2, len(rest))] {
		if !mayBeSubcommand(word.Text) || matchesAny(readOnlyVerbs, word.Text) {
			break
		}
		if listed(grantedApartVerbs, word.Text) {
			return append(slices.Clip(named), rest[:i+1]...)
		}
	}
	return named
}

// isReadOnlyVerb reports whether the words after this one only name what is looked at.
// Cloud programs have fewer such verbs, since there "logs" and "plan" are resources that can be deleted.
func (p *program) isReadOnlyVerb(word string) bool {
	if p.cloud {
		return matchesAny(cloudReadOnlyVerbs, word)
	}
	return matchesAny(readOnlyVerbs, word)
}
