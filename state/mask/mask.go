// Package mask finds the secrets in a text, and hides them.
//
// A secret is known by its shape (keys.go, keyblock.go, url.go), by the name before it (names.go, named.go)
// or by the flag of a program (flags.go). A person approves what they see, so a mask must never hide an act:
// it covers one literal value, and never a substitution, an operator, a path or a second command (value.go).
package mask

import (
	"strings"
	"unicode/utf8"
)

const (
	// Mark stands for one secret in a stored text. It is a Unicode noncharacter, so no real text needs it.
	Mark = "\uFDD0"
	// Sign is what a person sees in place of a secret.
	Sign = "▒▒▒▒"
)

// Hide returns the form in which a text is stored, and how many characters it hid.
// A Mark that was in the text already becomes U+FFFD, so that nobody can imitate a mask.
// So hide a text only once: a second pass finds no more secrets, but spoils the marks.
func Hide(text string) (stored string, characters int) {
	text = strings.ReplaceAll(text, Mark, "\uFFFD")
	secrets := Find(text)
	if len(secrets) == 0 {
		return text, 0
	}
	var out strings.Builder
	out.Grow(len(text))
	from := 0
	for _, secret := range secrets {
		out.WriteString(text[from:secret.Start])
		out.WriteString(Mark)
		characters += utf8.RuneCountInString(text[secret.Start:secret.End])
		from = secret.End
	}
	out.WriteString(text[from:])
	return out.String(), characters
}

// Show turns a stored text into what a person sees.
func Show(stored string) string { return strings.ReplaceAll(stored, Mark, Sign) }

// Text replaces each secret in a text with Sign.
func Text(text string) string {
	stored, _ := Hide(text)
	return Show(stored)
}
