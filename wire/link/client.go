package link

import (
	"context"
	"time"

	"proceed-mcp/state/fault"
)

const (
	replyTimeout = 15 * time.Second
	// Short, because an adapter must exit within 2 s of its stdin closing.
	partingTimeout = 750 * time.Millisecond
)

var (
	errSilent = fault.New(fault.BrokerUnavailable, "the broker stopped answering; "+
		"the person who approves needs to check proceed-mcp serve (an agent must ask them, not start it)")
	errClosed = fault.New(fault.BrokerUnavailable, "the connection to the broker is closed")
)

// Client calls one broker with one credential. It dials on first use and again after a loss,
// and is safe for concurrent use.
type Client struct {
	endpoint Endpoint
	// lock guards the fields below. It is a channel so that waiting for a dial can be cancelled.
	lock     chan struct{}
	session  *session
	failure  error
	failedAt time.Time
	closed   bool
}

// NewClient makes a client without dialling.
func NewClient(endpoint Endpoint) *Client {
	return &Client{endpoint: endpoint, lock: make(chan struct{}, 1)}
}

// Owner is whom the client asks as.
func (c *Client) Owner() string { return c.endpoint.Owner }

// Close sends what is queued and disconnects.
func (c *Client) Close() {
	c.lock <- struct{}{}
	defer func() { <-c.lock }()
	c.closed = true
	if c.session != nil {
		c.session.conn.Finish(partingTimeout)
	}
}

// connect returns the live session. A dial that failed after since answers for this one too,
// so that thousands of waiting calls cost one dial.
func (c *Client) connect(ctx context.Context, since time.Time) (*session, error) {
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	switch {
	case c.closed:
		return nil, errClosed
	case c.session != nil && c.session.alive():
		return c.session, nil
	case c.failedAt.After(since):
		return nil, c.failure
	}
	session, err := c.endpoint.connect(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		c.failure, c.failedAt = err, time.Now()
		return nil, err
	}
	c.session = session
	return session, nil
}

// call makes a call that has one reply. With an error, the reply is zero.
func (c *Client) call(ctx context.Context, call Call) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errSilent)
	defer cancel()
	session, err := c.connect(ctx, time.Now())
	if err != nil {
		return Reply{}, err
	}
	seq, replies := session.send(call)
	select {
	case reply, ok := <-replies:
		if !ok {
			return Reply{}, errSilent
		}
		if reply.Error != nil {
			return Reply{}, reply.Error
		}
		return *reply, nil
	case <-ctx.Done():
		session.forget(seq)
		return Reply{}, context.Cause(ctx)
	}
}
