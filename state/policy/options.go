package policy

import (
	"slices"
	"strings"
)

// syntax is how a program spells its options.
type syntax struct {
	// valued lists the options that take the next word as their value.
	// List only certain ones: a wrong entry hides an operand.
	valued string
	// text lists further such options, whose value is never a path.
	text string
	// oneDash says that -abc is one option, not three.
	oneDash bool
}

type option struct {
	name  string
	value Word
}

// arguments are a command's words after the program.
type arguments struct {
	options  []option
	operands []Word
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func (s syntax) takesValue(name string) bool { return listed(s.valued, name) || listed(s.text, name) }

// parse lets options and operands mix.
func (s syntax) parse(words []Word) (parsed arguments) {
	parsed.operands = make([]Word, 0, len(words))
	for len(words) > 0 {
		var ended bool
		if parsed.options, words, ended = s.leading(parsed.options, words); ended {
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
func (s syntax) leading(options []option, words []Word) (_ []option, rest []Word, ended bool) {
	for len(words) > 0 && isOption(words[0].Text) {
		word := words[0]
		if words = words[1:]; word.Text == "--" {
			return options, words, true
		}
		var name, value string
		var attached bool
		if s.oneDash || word.Text[1] == '-' {
			name, value, attached = strings.Cut(word.Text, "=")
		} else {
			for value = word.Text[1:]; ; options = append(options, option{name: name}) {
				if name, value = "-"+value[:1], value[1:]; value == "" || s.takesValue(name) || !madeOf(value[:1], "") {
					break
				}
			}
			attached = value != ""
		}
		switch {
		case attached:
			word.Text = value
		case s.takesValue(name) && len(words) > 0:
			word, words = words[0], words[1:]
		default:
			word = Word{}
		}
		options = append(options, option{name, word})
	}
	return options, words, false
}

// is reports whether the option is in a list. Many programs accept the start of a long option for all of it.
func (o option) is(list string) bool {
	return listed(list, o.name) || len(o.name) > 2 && o.name[1] == '-' && strings.Contains(" "+list, " "+o.name)
}

func (a arguments) has(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return o.is(list) })
}

// hasExactly is has without abbreviations, for options that make a command safer.
func (a arguments) hasExactly(list string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return listed(list, o.name) })
}

// only reports whether every option is in a list.
func (a arguments) only(list string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return !listed(list, o.name) })
}

func (a arguments) values(list string) (values []Word) {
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

func texts(words []Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.Text
	}
	return all
}

func joined(words []Word) string { return strings.Join(texts(words), " ") }

// onlyWhole reports whether each option that matches list is in whole: an option of its own, and no abbreviation.
func (a arguments) onlyWhole(list, whole string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return o.is(list) && !listed(whole, o.name) })
}
