package mask

import (
	"strings"

	"proceed-mcp/state/policy/match"
)

// flag reads the word text[start:end], which starts with a dash. If the word is in quotes, after is past them.
func (s *scanner) flag(start, end, after int) int {
	text, word := s.text, s.text[start:end]
	if word == "-----BEGIN" || word == "------BEGIN" {
		return s.beginKey(end)
	}
	if len(word) < len("-p") {
		return 0
	}
	if strings.HasSuffix(word, "-----END") {
		s.block.open = false
	}
	s.flagged = true
	if resume := s.programOption(start, end, after); resume > 0 {
		return resume
	}
	switch word {
	case "--user", "--proxy-user", "--auth", "--creds":
		if resume := s.userAndPassword(s.argumentAfter(end, after), s.takesLogin(word)); resume > 0 {
			return resume
		}
	case "-c": // a script that no one pair of quotes encloses
		s.distrustQuotes = s.distrustQuotes || is(byteAt(text, skip(text, after, blank)), letter)
	}
	if c := byteAt(text, skip(text, after, blank)); c == '=' || c == ':' { // a removed line of a diff comes here too
		return s.named(start, end, after)
	}
	n := namingOf(word)
	if n == ordinary || isSwitch(word) {
		return 0
	}
	at := s.argumentAfter(end, after)
	if at == after || byteAt(text, at) == '-' {
		return 0
	}
	v := s.valueAt(at, shellWord)
	prompts := s.program != nil && match.Listed(s.program.PromptOptions, word)
	if argument := s.textOf(v); !v.quoted() && (prompts || isProse(argument) ||
		n != passwordName && v.all.only(lower|joiner) && len(argument) < len("made-up-token")) {
		n = min(n, hintName) // it may be a switch, or the flag may be named in prose
	}
	if strings.HasPrefix(s.textOf(v), "id=") { // docker build --secret id=x
		return 0
	}
	return s.literal(n, v)
}

// isSwitch reports whether a flag is one like --no-password, after which comes another word.
func isSwitch(flag string) bool {
	verb, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	return isListed(verb, "no with without ask prompt use show print skip allow require generate reset rotate delete")
}

// argumentAfter returns where the argument of the flag that ends at end starts:
// on a command line, or in a list of strings.
func (s *scanner) argumentAfter(end, after int) int {
	text := s.text
	switch c := byteAt(text, after); {
	case c == '=':
		return after + 1
	case c == ',' && after > end:
		if at := skip(text, after+1, blank|control); is(byteAt(text, at), quote) {
			return at
		}
	}
	at := skip(text, after, blank)
	if at > after && strings.HasPrefix(text[at:], "\\\n") {
		return skip(text, at+2, blank)
	}
	return at
}

// programOption reads an option whose name does not say that it takes a password, such as mysql's -p.
func (s *scanner) programOption(start, end, after int) int {
	text, word := s.text, s.text[start:end]
	if !is(byteAt(text, start-1), blank|quote|control) {
		return 0
	}
	// The value of a short option may be joined to it.
	name, at := word, end
	if word[1] != '-' && !match.Listed(s.secretOptions, word) {
		name, at = word[:len("-p")], start+len("-p")
	}
	joined := at
	if at == end {
		at = s.argumentAfter(end, after)
	}
	switch {
	case match.Listed(s.secretOptions, name+"*"):
		if classesIn(text[joined:end]) == digit && byteAt(text, end) == ':' { // a container's ports
			return 0
		}
		return s.password(s.joinedArgument(joined, end, after))
	case match.Listed(s.secretOptions, name):
		if next := byteAt(text, at); next == '-' || at == end && !is(next, quote) {
			return 0
		}
		if !s.program.Remote { // A later -p belongs to the command that this one runs.
			s.program, s.secretOptions = nil, ""
		}
		return s.password(s.joinedArgument(at, end, after))
	case name == "-b" && s.runs("curl") && at >= end:
		if v := s.valueAt(at, opaque); strings.Contains(s.textOf(v), "=") {
			return s.literal(cookieName, v)
		}
	case name == "-u" || name == "-U" || word[1] != '-' && s.takesLogin(name):
		return s.userAndPassword(at, s.takesLogin(name))
	case word[1] != '-' && s.takesLogin("-"+word[len(word)-1:]): // curl -su
		return s.userAndPassword(s.argumentAfter(end, after), true)
	case name == "-p" || name == "-P": // Of any other program, only the value can tell.
		rest := text[min(at, len(text)):min(at+maxKey, len(text))]
		value := strings.Trim(rest[:endOfShellWord(rest, 0)], `"'`)
		all := classesIn(value)
		if !strings.ContainsAny(value, ":/=") && all.has(upper) && (looksChosen(value) || looksGenerated(value)) {
			return s.password(s.joinedArgument(at, end, after))
		}
	}
	return 0
}

func (s *scanner) takesLogin(option string) bool {
	return s.program != nil && match.Listed(s.program.LoginOptions, option)
}

// joinedArgument reads a flag's argument, which may be inside the flag's own quotes.
func (s *scanner) joinedArgument(at, end, after int) value {
	if at == end && after > end {
		return value{}
	}
	v := s.valueAt(at, shellWord)
	if at < end && after > end {
		v.next = after
	}
	return v
}

// password masks a value that its place alone makes a password, even if it is a number.
func (s *scanner) password(v value) int {
	if text := s.textOf(v); text == "" || isReference(text) || v.all.has(slash|dot) && isPath(text) ||
		!v.all.has(alphanumeric|wide) {
		return 0
	}
	return s.mask(v)
}

// userAndPassword reads user:password. Unless it is sure to be that, it may be user:group or host:file.
func (s *scanner) userAndPassword(at int, sure bool) int {
	text := s.text
	if at < s.tried {
		return 0
	}
	mark := byteAt(text, at)
	if is(mark, quote) {
		at++
	}
	colon := endOfUser(text, at)
	if other := skip(text, at, wordByte|dot); other > at && oneOf(byteAt(text, other), "%,") && !sure {
		colon = other // smbclient and lftp part the two in this way.
	} else if byteAt(text, colon) != ':' {
		s.tried = max(s.tried, min(colon, at+1))
		return 0
	}
	var v value
	if is(mark, quote) {
		end, _ := closingQuote(text, at, mark)
		if byteAt(text, end) != mark || end < colon {
			return 0
		}
		v = s.enclosed(colon+1, end, opaque)
		if v.End == end {
			v.next = end + 1
		}
	} else {
		v = s.valueAt(colon+1, opaque)
	}
	if password := s.textOf(v); !sure && (!looksLikePassword(password) || password == text[at:colon]) {
		return 0
	}
	if key, ok := prefixedKey(text, min(at, len(text)-1), colon); ok && v.Start < v.End {
		s.add(key.Start, key.End)
	}
	return s.password(v)
}
