package card

import (
	"bytes"
	"fmt"
	"strings"
)

// File is the whole of a question that is too long for its card.
type File struct {
	Name    string
	Content []byte
	Caption Message
}

// File sets out all of the question, under the same rules as the card.
func (c *Card) File() File {
	r, s := c.request, c.shown
	var out bytes.Buffer
	out.Grow(len(s.details) + maxMessage)
	kind := "Question"
	if r.IsNotice() {
		kind = "Message"
	}
	// The byte order mark spares a viewer from guessing the encoding.
	fmt.Fprintf(&out, "\uFEFF%s %s from %s\n", kind, r.ID, r.Owner.ID)
	if s.masked > 0 {
		fmt.Fprintln(&out, maskNotice(s.masked))
	}
	// Each title counts its lines, so that a line of the caller's cannot pass for a title.
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&out, "\n== %s (%s) ==\n", title, Count(strings.Count(text, "\n")+1, "line"))
			out.WriteString(text)
			out.WriteByte('\n')
		}
	}
	section(labelTitle, s.label)
	section("The agent and its project", s.heading)
	section(ruleTitle, s.rule)
	section(coversTitle, s.covers)
	section("Choices", strings.TrimSuffix(numbered(s.choices), "\n"))
	section("Action", s.action)
	section("Context", s.context)
	section(detailsTitle(r.Format), s.details)
	for i, long := range s.longTexts {
		section(longTextTitle(i), long)
	}

	var caption writer
	caption.plain("The whole text of the " + strings.ToLower(kind) + " below.\n")
	return File{Name: r.ID.String() + ".txt", Content: out.Bytes(), Caption: caption.about(r.ID)}
}
