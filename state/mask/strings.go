package mask

import (
	"iter"
	"strconv"
	"strings"
)

// maxDepth is how many strings within strings are read: JSON in a command in JSON takes four.
const maxDepth = 5

// role is what a string is to the text around it.
type role uint8

const (
	document   role = iota // lines of anything
	script                 // what a shell is about to run
	argument               // a word of a command
	wholeValue             // a header or a variable, whose value reaches to the end
)

// closingQuote returns where the string that starts at from ends: at its quote, or else with its line.
func closingQuote(text string, from int, mark byte) (end int, escaped bool) {
	for end = from; end < len(text); end++ {
		switch text[end] {
		case mark, '\n':
			return end, escaped
		case '\\':
			escaped = true
			if next := byteAt(text, end+1); mark == '"' && next != '\n' {
				end++
			}
		}
	}
	return len(text), escaped
}

// quoted reads the string that the quote at open starts, if it starts one.
func (s *scanner) quoted(open int) int {
	text, mark := s.text, s.text[open]
	if byteAt(text, open+1) == mark {
		return open + 2
	}
	if end := skip(text, open+1, wordByte|dot); byteAt(text, end) == mark {
		return s.quotedWord(open, end)
	}
	if s.depth == maxDepth || isApostrophe(text, open) {
		s.distrustQuotes = true
		return open + 1
	}
	end, escaped := closingQuote(text, open+1, mark)
	if byteAt(text, end) != mark {
		s.distrustQuotes = true
		if mark == '"' && escaped { // JSON that was cut short
			s.inside(open+1, end, true)
			return end
		}
		return open + 1
	}
	if escaped && mark == '\'' && text[end-1] == '\\' {
		s.distrustQuotes = true // some languages escape the quote, and a shell does not
	}
	s.inside(open+1, end, escaped)
	if text[end-1] == '=' {
		return max(s.joinedValue(end), end+1)
	}
	if next := byteAt(text, end+1); next == ':' && !classesIn(text[open:end]).has(blank) { // "Db:Password": "x"
		return max(s.named(skipBack(text, end, wordByte), end, end+1), end+1)
	}
	return end + 1
}

// isApostrophe reports whether a quote ends a word, or is that of a contraction.
func isApostrophe(text string, at int) bool {
	if !is(byteAt(text, at-1), alphanumeric) {
		return false
	}
	end := skip(text, at+1, wordByte)
	switch text[at+1 : end] {
	case "", "s", "t", "d", "m", "re", "ve", "ll":
		return is(byteAt(text, end), blank|control)
	}
	return false
}

// quotedWord reads a string of one word: a key, or an item in a list of arguments.
func (s *scanner) quotedWord(open, end int) int {
	start := skipBack(s.text, end, wordByte)
	if s.block.open || end-open > minKey {
		s.inside(open+1, end, false)
	}
	if start == end {
		return end + 1
	}
	var resume int
	switch {
	case s.text[start] == '-':
		resume = s.flag(start, end, end+1)
	case byteAt(s.text, end+1) != ',' || namingOfEnd(s.text[start:end]) != ordinary:
		resume = s.named(start, end, end+1)
	default:
		s.noteProgram(start, end)
	}
	s.previous = s.text[start:end]
	return max(resume, end+1)
}

func (s *scanner) backslash(at int) int {
	switch next := byteAt(s.text, at+1); {
	case next == '"' && s.depth < maxDepth: // escaped JSON without the string around it
		s.distrustQuotes = true
		end, _ := closingQuote(s.text, at, '"')
		s.inside(at, end, true)
		return end
	case next == '\r' && byteAt(s.text, at+2) == '\n':
		return at + 3
	case oneOf(next, "\\'\"\nnrt"):
		return at + 2
	}
	return at + 1
}

