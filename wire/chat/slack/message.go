package slack

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/chat"
)

// message is a message from an event or from the history. Its content stays raw until it is needed,
// so that content of an unknown shape costs only that content.
type message struct {
	SubType    string `json:"subtype"`
	ID         string `json:"ts"`
	Thread     string `json:"thread_ts"`
	ReplyCount int    `json:"reply_count"`
	User       string `json:"user"`
	// Bot and App are set on what an app posts, also in a person's name.
	Bot string `json:"bot_id"`
	App string `json:"app_id"`

	Text        string         `json:"text"`
	Blocks      jsontext.Value `json:"blocks"`
	Attachments []attachment   `json:"attachments"`
	Files       []file         `json:"files"`
}

// attachment is a forwarded message, the preview of a link, or a pasted table.
type attachment struct {
	Forwarded bool           `json:"is_share"`
	Blocks    jsontext.Value `json:"blocks"`
	// A preview has one of these.
	FromURL      string `json:"from_url"`
	OriginalURL  string `json:"original_url"`
	AppUnfurlURL string `json:"app_unfurl_url"`
}

func (a attachment) isPreview() bool { return a.FromURL+a.OriginalURL+a.AppUnfurlURL != "" }

type file struct {
	ID    string `json:"id"`
	Title string `json:"title,omitzero"`
}

// isFirstHand reports whether a person wrote the message. Events about edits and deletions have subtypes of their own.
func (m *message) isFirstHand(bot string) bool {
	return m.User != "" && m.User != bot && m.Bot == "" && m.App == "" &&
		slices.Contains([]string{"", "thread_broadcast", "file_share"}, m.SubType) &&
		(m.Thread != "" || !m.forwards()) // a reply that forwards something is refused aloud
}

func (m *message) forwards() bool {
	return slices.ContainsFunc(m.Attachments, func(a attachment) bool { return a.Forwarded })
}

// decodeMessages leaves out a message that it cannot read, and keeps the others.
func decodeMessages(list []jsontext.Value) (messages []*message) {
	for _, raw := range list {
		var m message
		if chat.UnmarshalLeniently(raw, &m) == nil {
			messages = append(messages, &m)
		}
	}
	return messages
}

// element is a block as it is received, or anything inside one.
type element struct {
	Type     string    `json:"type"`
	Elements []element `json:"elements"`
	// These three have one type in some elements and another in others. Style is a list's word or a text's object.
	Text  jsontext.Value `json:"text"`
	Style jsontext.Value `json:"style"`
	Value jsontext.Value `json:"value"`

	Rows     [][]element `json:"rows"`
	Indent   int         `json:"indent"`
	Offset   int         `json:"offset"`
	URL      string      `json:"url"`
	Fallback string      `json:"fallback"`
	Name     string      `json:"name"`
	Unicode  string      `json:"unicode"`
	User     string      `json:"user_id"`
	Group    string      `json:"usergroup_id"`
	Channel  string      `json:"channel_id"`
	Range    string      `json:"range"`
}

func decodeBlocks(raw jsontext.Value) (blocks []element, ok bool) {
	if len(raw) == 0 {
		return nil, true
	}
	err := chat.UnmarshalLeniently(raw, &blocks)
	return blocks, err == nil
}

// scalar is a string's content or a number's digits, and empty for anything else.
func scalar(raw jsontext.Value) (text string) {
	if raw.Kind() == '0' {
		return string(raw)
	}
	_ = chat.UnmarshalLeniently(raw, &text)
	return text
}
