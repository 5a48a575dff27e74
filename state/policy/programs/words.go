package programs

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

const (
	// MaxWrapperWords is how far into a command another one is looked for.
	MaxWrapperWords = 32
	// ReadOnlyVerbs are followed only by what is looked at: "kubectl get deploy" deploys nothing.
	ReadOnlyVerbs = "get get-* list list-* ls show describe describe-* view search help info log logs status diff " +
		"explain top history test tests spec check lint validate verify build compile install add uninstall why dry " +
		"plan preview docs fmt kustomize"
	cloudReadOnlyVerbs = "get get-* list list-* ls show describe describe-* read help"
)

// TakesValue reports whether an option takes the next word.
func (s Syntax) TakesValue(name string) bool {
	return match.Listed(s.Valued, name) || match.Listed(s.Text, name)
}

// Known reports whether the program has a file.
func (p *Program) Known() bool { return p.File != "" }

// GrantedByName reports whether the program is judged by its file alone.
func (p *Program) GrantedByName() bool {
	return p.Kind == Unlisted || p.Kind == Standalone || p.Kind == Tasks || p.Kind == Subcommands
}

// MayWrap reports whether an argument may be another program.
func (p *Program) MayWrap() bool {
	return p.Kind == Unlisted || p.Kind == Interpreter || p.Kind == Shell || p.MayRunOthers
}

// IsReadOnlyVerb reports whether the words after this one only name what is looked at.
// Cloud programs have fewer such verbs, since there "logs" and "plan" are resources that can be deleted.
func (p *Program) IsReadOnlyVerb(word string) bool {
	if p.Cloud {
		return match.Any(cloudReadOnlyVerbs, word)
	}
	return match.Any(ReadOnlyVerbs, word)
}

// Spellings returns a subcommand or an option with its aliases.
func (p *Program) Spellings(word string) []string {
	i := slices.IndexFunc(p.Aliases, func(list string) bool { return match.Listed(list, word) })
	if i < 0 {
		return []string{word}
	}
	return strings.Fields(p.Aliases[i])
}

// NextOperand returns the index of the first operand if it is wanted, or else -1.
// A word after an option that the file lacks may be that option's value, so the word after it is tried too.
func (p *Program) NextOperand(words []string, wanted func(string) bool) int {
	maybeValue := false
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case match.IsOption(word) || strings.HasPrefix(word, "+"):
			maybeValue = match.IsOption(word) && !strings.Contains(word, "=") && p.Kind != Git
			if p.TakesValue(word) {
				i, maybeValue = i+1, false
			}
		case wanted(word):
			return i
		case !maybeValue:
			return -1
		default:
			maybeValue = false
		}
	}
	return -1
}

// Find returns the number of arguments up to the end of a use's words.
func (p *Program) Find(use *Use, args []string) (end int, found bool) {
	for word := range strings.FieldsSeq(use.Words) {
		alternatives := strings.ReplaceAll(word, "|", " ")
		wanted := func(text string) bool { return match.Any(alternatives, text) }
		i := p.NextOperand(args[end:], wanted)
		if p.Kind == Tasks || use.Anywhere {
			i = slices.IndexFunc(args[end:], wanted)
		}
		if i < 0 {
			return 0, false
		}
		end += i + 1
	}
	return end, true
}

// IsEvery reports whether the use is every use of its program.
func (u *Use) IsEvery() bool { return u.Words == "" && u.With == "" && !u.Bare && !u.InCode }

// HasUses reports whether the file lists a use that the judge must look for.
func (p *Program) HasUses() bool {
	all := slices.Concat(p.Runs, p.Exact, p.RemoteUses, p.Trusted, p.Uploads, p.Risky, p.Sensitive, p.Evaluates,
		p.Overwrites)
	return slices.ContainsFunc(all, func(use Use) bool { return !use.InCode })
}
