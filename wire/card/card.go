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
	// maxOwnWords bounds the titles, notices and owner id in a body.
	maxOwnWords = 700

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
	// UTF-8 takes at most three bytes for a unit, so longer details cannot fit.
	if len(c.shown.details) <= 3*maxBody {
		if c.layOut(maxBody); c.body.units <= maxBody && !c.partial {
			return c
		}
	}
	c.partial = true
	c.layOut(c.fairShare())
	return c
}

// OffersGrant is the function of that name, without its search for secrets.
func (c *Card) OffersGrant() bool { return c.shown.covers != "" }

// NeedsFile reports whether the card shows only part of the question, so that File must arrive before it.
func (c *Card) NeedsFile() bool { return c.partial }

// Open is the card of a question that waits.
func (c *Card) Open(now approval.Instant) Message {
	w := c.afterBody()
	w.plain("⏳ " + timeLeft(c.request.ExpiresAt, now) + "\n")
	return w.about(c.request.ID)
}

// Closed is the card of a request that has ended.
func (c *Card) Closed() Message {
	r, w := c.request, c.afterBody()
	verdict := outcomeSign(r.Resolution()) + " " + Outcome(r)
	if r.Outcome != nil && r.Outcome.By == approval.ByTerminal {
		verdict += " (in the terminal)"
	}
	w.title(verdict)
	if r.Resolution() == approval.Responded {
		const footerRoom = 180 // for two notices and the id
		var response shown
		text := response.add(r.Outcome.Text, false)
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
	details := s.details
	if c.partial {
		details = preview(details)
	}
	cut := func(text string) string { return beginning(text, share, utf16.RuneLen) }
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

	section("", cut(s.action), s.action, "")
	section("Context", cut(s.context), s.context, "")
	section(detailsTitle(r.Format), cut(details), s.details, language(r.Format))
	if len(s.choices) > 0 {
		w.title("Choices")
	}
	for i, choice := range s.choices {
		w.plain(strconv.Itoa(i+1) + ". ")
		w.code(cut(choice))
		markCut(cut(choice), choice, ellipsis)
		w.plain("\n")
	}
	section(coversTitle(), cut(s.covers), s.covers, "")
	w.plain("\n")
	if c.partial {
		w.title("📎 This is only part of the question. Read all of it in the file above before you answer.")
	}
	if s.masked > 0 {
		w.plain("🔒 " + maskNotice(s.masked) + "\n")
	}
	w.sender(r.Owner.ID, cut(s.label))
	markCut(cut(s.label), s.label, ellipsis)
	w.plain("\n")
}

// fairShare is the most that each text may take, when the short ones leave their room to the long ones.
func (c *Card) fairShare() int {
	s := c.shown
	var sizes []int
	for _, text := range append([]string{s.action, s.context, preview(s.details), s.covers, s.label}, s.choices...) {
		sizes = append(sizes, units(text))
	}
	slices.Sort(sizes)
	room := maxBody - maxOwnWords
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

func outcomeSign(resolution approval.Resolution) string {
	switch resolution {
	case approval.Approved:
		return "✅"
	case approval.Rejected:
		return "❌"
	case approval.Responded:
		return "💬"
	case approval.Cancelled:
		return "🚫"
	default:
		return "⌛"
	}
}
