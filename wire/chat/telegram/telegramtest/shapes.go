package telegramtest

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// The JSON that the server sends. It shares no type with a client library, so that it cannot share a mistake.

type wireUser struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string `json:"username,omitempty"`
}

type wireChat struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

type wireFile struct {
	FileID       string `json:"file_id"`
	FileUniqueID string `json:"file_unique_id"`
	FileName     string `json:"file_name,omitempty"`
	FileSize     int    `json:"file_size,omitzero"`
}

type wireOrigin struct {
	Type       string `json:"type"`
	Date       int64  `json:"date"`
	SenderName string `json:"sender_user_name"`
}

type wireExternalReply struct {
	Origin wireOrigin `json:"origin"`
}

type wireKeyboard struct {
	Rows [][]Button `json:"inline_keyboard"`
}

type wireMessage struct {
	ID              int               `json:"message_id"`
	From            wireUser          `json:"from,omitzero"`
	Chat            wireChat          `json:"chat"`
	Date            int64             `json:"date"`
	EditDate        int64             `json:"edit_date,omitzero"`
	ReplyTo         *wireMessage      `json:"reply_to_message,omitzero"`
	Text            string            `json:"text,omitempty"`
	Entities        []Entity          `json:"entities,omitempty"`
	Document        wireFile          `json:"document,omitzero"`
	Voice           wireFile          `json:"voice,omitzero"`
	Caption         string            `json:"caption,omitempty"`
	CaptionEntities []Entity          `json:"caption_entities,omitempty"`
	Keyboard        wireKeyboard      `json:"reply_markup,omitzero"`
	ForwardOrigin   wireOrigin        `json:"forward_origin,omitzero"`
	ExternalReply   wireExternalReply `json:"external_reply,omitzero"`
	ViaBot          wireUser          `json:"via_bot,omitzero"`
	FromOffline     bool              `json:"is_from_offline,omitzero"`

	Fields map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // It does not know this tag of our JSON library.
}

type wireQuery struct {
	ID           string      `json:"id"`
	From         wireUser    `json:"from"`
	Message      wireMessage `json:"message,omitzero"`
	ChatInstance string      `json:"chat_instance"`
	Data         string      `json:"data"`
}

type wireMember struct {
	User   wireUser `json:"user"`
	Status string   `json:"status"`
}

type wireMemberChange struct {
	Chat wireChat   `json:"chat"`
	From wireUser   `json:"from"`
	Date int64      `json:"date"`
	Old  wireMember `json:"old_chat_member"`
	New  wireMember `json:"new_chat_member"`
}

type wireWebhook struct {
	URL               string `json:"url"`
	CustomCertificate bool   `json:"has_custom_certificate"`
	Pending           int    `json:"pending_update_count"`
}

type wireReply struct {
	OK          bool   `json:"ok"`
	Result      any    `json:"result,omitzero"`
	ErrorCode   int    `json:"error_code,omitzero"`
	Description string `json:"description,omitempty"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
	} `json:"parameters,omitzero"`
}

func (s *Server) bot() wireUser {
	return wireUser{ID: s.BotID, IsBot: true, FirstName: "Proceed", Username: s.Username}
}

func chatOf(id int64) wireChat {
	if id < 0 {
		return wireChat{ID: id, Type: "group"}
	}
	return wireChat{ID: id, Type: "private"}
}

// shape is a message with the one it replies to, which never has a reply_to_message of its own.
func (s *Server) shape(m Message) wireMessage {
	shaped := flatShape(m)
	if target := s.find(m.ChatID, m.ReplyTo); target != nil {
		shaped.ReplyTo = new(flatShape(*target))
	}
	return shaped
}

func flatShape(m Message) wireMessage {
	shaped := wireMessage{ID: m.ID, From: m.from, Chat: chatOf(m.ChatID), Date: m.Date.Unix(), Keyboard: wireKeyboard{m.Buttons}}
	if m.Edits > 0 {
		shaped.EditDate = m.editedAt.Unix()
	}
	if m.Document == nil {
		shaped.Text, shaped.Entities = m.Text, m.Entities
		return shaped
	}
	file := "file" + strconv.Itoa(m.ID)
	shaped.Document = wireFile{FileID: file, FileUniqueID: file, FileName: m.Document.Name, FileSize: len(m.Document.Content)}
	shaped.Caption, shaped.CaptionEntities = m.Text, m.Entities
	return shaped
}
