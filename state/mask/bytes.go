package mask

import (
	"iter"
	"strings"
	"sync"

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

// classes has the class of each byte. Find fills it, so that a process which masks nothing does not.
var (
	classes       [256]class
	classesFilled sync.Once
)

func fillClasses() {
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
	for _, set := range [...]struct {
		bytes string
		class class
	}{{"_-", joiner}, {".", dot}, {`/\`, slash}, {" \t", blank}, {";&|", separator}, {"<>()", bracket}, {`"'`, quote}, {"$`", dollar}} {
		for _, c := range []byte(set.bytes) {
			classes[c] = set.class
		}
	}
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

func oneOf(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

// hasSuffixFold ignores the case of text. The suffix is lower-case letters.
func hasSuffixFold(text, suffix string) bool {
	from := len(text) - len(suffix)
	if from < 0 {
		return false
	}
	for i := range len(suffix) {
		if text[from+i]|0x20 != suffix[i] {
			return false
		}
	}
	return true
}

// hasPrefixFold ignores the case of text. The prefix is in lower case.
func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && equalsFold(text[:len(prefix)], prefix)
}

// equalsFold ignores the case of text. The word is lower-case letters.
func equalsFold(text, word string) bool { return len(text) == len(word) && hasSuffixFold(text, word) }

// folded holds a short word in lower case, for a switch that does not allocate.
type folded [16]byte

func (f *folded) of(word string) []byte {
	if len(word) > len(f) {
		return nil
	}
	for i := range len(word) {
		f[i] = word[i] | 0x20
	}
	return f[:len(word)]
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

// trim leaves out the bytes of a class at both ends of a range.
func trim(text string, r Range, set class) Range {
	r.Start = skip(text[:r.End], r.Start, set)
	r.End = max(r.Start, skipBack(text, r.End, set))
	return r
}

// endsLine reports whether only blanks and a comment follow at on its line.
func endsLine(text string, at int) bool {
	next := skip(text, at, blank)
	return is(byteAt(text, next), control) || next > at && text[next] == '#' || strings.HasPrefix(text[next:], `\n`)
}
