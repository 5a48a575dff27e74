package link

import (
	"context"
	"slices"

	"proceed-mcp/state/approval"
)

// Health asks how the broker and Telegram fare.
func (c *Client) Health(ctx context.Context) (*Health, error) {
	reply, err := c.call(ctx, Call{Op: OpHealth})
	if err != nil {
		return nil, err
	}
	return reply.Health, nil
}

// Overview names the pending requests, oldest first, and the latest others, newest first.
func (c *Client) Overview(ctx context.Context) (*Overview, error) {
	reply, err := c.call(ctx, Call{Op: OpOverview})
	if err != nil {
		return nil, err
	}
	return reply.Overview, nil
}

// Inspect visits the named requests in order.
func (c *Client) Inspect(ctx context.Context, ids []approval.ID, visit func(*approval.View) error) error {
	for page := range slices.Chunk(ids, MaxInspect) {
		if _, err := c.visitPage(ctx, Call{Op: OpInspect, Requests: page}, visit); err != nil {
			return err
		}
	}
	return nil
}

// History visits every request, oldest first, holding one page at a time.
func (c *Client) History(ctx context.Context, visit func(*approval.View) error) error {
	cursor, err := c.visitPage(ctx, Call{Op: OpHistory}, visit)
	for err == nil && cursor != 0 {
		cursor, err = c.visitPage(ctx, Call{Op: OpHistory, Cursor: cursor}, visit)
	}
	return err
}

func (c *Client) visitPage(ctx context.Context, call Call, visit func(*approval.View) error) (next int64, err error) {
	reply, err := c.call(ctx, call)
	if err != nil {
		return 0, err
	}
	for i := range reply.Views {
		if err := visit(&reply.Views[i]); err != nil {
			return 0, err
		}
	}
	return reply.Cursor, nil
}

// Pair makes a pairing code, which replaces the last.
func (c *Client) Pair(ctx context.Context) (*Invitation, error) {
	reply, err := c.call(ctx, Call{Op: OpPair})
	if err != nil {
		return nil, err
	}
	return reply.Invitation, nil
}

// Retry sends a pending request's question again. A finished request is only read.
func (c *Client) Retry(ctx context.Context, id approval.ID) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpRetry, Request: id})
}

// OwnersChanged makes the broker end the connections, grants and pending requests of removed owners.
func (c *Client) OwnersChanged(ctx context.Context) error {
	_, err := c.call(ctx, Call{Op: OpOwnersChanged})
	return err
}
