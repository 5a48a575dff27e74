package rules

import (
	"cmp"
	"slices"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
)

// Assess judges a question by the rules, which may be nil.
func (rs *Set) Assess(q policy.Query) policy.Assessment {
	var a policy.Assessment
	call := q.Call
	if call == nil {
		call = &policy.Call{}
	}
	a.RulesUnreadable = call.RulesUnreadable
	acts := make([]*policy.Act, len(call.Acts))
	for i := range acts {
		acts[i] = &call.Acts[i]
	}
	highlight(&a, acts)
	applicable := rs.applicable(q, call)
	restrict(&a, applicable, call)
	if a.Rule != "" || q.Call == nil || call.RulesUnreadable {
		return a
	}
	if call.Plan {
		if call.Project != "" {
			a.Scopes = []policy.Scope{policy.Editing}
		}
		return a
	}
	uncovered, allowedBy := allow(applicable, call)
	if allowedBy != nil && len(uncovered) == 0 {
		a.Verdict, a.Rule, a.Reason = policy.Allow, allowedBy.name(), allowedBy.reason
		return a
	}
	if allowedBy != nil {
		// The question is about the rest of the line.
		highlight(&a, uncovered)
	}
	if a.Risk == "" {
		a.Scopes, a.Parts = offer(call, uncovered)
		a.Coverable = len(a.Scopes) > 0
		a.UnderTrust = underTrust(call, uncovered)
	}
	// The guard would be silent about the rest of the call. A gate takes its answer for the whole tool, though.
	isTool := slices.ContainsFunc(uncovered, func(act *policy.Act) bool { return act.Tool != nil })
	if call.GuardOnly && a.Sensitive != "" && !isTool {
		a.Scopes, a.Parts, a.UnderTrust = nil, sensitiveScopes(uncovered), nil
		if len(a.Parts) <= policy.MaxScopes {
			a.Scopes, a.Parts = a.Parts, nil
		}
		a.Coverable = true
	}
	return a
}

// restrict applies the deny and ask rules. Their order decides only which one is named.
func restrict(a *policy.Assessment, rules []*rule, call *policy.Call) {
	if len(rules) == 0 {
		return
	}
	starts := programStarts(call)
	var strictest *rule
	for _, r := range rules {
		if r.then == policy.Allow {
			continue
		}
		act, certainty := r.catches(call, starts)
		if certainty == no {
			continue
		}
		denies := r.then == policy.Deny && certainty == yes
		if denies || strictest == nil || r.approvals > strictest.approvals {
			strictest, a.Rule, a.Reason = r, r.name(), r.reason
			if act != nil && act.Text != "" && (denies || a.Risk == "") {
				a.Headline = cmp.Or(act.Whole, act.Text)
			}
		}
		if denies {
			a.Verdict, a.Approvers, a.Approvals, a.Channel = policy.Deny, nil, 0, ""
			return
		}
		a.Approvals = max(a.Approvals, r.approvals)
		a.Channel = cmp.Or(a.Channel, r.channel)
		addApprovers(a, r.approvers)
	}
	if a.Approvers != nil && len(a.Approvers) == 0 {
		a.Verdict, a.Approvers, a.Approvals, a.Channel = policy.Deny, nil, 0, ""
		a.Reason = "The rules that match name no approver in common. Ask about each part by itself."
	}
}

// addApprovers keeps only those whom every rule names, since each rule must be satisfied.
// What a group has in common with another list is not known here.
func addApprovers(a *policy.Assessment, names []string) {
	switch {
	case names == nil:
	case a.Approvers == nil:
		a.Approvers = slices.Clone(names)
	case slices.ContainsFunc(names, isGroup) || slices.ContainsFunc(a.Approvers, isGroup):
		a.AlsoAmong = append(a.AlsoAmong, names)
	default:
		a.Approvers = slices.DeleteFunc(a.Approvers, func(person string) bool {
			return !slices.Contains(names, person)
		})
	}
}

// allow returns the acts that no allow rule covers, and the first rule that covers one.
func allow(rules []*rule, call *policy.Call) (uncovered []*policy.Act, allowedBy *rule) {
	for i := range call.Acts {
		act := &call.Acts[i]
		if !act.NeedsCover() {
			continue
		}
		if r := covering(rules, call, act); r != nil {
			allowedBy = cmp.Or(allowedBy, r)
		} else {
			uncovered = append(uncovered, act)
		}
	}
	return uncovered, allowedBy
}

func covering(rules []*rule, call *policy.Call, act *policy.Act) *rule {
	for _, r := range rules {
		if r.then == policy.Allow && !call.Opaque && r.covers(call, act) {
			return r
		}
	}
	return nil
}

