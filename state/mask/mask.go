// Package mask finds the secrets in a text, and hides them.
//
// A secret is known in one of five ways:
//   - by its shape, as a key with a known prefix or the password of a URL is (keys.go, keyblock.go, url.go);
//   - by the name that it is given to, or the option of a program (named.go, flags.go);
//   - by standing beside a secret's name (beside*.go, columns.go);
//   - by going into a secret file or store (files.go, shell.go, json.go);
//   - by being a value that the caller knows to be secret (known.go).
//
// A person approves what they see, so a mask must never hide an act. It covers one literal value,
// and never a substitution, an operator, a path or a second command (value.go).
package mask

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// Mark stands for one secret in a stored text. It is a Unicode noncharacter, so no real text needs it.
	Mark = "\uFDD0"
	// Sign is what a person sees in place of a secret.
	Sign = "▒▒▒▒"
)

// Range is a range of bytes.
type Range struct{ Start, End int }

func (r Range) in(text string) string { return text[r.Start:r.End] }

// Hints are what is known of a text from elsewhere. With none, it is taken for something that may run.
type Hints struct {
	// Known are values that are secret wherever they stand. See Among.
	Known []string
	// Data says that the text is a document or a diff, so that a line of it is no command.
	Data bool
	// Message says that nobody approves the text, so that a mask can hide no act.
	Message bool
	// File is the one file that the text is a diff of.
	File string
	// Tool is the tool that the text is the arguments of.
	Tool string
}

// Find returns the secrets of a text: in order, disjoint, and on character boundaries.
func Find(text string) []Range { return Hints{}.Find(text) }

// Find returns the secrets of a text: in order, disjoint, and on character boundaries.
func (h Hints) Find(text string) []Range {
	found := slices.Concat(findNamed(text), findByPlace(text, 0), findInJSON(text, h.Tool))
	if h.Data || h.Message {
		found = append(found, findInDocument(text, h.File)...)
	}
	if len(found)+len(h.Known) == 0 {
		return nil
	}
	found = merge(text, found)
	// A secret that is found once is masked where the text repeats it.
	h.Known = append(slices.Clip(h.Known), repeatable(text, found)...)
	return merge(text, append(found, h.findKnown(text)...))
}

// findByPlace looks at a text, and then at each string in it as a text of its own.
func findByPlace(text string, depth int) []Range {
	found := append(findBeside(text), findInShell(text)...)
	if strings.Contains(text, "\n") {
		found = append(found, findInColumns(text)...)
	}
	if depth == maxDepth {
		return found
	}
	for content := range stringsIn(text) {
		if skip(content.in(text), 0, wordByte|dot) < content.End-content.Start {
			found = append(found,
				within(text, content, func(inner string) []Range { return findByPlace(inner, depth+1) })...)
		}
	}
	return found
}

// merge sorts ranges, joins those that overlap, and drops those that are masks already.
func merge(text string, ranges []Range) []Range {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	merged := ranges[:0]
	for _, r := range ranges {
		switch last := len(merged) - 1; {
		case r.Start >= r.End || isMask(r.in(text)):
		case last >= 0 && r.Start <= merged[last].End:
			merged[last].End = max(merged[last].End, r.End)
		default:
			merged = append(merged, r)
		}
	}
	return merged
}

// Hide returns the form in which a text is stored, and how many characters it hid.
// A Mark that was in the text already becomes U+FFFD, so that nobody can imitate a mask.
// So hide a text only once: a second pass finds no more secrets, but spoils the marks.
func Hide(text string) (stored string, characters int) { return Hints{}.Hide(text) }

// Hide is the package's Hide, with hints.
func (h Hints) Hide(text string) (stored string, characters int) {
	stored, characters, _ = h.HideAndLearn(text)
	return stored, characters
}

// HideAndLearn also returns the secrets that it found, as Known values for other texts about the same thing.
func (h Hints) HideAndLearn(text string) (stored string, characters int, learned []string) {
	text = strings.ReplaceAll(text, Mark, "\uFFFD")
	secrets := h.Find(text)
	if len(secrets) == 0 {
		return text, 0, nil
	}
	var out strings.Builder
	out.Grow(len(text))
	from := 0
	for _, secret := range secrets {
		out.WriteString(text[from:secret.Start])
		out.WriteString(Mark)
		characters += utf8.RuneCountInString(secret.in(text))
		from = secret.End
	}
	out.WriteString(text[from:])
	return out.String(), characters, repeatable(text, secrets)
}

// Show turns a stored text into what a person sees.
func Show(stored string) string { return strings.ReplaceAll(stored, Mark, Sign) }

// Text replaces each secret in a text with Sign.
func Text(text string) string { return Hints{}.Text(text) }

// Text replaces each secret in a text with Sign.
func (h Hints) Text(text string) string {
	stored, _ := h.Hide(text)
	return Show(stored)
}
