package link

import (
	"context"
	"time"

	"proceed-mcp/state/approval"
)

// TicketFor is the ticket of the request that this credential's owner names by a key.
func (s *Secret) TicketFor(key string) approval.Ticket {
	return approval.TicketFrom(s.derive("handle/"+key), s.derive("capability/"+key))
}

// ticketFor gives a new ticket for an empty key.
func (c *Client) ticketFor(ctx context.Context, key string) (approval.Ticket, error) {
	if key == "" {
		return approval.NewTicket(), nil
	}
	if c.endpoint.Token == "" {
		return c.endpoint.Secret.TicketFor(key), nil
	}
	reply, err := c.call(ctx, Call{Op: OpTicket, Key: key})
	return reply.Ticket, err
}

func (c *Client) callByKey(ctx context.Context, op Op, key string) (Reply, error) {
	ticket, err := c.ticketFor(ctx, key)
	if err != nil {
		return Reply{}, err
	}
	return c.call(ctx, ticketCall(op, ticket))
}

// Start records that the approved request with this key is being run. It reports true only once.
func (c *Client) Start(ctx context.Context, key string) (first bool, err error) {
	reply, err := c.callByKey(ctx, OpStart, key)
	return reply.First, err
}

// Claim is Start for a caller that may come days later.
// It fails with fault.DecisionMismatch unless the caller may act now.
func (c *Client) Claim(ctx context.Context, key string) (*approval.View, error) {
	reply, err := c.callByKey(ctx, OpClaim, key)
	return reply.View, err
}

// CancelKey is Cancel for the request with this key.
func (c *Client) CancelKey(ctx context.Context, key string) (*approval.View, error) {
	reply, err := c.callByKey(ctx, OpCancel, key)
	return reply.View, err
}

// Knows reports whether a request with this key is on record. A broker that does not answer at once knows none.
func (c *Client) Knows(ctx context.Context, key string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := c.callByKey(ctx, OpGet, key)
	return err == nil
}
