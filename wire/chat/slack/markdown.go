package slack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/wire/chat"
)

// markdown is a person's message as Markdown. It is empty unless all of the message can be written so,
// since a part would pass for the whole answer.
// It reads the blocks: in the text field, Slack's markup cannot be told from stars that the person typed.
func (m *message) markdown() string {
	var w markdownWriter
	blocks, readable := decodeBlocks(m.Blocks)
	parts := []string{cmp.Or(w.blocks(blocks), unescape(m.Text))}
	for _, attached := range m.Attachments {
		if attached.isPreview() {
			continue
		}
		blocks, ok := decodeBlocks(attached.Blocks)
		readable = readable && ok
		parts = append(parts, w.blocks(blocks))
	}
	if !readable || w.incomplete || len(m.Files) > 0 || m.forwards() {
		return ""
	}
	return joinBlocks(parts)
}

// joinBlocks leaves an empty line between them, without which a table would not end.
func joinBlocks(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

type markdownWriter struct {
	// incomplete is set by anything that has no form in text.
	incomplete bool
}

func (w *markdownWriter) blocks(blocks []element) string {
	parts := make([]string, len(blocks))
	for i, block := range blocks {
		parts[i] = w.block(block)
	}
	return joinBlocks(parts)
}

func (w *markdownWriter) block(e element) string {
	switch e.Type {
	case "rich_text":
		var out strings.Builder
		for _, paragraph := range e.Elements {
			if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
				out.WriteByte('\n')
			}
			out.WriteString(w.block(paragraph))
		}
		return out.String()
	case "rich_text_section":
		return w.inline(e.Elements, true)
	case "rich_text_quote":
		return chat.Quote(w.inline(e.Elements, true))
	case "rich_text_preformatted":
		return chat.CodeBlock(w.inline(e.Elements, false), "")
	case "rich_text_list":
		return w.list(e)
	case "table":
		return w.table(e)
	case "raw_text", "raw_number", "": // a table's cells; an empty one is null
		return cmp.Or(scalar(e.Text), scalar(e.Value))
	default:
		w.incomplete = true
		return ""
	}
}

func (w *markdownWriter) list(e element) string {
	const deepest = 8
	indent := strings.Repeat("    ", min(max(e.Indent, 0), deepest))
	lines := make([]string, len(e.Elements))
	for i, item := range e.Elements {
		bullet := "- "
		if scalar(e.Style) == "ordered" {
			bullet = strconv.Itoa(e.Offset+i+1) + ". "
		}
		lines[i] = indent + bullet + w.block(item)
	}
	return strings.Join(lines, "\n")
}

func (w *markdownWriter) table(e element) string {
	rows := make([][]string, len(e.Rows))
	for i, row := range e.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], w.block(cell))
		}
	}
	return chat.Table(rows)
}

// inline joins neighbours of one style first, since Slack splits a run of code at each link in it.
func (w *markdownWriter) inline(elements []element, styled bool) string {
	var out, run strings.Builder
	var current textStyle
	for _, e := range elements {
		var next textStyle
		if styled {
			_ = chat.UnmarshalLeniently(e.Style, &next) // most have none
		}
		if next != current {
			out.WriteString(current.around(run.String()))
			run.Reset()
			current = next
		}
		text := inlineText(e)
		w.incomplete = w.incomplete || text == "" && e.Type != "text"
		run.WriteString(text)
	}
	return out.String() + current.around(run.String())
}

func inlineText(e element) string {
	switch {
	case e.Type == "emoji":
		return emoji(e)
	case e.Type == "user", e.Type == "usergroup", e.Type == "broadcast":
		return "@" + e.User + e.Group + e.Range
	case e.Type == "channel":
		return "#" + e.Channel
	// Slack has many more kinds, such as a date or a link to a canvas, and each has one of these fields.
	case e.URL != "":
		return markdownLink(e.URL, scalar(e.Text))
	default:
		return cmp.Or(scalar(e.Text), e.Fallback, scalar(e.Value))
	}
}

// around puts the style's signs around text, inside its outer blanks.
func (s textStyle) around(text string) string {
	core := strings.TrimSpace(text)
	if core == "" || s == (textStyle{}) {
		return text
	}
	before, after, _ := strings.Cut(text, core)
	if s.Code {
		core = chat.CodeSpan(core)
	}
	if s.Italic {
		core = "_" + core + "_"
	}
	if s.Bold {
		core = "**" + core + "**"
	}
	if s.Strike {
		core = "~~" + core + "~~"
	}
	return before + core + after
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

func emoji(e element) string {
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
