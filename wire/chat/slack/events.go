package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	slackapi "github.com/slack-go/slack"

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

// message is a message in a direct conversation, from an event or from the history.
type message struct {
	slackapi.Msg `json:",inline"`
	ChannelType  string `json:"channel_type"`
	// App is set on what another app posts in a person's name.
	App string `json:"app_id"`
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
		var callback struct {
			Event message `json:"event"`
		}
		if chat.UnmarshalLeniently(e.Payload, &callback) == nil && callback.Event.Type == "message" && callback.Event.ChannelType == "im" && callback.Event.App == "" {
			return c.readMessage(callback.Event.Channel, &callback.Event.Msg, nil)
		}
	case "interactive":
		var i interaction
		if chat.UnmarshalLeniently(e.Payload, &i) == nil && i.Type == "block_actions" && i.Container.Type == "message" && i.User.ID != "" && len(i.Actions) == 1 {
			return c.readInteraction(&i)
		}
	}
	return incoming{}
}

func (c *Client) readInteraction(i *interaction) incoming {
	action := i.Actions[0]
	var act chat.Act = chat.Tap{ID: action.At, Message: i.Container.Message, Data: action.Value}
	if action.ID == replyAction {
		var parent slackapi.Msg
		if chat.UnmarshalLeniently(i.Message, &parent) != nil || strings.TrimSpace(action.Value) == "" {
			return incoming{}
		}
		act = c.replyTo(&parent, action.Value)
	}
	key := strings.Join([]string{i.User.ID, i.Container.Message, action.ID, action.At}, " ")
	return incoming{key, func(ctx context.Context) (event chat.Event, err error) {
		err = c.callInChat(ctx, lookupTimeout, i.User.ID, func(_ context.Context, channel string) error {
			if channel == i.Container.Channel {
				event = chat.Event{Account: i.User.ID, Name: i.User.Name, Act: act}
			}
			return nil
		})
		return event, err
	}}
}

// readMessage asks Slack for the message that starts the thread, unless that is given as parent.
// Nothing is kept of what we posted, so a reply means the same after a restart.
func (c *Client) readMessage(channel string, m, parent *slackapi.Msg) incoming {
	if !c.firstHand(m) {
		return incoming{}
	}
	text := typedText(m)
	if len(m.Files) > 0 {
		// The words alone would pass for the whole answer.
		text = ""
	}
	return incoming{channel + " " + m.Timestamp, func(ctx context.Context) (chat.Event, error) {
		if parent == nil && m.ThreadTimestamp != "" && m.ThreadTimestamp != m.Timestamp {
			var err error
			if parent, err = c.threadStart(ctx, channel, m.ThreadTimestamp); err != nil {
				return chat.Event{}, err
			}
		}
		act := c.replyTo(parent, text)
		if act.Subject == nil {
			act.Text = withSlash(text)
		}
		event := chat.Event{Account: m.User, Act: act}
		if strings.HasPrefix(act.Text, "/pair ") {
			event.Name = c.nameOf(ctx, m.User)
		}
		return event, nil
	}}
}

// firstHand reports whether a person wrote the message, there and then. Edits and deletions have subtypes of their own.
func (c *Client) firstHand(m *slackapi.Msg) bool {
	return m.User != "" && m.User != c.knownIdentity().User && m.BotID == "" && m.Edited == nil &&
		slices.Contains([]string{"", slackapi.MsgSubTypeThreadBroadcast, slackapi.MsgSubTypeFileShare}, m.SubType) &&
		!slices.ContainsFunc(m.Attachments, func(a slackapi.Attachment) bool { return a.IsShare })
}

// threadStart returns nil for a thread whose first message is gone.
func (c *Client) threadStart(ctx context.Context, channel, thread string) (*slackapi.Msg, error) {
	messages, err := c.readThread(ctx, lookupTimeout, channel, thread, 1)
	if len(messages) == 0 || messages[0].Timestamp != thread {
		return nil, err
	}
	return &messages[0].Msg, err
}

// replyTo has a subject only if parent is our own message about a request.
func (c *Client) replyTo(parent *slackapi.Msg, text string) chat.Text {
	reply := chat.Text{Text: text}
	if parent == nil || parent.User != c.knownIdentity().User || len(parent.Blocks.BlockSet) == 0 {
		return reply
	}
	body, ok := parent.Blocks.BlockSet[0].(*slackapi.RichTextBlock)
	if !ok || len(body.Elements) == 0 {
		return reply
	}
	if last, ok := body.Elements[len(body.Elements)-1].(*slackapi.RichTextSection); ok {
		if id, ok := card.Subject(inline(last.Elements, false)); ok {
			reply.Subject = &id
			if slices.ContainsFunc(parent.Blocks.BlockSet, func(b slackapi.Block) bool { return b.BlockType() == slackapi.MBTAction }) {
				reply.Card = parent.Timestamp
			}
		}
	}
	return reply
}

// nameOf is empty if Slack does not say. Only an account that pairs is looked up.
func (c *Client) nameOf(ctx context.Context, account string) string {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	user, err := c.api.GetUserInfoContext(ctx, account)
	if err != nil {
		return ""
	}
	return cmp.Or(user.RealName, user.Name)
}
