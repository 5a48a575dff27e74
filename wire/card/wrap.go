package card

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	gutter = "    │ "
	// wrapGutter marks a line break that we added, since one of the caller's would change what a command means.
	wrapGutter  = "    ┆ "
	gutterCells = 6
)

// Wrap breaks the caller's lines in Terminal's text to fit a window. Left to the terminal,
// they would continue at the margin, where they could pass for the broker's own lines.
func Wrap(text string, columns int) string {
	room := max(columns-gutterCells-1, 2)
	var out strings.Builder
	for line := range strings.Lines(text) {
		rest, quoted := strings.CutPrefix(line, gutter)
		if !quoted {
			out.WriteString(line)
			continue
		}
		out.WriteString(gutter)
		used := 0
		for _, r := range rest {
			used += cells(r)
			if used > room {
				out.WriteString("\n" + wrapGutter)
				used = cells(r)
			}
			out.WriteRune(r)
		}
	}
	return out.String()
}

// cells is the width of a character in a terminal. It errs on the wide side, since terminals differ.
func cells(r rune) int {
	switch {
	case r == '\n':
		return 0
	case r < utf8.RuneSelf:
		return 1
	case unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Hebrew) &&
		width.LookupRune(r).Kind() != width.EastAsianFullwidth:
		return 1
	default:
		return 2
	}
}
