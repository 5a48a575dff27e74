package approval

import (
	"slices"
	"strings"

	"proceed-mcp/state/fault"
)

// Quorum says who may answer a question, and how many of them must approve.
// The zero value is one approval from the first person, whoever that is at the time.
type Quorum struct {
	People    []string `json:"people,omitempty"`
	Approvals int      `json:"approvals,omitzero"`
	// Seating is set where a rule names a channel or a group. People then lists its seats' people.
	Seating *Seating `json:"seating,omitzero"`
	// Removed lists those of People who have been removed since the question was asked. Whoever gets such a name later
	// is somebody else. It is not stored, since the order of the journal's records tells it.
	Removed []string `json:"-"`
}

// NoteRemovals adds to Removed the names that nobody has now.
func (q *Quorum) NoteRemovals(people People) {
	for _, name := range q.People {
		if !people.Has(name) && !isGuest(name) && !slices.Contains(q.Removed, name) {
			q.Removed = append(slices.Clip(q.Removed), name)
		}
	}
}

// Needed is the number of different people who must approve.
func (q Quorum) Needed() int { return max(q.Approvals, 1) }

// IsIn reports whether the question's card is in this shared channel.
func (q Quorum) IsIn(room string) bool {
	return room != "" && q.Seating != nil && q.Seating.Room == room
}

// Asked lists the quorum's people who have not been removed since.
func (p People) Asked(q Quorum) []string {
	if len(q.People) == 0 && q.Seating == nil {
		return []string{p.First()}
	}
	return slices.DeleteFunc(slices.Clone(q.People), func(name string) bool {
		return !p.Has(name) && !isGuest(name) || slices.Contains(q.Removed, name)
	})
}

// Asks reports whether a person may see and answer a question.
func (p People) Asks(q Quorum, name string) bool { return slices.Contains(p.Asked(q), name) }

// counts reports whether a vote is from somebody who is asked, and from an account that may give it.
func (p People) counts(q Quorum, vote Vote) bool {
	return p.Asks(q, vote.Person) && (q.Seating == nil || q.Seating.Holder(vote.Channel, vote.Account) == vote.Person)
}

// checkNarrowing refuses a caller's list that names a stranger, or somebody outside the owner's.
func (p People) checkNarrowing(caller Quorum, owners []string) error {
	for _, name := range caller.People {
		if !p.Has(name) {
			return fault.New(fault.InvalidArgument,
				"nobody called %s is paired; proceed-mcp people lists those who are", name)
		}
		if len(owners) > 0 && !slices.Contains(owners, name) {
			return fault.New(fault.InvalidArgument,
				"%s is not among this owner's approvers (%s); a caller can only narrow that list",
				name, strings.Join(owners, ", "))
		}
	}
	return nil
}

// Quorum settles who of the paired people is asked: the rule's people, else the owner's, else the first person.
// A caller can narrow either list.
func (p People) Quorum(rule, caller Quorum, owners []string) (Quorum, error) {
	if err := p.checkNarrowing(caller, owners); err != nil {
		return Quorum{}, err
	}
	needed := max(rule.Needed(), caller.Needed())
	namesNobody := func(list []string) bool { return len(list) == 0 }
	named, ok := inEvery(slices.DeleteFunc([][]string{rule.People, caller.People}, namesNobody))
	switch {
	case !ok:
		return Quorum{}, fault.New(fault.InvalidArgument,
			"a rule lets only %s answer this; a caller can only narrow that list", strings.Join(rule.People, " or "))
	case len(named) > 0:
	case len(owners) > 0:
		named = owners
	case needed > 1:
		named = p.Names()
	case len(p) > 1:
		named = []string{p.First()}
	default:
		return Quorum{}, nil
	}
	q := Quorum{People: slices.DeleteFunc(p.Names(), func(name string) bool { return !slices.Contains(named, name) })}
	if needed > 1 {
		q.Approvals = needed
	}
	if len(q.People) == 0 && len(named) > 0 && needed == 1 {
		return Quorum{}, fault.New(fault.InvalidArgument,
			"this is for %s, and nobody of that name is paired; "+
				"a person must pair them with proceed-mcp pair --name, or correct the names",
			strings.Join(named, " or "))
	}
	if len(q.People) < needed {
		return Quorum{}, fault.New(fault.InvalidArgument,
			"this needs approval from %d of %s, but only %d of them can answer; "+
				"a person must pair more people with proceed-mcp pair --name, or correct the names",
			needed, strings.Join(named, ", "), len(q.People))
	}
	return q, nil
}

// QuorumForChange is who must agree before a person or an account joins, or the person called leaving is removed.
// That person has no vote where enough others are left: a stolen account could otherwise refuse its own removal.
func (p People) QuorumForChange(leaving string) Quorum {
	const most = 2
	voters := p.Names()
	if len(p) > most {
		voters = slices.DeleteFunc(voters, func(name string) bool { return name == leaving })
	}
	return Quorum{People: voters, Approvals: min(len(p), most)}
}
