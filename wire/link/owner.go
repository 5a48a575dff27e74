package link

import (
	"context"
	"errors"
	"time"

	"proceed-mcp/state/approval"
)

// Prompt is a question and how to wait for it.
type Prompt struct {
	approval.Question
	// Label is the session label. Empty stands for the owner's label.
	Label string
	// Key, when set, names the request across processes: the same owner and key rejoin it.
	Key string
	// UnlessHere makes Ask return ErrHere while the person is at their desk.
	UnlessHere bool
	// Progress, when set, is told every ProgressInterval how the wait stands.
	Progress func(note string)
}

// ErrHere means that nothing was asked, because the person sent /here.
var ErrHere = errors.New("the person is at their desk")

// Ask puts one question to the person and waits for its outcome, through broker restarts.
// A question that is bound to its process is withdrawn when the wait ends any other way.
func (c *Client) Ask(ctx context.Context, prompt Prompt) (approval.View, error) {
	ticket := approval.NewTicket()
	if prompt.Key != "" {
		ticket = c.ticketFor(prompt.Key)
	}
	if prompt.ClientRequestID == "" {
		prompt.ClientRequestID = string(prompt.Origin) + "-" + ticket.Handle[len(ticket.Handle)-8:]
	}
	wait := &Wait{Prompt: prompt, Ticket: ticket, Reserve: true}
	err := c.Await(ctx, wait)
	if err == nil {
		wait.HandOver(true)
		return *wait.View, nil
	}
	if prompt.Origin.Bound() && wait.session != nil && wait.session.alive() && !errors.Is(err, ErrHere) {
		c.withdraw(ctx, ticket)
	}
	return approval.View{}, err
}

// withdraw is best effort: the broker also cancels a bound question that nobody waits for.
func (c *Client) withdraw(ctx context.Context, ticket approval.Ticket) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
	defer cancel()
	_, _ = c.call(ctx, ticketCall(OpCancel, ticket))
}

// Start records that the approved request with this key is being run. It reports true only once.
func (c *Client) Start(ctx context.Context, key string) (first bool, err error) {
	reply, err := c.call(ctx, ticketCall(OpStart, c.ticketFor(key)))
	return err == nil && reply.First, err
}

// Knows reports whether a request with this key is on record. A broker that does not answer at once knows none.
func (c *Client) Knows(ctx context.Context, key string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := c.Look(ctx, c.ticketFor(key))
	return err == nil
}

// Prepare durably reserves a ticket, and returns the id that its request will have.
func (c *Client) Prepare(ctx context.Context, ticket approval.Ticket, label string) (approval.ID, error) {
	if err := approval.ValidateLabel(label); err != nil {
		return approval.ID{}, err
	}
	call := ticketCall(OpPrepare, ticket)
	call.Label = label
	reply, err := c.call(ctx, call)
	if err != nil {
		return approval.ID{}, err
	}
	return reply.Request, nil
}

// Get reads a request.
func (c *Client) Get(ctx context.Context, id approval.ID, capability string) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpGet, Request: id, Capability: capability})
}

// Look reads a request by its ticket.
func (c *Client) Look(ctx context.Context, ticket approval.Ticket) (*approval.View, error) {
	return c.view(ctx, ticketCall(OpGet, ticket))
}

// Cancel ends a pending request, and returns whatever outcome stands.
func (c *Client) Cancel(ctx context.Context, id approval.ID, capability string) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpCancel, Request: id, Capability: capability})
}

// Acknowledge records that the caller has the outcome.
func (c *Client) Acknowledge(ctx context.Context, id approval.ID, capability, decisionID string) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpAcknowledge, Request: id, Capability: capability, DecisionID: decisionID})
}

func (c *Client) view(ctx context.Context, call Call) (*approval.View, error) {
	reply, err := c.call(ctx, call)
	if err != nil {
		return nil, err
	}
	return reply.View, nil
}

func (c *Client) ticketFor(key string) approval.Ticket {
	secret := &c.endpoint.Secret
	return approval.TicketFrom(secret.derive("handle/"+key), secret.derive("capability/"+key))
}

func ticketCall(op Op, ticket approval.Ticket) Call {
	return Call{Op: op, Handle: ticket.Handle, Capability: ticket.Capability}
}
