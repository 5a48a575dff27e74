package slack

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat"
)

const (
	pageSize       = 200
	historyTimeout = time.Minute
)

// paged is the part of an answer that leads to its next page.
type paged struct {
	Metadata struct {
		// Next is empty on the last page.
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

type messageList struct {
	paged
	Messages []jsontext.Value `json:"messages"`
}

// historyPage is a part of a chat's history, newest first, without the replies in threads.
type historyPage struct {
	channel  string
	messages []*message
	// next is the cursor of the older page. It is empty on the last one.
	next string
}

// reachesBackTo reports whether all that is still unread is older than t.
func (p historyPage) reachesBackTo(t approval.Instant) bool {
	if p.next == "" {
		return true
	}
	if len(p.messages) == 0 {
		return false
	}
	seconds, _ := strconv.ParseFloat(p.messages[len(p.messages)-1].ID, 64)
	return int64(seconds*1000) < t.Time().UnixMilli()
}

// readHistory reads the page at cursor, or the newest if that is empty. It waits out passing faults.
func (c *Client) readHistory(ctx context.Context, account, cursor string) (page historyPage, err error) {
	err = retry(ctx, untilDone, func() error {
		return c.callInChat(ctx, historyTimeout, account, func(ctx context.Context, channel string) (err error) {
			page, err = c.readPage(ctx, channel, cursor)
			return err
		})
	})
	return page, err
}

func (c *Client) readPage(ctx context.Context, channel, cursor string) (historyPage, error) {
	arguments := url.Values{"channel": {channel}, "limit": {strconv.Itoa(pageSize)}}
	if cursor != "" {
		arguments.Set("cursor", cursor)
	}
	list, err := callAPI[messageList](ctx, c, "conversations.history", arguments)
	return historyPage{channel, decodeMessages(list.Messages), list.Metadata.Next}, err
}

// readThread lists a thread from its first message on. It is empty if that message is gone.
func (c *Client) readThread(
	ctx context.Context, timeout time.Duration, channel, thread string, limit int,
) ([]*message, error) {
	var list messageList
	err := c.call(ctx, timeout, func(ctx context.Context) (err error) {
		arguments := url.Values{"channel": {channel}, "ts": {thread}, "limit": {strconv.Itoa(limit)}}
		list, err = callAPI[messageList](ctx, c, "conversations.replies", arguments)
		if err != nil && chat.Classify(err).Detail == "thread_not_found" {
			return nil
		}
		return err
	})
	return decodeMessages(list.Messages), err
}
