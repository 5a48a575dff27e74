package actors

import (
	"cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// ownerCall is a client's call about one request.
type ownerCall struct {
	*link.Call
	from caller
	peer peer
	// What requests knew as it routed an ask.
	here, granted bool
}

func (r *request) serve(call *ownerCall) {
	reply, err := r.perform(call)
	if err != nil {
		reply = link.Reply{Error: fault.From(err, fault.InvalidArgument)}
	}
	r.out.tell(call.from.letter(reply))
}

func (r *request) perform(call *ownerCall) (link.Reply, error) {
	switch {
	case r.unreadable != nil:
		return link.Reply{}, r.unreadable
	case r.state == nil && call.Op == link.OpPrepare:
		return r.prepare(call)
	case r.state == nil && call.Op == link.OpAsk && call.Reserve:
		return r.create(call, r.reservation(call))
	case r.state == nil || !r.state.OpensTo(call.peer.owner, call.Capability) || r.state.Lapsed(r.at):
		return link.Reply{}, approval.ErrNotFound
	case call.Op == link.OpAsk && r.asked():
		return r.rejoin(call)
	case call.Op == link.OpAsk:
		return r.create(call, r.state)
	case !r.asked():
		return link.Reply{}, approval.ErrNotFound
	}
	var reply link.Reply
	switch call.Op {
	case link.OpCancel:
		r.state.Cancel(r.at)
	case link.OpStart:
		reply.First = r.state.Start(r.at)
	case link.OpAcknowledge:
		if err := r.state.Acknowledge(call.DecisionID); err != nil {
			return reply, err
		}
	default:
	}
	r.announceEnd()
	reply.View = r.view()
	return reply, nil
}

func (r *request) reservation(call *ownerCall) *approval.Request {
	ticket := approval.Ticket{Handle: call.Handle, Capability: call.Capability}
	return approval.Reserve(call.peer.owner, ticket, cmp.Or(call.Label, call.peer.label), r.at)
}

func (r *request) prepare(call *ownerCall) (link.Reply, error) {
	reserved := r.reservation(call)
	if err := r.quota.handles.take(reserved); err != nil {
		return link.Reply{}, err
	}
	r.state = reserved
	r.out.record(ledger.Reserved(reserved))
	return link.Reply{Request: r.id}, nil
}

// create asks the question and subscribes its caller in one step, so no answer can fall between them.
func (r *request) create(call *ownerCall, reserved *approval.Request) (link.Reply, error) {
	switch {
	case call.here:
		return link.Reply{Here: true}, nil
	case !r.roster.has(call.peer.owner):
		return link.Reply{}, link.ErrCredential
	case r.reach.unattended() != nil:
		return link.Reply{}, r.reach.unattended()
	}
	asked := *reserved
	if err := asked.Ask(*call.Question, r.at); err != nil {
		return link.Reply{}, err
	}
	if err := r.quota.pending.take(asked.Owner, asked.Size()); err != nil {
		return link.Reply{}, err
	}
	r.quota.handles.use(r.id)
	r.state, r.open = &asked, true
	r.out.record(ledger.Asked(r.state))
	r.channels.askedOn = call.from.connection
	if call.granted {
		r.state.Decide(approval.Answer{Verb: approval.Approve, By: approval.ByGrant}, r.at)
		r.announceEnd()
	} else {
		r.out.tell(r.requests, opened{r.snapshot()})
		r.out.tell(r.requests, standingOf(r.state, 0))
	}
	return r.join(call.from), nil
}

func (r *request) rejoin(call *ownerCall) (link.Reply, error) {
	if err := r.state.Ask(*call.Question, r.at); err != nil {
		return link.Reply{}, err
	}
	if r.state.Pending() {
		r.state.Refusal = "" // nothing was shown, so trying again asks no second question
	}
	return r.join(call.from), nil
}

func (r *request) join(from caller) link.Reply {
	if !r.state.Pending() {
		r.waiters[from] = struct{}{}
		return link.Reply{View: r.view()}
	}
	reply := r.waiting()
	if reply.Error == nil {
		r.waiters[from], r.lastNote = struct{}{}, reply.Waiting
	}
	return reply
}
