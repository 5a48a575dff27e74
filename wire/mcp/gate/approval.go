package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
)

// definitionTimeout is how long a question waits for the tool's definition, which only a grant needs.
const definitionTimeout = 5 * time.Second

const (
	errStillWaiting = permit.Refusal("Still waiting for the person to approve this call; it has not run. " +
		"Repeat this call, with exactly the same arguments, to keep waiting. Do not try it another way.")
	errRepeated = permit.Refusal("The same call has come again on another connection, " +
		"and that one now waits for the person. This one is not run. Do not try it another way.")
)

// awaitApproval returns nil if the call may be forwarded when its turn comes.
func (r *relay) awaitApproval(c *call, toolCall *permit.Call, place *permit.Place, maxWait time.Duration) error {
	waiting, stop := c.ctx, func() {}
	if maxWait > 0 {
		// Only a wait for the server reports this cause.
		waiting, stop = context.WithTimeoutCause(c.ctx, maxWait,
			fmt.Errorf("it has not answered in %v, and nobody was asked", maxWait))
	}
	defer stop()
	if asks, err := r.Server.Screen(waiting, r.Caller, toolCall); err != nil || !asks {
		return err
	}
	shown, err := toolCall.Question()
	if err != nil {
		return err
	}
	identity, h := identify(&shown), &holder{session: r.session, displaced: make(chan struct{})}
	q := r.questions.rejoin(identity, h)
	if q == nil {
		definition := r.Server.Definition(c.ctx, toolCall, min(definitionTimeout, cmp.Or(maxWait/2, definitionTimeout)))
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		shown.LifetimeMillis = r.Lifetime.Milliseconds()
		request := r.Caller.Request(toolCall, shown, definition)
		request.Label, request.Place = r.Server.Label, place
		q = r.questions.ask(r.Broker, request, identity, h)
	} else if !q.ended() {
		place.Leave()
	}
	for {
		select {
		case <-q.done:
			if !r.questions.finish(q, h) {
				return errRepeated
			}
			return q.refusal
		case <-h.displaced:
			return errRepeated
		case note := <-q.notes:
			r.reportWaiting(c, jsonrpc.Member(toolCall.Meta, "progressToken"), note)
		case <-waiting.Done():
			return r.stopWaiting(c, q, h)
		}
	}
}

// stopWaiting keeps the question for a repeat, unless its caller has cancelled it or cannot come back.
func (r *relay) stopWaiting(c *call, q *question, h *holder) error {
	cause := context.Cause(c.ctx)
	if cause == nil || r.questions.shared && !errors.Is(cause, errCancelled) {
		r.questions.park(q, h)
	} else {
		r.questions.finish(q, h)
	}
	if cause == nil {
		return errStillWaiting
	}
	return cause
}

// identify is equal for calls that differ only in their _meta, their spacing or the order of their keys.
func identify(shown *approval.Question) string {
	return policy.Digest(shown.Action, shown.Context, policy.Canonical(jsontext.Value(shown.Details)))
}
