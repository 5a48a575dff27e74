package telegram

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-telegram/bot/models"

	"proceed-mcp/wire/chat"
)

// richNode is a block of a rich message, a run of its text, an item of a list or a cell of a table.
// The library's types refuse a kind that they do not know, and with it the whole update.
type richNode struct {
	Type    string     `json:"type"`
	Text    richText   `json:"text"`
	Blocks  []richNode `json:"blocks"`
	Summary richText   `json:"summary"`
	Credit  richText   `json:"credit"`

	Items       []richNode `json:"items"`
	Label       string     `json:"label"`
	HasCheckbox bool       `json:"has_checkbox"`
	IsChecked   bool       `json:"is_checked"`

	Cells   [][]richNode `json:"cells"`
	Caption richText     `json:"caption"`
	Colspan int          `json:"colspan"`
	Rowspan int          `json:"rowspan"`

	Size       int    `json:"size"`
	Language   string `json:"language"`
	URL        string `json:"url"`
	Expression string `json:"expression"`
	Emoji      string `json:"alternative_text"`
}

// richText is Markdown. Telegram sends a string, a node, or a list of either.
type richText string

func (t *richText) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	switch in.PeekKind() {
	case '[':
		var parts []richText
		err := json.UnmarshalDecode(in, &parts)
		var joined strings.Builder
		for _, part := range parts {
			joined.WriteString(string(part))
		}
		*t = richText(joined.String())
		return err
	case '{':
		var node richNode
		if err := json.UnmarshalDecode(in, &node); err != nil {
			return err
		}
		text, err := node.inline()
		*t = richText(text)
		return err
	default:
		return json.UnmarshalDecode(in, (*string)(t))
	}
}

// notText is the error for a part that Markdown cannot hold, such as a photo.
type notText struct{}

func (notText) Error() string { return "a part of the message is not text" }

// richMarkdown is empty unless all of the message can be written as Markdown, since a part would pass for the whole.
func richMarkdown(raw jsontext.Value) string {
	var message richNode
	if chat.UnmarshalLeniently(raw, &message) != nil {
		return ""
	}
	text, err := richBlocks(message.Blocks, "\n\n")
	if err != nil {
		return ""
	}
	return text
}

func (n *richNode) inline() (string, error) {
	text := cmp.Or(string(n.Text), n.Emoji, n.Expression)
	kind := models.MessageEntityType(n.Type)
	switch {
	case text == "" && n.Type != "anchor":
		return "", notText{}
	case n.Type == "url" && n.URL != text:
		kind = models.MessageEntityTypeTextLink
	// Without a sign, 10⁶ would arrive as 106.
	case n.Type == "superscript", n.Type == "subscript":
		tag := n.Type[:len("sup")]
		return "<" + tag + ">" + text + "</" + tag + ">", nil
	}
	before, after := markers(models.MessageEntity{Type: kind, URL: n.URL})
	return before + text + after, nil
}

func richBlocks(blocks []richNode, separator string) (string, error) {
	var parts []string
	for _, block := range blocks {
		text, err := block.block()
		if err != nil {
			return "", err
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, separator), nil
}

func (n *richNode) block() (string, error) {
	inner, err := richBlocks(n.Blocks, "\n\n")
	text := string(n.Text) + inner
	switch n.Type {
	case "paragraph", "footer", "anchor":
		return text, err
	case "heading":
		return strings.Repeat("#", min(max(n.Size, 1), 6)) + " " + text, err
	case "pre":
		return chat.CodeBlock(text, n.Language), err
	case "divider":
		return "---", nil
	case "mathematical_expression":
		return "$$" + n.Expression + "$$", nil
	case "blockquote", "expandable_blockquote", "pullquote":
		return chat.Quote(strings.TrimSpace(text + "\n" + string(n.Credit))), err
	case "details":
		return string(n.Summary) + "\n\n" + text, err
	case "list":
		return n.list()
	case "table":
		return strings.TrimSpace(string(n.Caption) + "\n\n" + chat.Table(n.grid())), nil
	default:
		return "", notText{}
	}
}

func (n *richNode) list() (string, error) {
	lines := make([]string, len(n.Items))
	for i, item := range n.Items {
		text, err := richBlocks(item.Blocks, "\n")
		if err != nil {
			return "", err
		}
		bullet := "- "
		if strings.Trim(item.Label, "•◦▪- ") != "" { // such as "1." or "a."
			bullet = item.Label + " "
		}
		if item.IsChecked {
			bullet += "[x] "
		} else if item.HasCheckbox {
			bullet += "[ ] "
		}
		lines[i] = bullet + strings.ReplaceAll(text, "\n", "\n    ")
	}
	return strings.Join(lines, "\n"), nil
}

// grid leaves empty the places that a merged cell covers, so that each other cell stays in its column.
func (n *richNode) grid() [][]string {
	const widestCell = 100
	rows := make([][]string, len(n.Cells))
	firstFreeRow := map[int]int{}
	for i, cells := range n.Cells {
		for _, cell := range cells {
			for firstFreeRow[len(rows[i])] > i {
				rows[i] = append(rows[i], "")
			}
			text := string(cell.Text)
			for range min(max(cell.Colspan, 1), widestCell) {
				firstFreeRow[len(rows[i])] = i + cell.Rowspan
				rows[i] = append(rows[i], text)
				text = ""
			}
		}
	}
	return rows
}
