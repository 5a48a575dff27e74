package mask

import (
	"iter"
	"strings"

	"proceed-mcp/state/policy/match"
)

// class is a set of kinds of byte.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	joiner    // _ and -
	dot       // .
	slash     // both ways
	blank     // space and tab
	control   // line breaks too
	separator // what ends a command: ; & |
	bracket   // the other operators of a shell: < > ( )
	quote
	dollar // $ and the backtick, which start a substitution
	symbol // all other ASCII
	wide   // part of a character that is not ASCII

	operator     = separator | bracket
	letter       = lower | upper
	alphanumeric = letter | digit
	wordByte     = alphanumeric | joiner
)

// classes has the class of each byte.
var classes = classify()

func classify() (classes [256]class) {
	for c := range classes {
		switch {
		case c >= 0x80:
			classes[c] = wide
		case c >= 'a' && c <= 'z':
			classes[c] = lower
		case c >= 'A' && c <= 'Z':
			classes[c] = upper
		case c >= '0' && c <= '9':
			classes[c] = digit
		case c < ' ' || c == 0x7F:
			classes[c] = control
		default:
			classes[c] = symbol
		}
	}
	for kind, set := range map[class]string{
		joiner: "_-", dot: ".", slash: `/\`, blank: " \t", separator: ";&|", bracket: "<>()", quote: `"'`, dollar: "$`",
	} {
		for _, c := range []byte(set) {
			classes[c] = kind
		}
	}
	return classes
}

func is(c byte, set class) bool { return classes[c]&set != 0 }

// byteAt reads a line break beyond either end of the text.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return '\n'
}

func skip(text string, at int, set class) int {
	for at < len(text) && is(text[at], set) {
		at++
	}
	return at
}

func skipBack(text string, at int, set class) int {
	for at > 0 && is(text[at-1], set) {
		at--
	}
	return at
}

func classesIn(text string) (all class) {
	for _, c := range []byte(text) {
		all |= classes[c]
	}
	return all
}

func (c class) has(set class) bool  { return c&set != 0 }
func (c class) only(set class) bool { return c&^set == 0 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// hasSuffixFold ignores the case of text. The suffix is lower-case letters.
func hasSuffixFold(text, suffix string) bool {
	from := len(text) - len(suffix)
	// Every word is held against many suffixes, and the first letter turns most of them down.
	return from >= 0 && text[from]|0x20 == suffix[0] && strings.EqualFold(text[from:], suffix)
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// isListed reports whether a word, in any case, is among the lower-case words of a list that spaces part.
func isListed(word, list string) bool {
	const maxWord = 24
	return len(word) <= maxWord && match.Listed(list, strings.ToLower(word))
}

// linesIn gives each line without its line break.
func linesIn(text string) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		at := 0
		for line := range strings.Lines(text) {
			if !yield(Range{at, at + len(strings.TrimRight(line, "\r\n"))}) {
				return
			}
			at += len(line)
		}
	}
}

// trim leaves out the blanks at both ends of a range.
func trim(text string, r Range) Range {
	r.Start = skip(text[:r.End], r.Start, blank)
	r.End = max(r.Start, skipBack(text, r.End, blank))
	return r
}

// endsLine reports whether only blanks and a comment follow at on its line.
func endsLine(text string, at int) bool {
	next := skip(text, at, blank)
	return is(byteAt(text, next), control) || next > at && text[next] == '#' || strings.HasPrefix(text[next:], `\n`)
}
