package link

import (
	"context"
	"errors"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// Prompt is a question and how to wait for it.
type Prompt struct {
	approval.Question
	// Label is the session label. Empty stands for the owner's label.
	Label string
	// Key, when set, names the request across processes: the same owner and key rejoin it.
	Key string
	// Call is what the tool call would do. Rules and grants are matched against it.
	Call *policy.Call
	// DeniedBy names the rule by which the caller has refused the call already. The broker then only records that.
	DeniedBy string
	// PersonOnly lets no grant and no allow rule answer. DeskDenied implies it.
	PersonOnly bool
	Desk       Desk
	// Session is the agent's, for a question without a Call.
	Session approval.Session
	// Folder is where its branch is read. A prompt with a Call needs none.
	Folder string
	// LastWords, when set, finds what the agent last said. It is called only if a person is to be asked.
	LastWords func() string
	// Snapshot has what the tool call would destroy.
	Snapshot Snapshot
	// Recorded, when set, is called once the question is on disk, unless it has ended by then.
	Recorded func(*approval.View)
	// Progress, when set, is told every ProgressInterval how the wait stands.
	Progress func(note string)
}

// Desk says whether the agent can prompt where it runs.
type Desk = approval.Desk

// With DeskOpen the card waits while the person is at the desk. With DeskFallback, Ask gives ErrHere
// under /here, and an error if the card cannot be delivered soon. DeskBeside also gives ErrHere if the person is at
// the desk now, and so does DeskDenied, which gives it too if the call is folded into another card.
const (
	NoDesk       Desk = ""
	DeskOpen          = approval.DeskOpen
	DeskFallback      = approval.DeskFallback
	DeskBeside        = approval.DeskBeside
	DeskDenied        = approval.DeskDenied
)

var (
	// ErrHere means that the question is left to the agent's own prompt.
	ErrHere = errors.New("the person is at their desk")
	// ErrAnsweredAtDesk, as the cause that ends Ask's context, makes the card and the history say so.
	ErrAnsweredAtDesk = errors.New("the prompt was answered at the desk")
)

// Ask puts one question to the person and waits for its outcome, through broker restarts.
// A question that is bound to its process is withdrawn when the wait ends any other way.
func (c *Client) Ask(ctx context.Context, prompt Prompt) (approval.View, error) {
	wait, err := c.ask(ctx, prompt)
	if err != nil {
		return approval.View{}, err
	}
	wait.HandOver(true)
	return *wait.View, nil
}

// ask is Ask without the hand-over.
func (c *Client) ask(ctx context.Context, prompt Prompt) (*Wait, error) {
	ticket, err := c.ticketFor(ctx, prompt.Key)
	if err != nil {
		return nil, err
	}
	if prompt.ClientRequestID == "" {
		prompt.ClientRequestID = string(prompt.Origin) + "-" + ticket.Handle[len(ticket.Handle)-8:]
	}
	wait := &Wait{Prompt: prompt, Ticket: ticket, Reserve: true}
	err = c.Await(ctx, wait)
	bound := prompt.Origin.Bound() && prompt.Desk != DeskDenied
	if err != nil && bound && wait.session != nil && wait.session.alive() && !errors.Is(err, ErrHere) {
		c.withdraw(ctx, ticket)
	}
	return wait, err
}

// withdraw is best effort: the broker also cancels a bound question that nobody waits for.
func (c *Client) withdraw(ctx context.Context, ticket approval.Ticket) {
	call := ticketCall(OpCancel, ticket)
	call.AtDesk = errors.Is(context.Cause(ctx), ErrAnsweredAtDesk)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
	defer cancel()
	_, _ = c.call(ctx, call)
}

// Prepare durably reserves a ticket, and returns the id that its request will have.
func (c *Client) Prepare(ctx context.Context, ticket approval.Ticket, label string) (approval.ID, error) {
	if err := approval.ValidateLabel(label); err != nil {
		return approval.ID{}, err
	}
	call := ticketCall(OpPrepare, ticket)
	call.Label = label
	reply, err := c.call(ctx, call)
	return reply.Request, err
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
func (c *Client) Acknowledge(
	ctx context.Context, id approval.ID, capability, decisionID string,
) (*approval.View, error) {
	return c.view(ctx, Call{Op: OpAcknowledge, Request: id, Capability: capability, DecisionID: decisionID})
}

func (c *Client) view(ctx context.Context, call Call) (*approval.View, error) {
	reply, err := c.call(ctx, call)
	return reply.View, err
}

func ticketCall(op Op, ticket approval.Ticket) Call {
	return Call{Op: op, Handle: ticket.Handle, Capability: ticket.Capability}
}
