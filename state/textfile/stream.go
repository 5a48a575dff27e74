package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader is Decode for a stream. It leaves it to the caller to refuse bytes that are not UTF-8.
func NewReader(saved io.Reader) io.Reader {
	return transform.NewReader(saved, unicode.BOMOverride(transform.Nop))
}
