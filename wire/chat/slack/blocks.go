package slack

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/card"
)

const (
	maxLabel = 75
	// maxNotification keeps a message's text, in bytes, under the 4,000 characters that an edit may have.
	maxNotification = 3000

	buttonAction = "button:"
	replyAction  = "reply"
)

// piece is a run of a message's text in one style. Only our own words have no style.
type piece struct {
	text  string
	style card.Style
}

func pieces(message card.Message) []piece {
	units := utf16.Encode([]rune(message.Text))
	var list []piece
	at := 0
	add := func(end int, style card.Style) {
		end = min(end, len(units))
		if end <= at {
			return
		}
		text := string(utf16.Decode(units[at:end]))
		at = end
		if style == "" {
			list = append(list, withBareCommands(text)...)
		} else {
			list = append(list, piece{text, style})
		}
	}
	for _, span := range message.Spans {
		add(span.Offset, "")
		add(span.Offset+span.Length, span.Style)
	}
	add(len(units), "")
	return list
}

// These are the parts of Block Kit that we send.
type (
	richText struct {
		Type     string     `json:"type"`
		Elements []richText `json:"elements,omitempty"`
		Text     string     `json:"text,omitzero"`
		Style    textStyle  `json:"style,omitzero"`
		URL      string     `json:"url,omitzero"`
		User     string     `json:"user_id,omitzero"`
	}
	textStyle struct {
		Bold   bool `json:"bold,omitzero"`
		Italic bool `json:"italic,omitzero"`
		Strike bool `json:"strike,omitzero"`
		Code   bool `json:"code,omitzero"`
	}
	buttonRow struct {
		Type    string   `json:"type"`
		Buttons []button `json:"elements"`
	}
	button struct {
		Type   string    `json:"type"`
		Action string    `json:"action_id"`
		Label  plainText `json:"text"`
		Value  string    `json:"value"`
		Style  string    `json:"style,omitzero"`
	}
	plainText struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji bool   `json:"emoji"`
	}
)

// replyBox stands in for opening the reply box, which an app cannot do in Slack.
const replyBox = `{"type":"input","dispatch_action":true,"label":{"type":"plain_text","text":"Your reply"},` +
	`"hint":{"type":"plain_text","text":"For several lines, reply in this message's thread."},` +
	`"element":{"type":"plain_text_input","action_id":"` + replyAction + `",` +
	`"dispatch_action_config":{"trigger_actions_on":["on_enter_pressed"]}}}`

// blocks lays a message out as rich text, whose text elements Slack never parses for mentions, links or markup.
// The first block is the message's text and nothing else, so replyTo can read it back.
func blocks(message card.Message, fileLink string) string {
	list := []string{encode(richTextBlock(pieces(message)))}
	if fileLink != "" {
		link := richText{Type: "link", URL: fileLink, Text: "Open the file"}
		list = append(list, encode(within("rich_text", within("rich_text_section", link))))
	}
	if len(message.Mentions) > 0 {
		list = append(list, encode(mentions(message.Mentions)))
	}
	count := 0
	for _, buttons := range message.Buttons {
		row := buttonRow{Type: "actions"}
		for _, b := range buttons {
			count++
			row.Buttons = append(row.Buttons, newButton(b, buttonAction+strconv.Itoa(count)))
		}
		if len(buttons) > 0 {
			list = append(list, encode(row))
		}
	}
	if message.WantsReply {
		list = append(list, replyBox)
	}
	return "[" + strings.Join(list, ",") + "]"
}

// mentions makes a card in a channel ring for those who may answer it.
func mentions(accounts []string) richText {
	var elements []richText
	for _, account := range accounts {
		elements = append(elements, richText{Type: "text", Text: " "}, richText{Type: "user", User: account})
	}
	elements[0].Text = "For "
	return within("rich_text", within("rich_text_section", elements...))
}

// encode is for plain data, which cannot fail.
func encode[T any](value T) string {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return string(text)
}

func within(kind string, elements ...richText) richText {
	return richText{Type: kind, Elements: elements}
}

func richTextBlock(pieces []piece) richText {
	var paragraphs []richText
	for i, p := range pieces {
		text := richText{
			Type: "text", Text: p.text, Style: textStyle{Bold: p.style == card.Bold, Code: p.style == card.Code},
		}
		// Preformatted text ends its own line.
		if i > 0 && pieces[i-1].style == card.Pre && p.style != card.Pre && !strings.HasSuffix(pieces[i-1].text, "\n") {
			text.Text = strings.TrimPrefix(text.Text, "\n")
		}
		switch last := len(paragraphs) - 1; {
		case text.Text == "":
		case p.style == card.Pre:
			paragraphs = append(paragraphs, within("rich_text_preformatted", text))
		case last >= 0 && paragraphs[last].Type == "rich_text_section":
			paragraphs[last].Elements = append(paragraphs[last].Elements, text)
		default:
			paragraphs = append(paragraphs, within("rich_text_section", text))
		}
	}
	return within("rich_text", paragraphs...)
}

func newButton(b card.Button, action string) button {
	label := b.Label
	if units := utf16.Encode([]rune(label)); len(units) > maxLabel {
		label = strings.TrimSuffix(string(utf16.Decode(units[:maxLabel-1])), string(utf8.RuneError)) + "…"
	}
	styles := map[card.Tone]string{card.Positive: "primary", card.Negative: "danger"}
	return button{
		Type: "button", Action: action, Value: b.Data, Style: styles[b.Tone],
		Label: plainText{Type: "plain_text", Text: label},
	}
}

// notification is what a lock screen and a screen reader get. Slack does parse this text, so its control characters
// are escaped, and an invisible word joiner breaks up whatever could become a mention, a link or an emoji.
func notification(message card.Message) string {
	const wordJoiner = '\u2060'
	var out strings.Builder
	var previous rune
	for _, p := range pieces(message) {
		for _, r := range p.text {
			if out.Len() >= maxNotification {
				return out.String() + "…"
			}
			if strings.ContainsRune("@#:.", previous) && !unicode.IsSpace(r) {
				out.WriteRune(wordJoiner)
			}
			previous = r
			switch r {
			case '&':
				out.WriteString("&amp;")
			case '<':
				out.WriteString("&lt;")
			case '>':
				out.WriteString("&gt;")
			default:
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}
