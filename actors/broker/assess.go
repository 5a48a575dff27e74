package broker

import (
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/link"
)

// assessed is a question with its secrets hidden, and what the rules say of it.
type assessed struct {
	screened approval.Screened
	rules    *policy.Rules
	verdict  policy.Verdict
	effect   approval.Effect
	// quorum is what the rules demand.
	quorum approval.Quorum
}

func (a *admission) assess(from peer, call *link.Call) *assessed {
	question := call.Question
	ask := &assessed{screened: approval.Screen(*question, call.Capability)}
	if question.Origin.IsMessage() || question.Origin == approval.FromPeople {
		return ask
	}
	rules, err := a.rules.Current()
	if err != nil {
		a.router.Tell(rulesChecked{err})
	}
	ask.rules = rules
	found := policy.Assess(policy.Query{Owner: from.owner.ID, Action: question.Action, Call: call.ToolCall}, rules)
	if call.DeniedBy != "" && found.Verdict != policy.Deny {
		found = policy.Assessment{Verdict: policy.Deny, Rule: call.DeniedBy, Risk: found.Risk}
	}
	ask.verdict, ask.quorum = found.Verdict, approval.Quorum{People: found.Approvers, Approvals: found.Approvals}
	ask.effect = approval.Effect{Risk: found.Risk, Rule: masked(found.Rule), Reason: masked(found.Reason)}
	if found.Verdict == policy.Ask && question.Origin != approval.FromHosted {
		ask.effect.Scopes, ask.effect.Coverable = slices.Clone(found.Scopes), found.Coverable
		for i, scope := range found.Scopes {
			ask.effect.Scopes[i].Words = masked(scope.Words)
		}
	}
	return ask
}

// masked is the stored form of a text that may quote a call.
func masked(text string) string {
	stored, _ := mask.Hide(text)
	return stored
}
