package mask

import "strings"

// header masks the value text[at:end] of a header in quotes, whatever its characters.
func (s *scanner) header(n naming, at, end int) int {
	text := s.text[:end]
	if at >= end {
		return 0
	}
	if n == cookieName && byteAt(text, skip(text, at, wordByte|dot)) == '=' {
		return s.cookies(at, end, true)
	}
	afterWord := skip(text, at, wordByte)
	if second := skip(text, afterWord, blank); second > afterWord {
		switch {
		case isScheme(text[at:afterWord]), n == authorization && looksRandom(text[second:]):
			at = second
		case n == authorization:
			return 0
		}
	}
	v := s.enclosed(at, end, opaque)
	value := s.textOf(v)
	if value == "" || isScheme(value) || isKeyword(value) || isReference(value) || value[0] == '/' && isPath(value) ||
		!v.all.has(alphanumeric|wide) ||
		isNumber(value) && len(value) < len("12345678") || n < tokenName && !looksLikePassword(value) {
		return 0
	}
	return s.mask(v)
}

// bareAuthorization reads an Authorization header that no quotes are known to enclose.
// The name alone proves little: `X=Authorization: reboot` runs reboot. So the less the text
// looks like a header, the more its value must look like a secret.
func (s *scanner) bareAuthorization(n name, at int) int {
	const minInHeader, minElsewhere = 8, 16
	text := s.text
	inHeader := s.startsLine(n.Start) || s.previous == "-H" ||
		oneOf(byteAt(text, skipBack(text, n.Start, blank)-1), "{")
	afterWord := skip(text, at, wordByte)
	scheme, second := text[at:afterWord], skip(text, afterWord, blank)
	for strings.HasPrefix(text[second:], `\t`) {
		second += len(`\t`)
	}
	if second > afterWord && (isScheme(scheme) || !looksRandom(scheme) || strings.HasPrefix(scheme, "AWS4-")) {
		at = second
	}
	v := s.bareValue(at, opaque)
	for v.End > v.Start && text[v.End-1] == '.' {
		v.End--
	}
	value := s.textOf(v)
	if value == "" || value[0] == '-' || isPlain(value, v.all) || byteAt(text, v.End) == '(' && isExpression(value) {
		return 0
	}
	var secret bool
	switch {
	case isScheme(scheme) && inHeader:
		secret = len(value) >= minInHeader || v.all.has(digit)
	case isScheme(scheme):
		secret = looksRandom(value) || looksScrambled(value) || len(value) >= minElsewhere && v.all.has(digit)
	case inHeader:
		secret = looksRandom(value) && (v.all.has(digit) || !isExpression(value)) || looksScrambled(value)
	}
	if !secret {
		return 0
	}
	if s.add(v.Start, v.End); inHeader && is(byteAt(text, v.End), operator) {
		return s.restOfPassword(v.End)
	}
	return v.End
}

// cookies masks each value in `name=value; name=value`. The names and the semicolons stay.
func (s *scanner) cookies(at, end int, quoted bool) (resume int) {
	text := s.text[:end]
	for {
		sign := skip(text, at, wordByte|dot)
		if sign == at || byteAt(text, sign) != '=' {
			return resume
		}
		var v value
		if quoted {
			stop := sign + 1
			for stop < end && text[stop] != ';' {
				stop++
			}
			v = s.enclosed(sign+1, stop, opaque)
		} else {
			v = s.valueAt(sign+1, opaque)
		}
		cookie := s.textOf(v)
		if cookie != "" && !isAttribute(text[at:sign]) && !isReference(cookie) && (quoted || !isPlain(cookie, v.all)) {
			resume = s.mask(v)
		}
		at = max(v.next, sign+1)
		if byteAt(text, at) != ';' {
			return resume
		}
		at = skip(text, at+1, blank)
	}
}

func isAttribute(name string) bool { return isListed(name, "path domain expires max-age samesite") }

func isScheme(word string) bool {
	return isListed(word, "bearer basic token bot apikey api-key key oauth negotiate dpop")
}
