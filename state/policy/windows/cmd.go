package windows

import (
	"slices"
	"strings"
)

// Cmd restates a line or a batch file for cmd.exe.
func Cmd(text string) []Statement {
	s := &scanner{text: text}
	for !s.ended() {
		from := s.at
		var commands []string
		for more := true; more; more = !s.skips("||") && s.skips("|") {
			if command := cmdCommand(s.cmdWords()); command != "" {
				commands = append(commands, command)
			}
		}
		s.add(from, strings.Join(commands, " | "))
		if s.sees("&()\n") {
			s.take()
		}
	}
	return s.statements
}

// cmdWords reads one command. Its redirections come last.
func (s *scanner) cmdWords() (words, redirections []string) {
	for {
		for s.sees(" \t\r,;") || len(words) == 0 && s.sees("@") {
			s.take()
		}
		if s.ended() || s.sees("&|()\n") {
			return words, redirections
		}
		operator, redirects := s.redirection()
		if redirects || s.skips("<") {
			for s.sees(" ") {
				s.take()
			}
			if redirects && operator == "" {
				continue
			}
			if file := s.cmdWord(); file != "" && !among("nul", file) && redirects {
				redirections = append(redirections, operator+file)
			}
			continue
		}
		words = append(words, s.cmdWord())
		if len(words) == 1 && (among("rem", words[0]) || strings.HasPrefix(words[0], ":")) {
			s.until("\n")
			return nil, nil
		}
	}
}

func (s *scanner) cmdWord() string {
	var word strings.Builder
	for quoted := false; !s.ended() && !s.sees("\n") && (quoted || !s.sees(" \t\r&|()<>")); {
		switch {
		case s.skips(`"`):
			quoted = !quoted
		case !quoted && s.skips("^"):
			word.WriteString(literal(strings.Trim(s.take(), "\n")))
		case s.skips("%~dp0"):
			word.WriteString(variable("PSScriptRoot") + "/")
		case s.skips("%"):
			name := s.until("% \t\n\"\\")
			if !s.skips("%") || name == "" {
				// An argument, or the variable of a loop.
				name = ""
			}
			word.WriteString(variable(name))
		default:
			word.WriteString(literal(s.take()))
		}
	}
	return word.String()
}

// cmdCommand drops what only says whether or how a command runs.
func cmdCommand(words, redirections []string) string {
	for len(words) > 0 && among("if not else do call start /i /b /wait exist defined errorlevel", words[0]) {
		skipped := 1
		if among("exist defined errorlevel", words[0]) || len(words) > 1 && strings.Contains(words[1], "==") {
			skipped = 2
		}
		words = words[min(skipped, len(words)):]
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if len(words) == 0 {
		return strings.Join(redirections, " ")
	}
	switch name, value, assigns := strings.Cut(strings.Join(words[1:], `\ `), "="); {
	case among("set", words[0]) && assigns && isName(name):
		return "export " + strings.ToUpper(name) + "=" + value
	case among("cd chdir pushd", words[0]):
		words = slices.DeleteFunc(words, func(word string) bool { return among("/d", word) })
		return "cd " + strings.Join(words[1:], `\ `)
	}
	words[0] = program(words[0])
	return strings.Join(append(words, redirections...), " ")
}
