package telegram

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/chat"
)

// pollGrace covers the way there and back, and the 3 s for which Telegram can hold a repeated poll.
const pollGrace = 10 * time.Second

type pollParams struct {
	Offset  int64 `json:"offset,omitzero"`
	Timeout int   `json:"timeout"`
	// The server remembers the last list that any program sent, so every poll has ours.
	AllowedUpdates []string `json:"allowed_updates"`
}

// Poll confirms the updates before offset, and waits up to wait for more. An offset of 0 confirms none.
// The library's own loop is no use here: it confirms an update before its effect is on disk.
func (c *Client) Poll(ctx context.Context, offset int64, wait time.Duration) ([]Update, error) {
	var batch []jsontext.Value
	if err := c.call(ctx, wait+pollGrace, "getUpdates", pollParams{
		Offset:         max(offset, 0), // a negative one would discard the queue
		Timeout:        int(wait.Seconds()),
		AllowedUpdates: []string{"message", "callback_query", "my_chat_member"},
	}, &batch); err != nil {
		return nil, err
	}
	var updates []Update
	for _, raw := range batch {
		var head struct {
			ID *int64 `json:"update_id"`
		}
		if chat.UnmarshalLeniently(raw, &head) == nil && head.ID != nil {
			updates = append(updates, Update{ID: *head.ID, Event: c.readEvent(raw)})
		}
	}
	if len(updates) == 0 && len(batch) > 0 {
		// Nothing can confirm such a batch, so a caller that polled again at once would spin.
		return nil, &chat.Error{Kind: chat.Unreachable, Detail: "no update in the answer has an id"}
	}
	return updates, nil
}
