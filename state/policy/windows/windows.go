// Package windows restates the syntax of PowerShell and cmd.exe as that of a POSIX shell, so that one parser
// follows folders, variables, globs and pipes for all three:
//
//	$old = "$env:USERPROFILE\old"; Remove-Item $old\* 2>$null
//	export OLD="${HOME}"/old; Remove-Item "${OLD}"/* >/dev/null
//
// Programs keep their names. What Remove-Item does is in its program file.
// The result is good enough to find risks in, and never to grant more than the exact line.
package windows

import (
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/policy/match"
)

// Statement is a pipeline or an assignment.
type Statement struct {
	Typed, POSIX string
	// Line counts from 1.
	Line int
}

const (
	unknown    = `"${unknown}"`
	maxNesting = 24
)

// scanner is what the two dialects share.
type scanner struct {
	text string
	at   int
	// line is the number of the line that holds the offset counted.
	line, counted int
	statements    []Statement
}

func (s *scanner) rest() string { return s.text[s.at:] }

// peek is the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.at >= len(s.text) {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) ended() bool { return s.at >= len(s.text) }

// sees reports whether the next byte is one of some marks.
func (s *scanner) sees(marks string) bool {
	return !s.ended() && strings.IndexByte(marks, s.peek()) >= 0
}

func (s *scanner) skips(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

// take returns the next character, or nothing at the end.
func (s *scanner) take() string {
	_, size := utf8.DecodeRuneInString(s.rest())
	s.at += size
	return s.text[s.at-size : s.at]
}

// upTo takes the text before a mark, and the mark.
func (s *scanner) upTo(mark string) string {
	before, after, _ := strings.Cut(s.rest(), mark)
	s.at = len(s.text) - len(after)
	return before
}

// until takes the text before the first of some marks.
func (s *scanner) until(marks string) string {
	from := s.at
	for !s.ended() && !s.sees(marks) {
		s.at++
	}
	return s.text[from:s.at]
}

// add records the statement that began at an offset and ends here.
func (s *scanner) add(from int, posix string) {
	if posix == "" {
		return
	}
	if from > s.counted {
		s.line, s.counted = s.line+strings.Count(s.text[s.counted:from], "\n"), from
	}
	s.statements = append(s.statements, Statement{
		Typed: strings.TrimSpace(s.text[from:s.at]), POSIX: posix, Line: s.line + 1,
	})
}

// redirection reads ">", "2>>" or "*>&1", if one is next.
func (s *scanner) redirection() (operator string, found bool) {
	if !s.sees(">") && (!s.sees("*123456") || !strings.HasPrefix(s.rest()[1:], ">")) {
		return "", false
	}
	s.upTo(">")
	if s.skips("&") {
		s.take()
		return "", true
	}
	if s.skips(">") {
		return ">>", true
	}
	return ">", true
}

// literal spells text for a POSIX shell. Backslashes become slashes, and "*" stays a wildcard even if it was
// in quotes, since on Windows the program expands it.
func literal(text string) string {
	var spelled strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '\\':
			spelled.WriteByte('/')
		case c == '\n':
			spelled.WriteString("'\n'")
		case c == '\r' || c == 0:
		case strings.IndexByte(" \t\"'`$&|;<>(){}[]#!?", c) >= 0:
			spelled.WriteString(`\` + string(c))
		default:
			spelled.WriteByte(c)
		}
	}
	return spelled.String()
}

// variable spells a variable's value. Names are the same in any case.
func variable(name string) string {
	switch strings.ToLower(name) {
	case "home", "userprofile", "homepath":
		return `"${HOME}"`
	case "appdata":
		return `"${HOME}"/AppData/Roaming`
	case "localappdata":
		return `"${HOME}"/AppData/Local`
	case "temp", "tmp":
		return `"${TMPDIR}"`
	case "systemroot", "windir":
		return "C:/Windows"
	case "programfiles":
		return `C:/Program\ Files`
	case "pwd", "cd":
		return "."
	case "psscriptroot":
		return `"$(dirname "$0")"`
	case "null":
		return "/dev/null"
	case "true", "false":
		return strings.ToLower(name)
	}
	if !isName(name) {
		return unknown
	}
	return `"${` + strings.ToUpper(name) + `}"`
}

func isName(text string) bool {
	return text != "" && match.MadeOf(text, "_") && !match.IsNumber(text[:1])
}

// among reports whether a word is, in any case, in a list of words between spaces.
func among(list, word string) bool {
	return match.Listed(list, strings.ToLower(word))
}

// program keeps a POSIX shell from taking a program's name for one of its own keywords, such as "select".
func program(name string) string {
	if among("select do done then fi case esac in time function coproc let for while until if else elif", name) {
		return `\` + name
	}
	return name
}
