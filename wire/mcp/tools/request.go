package tools

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/maxwait"
)

const (
	keepWaiting = "The person has not answered yet. Do not act. " +
		"Repeat this call with the same arguments to keep waiting."
	lastLook = time.Second
)

func (a *Adapter) request(ctx context.Context, c call, arguments *requestArguments) (*mcp.CallToolResult, error) {
	question, err := arguments.question()
	if err != nil {
		return nil, err
	}
	wait := &link.Wait{Prompt: link.Prompt{Question: question, Progress: progress(ctx, c)}}
	wait.InFolder(a.Folder)
	var own oneCall
	if arguments.Handle == nil {
		own = a.oneCalls.find(&question)
		wait.Ticket, wait.Reserve = own.ticket, !own.recorded()
	} else {
		wait.Ticket = approval.Ticket{Handle: *arguments.Handle, Capability: *arguments.Capability}
	}

	err = a.await(ctx, wait, maxwait.For(c.clientName(), a.MaxWait))
	body := shown{View: wait.View, Capability: own.ticket.Capability}
	switch {
	case err == nil:
		return a.show(c, body, wait.HandOver)
	case fault.Is(err, fault.NotFound):
		a.oneCalls.forget(question.ClientRequestID, wait.Ticket.Handle)
		return nil, err
	case wait.View != nil && arguments.Handle == nil:
		own = a.oneCalls.noteRecorded(wait)
	}
	switch {
	case errors.Is(err, errStillPending):
		body.NextStep = keepWaiting
		return resultOf(body)
	case own.recorded() && fault.From(err, fault.InvalidArgument).Retryable:
		return failed(failure{reportOf(err), own.id, body.Capability})
	default:
		return nil, err
	}
}

var errStillPending = errors.New("the wait reached --max-wait")

// await waits for at most maxWait, and then leaves an up-to-date pending View.
func (a *Adapter) await(ctx context.Context, wait *link.Wait, maxWait time.Duration) error {
	if maxWait == 0 {
		return a.Client.Await(ctx, wait)
	}
	bounded, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	err := a.Client.Await(bounded, wait)
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	// Brief, because maxWait is set just inside the client's own timeout.
	brief, cancel := context.WithTimeout(ctx, lastLook)
	defer cancel()
	if wait.View == nil {
		return a.awaitFirstReply(brief, wait)
	}
	if view, err := a.Client.Look(brief, wait.Ticket); err == nil && view.Resolution != approval.Pending {
		return a.Client.Await(ctx, wait)
	} else if err == nil {
		wait.View = view
	}
	return errStillPending
}

// awaitFirstReply asks again. A look would not do, since the ticket may belong to another question.
func (a *Adapter) awaitFirstReply(ctx context.Context, wait *link.Wait) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wait.Recorded = func(*approval.View) { cancel() }
	switch err := a.Client.Await(ctx, wait); {
	case err == nil || !errors.Is(err, ctx.Err()):
		return err
	case wait.View == nil:
		return fault.New(fault.BrokerUnavailable,
			"the broker has not confirmed the question yet; do not act, and repeat this call")
	default:
		return errStillPending
	}
}

func progress(ctx context.Context, c call) func(string) {
	token := c.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	reports := 0.0
	return func(note string) {
		reports++
		// A client that has gone ends the wait through ctx.
		_ = c.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: reports, Message: note,
		})
	}
}
