package policy

import (
	"cmp"
	"slices"
)

// Verdict is what the rules say of a question.
type Verdict int

// The verdicts. Under Ask a grant may still answer.
const (
	Ask Verdict = iota
	Allow
	Deny
)

// Query is a question as the rules see it.
type Query struct {
	Owner, Action string
	// Call is nil for ask and the five tools.
	Call *Call
}

// Assessment is the policy's verdict on a question, with the grant to offer.
type Assessment struct {
	Verdict Verdict
	// Rule names the rule that decided, or that demands the question. Reason is that rule's own.
	Rule, Reason string
	// Risk says why the call is risky, without any of the caller's text. It is empty if it is not.
	Risk string
	// Headline is the part of a command line that matters most, as typed.
	Headline string
	// Scopes are the grant on offer.
	Scopes []Scope
	// Coverable says that grants which together hold all Scopes answer the question.
	Coverable bool
	Approvers []string
	Approvals int

	unsure bool
}

// StopsGuard reports whether the guard steps in: for a risky act, an ask or deny rule, or rules that it could not read.
func (a *Assessment) StopsGuard() bool {
	return a.Verdict != Allow && (a.Risk != "" || a.Rule != "" || a.unsure)
}

// Assess judges a question by the rules, which may be nil.
func Assess(q Query, rules *Rules) Assessment {
	var a Assessment
	call := q.Call
	if call == nil {
		call = &Call{}
	}
	a.unsure = call.Unsure
	acts := make([]*Act, len(call.Acts))
	for i := range acts {
		acts[i] = &call.Acts[i]
	}
	a.highlight(acts)
	applicable := rules.applicable(q, call)
	if a.restrict(applicable, call); a.Rule != "" || q.Call == nil || call.Unsure {
		return a
	}
	if call.Plan {
		if call.Project != "" {
			a.Scopes = []Scope{editing}
		}
		return a
	}
	uncovered, allowedBy := allow(applicable, call)
	if allowedBy != nil && len(uncovered) == 0 {
		a.Verdict, a.Rule, a.Reason = Allow, allowedBy.name(), allowedBy.reason
		return a
	}
	if allowedBy != nil {
		// The question is about the rest of the line.
		a.highlight(uncovered)
	}
	if a.Risk == "" {
		a.Scopes = offer(call, uncovered)
		a.Coverable = len(a.Scopes) > 0
	}
	return a
}

// restrict applies the deny and ask rules. Their order decides only which one is named.
func (a *Assessment) restrict(rules []*rule, call *Call) {
	if len(rules) == 0 {
		return
	}
	programs := programStarts(call)
	var strictest *rule
	for _, r := range rules {
		if r.then == Allow {
			continue
		}
		act, certainty := r.catches(call, programs)
		if certainty == no {
			continue
		}
		denies := r.then == Deny && certainty == yes
		if denies || strictest == nil || r.approvals > strictest.approvals {
			strictest, a.Rule, a.Reason = r, r.name(), r.reason
			if act != nil && act.Text != "" && (denies || a.Risk == "") {
				a.Headline = act.Text
			}
		}
		if denies {
			a.Verdict, a.Approvers, a.Approvals = Deny, nil, 0
			return
		}
		a.Approvals = max(a.Approvals, r.approvals)
		if a.Approvers == nil {
			a.Approvers = slices.Clone(r.approvers)
		} else if r.approvers != nil {
			// Each rule must be satisfied, so only those whom all of them name may answer.
			a.Approvers = slices.DeleteFunc(a.Approvers, func(person string) bool { return !slices.Contains(r.approvers, person) })
		}
	}
	if a.Approvers != nil && len(a.Approvers) == 0 {
		a.Verdict, a.Approvers, a.Approvals = Deny, nil, 0
		a.Reason = "The rules that match name no approver in common. Ask about each part by itself."
	}
}

// allow returns the acts that no allow rule covers, and the first rule that covers one.
func allow(rules []*rule, call *Call) (uncovered []*Act, allowedBy *rule) {
	for i := range call.Acts {
		act := &call.Acts[i]
		if !act.needsCover() {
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

func covering(rules []*rule, call *Call, act *Act) *rule {
	for _, r := range rules {
		if r.then == Allow && !call.Opaque && r.covers(call, act) {
			return r
		}
	}
	return nil
}

// offer returns the scopes that together cover the acts.
func offer(call *Call, acts []*Act) []Scope {
	var whole, scopes []Scope
	if call.Exact.Key != "" {
		whole = []Scope{call.Exact}
	}
	exact := map[int]bool{}
	for _, act := range acts {
		exact[act.Pipeline] = exact[act.Pipeline] || act.Open
	}
	if call.Opaque || exact[0] {
		return whole
	}
	for _, act := range acts {
		scope := act.Scope
		if exact[act.Pipeline] {
			scope = &call.Pipelines[act.Pipeline-1]
		}
		if !slices.Contains(scopes, *scope) {
			if scopes = append(scopes, *scope); len(scopes) > maxScopes {
				return whole
			}
		}
	}
	if len(scopes) > 1 && !slices.ContainsFunc(scopes, Scope.Lasting) {
		return whole
	}
	return scopes
}

// highlight picks the act that a person should see first.
func (a *Assessment) highlight(acts []*Act) {
	best := weight(-1)
	for _, act := range acts {
		// Among ordinary commands the last one wins, since the earlier ones usually prepare for it.
		if w := act.weight(); w > best || w == ordinaryCommand && best == ordinaryCommand {
			a.Headline, a.Risk, best = act.Text, act.Risk.words(), w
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
	risky
)

func (a *Act) weight() weight {
	switch {
	case a.Risk != "":
		return risky
	case a.Open && (len(a.Words) == 0 && a.File == nil && a.Unclear || len(a.Words) > 0 && listed("cd pushd source .", a.Words[0])):
		return setsUp
	case a.Open && a.Reads:
		return readsFurther
	case a.Open:
		return openEnded
	case a.Scope == nil:
		return needsNoCover
	case a.Scope.Kind == ScopeRead:
		return onlyReads
	case a.Scope.Kind == ScopeEdit:
		return editsFile
	}
	return ordinaryCommand
}
