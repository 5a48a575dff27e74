package slack

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// Post sends a message, with a link to file if that is the result of an Upload.
func (c *Client) Post(ctx context.Context, account string, message card.Message, file string) (id string, err error) {
	type posted struct {
		ID string `json:"ts"`
	}
	err = c.callInChat(ctx, callTimeout, account, func(ctx context.Context, channel string) error {
		arguments := content(channel, message, c.permalink(channel, file))
		for _, name := range []string{"mrkdwn", "unfurl_links", "unfurl_media"} {
			arguments.Set(name, "false")
		}
		result, err := callAPI[posted](ctx, c, "chat.postMessage", arguments)
		if err == nil && result.ID == "" {
			return &chat.Error{Detail: "the answer names no message"}
		}
		id = result.ID
		return err
	})
	return id, err
}

// Edit replaces a message's text and buttons.
func (c *Client) Edit(ctx context.Context, account, id string, message card.Message) error {
	return c.callInChat(ctx, callTimeout, account, func(ctx context.Context, channel string) error {
		arguments := content(channel, message, "")
		arguments.Set("ts", id)
		_, err := callAPI[struct{}](ctx, c, "chat.update", arguments)
		return err
	})
}

// Toast answers a click with a message that Slack does not keep, and that only the clicker sees.
// The id of a click in a channel is that channel's.
func (c *Client) Toast(ctx context.Context, account, tap, text string) error {
	const maxToast = 200
	if text == "" {
		return nil
	}
	where := account
	if isRoom(tap) {
		where = tap
	}
	return c.callInChat(ctx, callTimeout, where, func(ctx context.Context, channel string) error {
		arguments := content(channel, card.Message{Text: card.Line(text, maxToast)}, "")
		arguments.Set("user", account)
		_, err := callAPI[struct{}](ctx, c, "chat.postEphemeral", arguments)
		return err
	})
}

// content turns parsing off, since an edit has it on by default.
func content(channel string, message card.Message, fileLink string) url.Values {
	return url.Values{
		"channel": {channel}, "blocks": {blocks(message, fileLink)}, "text": {notification(message)}, "parse": {"none"},
	}
}

func (c *Client) permalink(channel, id string) string {
	site := c.knownIdentity().site
	if id == "" || !strings.HasPrefix(site, "https://") {
		return ""
	}
	return strings.TrimRight(site, "/") + "/archives/" + channel + "/p" + strings.ReplaceAll(id, ".", "")
}

// Upload sends a file, and returns once the person can see it. Slack has no way to send it silently.
func (c *Client) Upload(ctx context.Context, account string, upload card.File) (id string, err error) {
	type place struct {
		File string `json:"file_id"`
		URL  string `json:"upload_url"`
	}
	err = c.callInChat(ctx, uploadTimeout, account, func(ctx context.Context, channel string) error {
		to, err := callAPI[place](ctx, c, "files.getUploadURLExternal", url.Values{
			"filename": {upload.Name}, "length": {strconv.Itoa(len(upload.Content))},
		})
		if err != nil {
			return err
		}
		// The address is of Slack's choice and carries its own authority, so it gets no token.
		_, err = c.post(ctx, to.URL, http.Header{"Content-Type": {"application/octet-stream"}}, upload.Content)
		if err != nil {
			return err
		}
		_, err = callAPI[struct{}](ctx, c, "files.completeUploadExternal", url.Values{
			"files": {encode([]file{{to.File, upload.Name}})}, "channel_id": {channel},
			"blocks": {blocks(upload.Caption, "")},
		})
		if err != nil {
			return err
		}
		id, err = c.awaitShare(ctx, channel, to.File)
		return err
	})
	return id, err
}

// awaitShare finds the message that holds a file. Slack scans a file first, and shares it some time after the upload
// ends. Passing faults do not end the wait, or the caller would upload the file again.
func (c *Client) awaitShare(ctx context.Context, channel, fileID string) (id string, err error) {
	err = retry(ctx, untilDone, func() error {
		if isRoom(channel) {
			id, err = c.findShareInRoom(ctx, channel, fileID)
		} else {
			id, err = c.findShareInHistory(ctx, channel, fileID)
		}
		if err == nil && id == "" {
			return &chat.Error{Kind: chat.Unreachable, Detail: "the file is not shared yet"}
		}
		return err
	})
	return id, err
}

// findShareInHistory needs no scope beyond those for direct messages.
func (c *Client) findShareInHistory(ctx context.Context, channel, fileID string) (id string, err error) {
	newest, err := c.readPage(ctx, channel, "")
	for _, m := range newest.messages {
		if slices.ContainsFunc(m.Files, func(f file) bool { return f.ID == fileID }) {
			return m.ID, nil
		}
	}
	return "", err
}

// findShareInRoom asks about the file, since the app may not read a channel's messages.
func (c *Client) findShareInRoom(ctx context.Context, channel, fileID string) (id string, err error) {
	type byChannel map[string][]struct {
		Message string `json:"ts"`
	}
	type info struct {
		File struct {
			Shares struct {
				Public  byChannel `json:"public"`
				Private byChannel `json:"private"`
			} `json:"shares"`
		} `json:"file"`
	}
	result, err := callAPI[info](ctx, c, "files.info", url.Values{"file": {fileID}})
	shares := slices.Concat(result.File.Shares.Public[channel], result.File.Shares.Private[channel])
	if len(shares) > 0 {
		return shares[0].Message, nil
	}
	return "", err
}