// inside reads text[start:end] as a text of its own, so that no rule has to know of escapes.
func (s *scanner) inside(start, end int, escaped bool) {
	raw := s.text[start:end]
	if len(raw) < len("-pabc") && !s.block.open || skip(raw, 0, ^alphanumeric) == len(raw) {
		s.distrustQuotes = s.distrustQuotes || strings.IndexByte(raw, '$') >= 0 || strings.IndexByte(raw, '`') >= 0
		return
	}
	inner := frame{text: raw, depth: s.depth + 1, role: s.roleAt(start - 1), distrustQuotes: s.distrustQuotes}
	if raw[0] == '-' || s.runs("sed") {
		inner.program, inner.secretOptions = s.program, s.secretOptions
	}
	if escaped {
		inner.text = unescape(raw)
	}
	outer, first := s.frame, len(s.found)
	s.frame, s.block.midLine = inner, false
	s.scan()
	outer.distrustQuotes = outer.distrustQuotes || s.expands && leavesSubstitutionOpen(raw)
	if s.program != nil && strings.HasSuffix(raw, ".exe") {
		outer.program, outer.secretOptions = s.program, s.secretOptions
	}
	s.frame = outer

	if inside := s.found[first:]; len(inside) > 0 {
		place(inside, raw, start, escaped)
		s.masked = inside[len(inside)-1].End
	}
}

// place turns ordered ranges in a string's content into ranges in the text, where its spelling raw is at start.
func place(ranges []Range, raw string, start int, escaped bool) {
	at, read := 0, 0
	spelled := func(offset int) int {
		if !escaped {
			return start + offset
		}
		for ; read < offset; read++ {
			_, size := unescapeAt(raw, at)
			at += size
		}
		return start + at
	}
	for i, r := range ranges {
		ranges[i] = Range{spelled(r.Start), spelled(r.End)}
	}
}

// within runs a search on the unescaped content of a string, and places what it finds in the text.
func within(text string, content Range, find func(string) []Range) []Range {
	raw := content.in(text)
	inner, escaped := raw, strings.Contains(raw, `\`)
	if escaped {
		inner = unescape(raw)
	}
	found := merge(inner, find(inner))
	place(found, raw, content.Start, escaped)
	return found
}

// stringAt returns the content of the string that starts at an offset and ends on its line, if there is one.
// Markdown's `code` counts as a string.
func stringAt(text string, open int) (content Range, ok bool) {
	mark := text[open]
	if !is(mark, quote) && mark != '`' || mark == '\'' && isApostrophe(text, open) {
		return Range{}, false
	}
	end, _ := closingQuote(text, open+1, mark)
	return Range{open + 1, end}, byteAt(text, end) == mark
}

// stringsIn gives the content of each outermost string.
func stringsIn(text string) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for at := 0; at < len(text); at = skip(text, at+1, ^(quote | dollar | slash)) {
			if text[at] == '\\' {
				at++
			} else if content, ok := stringAt(text, at); ok {
				at = content.End
				if !yield(content) {
					return
				}
			}
		}
	}
}

// leavesSubstitutionOpen reports whether the quote after a string may be one inside "$(...)", and so not its end.
func leavesSubstitutionOpen(raw string) bool {
	return strings.Count(raw, "(") > strings.Count(raw, ")") || strings.Count(raw, "{") > strings.Count(raw, "}") ||
		strings.Count(raw, "`")%2 == 1
}

func (s *scanner) roleAt(open int) role {
	switch s.previous {
	case "-H", "--header", "--proxy-header":
		return wholeValue
	case "-e", "--env", "--build-arg", "--from-literal":
		if s.runs("docker") || s.runs("kubectl") {
			return wholeValue
		}
	case "-c", "-lc", "-Command", "eval", "command", "cmd", "script", "code":
		return script
	case "", "echo", "printf":
		return document
	}
	if oneOf(byteAt(s.text, skipBack(s.text, open, blank)-1), ":=,([{\n") {
		return document
	}
	return argument
}

func unescape(raw string) string {
	out := make([]byte, 0, len(raw))
	for at := 0; at < len(raw); {
		c, size := unescapeAt(raw, at)
		out = append(out, c)
		at += size
	}
	return string(out)
}

// unescapeAt returns the byte that raw spells at an offset, and the size of that spelling. Only ASCII is unescaped.
func unescapeAt(raw string, at int) (c byte, size int) {
	if raw[at] != '\\' {
		return raw[at], 1
	}
	switch next := byteAt(raw, at+1); next {
	case '"', '\\', '/':
		return next, 2
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	case 'u':
		size = len(`\u0026`)
		if at+size <= len(raw) && raw[at+2:at+4] == "00" {
			if code, err := strconv.ParseUint(raw[at+4:at+size], 16, 7); err == nil {
				return byte(code), size
			}
		}
	}
	return '\\', 1
}
