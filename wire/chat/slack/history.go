package slack

import (
	"context"
	"strconv"
	"time"

	slackapi "github.com/slack-go/slack"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
)

const (
	pageSize       = 200
	historyTimeout = time.Minute
)

// historyPage is a part of a chat's history, newest first, without the replies in threads.
type historyPage struct {
	channel  string
	messages []slackapi.Message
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
	seconds, _ := strconv.ParseFloat(p.messages[len(p.messages)-1].Timestamp, 64)
	return int64(seconds*1000) < t.Time().UnixMilli()
}

// readHistory reads the page at cursor, or the newest if that is empty. It waits out passing faults.
func (c *Client) readHistory(ctx context.Context, account, cursor string) (page historyPage, err error) {
	err = retry(ctx, func() error {
		return c.callInChat(ctx, historyTimeout, account, func(ctx context.Context, channel string) error {
			answer, err := c.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{ChannelID: channel, Limit: pageSize, Cursor: cursor})
			if err == nil {
				page = historyPage{channel, answer.Messages, answer.ResponseMetaData.NextCursor}
			}
			return err
		})
	})
	return page, err
}

// readThread lists a thread from its first message on. It is empty if that message is gone.
func (c *Client) readThread(ctx context.Context, timeout time.Duration, channel, thread string, limit int) (messages []slackapi.Message, err error) {
	err = c.call(ctx, timeout, func(ctx context.Context) (err error) {
		messages, _, _, err = c.api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{ChannelID: channel, Timestamp: thread, Limit: limit})
		if err != nil && chat.Classify(err).Detail == "thread_not_found" {
			return nil
		}
		return err
	})
	return messages, err
}

// retry repeats a read until it works, Slack refuses it, or ctx ends. It pauses for as long as a rate limit asks.
func retry(ctx context.Context, read func() error) error {
	const longestPause = 5 * time.Second
	for failures := 1; ; failures++ {
		err := read()
		failure := chat.Classify(err)
		if err == nil || failure.Kind != chat.Unreachable && failure.Kind != chat.Throttled {
			return err
		}
		if err := backoff.Sleep(ctx, max(failure.RetryAfter, backoff.Delay(failures, backoff.First, longestPause))); err != nil {
			return err
		}
	}
}
