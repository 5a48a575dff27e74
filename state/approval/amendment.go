package approval

import "slices"

// Amendment is what a rule that was saved while a question was open demands of it. It replaces those parts of the Terms.
type Amendment struct {
	Quorum    Quorum   `json:"quorum,omitzero"`
	Rule      string   `json:"rule"`
	Reason    string   `json:"reason,omitzero"`
	Approvers []string `json:"approvers,omitempty"`
}

// Amend holds a pending request to a newer rule. No grant answers it from then on, and it offers none.
// ApplyTeam then drops the votes of those who are no longer asked.
func (r *Request) Amend(amendment Amendment) {
	r.Amendment, r.Granting = &amendment, ""
	r.Revision++
	r.ApplyAmendment()
}

// ApplyAmendment brings the Terms up to date. They are stored once, so a request that is read back needs this too.
func (r *Request) ApplyAmendment() {
	a := r.Amendment
	if a == nil {
		return
	}
	r.Quorum.People, r.Quorum.Approvals = a.Quorum.People, a.Quorum.Approvals
	r.Effect.Rule, r.Effect.Reason, r.Effect.Approvers = a.Rule, a.Reason, a.Approvers
	r.Effect.Scopes, r.Effect.Coverable, r.Effect.UnderTrust = nil, false, nil
	if r.Desk != DeskDenied && r.Effect.NeedsOthers(r.Quorum) {
		r.Desk = ""
	}
}

// NeedsOthers reports whether whoever sits at the desk is not enough: a rule names the approvers, or several must approve.
func (e *Effect) NeedsOthers(asked Quorum) bool { return len(e.Approvers) > 0 || asked.Needed() > 1 }

// Narrow gives the names that are in both lists. An empty list stands for everybody, so ok is false if none is left.
func Narrow(names, others []string) (both []string, ok bool) {
	switch {
	case len(names) == 0:
		return others, true
	case len(others) == 0:
		return names, true
	}
	both = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(others, name) })
	return both, len(both) > 0
}
