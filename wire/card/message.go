package card

import (
	"strings"

	"proceed-mcp/state/approval"
)

// maxMessage is Telegram's limit. Counting it in UTF-16 units is safe whichever unit the server uses.
const maxMessage = 4096

// Message is the text of a chat message with its formatting. It is never markup.
type Message struct {
	Text  string
	Spans []Span
	// Buttons are in rows.
	Buttons [][]Button
	// Mentions are the accounts that a card in a shared channel rings for.
	Mentions []string
	// WantsReply asks the chat to open its reply box.
	WantsReply bool
	// Silent asks the chat not to ring.
	Silent bool
}

// Button is one button under a message.
type Button struct {
	Label string
	// Data comes back with a tap. It is at most 64 bytes of ASCII.
	Data string
	Tone Tone
}

// Tone is a button's colour.
type Tone string

// The zero value is a plain button.
const (
	Positive Tone = "positive"
	Negative Tone = "negative"
)

// Style is how a span is set. The values are the Bot API's entity types.
type Style string

// Caller text is always Code or Pre, in which Telegram makes no links or commands.
const (
	Bold Style = "bold"
	Code Style = "code"
	Pre  Style = "pre"
)

// Span formats part of a message. Offset and Length count UTF-16 units.
type Span struct {
	Style          Style
	Offset, Length int
	Language       string
}

// beforeID parts the id from the rest of a card's last line.
const beforeID = " · "

// Subject returns the request or session that one of our messages is about: the id that ends its last line.
// Every message ends in a line of our own, so an id in caller text is never there.
func Subject(text string) (approval.ID, bool) {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if at := strings.LastIndex(last, beforeID); at >= 0 {
		last = last[at+len(beforeID):]
	}
	id, err := approval.ParseID(strings.Replace(last, sessionPrefix, approval.RequestPrefix, 1))
	return id, err == nil
}

// Notice is a message in our own words that is about no request.
func Notice(text string) Message {
	if _, ok := Subject(strings.TrimSpace(text)); ok {
		text = strings.TrimSpace(text) + "."
	}
	return Message{Text: text}
}

// Quoting shows one line of text that is not ours, and then our words about it.
func Quoting(words, quoted string) Message {
	const width = 1000
	var w writer
	w.block(Line(quoted, width), "")
	w.plain(words)
	return w.message()
}

// LostReply says that a reply did not reach its agent, or where that is not certain, that it may not have.
func LostReply(session approval.Session, certain bool) Message {
	var w writer
	if certain {
		w.plain("Your reply did not arrive: ")
	} else {
		w.plain("Your reply may not have arrived: ")
	}
	w.code(SessionName(session))
	w.plain(" is no longer listening.")
	return w.message()
}

// Prompt asks for the text of a response.
func Prompt(r *approval.Request) Message {
	const reminderWidth = 200
	var w writer
	if r.Origin == approval.FromTurn {
		w.plain("Reply to this message with the agent's next instruction.\n")
		w.block(SessionName(r.Session), "")
	} else {
		w.plain("Reply to this message with your response. It approves nothing.\n")
		w.block(Line(r.Action, reminderWidth), "")
	}
	prompt := w.about(r.ID)
	prompt.WantsReply = true
	return prompt
}
