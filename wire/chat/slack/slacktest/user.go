package slacktest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// User is someone in the workspace. Copy one and change Channel to have them write somewhere else.
type User struct {
	ID string
	// Channel is their direct messages with the bot.
	Channel string

	server *Server
}

type account struct {
	name        string
	deactivated bool
	conversation
}

type conversation struct {
	// messages leaves out the replies in threads.
	messages []*Message
}

// Incoming is a message from a user.
type Incoming struct {
	// Text is as typed. The fake escapes it, and links what looks like an address.
	Text string
	// RichText, if set, is the JSON of a rich_text block's elements, and Text is then sent as it is.
	RichText string
	// NoBlocks sends Text as it is, and alone.
	NoBlocks   bool
	Thread     string // the TS of a message
	AlsoInChat bool   // a reply with "also send as direct message"
	Forwarded  bool
	ViaApp     bool // posted by another app in the user's name
	WithFile   bool
	// Fields are further fields of the message, each as JSON, such as the attachments that hold a pasted table.
	Fields map[string]string
}

// User returns the user with that name, which must be letters and digits.
func (s *Server) User(name string) User {
	id := "U0" + strings.ToUpper(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users[id] == nil {
		s.users[id] = &account{name: name}
	}
	return User{ID: id, Channel: channelOf(id), server: s}
}

// Say sends text.
func (u User) Say(text string) Delivery { return u.Send(Incoming{Text: text}) }

// Reply sends text in a message's thread.
func (u User) Reply(to Message, text string) Delivery {
	return u.Send(Incoming{Text: text, Thread: to.TS})
}

// Send sends any message. As in Slack, one that starts with a slash never reaches the app.
func (u User) Send(in Incoming) Delivery {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if name, ok := strings.CutPrefix(strings.Split(in.Text, " ")[0], "/"); ok && !strings.Contains(name, "/") {
		return Delivery{state: &delivery{lost: true}}
	}
	m := &Message{Channel: u.Channel, From: u.ID, Thread: in.Thread, Text: in.Text, Notification: in.Text, extra: object{}}
	switch {
	case in.RichText != "":
		m.blocks = jsontext.Value(`[{"type":"rich_text","block_id":"r","elements":` + in.RichText + `}]`)
	case !in.NoBlocks && in.Text != "":
		m.Notification, m.blocks = typed(in.Text)
	}
	if in.AlsoInChat {
		m.extra["subtype"] = "thread_broadcast"
	}
	if in.Forwarded {
		m.extra["attachments"] = []object{{"is_share": true, "is_msg_unfurl": true, "text": "Someone else's words"}}
	}
	if in.ViaApp {
		m.extra["bot_id"], m.extra["app_id"] = "B0OTHER", "A0OTHER"
	}
	for name, value := range in.Fields {
		m.extra[name] = jsontext.Value(value)
	}
	if in.WithFile {
		m.File = &File{ID: "F0PHOTO", Name: "photo.png"}
	}
	s.store(m)
	return Delivery{m.TS, s.sendEvent(s.messageEvent(m))}
}

var typedAddress = regexp.MustCompile(`https?://[^\s<>]+|\b[a-z]+\.(?:com|py|sh)\b`)

// typed is the text field and the blocks that Slack's editor makes of plain words.
func typed(text string) (string, jsontext.Value) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var field string
	var elements []object
	addresses := typedAddress.FindAllString(text, -1)
	for i, words := range typedAddress.Split(text, -1) {
		if field += escape(words); words != "" {
			elements = append(elements, object{"type": "text", "text": words})
		}
		switch {
		case i == len(addresses):
		case strings.Contains(addresses[i], "://"):
			field += "<" + escape(addresses[i]) + ">"
			elements = append(elements, object{"type": "link", "url": addresses[i]})
		default:
			field += "<http://" + addresses[i] + "|" + addresses[i] + ">"
			elements = append(elements, object{"type": "link", "url": "http://" + addresses[i], "text": addresses[i]})
		}
	}
	blocks, _ := json.Marshal([]object{{"type": "rich_text", "block_id": "r", "elements": []object{{"type": "rich_text_section", "elements": elements}}}})
	return field, blocks
}

// Edit changes the text of a message that this user sent.
func (u User) Edit(sent Delivery, text string) Delivery {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.byTS[sent.TS]
	before := s.shape(m)
	m.Text, m.Edits = text, m.Edits+1
	m.Notification, m.blocks = typed(text)
	return Delivery{m.TS, s.sendEvent(s.changeEvent(m, before))}
}

// Delete removes a message from the chat.
func (u User) Delete(m Message) {
	u.server.mu.Lock()
	defer u.server.mu.Unlock()
	u.server.byTS[m.TS].Deleted = true
}

// SetDeactivated takes the account out of the workspace, or puts it back. The app is not told.
func (u User) SetDeactivated(deactivated bool) {
	u.server.mu.Lock()
	defer u.server.mu.Unlock()
	u.server.users[u.ID].deactivated = deactivated
}

// Click presses the first button whose label contains label. It goes by the snapshot, as a client that has not
// seen a later edit does.
func (u User) Click(card Message, label string) (Delivery, error) {
	for _, button := range slices.Concat(card.Buttons...) {
		if strings.Contains(button.Label, label) {
			return u.act(card, object{"type": "button", "action_id": button.action, "value": button.Value}), nil
		}
	}
	return Delivery{}, fmt.Errorf("no button %q among %v on %q", label, card.Buttons, card.Text)
}

// ClickValue sends any value for a button of a message, as a modified client can.
func (u User) ClickValue(card Message, value string) Delivery {
	return u.act(card, object{"type": "button", "action_id": "any", "value": value})
}

// Enter types text into a message's reply box, and presses Enter.
func (u User) Enter(prompt Message, text string) (Delivery, error) {
	if !prompt.HasReplyBox() {
		return Delivery{}, fmt.Errorf("no reply box on %q", prompt.Text)
	}
	return u.act(prompt, object{"type": "plain_text_input", "action_id": prompt.replyAction, "value": text}), nil
}

func (s *Server) channelName(id string) string {
	if r := s.roomWith(id); r != nil {
		return r.name
	}
	return "directmessage"
}

func (u User) act(on Message, action object) Delivery {
	s := u.server
	s.mu.Lock()
	defer s.mu.Unlock()
	ts := s.nextTS()
	action["action_ts"], action["block_id"] = ts, "b"
	click := &delivery{kind: "interactive", payload: object{
		"type": "block_actions", "api_app_id": AppID, "trigger_id": ts, "team": object{"id": TeamID},
		"user":      object{"id": u.ID, "username": s.users[u.ID].name, "team_id": TeamID},
		"container": object{"type": "message", "message_ts": on.TS, "channel_id": on.Channel, "is_ephemeral": on.Ephemeral},
		"channel":   object{"id": on.Channel, "name": s.channelName(on.Channel)},
		"message":   s.shape(&on), "actions": []object{action},
	}}
	s.deliver(click)
	return Delivery{ts, click}
}