func sensitiveScopes(acts []*policy.Act) (scopes []policy.Scope) {
	seen := map[policy.Sensitive]bool{}
	for _, act := range acts {
		for _, sensitive := range act.Sensitive {
			if !seen[sensitive] {
				seen[sensitive], scopes = true, append(scopes, sensitive.Scope())
			}
		}
	}
	return scopes
}

// offer returns the scopes that together cover the acts. Where those are too many to show, it offers the whole call,
// and returns them as its parts. Not even that covers a sensitive act.
func offer(call *policy.Call, acts []*policy.Act) (scopes, parts []policy.Scope) {
	sensitive := sensitiveScopes(acts)
	if len(sensitive) == 0 {
		return offerOrdinary(call, acts)
	}
	rest := slices.DeleteFunc(slices.Clone(acts), func(act *policy.Act) bool {
		return act.OnlySensitive || !act.ExactOnly && act.Scope == nil
	})
	scopes, parts = offerOrdinary(call, rest)
	if len(scopes) == 0 && (len(rest) > 0 || call.Opaque) || len(sensitive) > policy.MaxScopes {
		return nil, nil
	}
	if parts != nil {
		parts = slices.Concat(sensitive, parts)
	}
	return append(sensitive, scopes...), parts
}

func offerOrdinary(call *policy.Call, acts []*policy.Act) (scopes, parts []policy.Scope) {
	var whole []policy.Scope
	if call.Exact.Key != "" {
		whole = []policy.Scope{call.Exact}
	}
	exact := map[int]bool{}
	for _, act := range acts {
		exact[act.Pipeline] = exact[act.Pipeline] || act.ExactOnly
	}
	if call.Opaque || exact[0] {
		return whole, nil
	}
	for _, act := range acts {
		scope := act.Scope
		if exact[act.Pipeline] {
			scope = &call.Pipelines[act.Pipeline-1]
		}
		if !slices.Contains(scopes, *scope) {
			scopes = append(scopes, *scope)
		}
	}
	if len(scopes) > policy.MaxScopes || len(scopes) > 1 && !slices.ContainsFunc(scopes, policy.Scope.Lasting) {
		return whole, scopes
	}
	return scopes, nil
}

// underTrust returns Trust and the scopes for the acts that it leaves, or nothing if it covers none of them.
func underTrust(call *policy.Call, acts []*policy.Act) []policy.Scope {
	if !call.Guarded || call.Opaque || call.LeavesSandbox || call.Project == "" {
		return nil
	}
	left := slices.DeleteFunc(slices.Clone(acts), func(act *policy.Act) bool { return act.StaysInProject })
	others, _ := offer(call, left)
	if len(left) == len(acts) || len(left) > 0 && len(others) == 0 {
		return nil
	}
	return append([]policy.Scope{policy.Trust}, others...)
}

// highlight picks the act that a person should see first.
func highlight(a *policy.Assessment, acts []*policy.Act) {
	best := weight(-1)
	for _, act := range acts {
		// Among ordinary commands the last one wins, since the earlier ones usually prepare for it.
		if w := weightOf(act); w > best || w == ordinaryCommand && best == ordinaryCommand {
			a.Headline, a.Risk, a.Sensitive, best = cmp.Or(act.Whole, act.Text), act.Risk.Words(), "", w
			if w == sensitive {
				a.Sensitive = act.Sensitive[0].Kind.Words()
			}
		}
	}
}

// weight is how much an act matters to the person.
type weight int

const (
	needsNoCover weight = iota
	onlyReads
	setsUp
	editsFile
	ordinaryCommand
	readsFurther
	openEnded
	losesContent
	sensitive
	risky
)

func weightOf(a *policy.Act) weight {
	setsVariable := len(a.Words) == 0 && a.File == nil && a.HasUnknownWords
	changesShell := len(a.Words) > 0 && match.Listed("cd pushd source .", a.Words[0])
	switch {
	case a.Risk != "":
		return risky
	case len(a.Sensitive) > 0:
		return sensitive
	case a.Limits&policy.HasLoss != 0 && len(a.Words) > 0:
		return losesContent
	case a.ExactOnly && (setsVariable || changesShell):
		return setsUp
	case a.ExactOnly && a.Reads:
		return readsFurther
	case a.ExactOnly:
		return openEnded
	case a.Scope == nil:
		return needsNoCover
	case a.Scope.Kind == policy.ScopeRead:
		return onlyReads
	case a.Scope.Kind == policy.ScopeEdit:
		return editsFile
	}
	return ordinaryCommand
}
