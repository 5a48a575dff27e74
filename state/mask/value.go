package mask

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// value is the part of a literal that a mask may cover. It holds no substitution, and no operator that could act.
// With more than four fields, the compiler would keep it out of registers.
type value struct {
	Range
	next     int     // where to read on
	all      class   // of the bytes in the range
	inQuotes grammar // 0 if it is bare
}

func (v value) quoted() bool { return v.inQuotes != 0 }

// grammar says what else, besides a substitution, ends a literal.
type grammar uint8

const (
	shellWord grammar = iota + 1 // any variable
	opaque                       // only a variable in capitals: a header, a URL's password, JSON
	verbatim                     // no variable: single quotes
)

func (s *scanner) textOf(v value) string { return s.text[v.Start:v.End] }

// mask records a value, if there is any of it.
func (s *scanner) mask(v value) int {
	if v.Start == v.End {
		return 0
	}
	s.add(v.Start, v.End)
	return v.next
}

// valueAt reads the quoted or bare literal at an offset. Its range is empty if there is none.
func (s *scanner) valueAt(at int, g grammar) value {
	text := s.text
	switch c := byteAt(text, at); {
	case is(c, quote):
		return s.quotedValue(at, g)
	case is(byteAt(text, at+1), quote) && oneOf(c, "brfu@$"): // a string's prefix
		return s.quotedValue(at+1, g)
	case c == '\\' && is(byteAt(text, at+1), quote):
		s.distrustQuotes = true
		return s.bareValue(at+2, g)
	}
	return s.bareValue(at, g)
}

func (s *scanner) quotedValue(open int, g grammar) value {
	text, mark := s.text, s.text[open]
	marks := 1
	if byteAt(text, open+1) == mark && byteAt(text, open+2) == mark {
		marks = 3
	}
	start := open + marks
	end, _ := closingQuote(text, start, mark)
	if byteAt(text, end) != mark {
		s.distrustQuotes = true
		return s.bareValue(start, g)
	}
	if mark == '\'' {
		g = verbatim
	}
	v := s.enclosed(start, end, g)
	if v.End == end {
		v.next = end + 1
		if marks == 3 {
			v.next = min(skip(text, end, quote), end+marks)
		}
	} else {
		s.distrustQuotes = true // the rest of the string is read as if it were outside
	}
	return v
}

// enclosed returns as much of text[start:end], which quotes protect, as may be masked.
func (s *scanner) enclosed(start, end int, g grammar) value {
	text := s.text[:end]
	v := value{Range: Range{start, start}, inQuotes: g}
	for ; v.End < end; v.End++ {
		kind := classes[text[v.End]]
		if kind.has(control) || kind == dollar && substitutes(text, v.End, v.End == start, g) {
			break
		}
		v.all |= kind
	}
	v.next = v.End
	if !v.all.has(blank | operator) {
		return v
	}
	literal := s.textOf(v)
	switch {
	case is(literal[0], blank), strings.HasPrefix(literal, "-----BEGIN"):
		return value{}
	case v.all.has(blank) && looksLikeCommand(literal), s.distrustQuotes && (v.End < end || mayAct(literal, v.all)):
		first := s.bareValue(start, g)
		if !is(byteAt(text, skip(text, first.End, blank)), operator) && looksLikeCommand(literal) &&
			!isMorePassword(s.textOf(first)) {
			return value{} // the first word is the command
		}
		return first
	}
	return v
}

// mayAct reports whether a literal would run or name something if its quotes turned out to be none.
func mayAct(literal string, all class) bool {
	if all.has(blank) {
		return all.has(operator|slash|quote) || is(literal[len(literal)-1], blank)
	}
	for at := skip(literal, 0, ^operator); at < len(literal); {
		start := skip(literal, at, operator)
		at = skip(literal, start, ^operator)
		if piece := literal[start:at]; len(piece) > 1 && !isMorePassword(piece) && !is(piece[0], digit) {
			return true
		}
	}
	return false
}

// substitutes reports whether the $ or backtick at an offset starts a substitution or a variable.
// A command counts even in single quotes, since those may be inside double ones.
func substitutes(text string, at int, first bool, g grammar) bool {
	if text[at] == '`' || oneOf(byteAt(text, at+1), "({") {
		return true
	}
	if g == verbatim || first || oneOf(text[at-1], `$\`) { // isReference judges a value that starts with one
		return false
	}
	name := text[at+1 : skip(text, at+1, wordByte)]
	all := classesIn(name)
	return len(name) > 2 && is(name[0], letter) && (all.only(upper|joiner) || g == shellWord && all.only(lower|joiner))
}

// bareValue reads one word as a shell would. No byte is read twice, however many names a word holds.
func (s *scanner) bareValue(start int, g grammar) value {
	if start < s.tried {
		return value{}
	}
	text := s.text
	v := value{Range: Range{start, start}}
	for v.End < len(text) {
		kind, size := classes[text[v.End]], 1
		if !kind.has(wordByte | dot) {
			size = bareByte(text, start, v.End, g)
			if size == 0 {
				break
			}
		}
		v.all |= kind
		v.End += size
	}
	s.tried = v.End
	if v.all.has(symbol) {
		const maxClosers = 8
		for v.End > max(start, s.tried-maxClosers) && closesList(text[start:v.End]) {
			v.End--
		}
		v.all = classesIn(text[start:v.End])
	}
	v.next = v.End
	return v
}

// bareByte returns the size of the character at an offset, or 0 if it ends the bare value that began at start.
func bareByte(text string, start, at int, g grammar) int {
	switch c := text[at]; {
	case is(c, blank|control|operator|quote),
		is(c, dollar) && substitutes(text, at, at == start, g),
		c == '\\' && (is(byteAt(text, at+1), blank|control|operator|quote) || byteAt(text, at+1) == 'n'),
		c == ',' && byteAt(text, skip(text, at+1, wordByte|dot)) == '=',
		c == '/' && at >= start+2 && text[at-2:at] == ":/": // a URL is read as one
		return 0
	case is(c, wide):
		r, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(r) || r >= '‘' && r <= '„' { // PowerShell takes these as spaces and quotes
			return 0
		}
		return size
	}
	return 1
}

// closesList reports whether the last byte of a bare value belongs to the list or the object around it.
func closesList(literal string) bool {
	switch literal[len(literal)-1] {
	case ',':
		return true
	case '}':
		return !strings.Contains(literal, "{")
	case ']':
		return !strings.Contains(literal, "[")
	}
	return false
}

// maskBetweenOperators masks what lies between the operators of text[at:end], unless it could be a command or a file.
func (s *scanner) maskBetweenOperators(at, end int) {
	text := s.text[:end]
	for at < end {
		start := skip(text, at, operator)
		at = skip(text, start, ^operator)
		if isMorePassword(text[start:at]) {
			s.add(start, at)
		}
	}
}

// restOfPassword masks what follows an operator in a bare value that fills its line, as in a .env file.
func (s *scanner) restOfPassword(at int) int {
	end := at
	for !is(byteAt(s.text, end), blank|control|quote) && !oneOf(s.text[end], "`=\\") {
		end++
	}
	if end == at+1 || !endsLine(s.text, end) {
		return at
	}
	s.maskBetweenOperators(at, end)
	return max(at, s.masked)
}
