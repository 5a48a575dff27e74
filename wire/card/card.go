package card

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"proceed-mcp/state/approval"
)

const (
	// maxBody leaves room for the outcome, the start of a response and the id, so closing a card cuts nothing else.
	maxBody = maxMessage - 600
	// UTF-8 takes at most three bytes for a unit, so longer text cannot fit.
	maxBodyBytes = 3 * maxBody
	// maxOwnWords bounds the heading, titles, notices and owner id in a body.
	maxOwnWords = 1200

	// Details that go to the file are only previewed, to keep the buttons near the action.
	previewUnits = 600
	previewLines = 12
)

// Card is a question laid out for a chat.
type Card struct {
	request *approval.Request
	shown   *shown
	body    writer
	partial bool
}

// New lays out a request. The same question always gives the same body.
func New(r *approval.Request) *Card {
	c := &Card{request: r, shown: show(r)}
	if r.Origin == approval.FromTurn {
		c.layOutTurn()
		return c
	}
	if !slices.ContainsFunc(append([]string{c.shown.details}, c.shown.longTexts...), func(text string) bool { return len(text) > maxBodyBytes }) {
		if c.layOut(maxBody); c.body.units <= maxBody && !c.partial {
			return c
		}
	}
	c.partial = true
	c.layOut(c.fairShare())
	return c
}

// LikelyNeedsFile is a quick NeedsFile. It lays the card out only if the size alone does not tell.
func LikelyNeedsFile(r *approval.Request) bool {
	const surelyFits = 256 // even if all of it is escaped
	size := r.Size()
	return r.Origin != approval.FromTurn && size > surelyFits && (size > maxBodyBytes || New(r).NeedsFile())
}

// NeedsFile reports whether the card shows only part of the question, so that File must arrive before it.
func (c *Card) NeedsFile() bool { return c.partial }

// Current is the card as the request now stands.
func (c *Card) Current(now approval.Instant) Message {
	if c.request.Pending() {
		return c.Open(now)
	}
	return c.Closed()
}

// Open is the card of a question that waits.
func (c *Card) Open(now approval.Instant) Message {
	r, w := c.request, c.afterBody()
	switch {
	case r.Desk == approval.DeskLeft:
		w.plain("\nIt cannot take a reply from here.\n")
	case r.IsNotice():
		w.plain("\n")
	case r.Origin == approval.FromTurn:
		w.plain("\nReply to this message to give it its next instruction.\n")
	default:
		w.plain(" · ⏳ " + timeLeft(r.ExpiresAt, now) + "\n")
		if r.Quorum.Needed() > 1 && len(r.Choices) == 0 {
			w.title(Tally(r))
		}
	}
	open := w.about(r.ID)
	open.Buttons = questionButtons(r)
	return open
}

// Closed is the card of a request that has ended.
func (c *Card) Closed() Message {
	r, w := c.request, c.afterBody()
	w.plain("\n")
	w.title(outcomeSign(r) + " " + Outcome(r) + decidedWhere(r))
	if r.Resolution() == approval.Responded {
		const footerRoom = 180 // for two notices and the id
		var response shown
		text := response.add(r.Outcome.Text, false)
		if r.Outcome.Choice > 0 {
			text = c.shown.choices[r.Outcome.Choice-1]
		}
		head := beginning(text, maxMessage-w.units-footerRoom, utf16.RuneLen)
		w.block(head, "")
		if len(head) < len(text) {
			w.plain(ellipsis + " The caller gets the whole response.\n")
		}
		if response.masked > 0 {
			w.plain(maskNotice(response.masked) + "\n")
		}
	}
	return w.about(r.ID)
}

func (c *Card) afterBody() *writer {
	return &writer{text: slices.Clip(c.body.text), units: c.body.units, spans: slices.Clip(c.body.spans)}
}

