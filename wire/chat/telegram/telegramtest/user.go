package telegramtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// User is someone with a Telegram client. Copy one and change its fields for a variation.
type User struct {
	ID     int64
	ChatID int64 // where they write; negative for a group
	IsBot  bool

	server *Server
}

// Incoming is a message from a user.
type Incoming struct {
	Text          string
	Entities      []Entity // what the client made of typed markdown
	ReplyTo       int
	Forwarded     bool
	ViaBot        bool
	FromOffline   bool // scheduled or automatic
	ExternalReply bool // a reply to a message in another chat
	Voice         bool // a voice note, which has no text
	// Fields are further fields of the message, each as JSON, such as a rich_message.
	Fields map[string]string
}

// User returns the user with that id, in a private chat that the bot may write to from now on.
func (s *Server) User(id int64) User {
	return User{ID: id, server: s}.In(id)
}

// In is the same user, writing in another chat. Groups have negative ids.
func (u User) In(chatID int64) User {
	u.server.mu.Lock()
	defer u.server.mu.Unlock()
	if u.server.chats[chatID] == nil {
		u.server.chats[chatID] = &chat{}
	}
	u.ChatID = chatID
	return u
}

func (u User) shape() wireUser {
	return wireUser{ID: u.ID, IsBot: u.IsBot, FirstName: "Tester", Username: "user" + strconv.FormatInt(u.ID, 10)}
}

// Say sends text.
func (u User) Say(text string) Update { return u.Send(Incoming{Text: text}) }

// Reply sends text as a reply to a message.
func (u User) Reply(to Message, text string) Update {
	return u.Send(Incoming{Text: text, ReplyTo: to.ID})
}

// Forward sends text that someone else wrote.
func (u User) Forward(text string) Update { return u.Send(Incoming{Text: text, Forwarded: true}) }

// Send sends any message. Its text is cleaned and trimmed, as the bot's own is.
func (u User) Send(in Incoming) Update {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	m := typed(in.Text, in.Entities)
	m.ChatID, m.from, m.ReplyTo = u.ChatID, u.shape(), in.ReplyTo
	m = s.store(m)

	shaped := s.shape(m)
	shaped.FromOffline = in.FromOffline
	elsewhere := wireOrigin{Type: "hidden_user", Date: shaped.Date, SenderName: "Someone"}
	if in.Forwarded {
		shaped.ForwardOrigin = elsewhere
	}
	if in.ExternalReply {
		shaped.ExternalReply.Origin = elsewhere
	}
	if in.ViaBot {
		shaped.ViaBot = wireUser{ID: 8_200_000_000, IsBot: true, FirstName: "Inline"}
	}
	if in.Voice {
		shaped.Voice = wireFile{FileID: "voice", FileUniqueID: "voice"}
	}
	shaped.Fields = map[string]jsontext.Value{}
	for name, value := range in.Fields {
		shaped.Fields[name] = jsontext.Value(value)
	}
	update := s.push("message", shaped)
	update.MessageID = m.ID
	return update
}

// typed is text as it reaches the bot, with a leading /command marked.
func typed(text string, entities []Entity) Message {
	m := clean(utf16.Encode([]rune(text)), entities)
	if strings.HasPrefix(m.Text, "/") {
		if word := strings.Fields(m.Text)[0]; len(word) > 1 && strings.Count(word, "/") == 1 {
			m.Entities = slices.Insert(m.Entities, 0, Entity{Type: "bot_command", Length: len(utf16.Encode([]rune(word)))})
		}
	}
	return m
}

// Edit changes the text of a message that this user sent.
func (u User) Edit(sent Update, text string) Update {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	m, edited := &s.messages[sent.MessageID-1], typed(text, nil)
	m.Text, m.Entities, m.Edits, m.editedAt = edited.Text, edited.Entities, m.Edits+1, s.now()
	update := s.push("edited_message", s.shape(*m))
	update.MessageID = m.ID
	return update
}

// Delete removes a message from the chat. The bot is not told.
func (u User) Delete(m Message) {
	u.server.mu.Lock()
	defer u.server.mu.Unlock()
	u.server.messages[m.ID-1].Deleted = true
}

// Tap presses the first button whose label contains label. It goes by the snapshot, as a client that has not
// seen a later edit does.
func (u User) Tap(card Message, label string) (Update, error) {
	button, ok := card.Button(label)
	if !ok {
		return Update{}, fmt.Errorf("no button %q among %v on %q", label, card.Buttons, card.Text)
	}
	return u.TapData(card, button.Data), nil
}

// TapData sends any callback data, as a modified client can. If this server does not hold the card, the bot gets
// only its chat and id, with date 0; with the zero Message it gets no message at all.
func (u User) TapData(card Message, data string) Update {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	tap := wireQuery{ID: fmt.Sprintf("%d%09d", s.BotID, len(s.queries)), From: u.shape(), ChatInstance: "1", Data: data}
	if held := s.find(card.ChatID, card.ID); held != nil {
		tap.Message = s.shape(*held)
	} else if card.ID != 0 {
		tap.Message = wireMessage{ID: card.ID, Chat: chatOf(card.ChatID)}
	}
	s.queries[tap.ID] = &query{at: s.now()}
	update := s.push("callback_query", tap)
	update.MessageID, update.QueryID = card.ID, tap.ID
	return update
}

// Block makes every send and edit in this user's chat fail with 403.
func (u User) Block() Update { return u.setBlocked(true, "member", "kicked") }

// Unblock undoes Block.
func (u User) Unblock() Update { return u.setBlocked(false, "kicked", "member") }

func (u User) setBlocked(blocked bool, before, after string) Update {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[u.ChatID].blocked = blocked
	return s.push("my_chat_member", wireMemberChange{
		Chat: chatOf(u.ChatID), From: u.shape(), Date: s.now().Unix(),
		Old: wireMember{s.bot(), before}, New: wireMember{s.bot(), after},
	})
}
