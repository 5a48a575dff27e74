package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

func texts(words []shell.Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.Text
	}
	return all
}

func joined(words []shell.Word) string { return strings.Join(texts(words), " ") }

func isUnknown(word shell.Word) bool { return word.Unknown }

// indexOfWord finds the first word that matches one of a list of wildcards. It is -1 if none does.
func indexOfWord(words []shell.Word, list string) int {
	return slices.IndexFunc(words, func(w shell.Word) bool { return match.Any(list, w.Text) })
}

// allWords reports whether a test holds for the text of each word.
func allWords(words []shell.Word, holds func(text string) bool) bool {
	return !slices.ContainsFunc(words, func(w shell.Word) bool { return !holds(w.Text) })
}

// quoteWord quotes a word that has spaces, so that one such word and two separate words give different names.
func quoteWord(word string) string {
	if word == "" || strings.ContainsAny(word, " \t'") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}

func quoteWords(words []shell.Word) (text string) {
	for _, word := range words {
		text += " " + quoteWord(word.Text)
		if len(text) > policy.MaxQuoted {
			break
		}
	}
	return text
}
