package card

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"proceed-mcp/state/mask"
)

// Line shows text on one line of at most width characters, escaped and masked. The text may be a stored one.
func Line(text string, width int) string {
	pieces := strings.Split(text, mask.Mark)
	for i, piece := range pieces {
		pieces[i] = escape(piece, mask.Find(piece), true)
	}
	return shorten(strings.Join(pieces, mask.Sign), width)
}

// MaskedLine is Line for a text that has mask.Sign for its secrets already, as the history's views do.
func MaskedLine(text string, width int) string {
	return shorten(escapeStored(strings.ReplaceAll(text, mask.Sign, mask.Mark), true), width)
}

func shorten(line string, width int) string {
	if utf8.RuneCountInString(line) <= width {
		return line
	}
	if width < 1 {
		return ""
	}
	return beginning(line, width-1, func(rune) int { return 1 }) + ellipsis
}

// beginning returns as much of an escaped text as measures at most room, and splits no escape.
func beginning(text string, room int, measure func(rune) int) string {
	for at, r := range text {
		if room -= measure(r); room >= 0 {
			continue
		}
		searched := min(at+len(escapeOpen)-1, len(text))
		if open := strings.LastIndex(text[:searched], escapeOpen); open >= 0 && !strings.Contains(text[open:at], "}") {
			at = open
		}
		return text[:at]
	}
	return text
}

// units is the length of text in UTF-16, which is how Telegram places entities.
func units(text string) int {
	count := 0
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// MaskedText is MaskedLine for a whole text, whose line breaks stay.
func MaskedText(text string) string {
	return escapeStored(strings.ReplaceAll(text, mask.Sign, mask.Mark), false)
}
