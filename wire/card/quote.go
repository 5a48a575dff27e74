package card

import (
	"strings"
)

// Quote shows a masked text on a console, with each line marked as the caller's.
func Quote(masked string) string { return behindGutter(MaskedText(masked)) }

// behindGutter starts each line with the gutter that Wrap knows, and ends the last with a line break.
func behindGutter(text string) string {
	return gutter + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+gutter) + "\n"
}

// QuoteLine is Quote for one line that fits a window, however wide its characters are.
func QuoteLine(masked string, columns int) string {
	room := columns - gutterCells - 1
	line := MaskedLine(masked, columns)
	if len(line) > room && beginning(line, room, cells) != line {
		line = beginning(line, room-cells('…'), cells) + ellipsis
	}
	return gutter + line + "\n"
}
