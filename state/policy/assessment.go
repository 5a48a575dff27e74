package policy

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
	// Sensitive says the same of a call that is not risky, but sensitive.
	Sensitive string
	// Headline is the part of a command line that matters most, as typed.
	Headline string
	// Scopes are the grant on offer.
	Scopes []Scope
	// Coverable says that grants which together hold all Scopes answer the question.
	Coverable bool
	// Parts are other scopes that answer it, but are too many to offer.
	Parts []Scope
	// UnderTrust is another way to answer it: Trust, and then the scopes for what that leaves.
	UnderTrust []Scope
	Approvers  []string
	// AlsoAmong holds further rules' approvers where a group is named. A voter must be in each of those lists too.
	AlsoAmong [][]string
	Approvals int
	// Channel is the shared channel that gets the card.
	Channel string
	// RulesUnreadable repeats that of the call.
	RulesUnreadable bool
}

// StopsGuard reports whether the guard steps in: for a risky or sensitive act, an ask or deny rule, or rules
// that it could not read.
func (a *Assessment) StopsGuard() bool {
	return a.Verdict != Allow && (a.Risk != "" || a.Sensitive != "" || a.Rule != "" || a.RulesUnreadable)
}

// NeedsOthers reports whether a rule wants more than whoever sits at the desk.
func (a *Assessment) NeedsOthers() bool {
	return len(a.Approvers) > 0 || a.Approvals > 1 || a.Channel != ""
}
