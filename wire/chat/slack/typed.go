package slack

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	slackapi "github.com/slack-go/slack"

	"proceed-mcp/wire/chat"
)

// typedText is a person's message as Markdown. It reads the rich text, since in the text field
// Slack's markup cannot be told from stars and underscores that the person typed.
func typedText(message *slackapi.Msg) string {
	var out strings.Builder
	for _, block := range message.Blocks.BlockSet {
		if rich, ok := block.(*slackapi.RichTextBlock); ok {
			for _, element := range rich.Elements {
				if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
					out.WriteByte('\n')
				}
				out.WriteString(paragraph(element))
			}
		}
	}
	if out.Len() == 0 {
		return unescape(message.Text)
	}
	return out.String()
}

func paragraph(element slackapi.RichTextElement) string {
	switch e := element.(type) {
	case *slackapi.RichTextSection:
		return inline(e.Elements, true)
	case *slackapi.RichTextQuote:
		return "> " + strings.ReplaceAll(strings.TrimSuffix(inline(e.Elements, true), "\n"), "\n", "\n> ")
	case *slackapi.RichTextPreformatted:
		text := inline(e.Elements, false)
		fence := backticks(text, 3)
		return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
	case *slackapi.RichTextList:
		lines := make([]string, len(e.Elements))
		for i, item := range e.Elements {
			bullet := "- "
			if e.Style == slackapi.RTEListOrdered {
				bullet = strconv.Itoa(e.Offset+i+1) + ". "
			}
			const deepest = 8
			lines[i] = strings.Repeat("    ", min(max(e.Indent, 0), deepest)) + bullet + paragraph(item)
		}
		return strings.Join(lines, "\n")
	}
	return ""
}

// marks are the styles that Markdown has.
type marks struct{ bold, italic, strike, code bool }

// inline joins neighbours of one style first, since Slack splits a run of code at each link in it.
func inline(elements []slackapi.RichTextSectionElement, styled bool) string {
	var out, run strings.Builder
	var current marks
	for _, element := range elements {
		text, style := inlineText(element)
		var next marks
		if style != nil && styled {
			next = marks{style.Bold, style.Italic, style.Strike, style.Code}
		}
		if next != current {
			out.WriteString(current.around(run.String()))
			run.Reset()
			current = next
		}
		run.WriteString(text)
	}
	return out.String() + current.around(run.String())
}

func inlineText(element slackapi.RichTextSectionElement) (string, *slackapi.RichTextSectionTextStyle) {
	switch e := element.(type) {
	case *slackapi.RichTextSectionTextElement:
		return e.Text, e.Style
	case *slackapi.RichTextSectionLinkElement:
		return markdownLink(e.URL, e.Text), e.Style
	case *slackapi.RichTextSectionEmojiElement:
		return emoji(e), e.Style
	case *slackapi.RichTextSectionUserElement:
		return "@" + e.UserID, e.Style
	case *slackapi.RichTextSectionUserGroupElement:
		return "@" + e.UsergroupID, nil
	case *slackapi.RichTextSectionChannelElement:
		return "#" + e.ChannelID, e.Style
	case *slackapi.RichTextSectionBroadcastElement:
		return "@" + e.Range, e.Style
	case *slackapi.RichTextSectionColorElement:
		return e.Value, e.Style
	case *slackapi.RichTextSectionUnknownElement:
		return otherText([]byte(e.Raw)), nil
	}
	// Slack has many more kinds, such as a date or a link to a canvas, and each has one of the fields that otherText reads.
	raw, _ := json.Marshal(element)
	return otherText(raw), nil
}

func otherText(raw []byte) string {
	var e struct {
		Text     string `json:"text"`
		URL      string `json:"url"`
		Fallback string `json:"fallback"`
	}
	_ = chat.UnmarshalLeniently(raw, &e)
	if e.URL != "" {
		return markdownLink(e.URL, e.Text)
	}
	return cmp.Or(e.Text, e.Fallback)
}

func (m marks) around(text string) string {
	core := strings.TrimSpace(text)
	if core == "" || m == (marks{}) {
		return text
	}
	before, after, _ := strings.Cut(text, core)
	if m.code {
		fence := backticks(core, 1)
		if len(fence) > 1 {
			core = " " + core + " "
		}
		core = fence + core + fence
	}
	for _, mark := range []struct {
		on   bool
		sign string
	}{{m.italic, "_"}, {m.bold, "**"}, {m.strike, "~~"}} {
		if mark.on {
			core = mark.sign + core + mark.sign
		}
	}
	return before + core + after
}

// backticks is a fence of at least that many, which nothing in text can close.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// markdownLink undoes the links that Slack makes of a typed name such as main.py, and keeps those that the person made.
func markdownLink(address, label string) string {
	switch {
	case label == "":
		return address
	case address == label, address == "http://"+label, address == "mailto:"+label, strings.HasPrefix(address, "tel:"):
		return label
	case strings.HasSuffix(label, "…"), strings.Contains(label, "[…]"):
		return address // Slack shortened it for display
	}
	return "[" + label + "](" + address + ")"
}

func emoji(e *slackapi.RichTextSectionEmojiElement) string {
	var out strings.Builder
	for digits := range strings.SplitSeq(e.Unicode, "-") {
		code, err := strconv.ParseInt(digits, 16, 32)
		if err != nil {
			return ":" + e.Name + ":"
		}
		out.WriteRune(rune(code))
	}
	return out.String()
}

// unescape reads the text field, for a person who has turned the rich editor off.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, rest, opens := strings.Cut(text, "<")
		inside, after, closes := strings.Cut(rest, ">")
		if !opens || !closes {
			out.WriteString(text)
			return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(out.String())
		}
		out.WriteString(before)
		target, label, _ := strings.Cut(inside, "|")
		if broadcast, ok := strings.CutPrefix(target, "!"); ok {
			out.WriteString(cmp.Or(label, "@"+broadcast))
		} else if strings.HasPrefix(target, "@") || strings.HasPrefix(target, "#") {
			out.WriteString(target[:1] + cmp.Or(label, target[1:]))
		} else {
			out.WriteString(markdownLink(target, label))
		}
		text = after
	}
}
