package connect

import (
	"bytes"
	"unicode/utf8"

	"proceed-mcp/state/textfile"
)

const byteOrderMark = "\uFEFF"

// decode copies no text that is UTF-8 already.
func decode(saved []byte) ([]byte, error) {
	if utf8.Valid(saved) {
		return bytes.TrimPrefix(saved, []byte(byteOrderMark)), nil
	}
	return textfile.Decode(saved)
}

// mentionsUs guesses whether a file that cannot be parsed has an entry of ours. Dropping zero bytes makes UTF-16 searchable.
func mentionsUs(saved []byte) bool {
	return bytes.Contains(bytes.ReplaceAll(saved, []byte{0}, nil), []byte("--state-dir"))
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// keepMark carries over a UTF-8 byte order mark.
func keepMark(before, after []byte) []byte {
	if mark := []byte(byteOrderMark); bytes.HasPrefix(before, mark) {
		return append(mark, after...)
	}
	return after
}
