package mask

import "strings"

// stringLiteral masks a value only if it is in quotes.
func (s *scanner) stringLiteral(n naming, at int) int {
	if !is(byteAt(s.text, at), quote) && (!is(byteAt(s.text, at+1), quote) || !oneOf(s.text[at], "brfu@")) {
		return 0
	}
	return s.literal(n, s.valueAt(at, opaque))
}

// isPasswordAnyway reports whether a value is a password, although it looks like a number or a variable.
func isPasswordAnyway(n naming, v value, text string) bool {
	const minDigits = 6
	if n != passwordName && n != secretName {
		return false
	}
	if text[0] == '$' && v.quoted() {
		return v.inQuotes != shellWord && v.all.has(lower) && !strings.Contains(text, ":") &&
			(v.all.has(digit) || v.inQuotes == verbatim && v.all.has(upper))
	}
	return v.all == digit && len(text) >= minDigits
}

// literal masks the value of a name, unless it is plain or the name is too weak for it.
func (s *scanner) literal(n naming, v value) int {
	const minToken = 3
	text := s.textOf(v)
	switch {
	case text == "":
		return 0
	case v.all.has(wide) && isMask(text):
		return v.next
	case n >= cookieName && is(byteAt(s.text, v.Start-1), quote) && byteAt(s.text, v.Start-2) != '\\' &&
		(n == authorization || strings.Contains(text, "=")):
		end, _ := closingQuote(s.text, v.Start, byteAt(s.text, v.Start-1))
		if s.header(n, v.Start, end) == 0 {
			return 0
		}
		if is(byteAt(s.text, end), quote) {
			end++
		}
		return end
	case isPlain(text, v.all) && !isPasswordAnyway(n, v, text),
		isLabel(text),
		n == secretName && (isResourceName(text) || v.all == letter && namingOf(text) > ordinary),
		n != passwordName && (len(text) < minToken || isColour(text) || isCoin(text)),
		n == hintName && (!looksLikePassword(text) && !looksRandom(text) || !v.quoted() && strings.Contains(text, "}")),
		n == keyName && isFingerprint(text),
		n == keyName && (len(text) < minKey || v.all.has(blank|dot) || !v.all.has(digit) || !looksRandom(text) ||
			!looksScrambled(text)):
		return 0
	}
	if v.all.has(blank) {
		if scheme, _, _ := strings.Cut(text, " "); isScheme(scheme) {
			v.Start = skip(s.text[:v.End], v.Start+len(scheme), blank)
			if v.Start == v.End || isPlain(s.textOf(v), classesIn(s.textOf(v))) {
				return 0
			}
		} else if isSentence(text) || n != passwordName && is(text[0], upper) && !v.all.has(digit) {
			return 0
		}
	}
	if len(text) > minKey {
		key, ok := knownKey(s.text[:v.End], v.Start, max(v.Start+1, skip(s.text[:v.End], v.Start, wordByte)))
		if ok && key.End == v.End {
			v.Start = key.Start // its prefix says whose key it is
		}
	}
	return s.mask(v)
}
