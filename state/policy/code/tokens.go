package code

import (
	"strings"

	"proceed-mcp/state/policy/match"
)

type tokenKind int

const (
	endOfText tokenKind = iota
	word
	literal
	mark
)

type token struct {
	kind tokenKind
	// text is a word, a mark such as "(" or "\n", or a string's content as it is typed.
	text  string
	quote *quote
	line  int
}

// lexer cuts code into tokens, and drops its comments.
type lexer struct {
	*Language
	rest string
	line int
	// next is the token that take returns.
	next token
	// skipped is the length of the here-documents that follow the current line.
	skipped int
}

func (l *lexer) take() token {
	taken := l.next
	l.next = l.read()
	return taken
}

// takes takes the next token if it is a mark, and reports whether it did.
func (l *lexer) takes(text string) bool {
	found := l.next.kind == mark && l.next.text == text
	if found {
		l.take()
	}
	return found
}

func (l *lexer) advance(length int) string {
	length = min(length, len(l.rest))
	passed := l.rest[:length]
	l.rest, l.line = l.rest[length:], l.line+strings.Count(passed, "\n")
	return passed
}

func (l *lexer) read() token {
	l.skipSpace()
	t := token{line: l.line}
	if l.rest == "" {
		return t
	}
	t.quote, t.text = l.readString()
	if t.quote != nil {
		t.kind = literal
		return t
	}
	if length := wordLength(l.rest); length > 0 {
		t.kind, t.text = word, l.advance(length)
		return t
	}
	length := 1
	if match.Listed(":: -> ?. => == != <= >= += || && ??", l.rest[:min(2, len(l.rest))]) {
		length = 2
	}
	// In Perl, "$#" and "$'" are variables.
	if l.sigils && l.rest[0] == '$' && wordLength(l.rest[1:]) == 0 && !strings.HasPrefix(l.rest, "${") {
		length = 2
	}
	t.kind, t.text = mark, l.advance(length)
	if t.text == "\n" {
		l.advance(l.skipped)
		l.skipped = 0
	}
	return t
}

func (l *lexer) skipSpace() {
	for length := -1; length != len(l.rest); {
		length = len(l.rest)
		l.rest = strings.TrimLeft(l.rest, " \t\r")
		if strings.HasPrefix(l.rest, "\\\n") {
			l.advance(2)
		}
		for _, comment := range l.comments {
			if !strings.HasPrefix(l.rest, comment[0]) {
				continue
			}
			body, _, _ := strings.Cut(l.rest[len(comment[0]):], comment[1])
			l.advance(len(comment[0]) + len(body) + len(strings.TrimSuffix(comment[1], "\n")))
		}
	}
}

var regexpQuote = quote{start: "/", end: "/", oneLine: true}

// readString reads a string if one starts here.
func (l *lexer) readString() (*quote, string) {
	if l.heredoc != "" && strings.HasPrefix(l.rest, l.heredoc) {
		return l.readHeredoc()
	}
	// After a value, a "/" divides.
	afterName := l.next.kind == word && !match.Listed("return split if when", l.next.text)
	divides := afterName || l.next.kind == literal || match.Listed(") ] }", l.next.text)
	if l.regexps && l.rest[0] == '/' && !divides {
		return &regexpQuote, l.readUntil(&regexpQuote, "/", "/")
	}
	for i := range l.quotes {
		q := &l.quotes[i]
		after, found := strings.CutPrefix(l.rest, q.start)
		if !found || after == "" {
			continue
		}
		if q.end != "" {
			return q, l.readUntil(q, q.start, q.end)
		}
		if at := strings.IndexByte("({[</|!", after[0]); at >= 0 && l.next.text != "$" {
			return q, l.readUntil(q, q.start+after[:1], ")}]>/|!"[at:at+1])
		}
	}
	return nil, ""
}

// readUntil reads a string's content. Its end does not count after a backslash, or within brackets of its own.
func (l *lexer) readUntil(q *quote, start, end string) string {
	l.advance(len(start))
	opens, closes := "", ""
	switch {
	case q == &regexpQuote:
		opens, closes = "[", "]"
	case q.end == "" && !strings.HasSuffix(start, end):
		opens, closes = start[len(start)-1:], end
	case len(q.code) == 2:
		opens, closes = q.code, "}"
	}
	depth, i := 0, 0
	for ; i < len(l.rest); i++ {
		switch rest := l.rest[i:]; {
		case rest[0] == '\\':
			i++
		case rest[0] == '\n' && q.oneLine:
			return l.advance(i)
		case opens != "" && strings.HasPrefix(rest, opens) && (depth == 0 || q != &regexpQuote):
			depth++
		case depth > 0 && strings.HasPrefix(rest, closes):
			depth--
		case depth == 0 && strings.HasPrefix(rest, end):
			return l.advance(i + len(end))[:i]
		}
	}
	return l.advance(i)
}

// readHeredoc reads "<<NAME", and returns the lines that it stands for.
func (l *lexer) readHeredoc() (*quote, string) {
	named := strings.TrimLeft(l.rest[len(l.heredoc):], `~-"'`)
	name := named[:wordLength(named)]
	if name == "" || name[0] < 'A' || name[0] > 'Z' {
		return nil, ""
	}
	l.rest = strings.TrimLeft(named[len(name):], `"'`)
	_, below, _ := strings.Cut(l.rest, "\n")
	below = below[min(l.skipped, len(below)):]
	length := 0
	for line := range strings.Lines(below) {
		if code := strings.TrimLeft(line, " \t"); code[:wordLength(code)] == name {
			break
		}
		length += len(line)
	}
	l.skipped += length
	return &l.quotes[0], below[:length]
}

// wordLength is the length of the name or number that starts a text.
func wordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && c < 0x80 && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(text)
}
