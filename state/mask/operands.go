package mask

import (
	"slices"
	"strings"
)

// maxCommand is how far ahead a command's other words are looked for, which keeps the time linear.
const maxCommand = 200

// passwordOperand reads a password that only its place after a word marks, as in `htpasswd -b file user SECRET`.
func (s *scanner) passwordOperand(word string, end int) int {
	if s.removes {
		return 0
	}
	switch word {
	case "rm", "shred":
		s.removes = s.previous == "" || s.previous == "sudo"
	case "add_user", "change_password", "authenticate_user":
		if s.program == rabbitmq {
			return s.password(s.operand(end, 2))
		}
	case "password":
		// After these, the word is the name of a database, a user or a host.
		isName := slices.Contains([]string{"create", "drop", "-u", "--user", "-h", "--host"}, s.previous)
		if at := skip(s.text, end, blank); s.program == mysqladmin && !isName && byteAt(s.text, at) != '-' {
			return s.password(s.valueAt(at, shellWord))
		}
	case "htpasswd", "mosquitto_passwd":
		if s.previous == "--entrypoint" { // the image's name comes before its arguments
			end = skip(s.text, skip(s.text, end, blank), wordByte|dot|slash|symbol)
		}
		switch _, flags := s.findOperand(end, 1); {
		case !strings.Contains(flags, "b"): // it asks for the password
		case strings.Contains(flags, "n"): // it takes no file
			return s.password(s.operand(end, 2))
		default:
			return s.password(s.operand(end, 3))
		}
	// The rest could be prose, so the value must look like a password.
	case "wpa_passphrase":
		return s.likelyPassword(s.operand(end, 2))
	case "passwd":
		if s.previous == "openssl" {
			return s.likelyPassword(s.operand(end, 1))
		}
	case "user":
		if s.previous == "net" {
			return s.likelyPassword(s.operand(end, 2))
		}
	}
	return 0
}

func (s *scanner) likelyPassword(v value) int {
	if text := s.textOf(v); !looksLikePassword(text) || text[0] == '/' {
		return 0
	}
	return s.password(v)
}

func (s *scanner) operand(from, number int) value {
	at, _ := s.findOperand(from, number)
	if at == 0 {
		return value{}
	}
	return s.valueAt(at, shellWord)
}

// findOperand returns where a command's operand starts, counting from 1, and the letters of the short flags before it.
// It returns 0 if the command ends first, or a substitution makes the count unsure.
func (s *scanner) findOperand(from, number int) (at int, flags string) {
	line, isValue := s.text[:min(len(s.text), from+maxCommand)], false
	for at = skip(line, from, blank); ; at = skip(line, at, blank) {
		word := line[at:endOfShellWord(line, at)]
		switch {
		case word == "" || word[0] == '#' && number > 1:
			return 0, ""
		case isValue:
			isValue = false
		case word[0] == '-':
			if !strings.HasPrefix(word, "--") {
				flags += word[1:]
			}
			// These flags take a value: openssl's by name, and a cost, a hash or a count of rounds.
			isValue = word == "-salt" || word == "-in" || oneOf(word[len(word)-1], "CHI")
		case number == 1:
			return at, flags
		default:
			number--
		}
		if at += len(word); strings.ContainsAny(word, "`(") {
			return 0, ""
		}
	}
}

// endOfShellWord takes a quote that is not closed to reach to the end of its line.
func endOfShellWord(text string, at int) int {
	for ; !is(byteAt(text, at), blank|control|operator); at++ {
		if mark := text[at]; is(mark, quote) {
			if at, _ = closingQuote(text, at+1, mark); byteAt(text, at) != mark {
				return at
			}
		}
	}
	return at
}
