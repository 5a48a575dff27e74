package link

import (
	"context"
	"time"

	"proceed-mcp/state/approval"
)

// Calls carries a client's calls to the broker, and Replies the broker's replies back. A Conn is either.
type (
	Calls interface {
		Send(*Call)
		Finish(timeout time.Duration)
	}
	Replies interface {
		Send(*Reply)
		Close()
	}
)

// attach makes a session within the broker's own process, for the HTTP API. Nothing is encoded.
func (e *Endpoint) attach() (*session, error) {
	s := newSession(nil)
	calls, err := e.Attach(directReplies{s})
	if err != nil {
		return nil, err
	}
	s.conn = calls
	go func() {
		<-s.lost
		calls.Finish(0)
	}()
	return s, nil
}

type directReplies struct{ *session }

// Send copies the view, which the broker shares between all who wait.
func (d directReplies) Send(reply *Reply) {
	if reply.View != nil {
		reply = new(*reply)
		reply.View = new(*reply.View)
	}
	d.deliver(reply)
}

func (d directReplies) Close() { d.loseCalls() }

// Poll returns the request with this key once it has ended, or as it stands after patience.
// With a question, it asks or rejoins. An error about a recorded request comes with its view.
// Poll does not outlast a lost connection, since its caller comes back.
func (c *Client) Poll(
	ctx context.Context, key string, question *approval.Question, patience time.Duration,
) (*approval.View, error) {
	ticket, err := c.ticketFor(ctx, key)
	if err != nil {
		return nil, err
	}
	session, err := c.connect(ctx, time.Now())
	if err != nil {
		return nil, err
	}
	call := ticketCall(OpWatch, ticket)
	if question != nil {
		call.Op, call.Question, call.Reserve = OpAsk, question, true
	}
	seq, replies := session.send(call)
	var timeUp <-chan time.Time
	for {
		select {
		case reply, ok := <-replies:
			if !ok {
				return nil, c.whyLost(ctx)
			}
			if reply.Error != nil {
				return reply.viewFor(question), reply.Error
			}
			if ended := reply.Waiting == ""; ended || patience == 0 {
				session.leave(seq, ended)
				return reply.viewFor(question), nil
			}
			if timeUp == nil {
				timeUp = time.After(patience)
			}
		case <-timeUp:
			// Votes may have come since the first reply. This call leaves last, so that an outcome finds a caller.
			defer session.leave(seq, false)
			return c.Poll(ctx, key, question, 0)
		case <-ctx.Done():
			session.leave(seq, false)
			return nil, ctx.Err()
		}
	}
}

// whyLost tells a token that has ended from a broker that is stopping.
func (c *Client) whyLost(ctx context.Context) error {
	if _, err := c.connect(ctx, time.Now()); err != nil {
		return err
	}
	return errSilent
}
