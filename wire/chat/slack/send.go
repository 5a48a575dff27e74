package slack

import (
	"bytes"
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// Post sends a message, with a link to file if that is the result of an Upload.
func (c *Client) Post(ctx context.Context, account string, message card.Message, file string) (id string, err error) {
	err = c.callInChat(ctx, callTimeout, account, func(ctx context.Context, channel string) (err error) {
		laidOut := blocks(message, c.permalink(channel, file))
		_, id, err = c.api.PostMessageContext(ctx, channel, content(message, laidOut),
			slackapi.MsgOptionDisableMarkdown(), slackapi.MsgOptionDisableLinkUnfurl(), slackapi.MsgOptionDisableMediaUnfurl())
		if err == nil && id == "" {
			return &chat.Error{Detail: "the answer names no message"}
		}
		return err
	})
	return id, err
}

// Edit replaces a message's text and buttons.
func (c *Client) Edit(ctx context.Context, account, id string, message card.Message) error {
	return c.callInChat(ctx, callTimeout, account, func(ctx context.Context, channel string) error {
		_, _, _, err := c.api.UpdateMessageContext(ctx, channel, id, content(message, blocks(message, "")))
		return err
	})
}

// Toast answers a click with a message that Slack does not keep.
func (c *Client) Toast(ctx context.Context, account, _, text string) error {
	const maxToast = 200
	message := card.Message{Text: card.Line(text, maxToast)}
	return c.callInChat(ctx, callTimeout, account, func(ctx context.Context, channel string) error {
		_, err := c.api.PostEphemeralContext(ctx, channel, account, content(message, blocks(message, "")))
		return err
	})
}

// content turns parsing off, since an edit has it on by default.
func content(message card.Message, laidOut []slackapi.Block) slackapi.MsgOption {
	return slackapi.MsgOptionCompose(slackapi.MsgOptionBlocks(laidOut...), slackapi.MsgOptionText(notification(message), false), slackapi.MsgOptionParse(false))
}

func (c *Client) permalink(channel, id string) string {
	site := c.knownIdentity().site
	if id == "" || !strings.HasPrefix(site, "https://") {
		return ""
	}
	return strings.TrimRight(site, "/") + "/archives/" + channel + "/p" + strings.ReplaceAll(id, ".", "")
}

// Upload sends a file, and returns once the person can see it. Slack has no way to send it silently.
func (c *Client) Upload(ctx context.Context, account string, file card.File) (id string, err error) {
	err = c.callInChat(ctx, uploadTimeout, account, func(ctx context.Context, channel string) error {
		uploaded, err := c.api.UploadFileContext(ctx, slackapi.UploadFileParameters{
			Channel: channel, Filename: file.Name, Title: file.Name, FileSize: len(file.Content), Reader: bytes.NewReader(file.Content),
			Blocks: slackapi.Blocks{BlockSet: blocks(file.Caption, "")},
		})
		if err == nil {
			id, err = c.awaitShare(ctx, channel, uploaded.ID)
		}
		return err
	})
	return id, err
}

// awaitShare finds the message that holds a file. Slack scans a file first, and shares it some time after the upload ends.
// Passing faults do not end the wait, or the caller would upload the file again.
func (c *Client) awaitShare(ctx context.Context, channel, file string) (id string, err error) {
	const recent = 100
	err = retry(ctx, func() error {
		history, err := c.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{ChannelID: channel, Limit: recent})
		if err != nil {
			return err
		}
		for _, message := range history.Messages {
			if slices.ContainsFunc(message.Files, func(f slackapi.File) bool { return f.ID == file }) {
				id = message.Timestamp
				return nil
			}
		}
		return &chat.Error{Kind: chat.Unreachable, Detail: "the file is not shared yet"}
	})
	return id, err
}
