package settings

import (
	"bytes"
	"unicode/utf8"

	"proceed-mcp/state/textfile"
)

const byteOrderMark = "\uFEFF"

// Decode copies no text that is UTF-8 already.
func Decode(saved []byte) ([]byte, error) {
	if utf8.Valid(saved) {
		return bytes.TrimPrefix(saved, []byte(byteOrderMark)), nil
	}
	return textfile.Decode(saved)
}

// Newline is the line ending that a text uses.
func Newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// KeepMark carries over a UTF-8 byte order mark.
func KeepMark(before, after []byte) []byte {
	if mark := []byte(byteOrderMark); bytes.HasPrefix(before, mark) {
		return append(mark, after...)
	}
	return after
}
