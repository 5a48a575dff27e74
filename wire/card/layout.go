package card

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"proceed-mcp/state/approval"
)

// maxInline is the longest text that shares a line with its title.
const maxInline = 160

// layout writes the body of a card with at most share units of each text.
type layout struct {
	*Card
	*writer
	share int
}

// layOut writes the body. extra is room for the details beyond their preview.
// The order is that of a glance: who, what, what it would cost, why, and only then all of the call.
func (c *Card) layOut(share, extra int) {
	r, s := c.request, c.shown
	c.body = writer{}
	l := layout{c, &c.body, share}
	if r.Effect.Risk != "" {
		l.plain(riskSign + " ")
	}
	if s.heading != "" {
		l.code(s.heading)
		l.plain("\n")
	}
	l.section("", l.cut(s.action), s.action, "")
	if s.targets != "" {
		l.block(l.cut(s.targets), "")
	}
	if warning := warningOf(r); warning != "" {
		l.title(warning)
	}
	l.add(&s.findings)
	l.field("Link", s.link, s.link)
	// A caller's context explains its question, so it comes first. A hook's holds only minor inputs, so it comes last.
	contextFirst := r.Origin != approval.FromHook || r.Choices != nil
	if contextFirst {
		l.field("Context", l.cut(s.context), s.context)
	}
	l.details(extra)
	if !contextFirst {
		l.notes(s.context)
	}
	l.choices()
	l.field(ruleTitle, l.cut(s.rule), s.rule)
	l.grants()
	if c.partial {
		l.title(partialNotice(r))
	}
	c.writeSender(l.cut(s.label))
}

func (l layout) cut(text string) string { return beginning(text, l.share, utf16.RuneLen) }

// section shows the head of a text as a block, under its title if it has one.
func (l layout) section(title, head, whole, language string) {
	if whole == "" {
		return
	}
	if title != "" {
		l.title(title)
	}
	l.block(head, language)
	if len(head) < len(whole) {
		l.partial = true
		l.plain(ellipsis + " continues in the file\n")
	}
}

func fitsInline(text string) bool {
	return text != "" && len(text) <= maxInline && !strings.Contains(text, "\n")
}

// field is a section that takes one line if it can.
func (l layout) field(title, head, whole string) {
	if head != whole || !fitsInline(whole) {
		l.section(title, head, whole, "")
		return
	}
	l.plain(title + ": ")
	l.code(whole)
	l.plain("\n")
}

func (l layout) details(extra int) {
	r, s := l.request, l.shown
	head := func(text string) string {
		if l.partial {
			return beginning(text, units(l.cut(preview(text)))+extra, utf16.RuneLen)
		}
		return l.cut(text)
	}
	title := detailsTitle(r.Format)
	if r.Origin.Captured() { // Its action has said what they are.
		title = ""
	}
	l.section(title, head(s.details), s.details, language(r.Format))
	for i, long := range s.longTexts {
		l.section(longTextTitle(i), head(long), long, "")
	}
}

// notes puts a hook's minor inputs on one line, if they are short.
func (l layout) notes(text string) {
	const most = 4
	notes := strings.Split(text, "\n")
	if l.cut(text) != text || len(notes) > most || !fitsInline(strings.Join(notes, "")) {
		l.section("Context", l.cut(text), text, "")
		return
	}
	for i, note := range notes {
		if i > 0 {
			l.plain(" · ")
		}
		l.code(note)
	}
	l.plain("\n")
}

func (l layout) choices() {
	if len(l.shown.choices) > 0 {
		l.title("Choices")
	}
	for i, choice := range l.shown.choices {
		l.plain(strconv.Itoa(i+1) + ". ")
		l.code(l.cut(choice))
		if l.cut(choice) != choice {
			l.partial = true
			l.plain(ellipsis)
		}
		l.plain("\n")
	}
}

// grants says on one line what the buttons beside Approve would let through.
func (l layout) grants() {
	covers, trusts := l.shown.covers, l.request.Offers(approval.Trust)
	switch {
	case covers == "" && !trusts:
		return
	case l.cut(covers) != covers:
		l.section(coversTitle, l.cut(covers), covers, "")
	case covers != "":
		l.plain(coversTitle + " ")
		l.code(covers)
		l.plain(".")
		if trusts {
			l.plain(" ")
		}
	}
	if trusts {
		l.plain(trustNotice)
	}
	l.endLine()
}

// writeSender begins the last line.
func (c *Card) writeSender(label string) {
	if c.shown.masked > 0 {
		c.body.plain("🔒 " + maskNotice(c.shown.masked) + "\n")
	}
	c.sender = writer{}
	w := &c.sender
	w.plain("From ")
	w.code(c.request.Owner.ID)
	if requester := c.request.RequestedBy(); requester != "" {
		w.plain(" for ")
		w.code(Line(requester, nameWidth))
	}
	isCut := label != c.shown.label
	if c.shown.heading != "" {
		label = withoutParts(label, c.shown.names)
	}
	switch {
	case label == "":
	case c.shown.heading == "":
		w.plain(", which calls itself ")
	default:
		w.plain(" · ")
	}
	w.code(label)
	if isCut {
		c.partial = true
		w.plain(ellipsis)
	}
}

// withoutParts leaves out of a label such as "claude · shop · 1f3a9c07" what the first line has said.
func withoutParts(label string, said []string) string {
	for _, part := range said {
		if label == part {
			return ""
		}
		label = strings.TrimPrefix(label, part+" · ")
	}
	return label
}
