package mask

import "strings"

// setting reads `name = value` and `name: value`.
// Source code and prose have both, so a bare value must not look like either.
func (s *scanner) setting(n name, at int, sign byte) int {
	text := s.text
	v := s.valueAt(at, opaque)
	if v.quoted() && n.naming == tokenName && v.all.only(lower|joiner) &&
		repeatsName(s.textOf(v), text[n.Start:n.End]) {
		return 0
	}
	if v.Start == v.End || v.quoted() {
		return s.literal(n.naming, v)
	}
	literal, next := s.textOf(v), byteAt(text, v.End)
	first, last := s.startsLine(n.Start), endsLine(text, v.End)
	var secret bool
	switch expression := isExpression(literal); {
	case byteAt(text, n.Start-1) == '=': // X=token: reboot
	case oneOf(literal[0], "[{-") || oneOf(literal[0], "*!") && expression:
	case expression && (oneOf(next, "(<") || v.all.has(dot|symbol)):
		isCall := next == '(' || strings.ContainsAny(literal, "[{")
		secret = looksScrambled(literal) && !isCall && namingOf(literal) == ordinary ||
			first && last && sign == ':' && v.all.only(lower|digit|dot) && is(literal[len(literal)-1], digit)
	case !is(text[at-1], blank): // an image's tag, or part of an address
		secret = looksScrambled(literal) && (first || looksRandom(literal))
	case first && (last || is(next, operator) && !expression):
		secret = !expression || s.isBareSecret(n, literal, sign)
	case expression && next == ' ' && oneOf(byteAt(text, v.End+1), "+*?|&=!") && sign == '=':
	case expression && oneOf(next, ",;)"):
		secret = looksScrambled(literal) ||
			sign == ':' && n.naming == passwordName && looksLikePassword(literal) && !v.all.has(upper|joiner)
	default:
		secret = looksLikePassword(literal) &&
			(looksScrambled(literal) || !s.flagged && n.naming == passwordName || looksRandom(literal) && !expression)
	}
	if !secret {
		return 0
	}
	resume := s.literal(n.naming, v)
	if resume > 0 && first && is(next, operator) {
		return s.restOfPassword(resume)
	}
	return resume
}

// repeatsName reports whether a constant spells out its name, as in errExpiredToken = "expired_token".
func repeatsName(word, name string) bool {
	for word != "" && name != "" && word[len(word)-1]|0x20 == name[len(name)-1]|0x20 {
		word, name = word[:skipBack(word, len(word)-1, joiner)], name[:skipBack(name, len(name)-1, joiner)]
	}
	return word == ""
}

// isBareSecret judges a word that could be an identifier or a type, and that is alone on a line with its name.
func (s *scanner) isBareSecret(n name, word string, sign byte) bool {
	text, all := s.text, classesIn(word)
	key := text[n.Start:n.End]
	before := skipBack(text, n.Start, wordByte|dot)
	switch {
	case looksScrambled(word), looksLikePassword(word) && !all.has(joiner) && namingOf(word) == ordinary:
		return true
	case sign == '=' && (is(byteAt(text, before-1), blank) || isMember(text[before:n.End])),
		strings.Contains(text[max(0, before-2):before], "#"):
		return looksLikePassword(word) && !all.has(joiner|upper)
	case sign == ':' && !classesIn(key).has(lower): // a variable in a compose file
		return n.naming == passwordName || !all.has(upper)
	case sign == ':' && all.only(lower|digit|joiner): // in source code a comma would follow
		return word != key && !isProse(word) &&
			(n.naming == passwordName || len(word) >= len("abcdef") || classesIn(key).has(joiner))
	case all.only(lower | digit):
		return word != key && (n.naming == passwordName || len(word) >= minKey)
	}
	// Identifiers tend to end in what they hold, and types in what they are.
	if isListed(lastPart(word), "str string bytes type field value input ref config data") {
		return false
	}
	return n.naming == passwordName && !all.has(joiner) && is(word[0], upper) && !strings.EqualFold(word, key) &&
		len(lastPart(word)) < len(word)
}
