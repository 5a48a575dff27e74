package mask

import "strings"

// shellDefault reads the fallback in ${PASSWORD:-value}, and in Spring's ${PASSWORD:value}.
func (s *scanner) shellDefault(n name, at int) int {
	start := at + len(":")
	if byteAt(s.text, start) == '-' {
		start++
	} else if !is(byteAt(s.text, start), letter) {
		return 0
	}
	end := skip(s.text, start, wordByte|dot)
	switch {
	case byteAt(s.text, at) != ':':
		return 0
	case byteAt(s.text, end) == '}' && n.naming == passwordName &&
		oneOf(byteAt(s.text, skipBack(s.text, n.Start-len("${"), blank|quote)-1), ":="):
		return s.literal(n.naming, s.enclosed(start, end, opaque))
	}
	return s.literal(min(n.naming, hintName), s.bareValue(start, shellWord))
}

// assignment reads NAME=value: a variable, a flag, a query string, or a keyword argument in source code.
func (s *scanner) assignment(n name, at int) int {
	text := s.text
	if s.role == wholeValue && n.Start == 0 {
		return s.literal(n.naming, s.enclosed(at, len(text), opaque))
	}
	if s.runs("sed") && s.depth > 0 && !is(byteAt(text, at), quote) {
		return s.literal(n.naming, s.enclosed(at, skip(text, at, wordByte|dot), shellWord))
	}
	v := s.valueAt(at, shellWord)
	if v.Start == v.End || !v.quoted() && s.isKeywordArgument(n, v) || !v.all.has(upper) && s.isRunNext(n, v) {
		return 0
	}
	resume := s.literal(n.naming, v)
	if resume > 0 && !v.quoted() && is(byteAt(text, resume), operator) && s.startsLine(n.Start) {
		return s.restOfPassword(resume)
	}
	return resume
}

// isRunNext reports whether the next command is the variable itself, as in `TOKEN=reboot; $TOKEN`.
func (s *scanner) isRunNext(n name, v value) bool {
	text := s.text
	at := skip(text, v.next, blank|control|operator)
	if end := skip(text, at, lower); end > at {
		switch text[at:end] {
		case "eval", "exec", "sudo":
			at = skip(text, end, blank)
		}
	}
	at = skip(text, at, quote)
	if byteAt(text, at) != '$' {
		return false
	}
	return strings.HasPrefix(strings.TrimPrefix(text[at+1:], "{"), text[n.Start:n.End])
}

// isKeywordArgument reports whether the bare value in name=value is an expression in source code.
func (s *scanner) isKeywordArgument(n name, v value) bool {
	text, literal := s.text, s.textOf(v)
	next := byteAt(text, v.End)
	if !oneOf(next, "(,);}\"'") && !v.all.has(dot|symbol) || !isExpression(literal) || looksScrambled(literal) {
		return false
	}
	if isMember(literal) || strings.HasSuffix(literal, "[") || next == '(' && oneOf(byteAt(text, v.End+1), `"')`) {
		return true
	}
	if !classesIn(text[n.Start:n.End]).has(lower) || text[n.Start] == '-' {
		return false
	}
	if next == '(' || strings.Contains(literal, "[") {
		return true
	}
	before := byteAt(text, n.Start-1)
	inCode := before == '(' || before == '.' && !s.flagged ||
		is(before, blank) && (next != ';' || is(byteAt(text, n.Start-2), blank))
	return inCode && oneOf(next, ",);}") && !looksLikePassword(literal)
}

// isExpression reports whether a bare value could be an identifier, with members and indexes.
func isExpression(literal string) bool {
	at := 0
	for oneOf(byteAt(literal, at), "*&!@:") {
		at++
	}
	if !is(byteAt(literal, at), letter) && byteAt(literal, at) != '_' {
		return false
	}
	for ; at < len(literal); at++ {
		switch c := literal[at]; {
		case c == '[' || c == '{':
			return true
		case c == '-' && at+1 == len(literal): // of ->
		case c == '-', !is(c, wordByte|dot) && c != ':' && c != '?':
			return false
		}
	}
	return true
}

// isMember reports whether an expression reads from something that holds settings.
func isMember(expression string) bool {
	first, _, found := strings.Cut(expression, ".")
	switch first {
	case "self", "this", "os", "process", "env", "var", "local", "args", "opts", "options", "config", "cfg",
		"settings", "secrets":
		return found
	}
	return found && namingOf(expression[strings.LastIndexByte(expression, '.')+1:]) >= tokenName &&
		classesIn(expression).only(letter|joiner|dot)
}

// joinedValue reads the value after a string that ends in NAME=, which is how a shell nests single quotes.
func (s *scanner) joinedValue(closing int) int {
	start := skipBack(s.text, closing-1, wordByte)
	n := namingOf(s.text[start : closing-1])
	if n == ordinary {
		return 0
	}
	at := closing + 1
	for _, nested := range [...]string{`\''`, `"'"'`} {
		if strings.HasPrefix(s.text[at:], nested) {
			s.distrustQuotes = true
			return s.literal(n, s.quotedValue(at+len(nested)-1, verbatim))
		}
	}
	if !is(byteAt(s.text, at), alphanumeric) {
		return 0
	}
	return s.literal(min(n, hintName), s.bareValue(at, shellWord))
}
