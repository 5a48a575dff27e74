package approval

import (
	"cmp"
	"slices"
)

// Amendment is what a rule that was saved while a question was open demands of it.
// It replaces those parts of the Terms.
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

// DemandWith adds a newer rule's demand to those that the request has met, and reports whether that asks for more.
// A card that is in a channel stays in that one.
func (r *Request) DemandWith(newer Demand) (both Demand, isMore bool) {
	if seating := r.Quorum.Seating; seating != nil {
		both.Lists, both.Room = seating.Lists, seating.RoomName
	} else if len(r.Effect.Approvers) > 0 {
		both.Lists = [][]string{r.Effect.Approvers}
	}
	isMore = newer.Approvals > r.Quorum.Needed() || both.Room == "" && newer.Room != ""
	both.Approvals, both.Room = max(newer.Approvals, r.Quorum.Needed()), cmp.Or(both.Room, newer.Room)
	for _, list := range newer.Lists {
		isWithin := func(older []string) bool { return len(without(older, list)) == 0 }
		if !slices.ContainsFunc(both.Lists, isWithin) {
			both.Lists, isMore = append(slices.Clip(both.Lists), list), true
		}
	}
	return both, isMore
}

// Tighten holds a pending request to a demand from DemandWith, or cancels it if too few people could meet that.
// roster is as for Voters. Whoever has joined a group since the question was asked gets no vote by it.
func (r *Request) Tighten(demand Demand, rule Effect, people People, owner Ties, roster *Roster, now Instant) {
	owner.Person = r.Person
	quorum, err := people.Voters(demand, &r.Question, owner, roster)
	if before := r.Quorum.Seating; err == nil && before != nil && len(before.Lists) > 0 {
		quorum.keepSeats(func(seat Seat) bool { return slices.Contains(before.Seats, seat) })
	}
	if err != nil || len(people.Asked(quorum)) < quorum.Needed() {
		r.Cancel(TooFewApprovers, now)
		return
	}
	approvers, _ := inEvery(demand.Lists)
	r.Amend(Amendment{Quorum: quorum, Rule: rule.Rule, Reason: rule.Reason, Approvers: approvers})
	r.ApplyTeam(people, now)
}

// ApplyAmendment brings the Terms up to date. They are stored once, so a request that is read back needs this too.
func (r *Request) ApplyAmendment() {
	a := r.Amendment
	if a == nil {
		return
	}
	r.Quorum.People, r.Quorum.Approvals, r.Quorum.Seating = a.Quorum.People, a.Quorum.Approvals, a.Quorum.Seating
	r.Effect.Rule, r.Effect.Reason, r.Effect.Approvers = a.Rule, a.Reason, a.Approvers
	r.Effect.Scopes, r.Effect.Coverable, r.Effect.UnderTrust = nil, false, nil
	if r.Desk != DeskDenied && r.Effect.NeedsOthers(r.Quorum) {
		r.Desk = ""
	}
}

// NeedsOthers reports whether whoever sits at the desk is not enough: a rule names the approvers,
// or several must approve.
func (e *Effect) NeedsOthers(asked Quorum) bool {
	return len(e.Approvers) > 0 || asked.Needed() > 1 || asked.Seating != nil
}
