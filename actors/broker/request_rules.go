package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// rulesChanged makes a request obey a newly saved rule, without waiting for an answer to it.
type rulesChanged struct{}

// obeyRules holds a pending request against the rules as they are saved now.
// They can end it or demand more, never less.
//
// It reports false if it cannot tell: the rules have changed, and the tool call, which is never stored, has no caller
// to describe it. For example, a rule is saved and Approve tapped while the broker is down. The vote then counts,
// but the request is approved only once its hook has dialled again. So it is while a chat is asked about a group.
func (r *request) obeyRules() (known bool) {
	state := r.state
	if !r.asked() || !state.Pending() || !subjectToRules(state.Origin) {
		return true
	}
	rules, _ := r.rules.Current() // with an error in the file, these are the last good ones
	if rules.Version() == r.judgedBy {
		return true
	}
	call := r.call
	if call == nil && state.Origin.Captured() {
		return false
	}
	if call == nil {
		call = &link.Call{Question: &state.Question}
	}
	now := judge(state.Owner, call, rules)
	r.offerStands = now.effect.OffersTheSame(&state.Effect)
	switch {
	case now.verdict == policy.Deny:
		state.Amend(approval.Amendment{Quorum: state.Quorum, Rule: now.effect.Rule, Reason: now.effect.Reason})
		state.Deny(r.at)
	case now.verdict == policy.Ask && now.effect.Rule != "":
		if !r.tighten(now) {
			return false
		}
	}
	r.judgedBy = rules.Version()
	return true
}

// tighten adds an ask rule's demands to those that the request has already.
// It reports false while it waits for a roster.
func (r *request) tighten(now judgement) (done bool) {
	state := r.state
	demand, isMore := state.DemandWith(now.demand)
	if !isMore && state.Effect.Rule != "" {
		return true
	}
	if r.awaitsRoster(demand, state.Requester) {
		return false
	}
	roster, err := r.takeRoster(demand)
	if err != nil {
		state.Cancel(approval.TooFewApprovers, r.at)
		return true
	}
	from, _ := r.owners.find(state.Owner)
	state.Tighten(demand, now.effect, r.directory.People, from.Ties, roster, r.at)
	r.sends.heldAtDesk = r.sends.heldAtDesk && state.Desk != ""
	return true
}

// useGrants answers the request with grants that cover its stored offer, if the rules still make that offer.
func (r *request) useGrants(grants []approval.ID) {
	if len(grants) > 0 && r.obeyRules() && r.offerStands {
		r.state.UseGrants(grants, r.at)
	}
}
