package mask

import (
	"strings"

	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
)

// maxCommand is how far ahead a command's other words are looked for, which keeps the time linear.
const maxCommand = 400

// runs reports whether the command being read is that of a program file, such as "curl".
func (c *command) runs(file string) bool { return c.program != nil && c.program.File == file }

// noteProgram looks at a word that may be a program, whose file then says which of its arguments are secret.
func (s *scanner) noteProgram(start, end int) {
	word, current := s.text[start:end], s.program
	switch word {
	case "ssh", "eval", "watch", "su", "iex", "Invoke-Expression": // These read their arguments again.
		s.distrustQuotes = true
	case "rm", "shred":
		s.removes = s.removes || s.previous == "" || s.previous == "sudo"
	case "machine", "login":
		s.netrc = s.netrc || s.previous == ""
	}
	p := programs.Named(word)
	switch {
	case p == nil, s.removes, byteAt(s.text, start-1) == '/' && !strings.HasSuffix(s.text[:start], "bin/"):
		return
	case current != nil && current.TakesSecrets() && !current.MayRunOthers && s.previous != s.programWord:
		return // It is the name of a user, a host or a database.
	}
	s.program, s.programWord, s.secretOptions = p, word, p.SecretOptions
	if s.previous == "--entrypoint" { // The image's name comes before the arguments.
		end = endOfShellWord(s.text, skip(s.text, end, blank))
	}
	if len(p.Secret) > 0 {
		s.noteSecretUse(operandsOf(p, s.text, end))
	}
}

func (s *scanner) noteSecretUse(operands []operand, flags string) {
	for i := range s.program.Secret {
		use := &s.program.Secret[i]
		rest, found := afterWords(s.text, operands, use.Words)
		if !found || use.With != "" && !hasFlag(flags, use.With) || hasFlag(flags, use.Without) {
			continue
		}
		s.secretOptions += " " + use.Options
		if use.Operand > 0 && use.Operand <= len(rest) {
			s.secretAt, s.unsure = rest[use.Operand-1].Start, use.Unsure
		}
	}
}

// hasFlag reports whether a short flag such as -b is among the letters of a command's short flags.
func hasFlag(letters, flag string) bool {
	return flag != "" && strings.Contains(letters, flag[1:])
}

// secretOperand masks the operand that noteSecretUse found, once the scanner has come to it.
func (s *scanner) secretOperand() int {
	v := s.valueAt(s.secretAt, shellWord)
	s.secretAt = 0
	if text := s.textOf(v); s.unsure && (!looksLikePassword(text) || text[0] == '/' || strings.Contains(text, "=")) {
		return 0
	}
	return s.password(v)
}

// operand is a word of a command that is no option.
type operand struct {
	Range
	// maybeValue says that it follows an option that the program's file lacks.
	maybeValue bool
}

// operandsOf returns a command's operands up to any substitution, and the letters of its short flags.
func operandsOf(p *programs.Program, text string, from int) (operands []operand, flags string) {
	line, previous := text[:min(len(text), from+maxCommand)], ""
	for at := skip(line, from, blank); ; at = skip(line, at, blank) {
		word := line[at:endOfShellWord(line, at)]
		afterOption := match.IsOption(previous)
		switch {
		case word == "" || strings.ContainsAny(word, "`("):
			return operands, flags
		case afterOption && (p.TakesValue(previous) ||
			previous[1] != '-' && p.TakesValue("-"+previous[len(previous)-1:])):
		case strings.HasPrefix(word, "--"):
		case word[0] == '-':
			flags += word[1:]
		default:
			operands = append(operands, operand{Range{at, at + len(word)}, afterOption})
		}
		at, previous = at+len(word), word
	}
}

// afterWords returns the operands that follow a subcommand such as "registry login".
func afterWords(text string, operands []operand, words string) (rest []operand, found bool) {
	for word := range strings.FieldsSeq(words) {
		alternatives := strings.ReplaceAll(word, "|", " ")
		for len(operands) > 0 && operands[0].maybeValue && !match.Listed(alternatives, operands[0].in(text)) {
			operands = operands[1:]
		}
		if len(operands) == 0 || !match.Listed(alternatives, operands[0].in(text)) {
			return nil, false
		}
		operands = operands[1:]
	}
	return operands, true
}

// endOfShellWord takes a quote that is not closed to reach to the end of its line.
func endOfShellWord(text string, at int) int {
	for ; !is(byteAt(text, at), blank|control|operator); at++ {
		if mark := text[at]; is(mark, quote) {
			at, _ = closingQuote(text, at+1, mark)
			if byteAt(text, at) != mark {
				return at
			}
		}
	}
	return at
}
