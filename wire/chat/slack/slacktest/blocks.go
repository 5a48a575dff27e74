package slacktest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// node is a block or anything inside one. The fake knows rich text, buttons and a text input, and refuses the rest.
type node struct {
	Type     string         `json:"type"`
	BlockID  string         `json:"block_id"`
	ActionID string         `json:"action_id"`
	Elements []node         `json:"elements"`
	Text     jsontext.Value `json:"text"`  // a string in rich text, else a text object
	Style    jsontext.Value `json:"style"` // an object in rich text, else a string
	Value    string         `json:"value"`
	URL      string         `json:"url"`
	User     string         `json:"user_id"`
	Range    string         `json:"range"`
	Border   int            `json:"border"`

	Label    jsontext.Value `json:"label"`
	Hint     jsontext.Value `json:"hint"`
	Element  *node          `json:"element"`
	Dispatch bool           `json:"dispatch_action"`
	Triggers struct {
		On []string `json:"trigger_actions_on"`
	} `json:"dispatch_action_config"`
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

// What Slack can make a mention or a link of in a text field. The fake assumes so whatever the parse argument says.
var (
	controlSequence = regexp.MustCompile(`<[^<>]*>`)
	automatic       = regexp.MustCompile(`\b[a-z]+://\S+|\b[\w-]+\.[a-z]{2,}\b|[@#]\w+`)
)

// fill sets a message's content from a call's, as a person would see it.
func (s *Server) fill(m *Message, p params) *refusal {
	if _, refused := s.conversationIn(m.Channel); refused != nil {
		return refused
	}
	m.Text, m.Literals, m.Buttons, m.replyAction, m.blocks = "", nil, nil, "", nil
	m.Notification = p["text"]
	m.Live = slices.Concat(controlSequence.FindAllString(p["text"], -1), automatic.FindAllString(p["text"], -1))
	if length(m.Notification) > 4000 {
		return &refusal{Code: "msg_too_long"}
	}
	if p["blocks"] == "" || p["blocks"] == "[]" {
		if m.Text = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(p["text"]); m.Text == "" {
			return &refusal{Code: "no_text"}
		}
		return nil
	}
	var blocks []node
	err := json.Unmarshal([]byte(p["blocks"]), &blocks, json.RejectUnknownMembers(true))
	if len(blocks) > 50 {
		err = errors.New("more than 50 blocks")
	}
	ids := map[string]bool{}
	for _, block := range blocks {
		if block.BlockID != "" && ids[block.BlockID] || length(block.BlockID) > 255 {
			err = errors.New("a block_id is repeated or too long")
		}
		ids[block.BlockID] = true
		err = errors.Join(err, m.addBlock(block))
	}
	if err != nil {
		return &refusal{Code: "invalid_blocks", Why: err.Error()}
	}
	if length(m.Text) > 13000 {
		return &refusal{Code: "msg_blocks_too_long"}
	}
	m.blocks = jsontext.Value(p["blocks"])
	return nil
}

func (m *Message) addBlock(block node) error {
	switch {
	case block.Type == "input":
		return m.addInput(block)
	case len(block.Elements) == 0:
		return fmt.Errorf("a %s block without elements", block.Type)
	case block.Type == "actions":
		return m.addButtons(block.Elements)
	case block.Type != "rich_text":
		return fmt.Errorf("the fake has no %s block", block.Type)
	}
	for _, paragraph := range block.Elements {
		pre := paragraph.Type == "rich_text_preformatted"
		if !pre && paragraph.Type != "rich_text_section" || len(paragraph.Elements) == 0 {
			return fmt.Errorf("an empty or unknown %s", paragraph.Type)
		}
		if m.Text != "" && !strings.HasSuffix(m.Text, "\n") {
			m.Text += "\n"
		}
		for _, element := range paragraph.Elements {
			if err := m.addInline(element, pre); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Message) addInline(element node, pre bool) error {
	var text string
	var style struct {
		Bold   bool `json:"bold"`
		Italic bool `json:"italic"`
		Strike bool `json:"strike"`
		Code   bool `json:"code"`
	}
	if element.Text != nil && json.Unmarshal(element.Text, &text) != nil ||
		element.Style != nil && json.Unmarshal(element.Style, &style, json.RejectUnknownMembers(true)) != nil {
		return errors.New("malformed text or style")
	}
	switch {
	case element.Type == "link" || element.Type == "user" || element.Type == "broadcast":
		m.Live = append(m.Live, element.URL+element.User+element.Range)
	case element.Type != "text" || text == "":
		return fmt.Errorf("an empty or unknown %s element", element.Type)
	case pre || style.Code:
		m.Literals = append(m.Literals, text)
	}
	m.Text += text
	return nil
}

func (m *Message) addButtons(elements []node) error {
	var row []Button
	for _, element := range elements {
		label, err := plainText(element.Text, 75)
		button := Button{Label: label, Value: element.Value, Style: strings.Trim(string(element.Style), `"`), action: element.ActionID}
		switch {
		case err != nil:
			return err
		case element.Type != "button" || len(elements) > 25:
			return errors.New("an actions block takes up to 25 buttons")
		case length(button.Value) > 2000 || length(button.action) > 255 || !slices.Contains([]string{"", "primary", "danger"}, button.Style):
			return errors.New("a button's value, action_id or style is wrong")
		case slices.ContainsFunc(row, func(b Button) bool { return b.action == button.action }):
			return errors.New("an action_id is repeated")
		case element.URL != "":
			m.Live = append(m.Live, element.URL)
		}
		row = append(row, button)
	}
	m.Buttons = append(m.Buttons, row)
	return nil
}

func (m *Message) addInput(block node) error {
	_, err := plainText(block.Label, 2000)
	if block.Hint != nil && err == nil {
		_, err = plainText(block.Hint, 2000)
	}
	if block.Element == nil || block.Element.Type != "plain_text_input" {
		return errors.New("the fake has only the plain_text_input")
	}
	// Without these two, what the person types in a message goes nowhere.
	if block.Dispatch && slices.Equal(block.Element.Triggers.On, []string{"on_enter_pressed"}) {
		m.replyAction = block.Element.ActionID
	}
	return err
}

func plainText(raw jsontext.Value, limit int) (string, error) {
	var t struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji bool   `json:"emoji"`
	}
	if json.Unmarshal(raw, &t, json.RejectUnknownMembers(true)) != nil || t.Type != "plain_text" || t.Text == "" || length(t.Text) > limit {
		return "", fmt.Errorf("not plain_text of 1 to %d characters: %s", limit, raw)
	}
	return t.Text, nil
}
