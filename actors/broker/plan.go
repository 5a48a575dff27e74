package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
)

// plan is what the router makes of an ask. For an ask that rejoins its request, only grants is used.
type plan struct {
	terms   approval.Terms
	refusal *fault.Error
	// grants together cover the question, and earlier approved the same call at an earlier check.
	grants  []approval.ID
	earlier *approval.Request
	// With leftToDesk the agent prompts instead. With heldAtDesk the card waits until it is released.
	leftToDesk, heldAtDesk bool
}

// planner adds to an ask what only the router knows: who must answer, which grants apply, and where the person is.
type planner struct{ *concerns }

func (c planner) withPlan(id approval.ID, call ownerCall) ownerCall {
	if call.Question.Origin == approval.FromPeople {
		return c.team.withRemovalPlan(call)
	}
	ask := call.ask
	p := &plan{terms: approval.Terms{Session: call.AgentSession(), Effect: ask.effect, Snapshot: ask.snapshot}}
	p.terms.Person, p.terms.Branch = call.peer.Person, call.Branch
	call.plan = p
	quorum, err := c.voters(p, call)
	if p.leftToDesk {
		return call
	}
	if err != nil && ask.verdict != policy.Deny {
		p.refusal = fault.From(err, fault.InvalidArgument)
	}
	p.terms.Quorum = quorum
	if waiting := c.pending[id]; waiting != nil {
		p.grants = c.grants.cover(waiting.Owner, &waiting.Terms)
		return call
	}
	if call.Desk == approval.DeskDenied {
		p.terms.Desk, p.terms.DeniedCall = call.Desk, call.ToolCall.Fingerprints[0]
		asks := call.Reserve && ask.verdict != policy.Deny && !c.presence.of(quorum).AtDesk(c.now)
		p.leftToDesk = !asks || !c.sessions.admitDenial(id, call.peer.owner, &p.terms)
		return call
	}
	p.grants = c.grants.cover(call.peer.owner, &p.terms)
	p.terms.Effect.Trusted = len(ask.effect.UnderTrust) > 1 &&
		c.grants.set.Trusts(call.peer.owner, p.terms, c.people(), c.now)
	p.earlier = c.earlier.take(call.peer.owner, call.Call, ask.effect.Coverable, c.now)
	if p.earlier != nil && !c.grants.set.AllCount(p.earlier.Outcome.Grants, quorum, c.people(), c.now) {
		p.earlier = nil
	}
	if p.earlier != nil && call.ToolCall.Check == policy.Gate && !c.grants.pin(p.earlier, ask.effect.Scopes) {
		p.earlier = nil
	}
	// A prompt at the desk would let one person, whoever sits there, stand in for those whom a rule names.
	// Neither may an owner's person stand in for its approvers.
	if !ask.effect.NeedsOthers(quorum) && (call.peer.Person == "" || c.people().Asks(quorum, call.peer.Person)) {
		c.presence.planDesk(p, call.Desk)
	}
	return call
}

// voters settles who is asked. A finished turn that is for nobody is left to the desk.
func (c planner) voters(p *plan, call ownerCall) (approval.Quorum, error) {
	owner := call.peer.Ties
	switch {
	case call.ask.demand.NeedsRoster():
		// It has no seats until its request has asked the chat, which the router cannot wait for.
		return approval.Quorum{Seating: &approval.Seating{}}, nil
	case call.Question.Origin == approval.FromTurn:
		person := c.people().TurnsGoTo(owner)
		p.leftToDesk = person == ""
		if len(c.people()) <= 1 {
			return approval.Quorum{}, nil
		}
		return approval.Quorum{People: []string{person}}, nil
	default:
		return c.people().Voters(call.ask.demand, call.Question, owner, nil)
	}
}
