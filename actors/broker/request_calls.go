package broker

import (
	"cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// ownerCall is a client's call about one request.
type ownerCall struct {
	*link.Call
	// from is zero when the broker itself asks.
	from       caller
	connection uint64
	peer       peer
	// ask is admission's part of an ask, and plan the router's.
	ask  *assessed
	plan *plan
}

// ownAsk begins an ask that the broker itself makes in an owner's name. Nobody waits for it.
func ownAsk(owner peer, question *approval.Question) (approval.ID, ownerCall) {
	ticket := approval.NewTicket()
	call := &link.Call{
		Op: link.OpAsk, Handle: ticket.Handle, Capability: ticket.Capability, Reserve: true, Question: question,
	}
	return approval.IDFor(owner.owner, ticket.Handle), ownerCall{Call: call, peer: owner}
}

func (r *request) serve(call ownerCall) {
	reply, err := r.perform(&call)
	if err != nil {
		reply = link.Reply{Error: fault.From(err, fault.InvalidArgument)}
	}
	if call.from != (caller{}) {
		r.out.tell(call.from.addressed(reply))
	}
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
	case call.Op == link.OpWatch:
		return r.join(call.from), nil
	}
	var reply link.Reply
	var err error
	switch {
	case call.Op == link.OpCancel && call.AtDesk:
		r.state.Cancel(approval.AnsweredAtDesk, r.at)
	case call.Op == link.OpCancel:
		r.state.Cancel(approval.Withdrawn, r.at)
	case call.Op == link.OpStart:
		reply.First = r.state.Start(r.at)
	case call.Op == link.OpClaim:
		err = r.claim()
	case call.Op == link.OpAcknowledge:
		err = r.state.Acknowledge(call.DecisionID)
	}
	r.announceEnd()
	reply.View = r.view()
	return reply, err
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
	plan, asked := call.plan, new(*reserved)
	switch {
	case !r.owners.has(call.peer.owner):
		return link.Reply{}, link.ErrCredential
	case plan.refusal != nil:
		return link.Reply{}, plan.refusal
	}
	if err := r.seat(call); err != nil {
		return link.Reply{}, err
	}
	asked.Ask(call.ask.screened, plan.terms, r.at)
	if !r.decideUnasked(asked, call.ask.verdict, plan) {
		if plan.leftToDesk || asked.IsSilent() && asked.IsNotice() {
			return link.Reply{Here: true}, nil
		}
		if err := r.directory.Unattended(asked.Quorum); err != nil {
			return link.Reply{}, err
		}
		if call.HasLastWords {
			return link.Reply{WantsLastWords: true}, nil
		}
	}
	if err := r.quota.pending.take(asked.Owner, asked.Size()); err != nil {
		return link.Reply{}, err
	}
	r.quota.handles.use(r.id)
	r.state, r.open, r.call = asked, true, call.Call
	r.judgedBy, r.offerStands = asked.Effect.RulesVersion, true
	r.out.record(ledger.Asked(asked))
	r.sends.connection, r.sends.heldAtDesk = call.connection, plan.heldAtDesk
	r.announceEnd()
	if asked.Pending() {
		r.out.tell(r.router, opened{r.snapshot()})
	}
	if asked.Desk == approval.DeskLeft {
		return link.Reply{Here: true}, nil
	}
	return r.join(call.from), nil
}

// decideUnasked reports whether a rule, an earlier check or grants have answered a new question.
func (r *request) decideUnasked(asked *approval.Request, verdict policy.Verdict, plan *plan) bool {
	return verdict == policy.Deny && asked.Deny(r.at) ||
		verdict == policy.Allow && asked.Permit(r.at) ||
		plan.earlier != nil && asked.Follow(plan.earlier, r.directory.People, r.at) ||
		asked.UseGrants(plan.grants, r.at)
}

func (r *request) rejoin(call *ownerCall) (link.Reply, error) {
	if !r.state.ReplayedBy(call.Question, call.Capability) {
		return link.Reply{}, approval.ErrConflict
	}
	if r.state.Desk == approval.DeskLeft {
		return link.Reply{Here: true}, nil
	}
	if r.state.Pending() {
		r.state.Refusals = nil // nothing was shown there, so trying again asks no second question
		r.call = call.Call
		if r.obeyRules() {
			r.state.Conclude(r.at)
		}
		r.useGrants(call.plan.grants) // one may have been made while the caller was away, or just before a crash
		r.announceEnd()
	}
	return r.join(call.from), nil
}

func (r *request) join(from caller) link.Reply {
	r.waiters[from] = struct{}{}
	var reply link.Reply
	if r.state.Pending() {
		reply = r.waitingReply()
	} else {
		reply = r.finalReply()
	}
	if reply.Error != nil || reply.Here || from == (caller{}) {
		delete(r.waiters, from)
	}
	return reply
}
