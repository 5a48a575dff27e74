package mask

import (
	"strings"

	"proceed-mcp/state/policy/programs"
)

// findNamed returns the secrets that their shape, their name or a program's option marks. It takes linear time.
func findNamed(text string) []Range {
	s := scanner{frame: frame{text: text}}
	s.scan()
	return s.found
}

// scanner reads a text word by word, without knowing its language.
// Its methods that look for a secret return where to read on, or 0 if they found none.
type scanner struct {
	frame
	found []Range
	block keyBlock
}

// frame is the state of reading the whole text, or one string in it.
type frame struct {
	text  string
	depth int
	role  role
	// distrustQuotes means that a quote may not protect what it seems to:
	// one was left unpaired, or a program reads the line again.
	distrustQuotes bool
	// expands means that the text has a $ or a backtick.
	expands bool
	// masked is the end of the last secret, and tried is the end of the last bare value. No value starts before them.
	masked, tried int
	command
}

// command is what is known of the shell command being read.
type command struct {
	// program is nil until a word names one that has a file.
	program     *programs.Program
	programWord string
	// secretOptions are those of the program and its subcommand that take a password.
	secretOptions string
	// secretAt is where an operand that is a password starts. With unsure, it must also look like one.
	secretAt int
	unsure   bool

	previous string // the last word
	flagged  bool   // it has a flag, so it is not prose
	removes  bool   // its operands are files to delete, whatever they look like
	netrc    bool   // it is a line of a .netrc file
}

func (s *scanner) scan() {
	text := s.text
	for at := 0; at < len(text); {
		c := text[at]
		switch kind := classes[c]; {
		case s.secretAt > 0 && at >= s.secretAt:
			at = max(at, s.secretOperand())
		case s.block.open && (isBase64(c) || c == '-'):
			at = s.keyLine(at)
		case kind.has(wordByte):
			at = s.word(at, skip(text, at+1, wordByte))
		case kind == quote:
			at = s.quoted(at)
		case c == '\\':
			at = s.backslash(at)
		default:
			at = s.punctuation(at)
		}
	}
}

// punctuation reads on to the next word, quote or backslash.
func (s *scanner) punctuation(start int) int {
	text, at := s.text, start+1
	all := classes[text[start]]
	for ; at < len(text) && !is(text[at], wordByte|quote|slash); at++ {
		all |= classes[text[at]]
	}
	if all.has(control) {
		s.block.midLine = false
	}
	if all.has(control|separator) && text[start] != ',' { // after a comma, a list of arguments goes on
		s.command = command{}
	}
	if all.has(dollar) {
		s.expands = true
		s.distrustQuotes = s.distrustQuotes || text[at-1] == '`' && is(byteAt(text, at), quote) // PowerShell's escape
	}
	return at
}

func (s *scanner) word(start, end int) int {
	word, next := s.text[start:end], byteAt(s.text, end)
	key, known := knownKey(s.text, start, end)
	if known && s.previous != "--access-key-id" { // There it says which key is to be changed.
		return s.add(key.Start, key.End)
	}
	resume := 0
	switch {
	case next == ':' && strings.HasPrefix(s.text[end:], "://"):
		resume = s.urlPassword(end + len("://"))
	case len(word) == 1:
	case word[0] == '-':
		resume = s.flag(start, end, end)
	case next == '.':
		if strings.HasPrefix(s.text[end:], ".exe") {
			s.noteProgram(start, end)
		}
		resume = s.webhook(start, end)
	case next == '/' && s.program != nil && s.program.Kind == programs.Database && is(byteAt(s.text, start-1), blank):
		resume = s.slashLogin(end + 1)
	case word == "tcp" && next == '(':
		s.dataSource(start)
	default:
		resume = s.named(start, end, end)
		if is(next, blank) {
			s.noteProgram(start, end)
		}
	}
	s.previous = word
	return max(resume, end)
}

// add records a secret and returns its end.
func (s *scanner) add(start, end int) int {
	if start >= s.masked && start < end && !isMask(s.text[start:end]) {
		s.found = append(s.found, Range{start, end})
		s.masked = end
	}
	return end
}

// isMask reports whether a value was masked before. Hide turns an earlier Mark into U+FFFD.
func isMask(value string) bool {
	return skip(value, 0, ^wide) < len(value) &&
		(strings.Contains(value, Sign) || strings.Contains(value, Mark) || strings.HasSuffix(value, "\uFFFD"))
}

// startsLine reports whether only indentation and the signs of a diff, a list or a comment precede a dotted name.
func (s *scanner) startsLine(at int) bool {
	at = skipBack(s.text, at, wordByte|dot)
	for at > 0 && (is(s.text[at-1], blank) || oneOf(s.text[at-1], "+->#")) {
		at--
	}
	if at == 0 {
		return s.role != argument
	}
	return s.text[at-1] == '\n' && byteAt(s.text, at-2) != '\\' || s.text[at-1] == '\\' && s.text[at] == 'n' ||
		s.text[:at] == "\uFEFF"
}
