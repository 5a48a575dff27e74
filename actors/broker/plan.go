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
	question, ask := call.Question, call.ask
	p := &plan{terms: approval.Terms{Session: call.AgentSession(), Effect: ask.effect}}
	call.plan = p
	quorum, err := quorumFor(c.people(), ask.quorum, question, call.peer)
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
	p.terms.Effect.Trusted = len(ask.effect.UnderTrust) > 1 && c.grants.set.Trusts(call.peer.owner, p.terms, c.people(), c.now)
	p.earlier = c.earlier.take(call.peer.owner, call.Call, ask.effect.Coverable, c.now)
	if p.earlier != nil && !c.grants.set.AllCount(p.earlier.Outcome.Grants, quorum, c.people(), c.now) {
		p.earlier = nil
	}
	if p.earlier != nil && call.ToolCall.Check == policy.Gate && !c.grants.pin(p.earlier, ask.effect.Scopes) {
		p.earlier = nil
	}
	// A prompt at the desk would let one person, whoever sits there, stand in for those whom a rule names.
	if !ask.effect.NeedsOthers(quorum) {
		c.presence.planDesk(p, call.Desk)
	}
	return call
}

// quorumFor settles who is asked, given what the rules demand. It runs again when they change under an open question.
func quorumFor(people approval.People, demand approval.Quorum, question *approval.Question, from peer) (approval.Quorum, error) {
	quorum, err := people.Quorum(demand, approval.Quorum{People: question.Approvers, Approvals: question.Approvals}, from.approvers)
	// A script acts on a choice, which one person makes. An agent's own question leads to no act.
	if err == nil && quorum.Needed() > 1 && len(question.Choices) > 0 && question.Origin != approval.FromHook {
		err = fault.New(fault.InvalidArgument, "a rule needs %d approvals for this, and a choice approves nothing; ask without choices", quorum.Needed())
	}
	return quorum, err
}
