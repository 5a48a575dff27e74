package broker

import (
	"cmp"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// assessed is a question with its secrets hidden, and what the rules say of it.
type assessed struct {
	screened approval.Screened
	snapshot approval.Snapshot
	judgement
}

// judgement is what the rules say of a question.
type judgement struct {
	verdict policy.Verdict
	effect  approval.Effect
	demand  approval.Demand
}

func (a *admission) assess(from peer, call *link.Call) *assessed {
	ask := screen(call)
	if !subjectToRules(call.Question.Origin) {
		return ask
	}
	ask.snapshot = a.checkClaim(call.Snapshot)
	rules, err := a.rules.Current()
	// The history must also have rules that were in force for less than a sweep, if they judged a question.
	if previous := a.lastRules.Swap(rules); err != nil || previous != rules {
		a.router.Tell(checked(rules, err))
	}
	ask.judgement = judge(from.owner, call, rules)
	return ask
}

func screen(call *link.Call) *assessed {
	screened := approval.Screen(*call.Question, call.Capability, call.MaskHints())
	screened.Findings = approval.FindingsOf(call.ToolCall, call.LastWords, call.Secrets)
	if screened.Masking.Characters == 0 && call.Desk != approval.DeskDenied && !call.PersonOnly {
		screened.Findings.SparedBy = rules.Sparing(call.ToolCall)
	}
	return &assessed{screened: screened}
}

func subjectToRules(origin approval.Origin) bool {
	return !origin.IsMessage() && origin != approval.FromPeople
}

func judge(owner approval.Owner, call *link.Call, rules *rules.Set) judgement {
	toolCall := cmp.Or(call.ToolCall, workspace.Declared(call.Question))
	found := rules.Assess(policy.Query{Owner: owner.ID, Action: call.Question.Action, Call: toolCall})
	if call.DeniedBy != "" && found.Verdict != policy.Deny {
		found = policy.Assessment{Verdict: policy.Deny, Rule: call.DeniedBy, Risk: found.Risk}
	}
	// These texts may quote the call.
	masked := func(text string) string {
		stored, _ := mask.Hints{Known: call.Secrets}.Hide(text)
		return stored
	}
	if call.PersonOnly || call.Desk == approval.DeskDenied {
		// Neither an allow rule nor a grant overrules the agent's own classifier.
		found.Scopes, found.Coverable, found.UnderTrust = nil, false, nil
		if found.Verdict == policy.Allow {
			found = policy.Assessment{Risk: found.Risk}
		}
	}
	effect := approval.Effect{
		Risk: found.Risk, Rule: masked(found.Rule), Reason: masked(found.Reason),
		Sensitive: found.Sensitive, Approvers: found.Approvers, RulesVersion: rules.Version(),
	}
	if found.Verdict == policy.Ask && call.Question.Origin != approval.FromHosted {
		effect.Scopes, effect.UnderTrust = maskedScopes(found.Scopes, masked), maskedScopes(found.UnderTrust, masked)
		effect.Coverable, effect.Parts = found.Coverable, found.Parts
	}
	demand := approval.Demand{Approvals: found.Approvals, Room: found.Channel}
	if len(found.Approvers) > 0 {
		demand.Lists = append([][]string{found.Approvers}, found.AlsoAmong...)
	}
	return judgement{found.Verdict, effect, demand}
}

func maskedScopes(scopes []policy.Scope, masked func(string) string) []policy.Scope {
	scopes = slices.Clone(scopes)
	for i := range scopes {
		scopes[i].Words = masked(scopes[i].Words)
	}
	return scopes
}
