package slack

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	slackapi "github.com/slack-go/slack"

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
		if end = min(end, len(units)); end <= at {
			return
		}
		text := string(utf16.Decode(units[at:end]))
		if at = end; style == "" {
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

// blocks lays a message out as rich text, whose text elements Slack never parses for mentions, links or markup.
// The first block is the message's text and nothing else, so replyTo can read it back.
func blocks(message card.Message, fileLink string) []slackapi.Block {
	list := []slackapi.Block{richText(pieces(message))}
	if fileLink != "" {
		link := slackapi.NewRichTextSectionLinkElement(fileLink, "Open the file", nil)
		list = append(list, slackapi.NewRichTextBlock("", slackapi.NewRichTextSection(link)))
	}
	count := 0
	for _, row := range message.Buttons {
		var buttons []slackapi.BlockElement
		for _, b := range row {
			count++
			buttons = append(buttons, button(b, buttonAction+strconv.Itoa(count)))
		}
		if len(buttons) > 0 {
			list = append(list, slackapi.NewActionBlock("", buttons...))
		}
	}
	if message.WantsReply {
		list = append(list, replyBox())
	}
	return list
}

func richText(pieces []piece) *slackapi.RichTextBlock {
	block := slackapi.NewRichTextBlock("")
	var section *slackapi.RichTextSection
	for i, p := range pieces {
		if p.style == card.Pre {
			section = nil
			block.Elements = append(block.Elements, &slackapi.RichTextPreformatted{
				Type: slackapi.RTEPreformatted, Elements: []slackapi.RichTextSectionElement{slackapi.NewRichTextSectionTextElement(p.text, nil)},
			})
			continue
		}
		// Preformatted text ends its own line.
		if i > 0 && pieces[i-1].style == card.Pre && !strings.HasSuffix(pieces[i-1].text, "\n") {
			p.text = strings.TrimPrefix(p.text, "\n")
		}
		if p.text == "" {
			continue
		}
		if section == nil {
			section = slackapi.NewRichTextSection()
			block.Elements = append(block.Elements, section)
		}
		var style *slackapi.RichTextSectionTextStyle
		if p.style != "" {
			style = &slackapi.RichTextSectionTextStyle{Bold: p.style == card.Bold, Code: p.style == card.Code}
		}
		section.Elements = append(section.Elements, slackapi.NewRichTextSectionTextElement(p.text, style))
	}
	return block
}

func button(b card.Button, action string) *slackapi.ButtonBlockElement {
	label := b.Label
	if units := utf16.Encode([]rune(label)); len(units) > maxLabel {
		label = strings.TrimSuffix(string(utf16.Decode(units[:maxLabel-1])), string(utf8.RuneError)) + "…"
	}
	element := slackapi.NewButtonBlockElement(action, b.Data, plainText(label))
	switch b.Tone {
	case card.Positive:
		element.Style = slackapi.StylePrimary
	case card.Negative:
		element.Style = slackapi.StyleDanger
	}
	return element
}

// replyBox stands in for opening the reply box, which an app cannot do in Slack.
func replyBox() *slackapi.InputBlock {
	input := slackapi.NewPlainTextInputBlockElement(nil, replyAction)
	input.DispatchActionConfig = &slackapi.DispatchActionConfig{TriggerActionsOn: []string{"on_enter_pressed"}}
	box := slackapi.NewInputBlock("", plainText("Your reply"), plainText("For several lines, reply in this message's thread."), input)
	box.DispatchAction = true
	return box
}

func plainText(text string) *slackapi.TextBlockObject {
	return slackapi.NewTextBlockObject(slackapi.PlainTextType, text, false, false)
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
			switch previous = r; r {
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
