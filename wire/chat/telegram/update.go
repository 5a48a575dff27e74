package telegram

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-telegram/bot/models"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// Update is one entry of a poll. Its Event has no Act if it only needs confirming.
type Update struct {
	ID int64
	chat.Event
}

// These hold only the fields that are used, so that a part of an unknown shape elsewhere costs no answer.
type (
	user struct {
		ID        int64  `json:"id"`
		IsBot     bool   `json:"is_bot"`
		FirstName string `json:"first_name"`
		LastName  string `json:"last_name"`
		Username  string `json:"username"`
	}
	conversation struct {
		ID   int64  `json:"id"`
		Type string `json:"type"`
	}
	// callbackQuery leaves out the card's content, which decides nothing and which an old card lacks.
	callbackQuery struct {
		ID      string `json:"id"`
		From    user   `json:"from"`
		Data    string `json:"data"`
		Message struct {
			ID   int          `json:"message_id"`
			Chat conversation `json:"chat"`
		} `json:"message"`
	}
	memberChange struct {
		From user         `json:"from"`
		Chat conversation `json:"chat"`
		Now  struct {
			Status string `json:"status"`
		} `json:"new_chat_member"`
	}
	message struct {
		ID          int                    `json:"message_id"`
		From        *user                  `json:"from"`
		Chat        conversation           `json:"chat"`
		Text        string                 `json:"text"`
		Entities    []models.MessageEntity `json:"entities"`
		Caption     string                 `json:"caption"`
		Rich        jsontext.Value         `json:"rich_message"`
		ReplyTo     *message               `json:"reply_to_message"`
		FromOffline bool                   `json:"is_from_offline"`
		Markup      struct {
			Rows []jsontext.Value `json:"inline_keyboard"`
		} `json:"reply_markup"`
		// Others holds the fields that count only by being there.
		Others map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // A tag of our JSON library.
	}
)

func (c *Client) readEvent(raw jsontext.Value) chat.Event {
	var update struct {
		CallbackQuery *callbackQuery `json:"callback_query"`
		Message       *message       `json:"message"`
		MyChatMember  *memberChange  `json:"my_chat_member"`
	}
	if json.Unmarshal(raw, &update) != nil {
		return chat.Event{}
	}
	switch query, member := update.CallbackQuery, update.MyChatMember; {
	case query != nil && query.From.owns(query.Message.Chat):
		event := query.From.did(chat.Tap{ID: query.ID, Message: strconv.Itoa(query.Message.ID), Data: query.Data})
		event.ID = query.ID
		return event
	case update.Message != nil:
		return c.readMessage(update.Message)
	case member != nil && member.From.owns(member.Chat):
		return member.From.did(chat.Membership{Blocked: member.Now.Status == "kicked"})
	}
	return chat.Event{}
}

func (u *user) did(act chat.Act) chat.Event {
	name := strings.TrimSpace(u.FirstName + " " + u.LastName)
	if u.Username != "" {
		name = strings.TrimSpace("@" + u.Username + " " + name)
	}
	return chat.Event{Account: strconv.FormatInt(u.ID, 10), Name: name, Act: act}
}

// owns reports whether a chat is the user's private one with the bot.
func (u *user) owns(in conversation) bool { return !u.IsBot && in.Type == "private" && in.ID == u.ID }

func (c *Client) readMessage(m *message) chat.Event {
	switch {
	case m.From == nil || m.From.IsBot || !m.isFirstHand() || m.hasAny("external_reply") || !m.hasContent():
		return chat.Event{}
	case m.Chat.Type != "private":
		return m.From.did(chat.GroupText{Group: strconv.FormatInt(m.Chat.ID, 10), Text: m.Text})
	case !m.From.owns(m.Chat):
		return chat.Event{}
	}
	text := chat.Text{Text: markdown(m.Text, m.Entities)}
	if len(m.Rich) > 0 {
		text.Text = richMarkdown(m.Rich)
	}
	if to := m.ReplyTo; to != nil && to.From != nil && to.From.ID == c.id && to.isFirstHand() {
		// A message has a text or a caption, never both.
		if id, ok := card.Subject(to.Text + to.Caption); ok {
			text.Subject = &id
			if len(to.Markup.Rows) > 0 {
				text.Card = strconv.Itoa(to.ID)
			}
		}
	}
	event := m.From.did(text)
	event.ID = fmt.Sprint(c.id, "/", m.ID) // each bot numbers its chat from 1
	return event
}

// hasContent tells what a person sent from a service message, such as word of a pin. There are too many of those to
// list. Only a person replies, so a reply of a kind that Telegram adds later is content too, and is refused aloud.
func (m *message) hasContent() bool {
	return m.Text != "" || len(m.Rich) > 0 || m.ReplyTo != nil || m.hasAny(
		"voice", "audio", "photo", "sticker", "document", "video", "video_note", "animation",
		"contact", "location", "poll", "dice", "checklist", "story", "paid_media")
}

// isFirstHand reports whether the sender wrote the message, there and then.
func (m *message) isFirstHand() bool { return !m.FromOffline && !m.hasAny("forward_origin", "via_bot") }

func (m *message) hasAny(fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return m.Others[field] != nil })
}
