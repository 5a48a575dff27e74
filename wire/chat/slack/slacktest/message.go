package slacktest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Message is a snapshot of one message, as the person sees it.
type Message struct {
	Channel, TS string
	From        string // a user id
	Thread      string // the TS of the message that it replies to
	// Text is what the blocks show, and Notification is the text field as it was sent.
	Text, Notification string
	// Literals are the runs of code and preformatted text.
	Literals []string
	// Live is everything in the message that Slack could make a mention or a link of.
	Live    []string
	Buttons [][]Button
	File    *File
	// An Ephemeral message is For one user.
	Ephemeral bool
	For       string
	Edits     int
	Deleted   bool

	blocks      jsontext.Value
	replyAction string
	unfurls     bool
	extra       object
	replies     []*Message
}

// Button is one button of an actions block.
type Button struct {
	Label, Value, Style string
	action              string
}

// IsCard reports whether the message has buttons.
func (m Message) IsCard() bool { return len(m.Buttons) > 0 }

// HasReplyBox reports whether the message has an input that sends its text on Enter.
func (m Message) HasReplyBox() bool { return m.replyAction != "" }

// Unfurls reports whether Slack would fetch a link in the message.
func (m Message) Unfurls() bool { return m.unfurls && len(m.Live) > 0 }

// Messages is the present state of all that the bot has sent, oldest first.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Message
	for _, m := range s.messages {
		if m.From == s.BotUser {
			list = append(list, *m)
		}
	}
	return list
}

// Message is the present state of the message with that TS, or the zero Message.
func (s *Server) Message(ts string) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.byTS[ts]; m != nil {
		return *m
	}
	return Message{}
}

// WaitMessage returns the first message from the bot that matches, whether it is there already or comes later.
// It looks at a message again after each edit. match must not call the Server.
func (s *Server) WaitMessage(ctx context.Context, what string, match func(Message) bool) (found Message, err error) {
	seen := 0
	err = s.await(ctx, what, func() bool {
		for ; seen < len(s.revisions); seen++ {
			if found = *s.revisions[seen]; match(found) {
				return true
			}
		}
		return false
	})
	return found, err
}

// WaitClosed waits for a card to lose its buttons.
func (s *Server) WaitClosed(ctx context.Context, card Message) (Message, error) {
	return s.WaitMessage(ctx, "a card to lose its buttons", func(m Message) bool { return m.TS == card.TS && !m.IsCard() })
}

// WaitCard waits for a message to this user that has buttons and contains text.
func (u User) WaitCard(ctx context.Context, text string) (Message, error) {
	return u.server.WaitMessage(ctx, fmt.Sprintf("a card for %s with %q", u.ID, text), func(m Message) bool {
		return m.Channel == u.Channel && m.IsCard() && !m.Deleted && strings.Contains(m.Text, text)
	})
}

// WaitText waits for any message to this user that contains text and is later than the TS after, which may be empty.
func (u User) WaitText(ctx context.Context, after, text string) (Message, error) {
	return u.server.WaitMessage(ctx, fmt.Sprintf("a message for %s with %q", u.ID, text), func(m Message) bool {
		return m.Channel == u.Channel && (m.For == "" || m.For == u.ID) && m.TS > after && strings.Contains(m.Text, text)
	})
}

// Inbox is those of Messages that went to this user.
func (u User) Inbox() []Message {
	return slices.DeleteFunc(u.server.Messages(), func(m Message) bool { return m.Channel != u.Channel })
}

func (s *Server) find(channel, ts string) *Message {
	if m := s.byTS[ts]; m != nil && m.Channel == channel && !m.Deleted && !m.Ephemeral {
		return m
	}
	return nil
}

func (s *Server) store(m *Message) {
	m.TS = s.nextTS()
	s.messages, s.byTS[m.TS] = append(s.messages, m), m
	if parent := s.find(m.Channel, m.Thread); parent != nil {
		parent.replies = append(parent.replies, m)
	} else if user, _ := s.conversationIn(m.Channel); user != nil && !m.Ephemeral {
		user.messages = append(user.messages, m)
	}
	if m.From == s.BotUser {
		s.revisions = append(s.revisions, m)
	}
	s.changed.Broadcast()
}

// shape is a message as Slack sends it.
func (s *Server) shape(m *Message) object {
	shape := object{"type": "message", "ts": m.TS, "user": m.From, "team": TeamID, "text": m.Notification}
	if m.blocks != nil {
		shape["blocks"] = m.blocks
	}
	if m.From == s.BotUser {
		// Slack may rewrite the text of a message that has blocks, so nothing can rely on its lines.
		shape["bot_id"], shape["app_id"], shape["text"] = botID, AppID, strings.ReplaceAll(m.Notification, "\n", " ")
	}
	if m.File != nil {
		shape["subtype"], shape["files"] = "file_share", []object{{"id": m.File.ID, "name": m.File.Name}}
	}
	if m.Edits > 0 {
		shape["edited"] = object{"user": m.From, "ts": m.TS}
	}
	if m.Thread != "" {
		shape["thread_ts"] = m.Thread
	}
	if n := len(m.replies); n > 0 {
		shape["thread_ts"], shape["reply_count"], shape["latest_reply"] = m.TS, n, m.replies[n-1].TS
	}
	for name, value := range m.extra {
		shape[name] = value
	}
	return shape
}

func (s *Server) messageEvent(m *Message) object {
	event := s.shape(m)
	event["channel"], event["channel_type"], event["event_ts"] = m.Channel, "im", m.TS
	if !strings.HasPrefix(m.Channel, "D") {
		event["channel_type"] = "channel"
	}
	return event
}

func (s *Server) changeEvent(m *Message, before object) object {
	ts := s.nextTS()
	return object{
		"type": "message", "subtype": "message_changed", "hidden": true, "channel": m.Channel, "channel_type": "im",
		"ts": ts, "event_ts": ts, "message": s.shape(m), "previous_message": before,
	}
}
