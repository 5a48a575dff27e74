package card

import (
	"slices"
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

	// Code that goes to the file is only previewed, to keep the buttons near the action.
	previewUnits = 600
	previewLines = 12
)

// Card is a question laid out for a chat.
type Card struct {
	request *approval.Request
	shown   *shown
	// body is the question, and sender the start of the last line. What changes goes between them.
	body, sender writer
	partial      bool
}

// New lays out a request. The same question always gives the same body.
func New(r *approval.Request) *Card {
	c := &Card{request: r, shown: show(r)}
	if r.Origin == approval.FromTurn {
		c.layOutTurn()
		return c
	}
	isHuge := func(text string) bool { return len(text) > maxBodyBytes }
	if !isHuge(c.shown.details) && !slices.ContainsFunc(c.shown.longTexts, isHuge) {
		if c.layOut(maxBody, 0); c.size() <= maxBody && !c.partial {
			return c
		}
	}
	c.partial = true
	share := c.fairShare()
	c.layOut(share, 0)
	// Prose, such as a plan, is read on the phone, so it takes all the room that is left.
	if r.Format == approval.Text && c.size() < maxBody {
		c.layOut(share, maxBody-c.size())
	}
	return c
}

func (c *Card) size() int {
	return c.body.units + c.sender.units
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
	var deadline string
	switch {
	case r.Desk == approval.DeskLeft && r.Origin == approval.FromTurn:
		w.plain("It cannot take a reply from here.\n")
	case r.IsNotice():
	case r.Origin == approval.FromTurn:
		w.plain("Reply to this message to give it its next instruction.\n")
	default:
		deadline = " · ⏳ " + timeLeft(r.ExpiresAt, now)
		if r.Quorum.Needed() > 1 && len(r.Choices) == 0 {
			w.title(Tally(r))
		}
	}
	open := c.finish(w, deadline)
	open.Buttons, open.Silent = append(questionButtons(r), open.Buttons...), r.Undoable()
	return open
}

// finish ends a card with its way to undo, if it has one, and its one line of ids.
func (c *Card) finish(w *writer, deadline string) Message {
	restore := offerUndo(c.request, w)
	w.add(&c.sender)
	w.plain(deadline + beforeID)
	message := w.about(c.request.ID)
	message.Buttons = restore
	return message
}

// Closed is the card of a request that has ended.
func (c *Card) Closed() Message {
	r, w := c.request, c.afterBody()
	w.title(outcomeSign(r) + " " + Outcome(r) + decidedWhere(r))
	if r.Resolution() == approval.Responded {
		const footerRoom = 180 // for two notices and the id
		var response shown
		text := response.add(r.Outcome.Text, false)
		if r.Outcome.Choice > 0 {
			text = c.shown.choices[r.Outcome.Choice-1]
		}
		head := beginning(text, maxMessage-w.units-c.sender.units-footerRoom, utf16.RuneLen)
		w.block(head, "")
		if len(head) < len(text) {
			w.plain(ellipsis + " The caller gets the whole response.\n")
		}
		if response.masked > 0 {
			w.plain(maskNotice(response.masked) + "\n")
		}
	}
	return c.finish(w, "")
}

func (c *Card) afterBody() *writer {
	return &writer{text: slices.Clip(c.body.text), units: c.body.units, spans: slices.Clip(c.body.spans)}
}

// fairShare is the most that each text may take, when the short ones leave their room to the long ones.
func (c *Card) fairShare() int {
	s := c.shown
	var sizes []int
	texts := []string{s.action, s.targets, s.context, preview(s.details), s.rule, s.covers, s.label}
	for _, text := range append(texts, s.choices...) {
		sizes = append(sizes, units(text))
	}
	for _, long := range s.longTexts {
		sizes = append(sizes, units(preview(long)))
	}
	slices.Sort(sizes)
	room := maxBody - maxOwnWords - units(s.link) - s.findings.units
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
		lines++
		if lines > previewLines {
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
