package card

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/mask"
)

// Signs that stand for something else. Where a text holds one of them, it is escaped.
const (
	tabSign    = '⇥' // a tab that indents a line
	returnSign = '␍' // the first half of a Windows line break
	breakSign  = '↵' // a line break in a text that is shown on one line
	maskSign   = '▒'

	escapeOpen = `\u{`
)

// Escape makes every character of text visible. Line breaks stay, and nothing is masked.
func Escape(text string) string { return escape(text, nil, false) }

// escape shows text with its secrets, which are in order, masked.
func escape(text string, secrets []mask.Range, oneLine bool) string {
	e := escaper{text: text, oneLine: oneLine, blank: isBlank(text), indenting: true}
	e.out.Grow(len(text))
	from := 0
	for _, s := range secrets {
		e.show(from, s.Start)
		e.standIn(mask.Sign)
		from = s.End
	}
	e.show(from, len(text))
	return e.out.String()
}

type escaper struct {
	text    string
	oneLine bool
	blank   bool // the text has only spaces and line breaks
	out     strings.Builder

	previous  rune // the last character if it was shown as itself, else 0
	marks     int  // combining marks since the last base character
	indenting bool // the line so far has only blanks and the signs of a diff
}

func (e *escaper) show(from, to int) {
	for from < to {
		if end := e.plainRun(from, to); end > from {
			e.keep(e.text[from:end], rune(e.text[end-1]))
			from = end
			continue
		}
		r, size := utf8.DecodeRuneInString(e.text[from:])
		rest := e.text[from+size:]
		switch {
		case r < utf8.RuneSelf:
			e.showASCII(r, rest)
		case r == blackFlag:
			size += flagTags(rest)
			e.keep(e.text[from:from+size], r)
		case e.indenting && strings.ContainsRune(likeFactSign, r):
			e.codePoint(r)
		case size > 1 && readable(r, e.previous, e.marks, rest):
			e.keep(e.text[from:from+size], r)
		default:
			e.codePoint(r)
		}
		from += size
	}
}

// plainRun finds the end of the printable ASCII that needs no look at its neighbours.
func (e *escaper) plainRun(from, to int) int {
	end := from
	for end < to && e.text[end] >= ' ' && e.text[end] <= '~' && e.text[end] != '\\' {
		end++
	}
	if end > from && (e.blank || e.text[end-1] == ' ') {
		return end - 1
	}
	return end
}

func (e *escaper) showASCII(r rune, rest string) {
	switch {
	case r == '\\' && !strings.HasPrefix(rest, escapeOpen[1:]):
		e.keep(`\`, r)
	case r == ' ' && rest != "" && (e.indenting || rest[0] != '\n'):
		// A space that ends a line cannot be seen, yet after a backslash it changes a command.
		e.keep(" ", r)
	case r == '\n' && e.oneLine:
		e.standIn(string(breakSign))
	case r == '\n' && !e.blank:
		e.out.WriteByte('\n')
		e.previous, e.indenting = r, true
	case r == '\t' && e.indenting:
		e.out.WriteRune(tabSign)
		e.previous = 0
	case r == '\r' && strings.HasPrefix(rest, "\n"):
		e.standIn(string(returnSign))
	default:
		e.codePoint(r)
	}
}

func (e *escaper) keep(text string, last rune) {
	e.out.WriteString(text)
	e.indenting = e.indenting && strings.TrimLeft(text, " +-") == ""
	e.previous = last
	if attaches(last) {
		e.marks++
	} else {
		e.marks = 0
	}
}

func (e *escaper) standIn(sign string) {
	e.out.WriteString(sign)
	e.previous, e.indenting = 0, false
}

// codePoint shows a character by its number, as \u{202E}.
func (e *escaper) codePoint(r rune) { e.standIn(fmt.Sprintf("%s%04X}", escapeOpen, r)) }

func isBlank(text string) bool { return strings.TrimLeft(text, " \n") == "" }

// escapeStored shows a text whose secrets are marks already.
func escapeStored(text string, oneLine bool) string {
	var marks []mask.Range
	for at := 0; ; {
		i := strings.Index(text[at:], mask.Mark)
		if i < 0 {
			return escape(text, marks, oneLine)
		}
		at += i + len(mask.Mark)
		marks = append(marks, mask.Range{Start: at - len(mask.Mark), End: at})
	}
}
