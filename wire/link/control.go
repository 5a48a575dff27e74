package link

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"proceed-mcp/state/approval"
)

// Health asks how the broker and its channels fare.
func (c *Client) Health(ctx context.Context) (*Health, error) {
	reply, err := c.call(ctx, Call{Op: OpHealth})
	return reply.Health, err
}

// Overview names the pending requests, oldest first, and the latest others, newest first.
func (c *Client) Overview(ctx context.Context) (*Overview, error) {
	reply, err := c.call(ctx, Call{Op: OpOverview})
	return reply.Overview, err
}

// Inspect visits the named requests in order.
func (c *Client) Inspect(ctx context.Context, ids []approval.ID, visit func(*approval.View) error) error {
	for page := range slices.Chunk(ids, MaxInspect) {
		reply, err := c.call(ctx, Call{Op: OpInspect, Requests: page})
		if err != nil {
			return err
		}
		if err := visitEach(reply.Views, visit); err != nil {
			return err
		}
	}
	return nil
}

// History visits every request, oldest first. The broker reads each page while the one before it is visited.
func (c *Client) History(ctx context.Context, visit func(*approval.View) error) error {
	reply, err := c.call(ctx, Call{Op: OpHistory})
	for err == nil && reply.Cursor != 0 {
		var visiting errgroup.Group
		views := reply.Views
		visiting.Go(func() error { return visitEach(views, visit) })
		reply, err = c.call(ctx, Call{Op: OpHistory, Cursor: reply.Cursor})
		err = cmp.Or(visiting.Wait(), err)
	}
	if err != nil {
		return err
	}
	return visitEach(reply.Views, visit)
}

func visitEach(views []approval.View, visit func(*approval.View) error) error {
	for i := range views {
		if err := visit(&views[i]); err != nil {
			return err
		}
	}
	return nil
}

// Show reads one request with its details.
func (c *Client) Show(ctx context.Context, id approval.ID) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpShow, Request: id})
}

// Grants lists the grants that hold, oldest first.
func (c *Client) Grants(ctx context.Context) ([]approval.Grant, error) {
	var all []approval.Grant
	for {
		reply, err := c.call(ctx, Call{Op: OpGrants, Cursor: int64(len(all))})
		if err != nil || len(reply.Grants) == 0 {
			return all, err
		}
		all = append(all, reply.Grants...)
	}
}

// Revoke ends one grant, or all of them for a nil id. It returns how many it ended.
func (c *Client) Revoke(ctx context.Context, id *approval.ID) (int, error) {
	call := Call{Op: OpRevoke, All: id == nil}
	if id != nil {
		call.Request = *id
	}
	reply, err := c.call(ctx, call)
	return reply.Revoked, err
}

// Unpair asks the people whether one of them may be removed, and waits for the outcome. recorded is as in Prompt.
func (c *Client) Unpair(ctx context.Context, person string, recorded func(*approval.View)) (approval.View, error) {
	return c.Ask(ctx, Prompt{Recorded: recorded, Question: approval.Question{
		Origin: approval.FromPeople, Action: person, LifetimeMillis: approval.DefaultLifetime.Milliseconds(),
	}})
}

// Pair makes a pairing code, which replaces the last. An empty person stands for the first.
func (c *Client) Pair(ctx context.Context, person string) (*Invitation, error) {
	reply, err := c.call(ctx, Call{Op: OpPair, Person: person})
	return reply.Invitation, err
}

// Retry sends a pending request's question again. A finished request is only read.
func (c *Client) Retry(ctx context.Context, id approval.ID) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpRetry, Request: id})
}

// LookUp has the broker's chat find a channel or groups. It fails with InvalidArgument for one that does not exist.
func (c *Client) LookUp(ctx context.Context, wanted approval.Lookup) error {
	_, err := c.call(ctx, Call{Op: OpLookUp, Lookup: wanted})
	return err
}

// OwnersChanged makes the broker read the owners again, and end the connections, grants
// and pending requests of removed ones.
func (c *Client) OwnersChanged(ctx context.Context) error {
	_, err := c.call(ctx, Call{Op: OpOwnersChanged})
	return err
}
