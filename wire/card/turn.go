package card

import (
	"strings"
	"unicode/utf16"

	"proceed-mcp/state/approval"
)

// layOutTurn writes the end of an agent's turn. It is always one message: a long one loses its middle,
// since an agent sums up at the beginning and asks its question at the end.
func (c *Card) layOutTurn() {
	const headUnits, tailBytes = 1000, 2000
	w, text := &c.body, c.shown.details
	w.code(c.shown.heading)
	w.plain(" finished")
	if changes := c.shown.context; changes != "" {
		w.plain(": ")
		w.code(shorten(changes, textWidth))
	}
	w.plain("\n")
	if units(text) > headUnits+tailBytes {
		head := beginning(text, headUnits, utf16.RuneLen)
		w.block(head, "")
		w.plain(ellipsis + " the middle is left out\n")
		text = strings.ToValidUTF8(text[max(len(head), len(text)-tailBytes):], "")
	}
	w.block(text, "")
	c.writeSender(beginning(c.shown.label, approval.MaxLabel, utf16.RuneLen))
}
