// Package match compares the words of commands with lists and wildcards.
package match

import "strings"

// Listed reports whether a list holds word. The tables' lists are words between spaces:
// constants cost nothing when the program starts, which maps would.
func Listed(list, word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; from < len(list); {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = end
	}
	return false
}

// Any is listed for a list of wildcards.
func Any(list, word string) bool {
	for pattern := range strings.SplitSeq(list, " ") {
		if pattern != "" && Wildcard(pattern, word) {
			return true
		}
	}
	return false
}

// Wildcard matches text that is not a path: * stands for any characters, and nothing else is special.
func Wildcard(pattern, text string) bool {
	// Most patterns of a long list fail at their first or last byte.
	if pattern != "" && text != "" {
		first, last := pattern[0], pattern[len(pattern)-1]
		if first != '*' && first != text[0] || last != '*' && last != text[len(text)-1] {
			return false
		}
	}
	first, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var piece string
		piece, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}

func IsLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func IsDigit(c rune) bool { return '0' <= c && c <= '9' }

// MadeOf reports whether text has only letters, digits and the given marks.
func MadeOf(text, marks string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool {
		return !IsLetter(c) && !IsDigit(c) && !strings.ContainsRune(marks, c)
	})
}

func IsNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// IsOption reports whether a word of a command is an option.
func IsOption(word string) bool { return len(word) > 1 && word[0] == '-' }
