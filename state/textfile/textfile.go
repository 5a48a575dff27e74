// Package textfile reads text as editors and shells save it.
package textfile

import (
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText refuses to guess a legacy encoding, since a wrong guess changes what a person approves.
var ErrNotText = errors.New("it is not UTF-8 text; save it as UTF-8")

// Decode returns UTF-8 without a byte order mark. A mark selects UTF-8 or UTF-16.
func Decode(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil || !utf8.Valid(text) {
		return nil, ErrNotText
	}
	return text, nil
}
