// Package textfile reads text as editors and shells save it.
package textfile

import (
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// errNotText refuses to guess a legacy encoding, since a wrong guess changes what a person approves.
var errNotText = errors.New("it is not UTF-8 text; save it as UTF-8")

// Decode returns UTF-8 without a byte order mark. A mark selects UTF-8 or UTF-16.
func Decode(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil || !utf8.Valid(text) {
		return nil, errNotText
	}
	return text, nil
}

// NewReader is Decode for a stream. It leaves it to the caller to refuse bytes that are not UTF-8.
func NewReader(saved io.Reader) io.Reader {
	return transform.NewReader(saved, unicode.BOMOverride(transform.Nop))
}
