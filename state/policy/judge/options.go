package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

type option struct {
	name  string
	value shell.Word
}

// arguments are a command's words after the program.
type arguments struct {
	options  []option
	operands []shell.Word
}

// parse lets options and operands mix.
func parse(s programs.Syntax, words []shell.Word) (parsed arguments) {
	parsed.operands = make([]shell.Word, 0, len(words))
	for len(words) > 0 {
		var ended bool
		parsed.options, words, ended = leading(s, parsed.options, words)
		if ended {
			parsed.operands = append(parsed.operands, words...)
			break
		}
		if len(words) > 0 {
			parsed.operands, words = append(parsed.operands, words[0]), words[1:]
		}
	}
	return parsed
}

// leading appends the options before the first operand. Ended says that "--" closed them.
func leading(s programs.Syntax, options []option, words []shell.Word) (_ []option, rest []shell.Word, ended bool) {
	for len(words) > 0 && match.IsOption(words[0].Text) {
		word := words[0]
		words = words[1:]
		if word.Text == "--" {
			return options, words, true
		}
		var name, value string
		var attached bool
		if s.OneDash || word.Text[1] == '-' {
			name, value, attached = strings.Cut(word.Text, "=")
		} else {
			for value = word.Text[1:]; ; options = append(options, option{name: name}) {
				name, value = "-"+value[:1], value[1:]
				if value == "" || s.TakesValue(name) || !match.MadeOf(value[:1], "") {
					break
				}
			}
			attached = value != ""
		}
		switch {
		case attached:
			word.Text = value
		case s.TakesValue(name) && len(words) > 0:
			word, words = words[0], words[1:]
		default:
			word = shell.Word{}
		}
		options = append(options, option{name, word})
	}
	return options, words, false
}

// is reports whether the option is in a list. Many programs accept the start of a long option for all of it.
func (o option) is(list string) bool {
	return match.Listed(list, o.name) || len(o.name) > 2 && o.name[1] == '-' && strings.Contains(" "+list, " "+o.name)
}

func (a arguments) has(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return o.is(list) })
}

// hasExactly is has without abbreviations, for options that make a command safer.
func (a arguments) hasExactly(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return match.Listed(list, o.name) })
}

// switchesOn is hasExactly, but not for an option that its value turns off, as in "--dry-run=none".
func (a arguments) switchesOn(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool {
		return match.Listed(list, o.name) && !match.Listed("false none 0", o.value.Text)
	})
}

// count is how often any option of a list is given.
func (a arguments) count(list string) (times int) {
	for _, o := range a.options {
		if o.is(list) {
			times++
		}
	}
	return times
}

// only reports whether every option is in a list.
func (a arguments) only(list string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return !match.Listed(list, o.name) })
}

func (a arguments) values(list string) (values []shell.Word) {
	for _, o := range a.options {
		if o.is(list) && o.value.Text != "" {
			values = append(values, o.value)
		}
	}
	return values
}

// operand is the text of an operand, or empty if there are too few.
func (a arguments) operand(i int) string {
	if i >= len(a.operands) {
		return ""
	}
	return a.operands[i].Text
}

// onlyWhole reports whether each option that matches list is in whole: an option of its own, and no abbreviation.
func (a arguments) onlyWhole(list, whole string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return o.is(list) && !match.Listed(whole, o.name) })
}