// layOut writes the body with at most share units of each text.
func (c *Card) layOut(share int) {
	r, s := c.request, c.shown
	c.body = writer{}
	w := &c.body
	cut := func(text string) string { return beginning(text, share, utf16.RuneLen) }
	cutDetails := cut
	if c.partial {
		cutDetails = func(text string) string { return cut(preview(text)) }
	}
	markCut := func(head, whole, mark string) {
		if len(head) < len(whole) {
			c.partial = true
			w.plain(mark)
		}
	}
	section := func(title, head, whole, language string) {
		if whole == "" {
			return
		}
		if title != "" {
			w.title(title)
		}
		w.block(head, language)
		markCut(head, whole, ellipsis+" continues in the file\n")
	}

	if r.Effect.Risk != "" {
		w.plain(riskSign + " ")
	}
	if s.heading != "" {
		w.code(s.heading)
		w.plain("\n")
	}
	section("", cut(s.action), s.action, "")
	if s.targets != "" {
		w.block(cut(s.targets), "")
	}
	if r.Effect.Risk != "" {
		w.title(riskSign + " " + riskWords(r))
	}
	// A caller's context explains its question, so it comes first. A hook's holds only minor inputs, so it comes last.
	contextFirst := r.Origin != approval.FromHook || r.Choices != nil
	if contextFirst {
		section("Context", cut(s.context), s.context, "")
	}
	section("Link", s.link, s.link, "")
	section(detailsTitle(r.Format), cutDetails(s.details), s.details, language(r.Format))
	for i, long := range s.longTexts {
		section(longTextTitle(i), cutDetails(long), long, "")
	}
	if !contextFirst {
		section("Context", cut(s.context), s.context, "")
	}
	if len(s.choices) > 0 {
		w.title("Choices")
	}
	for i, choice := range s.choices {
		w.plain(strconv.Itoa(i+1) + ". ")
		w.code(cut(choice))
		markCut(cut(choice), choice, ellipsis)
		w.plain("\n")
	}
	section(ruleTitle, cut(s.rule), s.rule, "")
	section(coversTitle(r), cut(s.covers), s.covers, "")
	if r.Offers(approval.Trust) {
		w.plain(trustNotice + "\n")
	}
	w.plain("\n")
	if c.partial {
		w.title(partialNotice(r))
	}
	c.writeSender(cut(s.label))
	markCut(cut(s.label), s.label, ellipsis)
}

// writeSender begins the footer, and leaves its line open.
func (c *Card) writeSender(label string) {
	if c.shown.masked > 0 {
		c.body.plain("🔒 " + maskNotice(c.shown.masked) + "\n")
	}
	w, heading := &c.body, c.shown.heading
	w.plain("From ")
	w.code(c.request.Owner.ID)
	switch {
	case label == "":
	case heading == "":
		w.plain(", which calls itself ")
		w.code(label)
	default: // the first line has said who it is, and the footer must fit a phone's line
		w.plain(" · ")
		w.code(strings.TrimPrefix(label, heading+" · "))
	}
}

// fairShare is the most that each text may take, when the short ones leave their room to the long ones.
func (c *Card) fairShare() int {
	s := c.shown
	var sizes []int
	for _, text := range append([]string{s.action, s.targets, s.context, preview(s.details), s.rule, s.covers, s.label}, s.choices...) {
		sizes = append(sizes, units(text))
	}
	for _, long := range s.longTexts {
		sizes = append(sizes, units(preview(long)))
	}
	slices.Sort(sizes)
	room := maxBody - maxOwnWords - units(s.link)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return maxBody
}

func preview(details string) string {
	head := beginning(details, previewUnits, utf16.RuneLen)
	end, lines := 0, 0
	for line := range strings.Lines(head) {
		if lines++; lines > previewLines {
			break
		}
		end += len(line)
	}
	return head[:end]
}

func language(format approval.Format) string {
	if format == approval.Command {
		return "bash"
	}
	return string(format)
}
