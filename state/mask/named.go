package mask

import (
	"strings"

	"proceed-mcp/state/policy/match"
)

// name is a word that may introduce a secret.
type name struct {
	Range
	naming naming
	quoted bool
}

// named reads what follows the word text[start:end]. If the word is in quotes, after is past them.
func (s *scanner) named(start, end, after int) int {
	text := s.text
	if start == end {
		return 0
	}
	n := name{Range: Range{start, end}, quoted: after > end}
	if oneOf(byteAt(text, after), "]}") && (n.quoted || text[after] == ']') {
		after++
	}
	at := skip(text, after, blank)
	if c := byteAt(text, at); c == '=' || c == ':' {
		n.naming = namingOf(text[start:end])
	} else {
		n.naming = namingOfEnd(text[start:end])
	}
	if n.naming == ordinary {
		if end-start == len("BY") && strings.EqualFold(s.previous, "identified") && is(byteAt(text, at), quote) {
			return s.literal(passwordName, s.valueAt(at, opaque))
		}
		return 0
	}
	if before := byteAt(text, start-1); before == '/' && byteAt(text, start-2) != ' ' && !s.runs("sed") ||
		before == '{' && byteAt(text, start-2) == '$' {
		return s.shellDefault(n, at)
	}
	switch byteAt(text, at) {
	case '=':
		return s.afterEquals(n, at, at > after)
	case ':':
		return s.afterColon(n, at)
	}
	return s.withoutSign(n, after, at)
}

func (s *scanner) afterEquals(n name, at int, spaced bool) int {
	switch next := byteAt(s.text, at+1); {
	case next == '=': // a comparison
		return s.stringLiteral(min(n.naming, hintName), skip(s.text, at+2, blank|symbol))
	case next == '>':
		return s.stringLiteral(n.naming, skip(s.text, at+2, blank))
	case spaced:
		return s.setting(n, skip(s.text, at+1, blank), '=')
	case is(next, blank): // a shell runs the next word
		return s.stringLiteral(min(n.naming, hintName), skip(s.text, at+1, blank))
	}
	return s.assignment(n, at+1)
}

func (s *scanner) afterColon(n name, at int) int {
	text := s.text
	switch byteAt(text, at+1) {
	case '=':
		return s.stringLiteral(n.naming, skip(text, at+2, blank))
	case ':':
		return 0
	}
	at = skip(text, at+1, blank)
	for strings.HasPrefix(text[at:], `\t`) {
		at = skip(text, at+2, blank)
	}
	switch {
	case !n.quoted && s.role == wholeValue && n.Start == 0:
		return s.header(n.naming, at, len(text))
	case is(byteAt(text, at), quote):
		if byteAt(text, skipBack(text, n.Start-1, blank)-1) == '?' && n.quoted { // a ? "token" : "other"
			return 0
		}
		return s.stringLiteral(n.naming, at)
	case text[n.Start:n.End] == "pass" && strings.HasPrefix(s.previous, "-pass"): // openssl
		return s.password(s.bareValue(at, shellWord))
	case n.quoted && !s.startsLine(n.Start-1):
		return 0
	case n.naming == authorization:
		return s.bareAuthorization(n, at)
	case n.naming == cookieName && byteAt(text, skip(text, at, wordByte|dot)) == '=':
		return s.cookies(at, len(text), false)
	}
	return s.setting(n, at, ':')
}

// withoutSign reads the forms that have no = or : after the name.
func (s *scanner) withoutSign(n name, after, at int) int {
	text := s.text
	switch c := byteAt(text, at); {
	case oneOf(c, "?+!") && byteAt(text, at+1) == '=' && at > after:
		if c == '!' {
			return s.afterEquals(n, at, true)
		}
		return s.setting(n, skip(text, at+2, blank), '=')
	case c == ',' && n.quoted && byteAt(text, n.Start-2) == '(': // Setenv("TOKEN", "value")
		if n.naming != authorization && classesIn(text[n.Start:n.End]).has(lower) && !hasSuffixFold(s.previous, "set") {
			n.naming = min(n.naming, hintName)
		}
		return s.stringLiteral(n.naming, skip(text, at+1, blank))
	case at > after && !n.quoted && !is(c, control):
		return s.afterSpace(n, at)
	}
	return 0
}

// afterSpace reads the commands and files in which only a space follows a name.
func (s *scanner) afterSpace(n name, at int) int {
	switch word := n.in(s.text); {
	case match.Listed("ENV -ENV setx setenv", s.previous):
		return s.literal(n.naming, s.valueAt(at, shellWord))
	case s.previous == "set", match.Listed("-x -gx", s.previous) && !classesIn(word).only(lower):
		return s.literal(min(n.naming, hintName), s.valueAt(at, shellWord))
	case word == "PASSWORD" && s.text[at] == '\'', word == "password" && s.netrc,
		word == "requirepass", word == "_authToken":
		return s.literal(passwordName, s.valueAt(at, opaque))
	}
	return 0
}
