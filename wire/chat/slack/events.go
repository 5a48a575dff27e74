package slack

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// lookupTimeout is short, since other people's clicks wait behind a lookup.
const lookupTimeout = 5 * time.Second

// incoming is something that a person may have done. The zero value is nothing of the kind.
type incoming struct {
	// key is the same for every copy that Slack sends.
	key string
	// read may ask Slack. It returns a zero event for something to ignore.
	read func(context.Context) (chat.Event, error)
}

// messageEvent is the payload that brings a message.
type messageEvent struct {
	Event struct {
		Type        string `json:"type"`
		Channel     string `json:"channel"`
		ChannelType string `json:"channel_type"`
		message
	} `json:"event"`
}

// interaction is a block_actions payload.
type interaction struct {
	Type string `json:"type"`
	User struct {
		ID   string `json:"id"`
		Name string `json:"username"`
	} `json:"user"`
	Container struct {
		Type    string `json:"type"`
		Channel string `json:"channel_id"`
		Message string `json:"message_ts"`
	} `json:"container"`
	// Message decides nothing for a click, so a shape that we cannot read must not cost one.
	Message jsontext.Value `json:"message"`
	Actions []struct {
		ID    string `json:"action_id"`
		Value string `json:"value"`
		At    string `json:"action_ts"`
	} `json:"actions"`
}

func (c *Client) readEnvelope(e *envelope) incoming {
	switch e.Type {
	case "events_api":
		var m messageEvent
		if chat.UnmarshalLeniently(e.Payload, &m) == nil && m.Event.Type == "message" && m.Event.ChannelType == "im" {
			return c.readMessage(m.Event.Channel, &m.Event.message, nil)
		}
	case "interactive":
		var i interaction
		if chat.UnmarshalLeniently(e.Payload, &i) == nil && i.Type == "block_actions" &&
			i.Container.Type == "message" && i.User.ID != "" && len(i.Actions) == 1 {
			return c.readInteraction(&i)
		}
	}
	return incoming{}
}

func (c *Client) readInteraction(i *interaction) incoming {
	action := i.Actions[0]
	var act chat.Act = chat.Tap{ID: action.At, Message: i.Container.Message, Data: action.Value}
	if action.ID == replyAction {
		var parent message
		if chat.UnmarshalLeniently(i.Message, &parent) != nil || strings.TrimSpace(action.Value) == "" {
			return incoming{}
		}
		act = c.replyTo(&parent, action.Value)
	}
	key := strings.Join([]string{i.User.ID, i.Container.Message, action.ID, action.At}, " ")
	if room := i.Container.Channel; isRoom(room) && action.ID != replyAction {
		tap := chat.Tap{ID: room, Message: i.Container.Message, Data: action.Value, Room: room}
		event := chat.Event{Account: i.User.ID, Name: i.User.Name, Act: tap, ID: action.At}
		return incoming{key, func(context.Context) (chat.Event, error) { return event, nil }}
	}
	return incoming{key, func(ctx context.Context) (event chat.Event, err error) {
		err = c.callInChat(ctx, lookupTimeout, i.User.ID, func(_ context.Context, channel string) error {
			if channel == i.Container.Channel {
				event = chat.Event{Account: i.User.ID, Name: i.User.Name, Act: act, ID: action.At}
			}
			return nil
		})
		return event, err
	}}
}

// readMessage asks Slack for the message that starts the thread, unless that is given as parent.
// Nothing is kept of what we posted, so a reply means the same after a restart.
func (c *Client) readMessage(channel string, m, parent *message) incoming {
	if !m.isFirstHand(c.knownIdentity().User) {
		return incoming{}
	}
	text := m.markdown()
	return incoming{channel + " " + m.ID, func(ctx context.Context) (chat.Event, error) {
		if parent == nil && m.Thread != "" && m.Thread != m.ID {
			start, err := c.threadStart(ctx, channel, m.Thread)
			if err != nil {
				return chat.Event{}, err
			}
			parent = start
		}
		act := c.replyTo(parent, text)
		if act.Subject == nil {
			act.Text = withSlash(text)
		}
		event := chat.Event{Account: m.User, Act: act, ID: m.ID}
		if strings.HasPrefix(act.Text, "/pair ") {
			event.Name = c.nameOf(ctx, m.User)
		}
		return event, nil
	}}
}

// threadStart returns nil for a thread whose first message is gone.
func (c *Client) threadStart(ctx context.Context, channel, thread string) (*message, error) {
	messages, err := c.readThread(ctx, lookupTimeout, channel, thread, 1)
	if len(messages) == 0 || messages[0].ID != thread {
		return nil, err
	}
	return messages[0], err
}

// replyTo has a subject only if parent is our own message about a request.
func (c *Client) replyTo(parent *message, text string) chat.Text {
	reply := chat.Text{Text: text}
	if parent == nil || parent.User != c.knownIdentity().User {
		return reply
	}
	blocks, _ := decodeBlocks(parent.Blocks)
	if len(blocks) == 0 || len(blocks[0].Elements) == 0 {
		return reply
	}
	last := blocks[0].Elements[len(blocks[0].Elements)-1]
	id, isAboutRequest := card.Subject(new(markdownWriter).inline(last.Elements, false))
	if !isAboutRequest || last.Type != "rich_text_section" {
		return reply
	}
	reply.Subject = &id
	if slices.ContainsFunc(blocks, func(block element) bool { return block.Type == "actions" }) {
		reply.Card = parent.ID
	}
	return reply
}

// nameOf is empty if Slack does not say. Only an account that pairs is looked up.
func (c *Client) nameOf(ctx context.Context, account string) string {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, _ := callAPI[userAnswer](ctx, c, "users.info", url.Values{"user": {account}})
	return cmp.Or(found.User.RealName, found.User.Name)
}
