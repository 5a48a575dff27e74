package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

func (r *request) tellWaiters(reply link.Reply) {
	for waiter := range r.waiters {
		r.out.tell(waiter.addressed(reply))
	}
}

// waitingReply is the reply to an ask of a pending request. With an obstacle it is the last.
func (r *request) waitingReply() link.Reply {
	reply := link.Reply{View: r.view(), RemainingMillis: r.state.ExpiresAt.Sub(r.at).Milliseconds()}
	reply.Error = r.directory.Obstacle(r.state)
	if reply.Error == nil {
		reply.Waiting = r.directory.note
	}
	return reply
}

// finalReply is the reply to an ask of a request that has ended.
func (r *request) finalReply() link.Reply {
	if r.state.Outcome.Cause == approval.MovedToDesk && r.state.Undelivered() == "" {
		return link.Reply{Here: true}
	}
	reply := link.Reply{View: r.view(), Picked: r.state.Outcome.Choice}
	if r.state.Outcome.Cause == approval.MovedToDesk {
		reply.Error = reply.View.DeliveryError
	}
	return reply
}

func (r *request) view() *approval.View {
	view := r.directory.View(r.state)
	if !r.state.Pending() && !r.state.Delivered() && len(r.waiters) > 0 {
		view.DeliveryState = approval.DeliveryPending
		if !view.NeverArrived() {
			view.DeliveryError = nil
		}
	}
	return &view
}
