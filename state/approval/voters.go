package approval

import (
	"cmp"
	"slices"
	"strings"

	"proceed-mcp/state/fault"
)

// Ties are an owner's ties to people.
type Ties struct {
	// Person is who the owner acts for. They get its questions, unless others are named, and its finished turns.
	Person string `json:"person,omitzero"`
	// Approvers get its questions, unless a rule names others.
	Approvers []string `json:"approvers,omitempty"`
}

// Names lists everybody in them once.
func (t Ties) Names() []string {
	if t.Person == "" || slices.Contains(t.Approvers, t.Person) {
		return slices.Clone(t.Approvers)
	}
	return append([]string{t.Person}, t.Approvers...)
}

// Describe is empty for no ties.
func (t Ties) Describe() string {
	var parts []string
	if t.Person != "" {
		parts = append(parts, "acts for "+t.Person)
	}
	if len(t.Approvers) > 0 {
		parts = append(parts, "asks "+strings.Join(t.Approvers, ", "))
	}
	return strings.Join(parts, "; ")
}

// TurnsGoTo names who gets an owner's finished turns, whose reply is its agent's next instruction.
// In a team, that is nobody until the owner has a person.
func (p People) TurnsGoTo(owner Ties) string {
	switch {
	case owner.Person != "" && p.Has(owner.Person):
		return owner.Person
	case owner.Person == "" && len(p) <= 1:
		return p.First()
	default:
		return ""
	}
}

// SetRequester takes a caller's, if it names one. An empty name, as from a variable that is not set,
// would leave them their vote.
func (q *Question) SetRequester(given *string) error {
	if given == nil {
		return nil
	}
	q.Requester = strings.TrimSpace(*given)
	if q.Requester == "" {
		return fault.New(fault.InvalidArgument, "the requester is empty; name somebody, or leave it out")
	}
	return nil
}

// RequestedBy names who is behind a question, or is empty.
func (a *Asked) RequestedBy() string { return cmp.Or(a.Person, a.Requester) }

// Voters settles who is asked. roster is nil unless the demand needs one.
// A requester is left out where several must approve.
// A caller may name one beside the owner's, and so only removes voters.
func (p People) Voters(demand Demand, q *Question, owner Ties, roster *Roster) (Quorum, error) {
	needed := max(demand.Approvals, q.Approvals, 1)
	// A script acts on a choice, which one person makes. An agent's own question leads to no act.
	if needed > 1 && len(q.Choices) > 0 && q.Origin != FromHook {
		return Quorum{}, fault.New(fault.InvalidArgument,
			"a rule needs %d approvals for this, and a choice approves nothing; ask without choices", needed)
	}
	caller := Quorum{People: q.Approvers, Approvals: needed}
	if owner.Person != "" && needed == 1 && len(demand.Lists)+len(q.Approvers)+len(owner.Approvers) == 0 {
		owner.Approvers = []string{owner.Person}
	}
	requesters := slices.DeleteFunc([]string{owner.Person, q.Requester}, func(name string) bool { return name == "" })
	if roster != nil {
		return p.seatedVoters(demand, caller, owner, requesters, roster)
	}
	named, ok := inEvery(demand.Lists)
	if !ok {
		return Quorum{}, fault.New(fault.InvalidArgument, "the rules name no approver in common")
	}
	quorum, err := p.Quorum(Quorum{People: named}, caller, owner.Approvers)
	if err != nil || needed == 1 {
		return quorum, err
	}
	// A mistyped name would leave its bearer their vote.
	if q.Requester != "" && !p.Has(q.Requester) {
		return Quorum{}, fault.New(fault.InvalidArgument,
			"the requester %s is not paired, so their vote cannot be left out; "+
				"proceed-mcp people lists those who are", q.Requester)
	}
	quorum.People = without(quorum.People, requesters)
	return quorum, quorum.checkEnough("", requesters)
}

func (p People) seatedVoters(
	demand Demand, caller Quorum, owner Ties, requesters []string, roster *Roster,
) (Quorum, error) {
	seating := &Seating{
		Chat: roster.Chat, Room: roster.Room, RoomName: demand.Room, Lists: demand.Lists, Seats: roster.seat(p),
	}
	voters, err := p.seatedCandidates(seating, caller, owner, roster)
	if err != nil {
		return Quorum{}, err
	}
	quorum := Quorum{Seating: seating}
	if caller.Needed() > 1 {
		quorum.Approvals = caller.Needed()
	}
	for _, requester := range requesters {
		name, err := roster.findRequester(requester, seating)
		if err != nil {
			return Quorum{}, err
		}
		if quorum.Needed() > 1 {
			voters = without(voters, []string{name})
		}
	}
	quorum.keepSeats(func(seat Seat) bool { return slices.Contains(voters, seat.Person) })
	return quorum, quorum.checkEnough(roster.Title, requesters)
}

// seatedCandidates lists those whom the rules and the caller name, or else whoever is asked by default.
func (p People) seatedCandidates(seating *Seating, caller Quorum, owner Ties, roster *Roster) ([]string, error) {
	if len(seating.Lists) == 0 {
		quorum, err := p.Quorum(Quorum{}, caller, owner.Approvers)
		return p.Asked(quorum), err
	}
	var lists [][]string
	for _, list := range seating.Lists {
		lists = append(lists, roster.expand(list, seating))
	}
	if len(caller.People) > 0 {
		lists = append(lists, caller.People)
	}
	voters, _ := inEvery(lists)
	return voters, p.checkNarrowing(caller, owner.Approvers)
}

// keepSeats drops the other seats of a seated quorum, and with them their people.
func (q *Quorum) keepSeats(keep func(Seat) bool) {
	seating := *q.Seating
	seating.Seats, q.People = nil, nil
	for _, seat := range q.Seating.Seats {
		if !keep(seat) {
			continue
		}
		seating.Seats = append(seating.Seats, seat)
		if !slices.Contains(q.People, seat.Person) {
			q.People = append(q.People, seat.Person)
		}
	}
	q.Seating = &seating
}

// checkEnough names the chat whose accounts count, if it is only one's.
func (q Quorum) checkEnough(chat string, requesters []string) error {
	if len(q.People) >= q.Needed() {
		return nil
	}
	var conditions []string
	if chat != "" {
		conditions = append(conditions, "only "+chat+" accounts count")
	}
	if len(requesters) > 0 && q.Needed() > 1 {
		conditions = append(conditions,
			"its requester "+strings.Join(slices.Compact(requesters), " or ")+" cannot approve")
	}
	return fault.New(fault.InvalidArgument, "this needs %d of its approvers, but %s, which leaves %s; "+
		"a person must add approvers",
		q.Needed(), strings.Join(conditions, " and "), cmp.Or(strings.Join(q.People, ", "), "nobody"))
}

// inEvery gives the names that are in all the lists. ok is false if there are lists, and no such name.
func inEvery(lists [][]string) (names []string, ok bool) {
	if len(lists) == 0 {
		return nil, true
	}
	names = slices.DeleteFunc(slices.Clone(lists[0]), func(name string) bool {
		return slices.ContainsFunc(lists, func(list []string) bool { return !slices.Contains(list, name) })
	})
	return names, len(names) > 0
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
