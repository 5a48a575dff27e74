package ledger

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// Recovered is what a broker needs to carry on.
type Recovered struct {
	// Live holds the requests that are asked and not settled, oldest first.
	Live []*approval.Request
	// Reserved holds the requests that were never asked, lapsed ones too.
	Reserved []*approval.Request
	Team     approval.Team
	// Events holds the changes to owners and rules, oldest first.
	Events []approval.Event
	// Grants holds those that were not revoked, oldest first. Some may have lapsed.
	Grants []approval.Grant
	// LastNumber is the highest ever given to Numbered.
	LastNumber uint64
	// CaughtUp has the latest entry of each chat.
	CaughtUp []CatchUp
	// Here names the people who have sent /here.
	Here     []string
	Sessions []approval.SessionRecord
	// SetAside is a notice about a torn last write, or empty.
	SetAside string
}

// recover fills the index from a journal.
func (x *index) recover(file *journal.Reader) (journal.Tail, Recovered, error) {
	tail, err := file.Scan(func(offset int64, record journal.Record) error {
		return explainRefusal(file, offset, x.add(offset, record))
	})
	if err != nil {
		return tail, Recovered{}, err
	}
	found := Recovered{LastNumber: x.lastNumber}
	err = cmp.Or(
		x.recoverRequests(file, &found),
		x.recoverTeam(file, &found),
		x.recoverGrants(file, &found),
		recoverCurrent(x, file, kindCaughtUp, &found.CaughtUp),
		recoverCurrent(x, file, kindHere, &found.Here),
		recoverCurrent(x, file, kindSession, &found.Sessions),
	)
	return tail, found, err
}

// explainRefusal turns the index's refusal of a record into an error for the person.
func explainRefusal(file *journal.Reader, offset int64, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errUnknownKind):
		return file.Newer(offset, err.Error())
	default:
		return file.Damaged(offset, err.Error())
	}
}

func (x *index) recoverRequests(file *journal.Reader, found *Recovered) error {
	for r := row(1); r <= x.last; r++ {
		e := x.at(r)
		if e.status.kind() == kindSettled {
			continue
		}
		request, _, err := load(file, *e)
		if err != nil {
			return err
		}
		if e.asked() {
			found.Live = append(found.Live, request)
		} else {
			found.Reserved = append(found.Reserved, request)
		}
	}
	slices.SortStableFunc(found.Live, func(a, b *approval.Request) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
	return nil
}

// recoverTeam also tells each live request who has been removed since it was asked.
func (x *index) recoverTeam(file *journal.Reader, found *Recovered) error {
	changes, err := x.readChanges(file)
	peopleAfter := make([]approval.People, len(changes))
	for i, change := range changes {
		found.Team = found.Team.Apply(change)
		peopleAfter[i] = found.Team.People
		if change.Event != nil && change.Event.Kind != approval.EventPruned {
			found.Events = append(found.Events, *change.Event)
		}
	}
	for _, request := range found.Live {
		e, _ := x.lookup(request.ID)
		for i := len(changes) - 1; i >= 0 && x.changes[i] > e.origin; i-- {
			request.Quorum.NoteRemovals(peopleAfter[i])
		}
	}
	return err
}

func (x *index) readChanges(file *journal.Reader) ([]approval.Change, error) {
	changes := make([]approval.Change, len(x.changes))
	for i, at := range x.changes {
		if _, err := decode(file, at, approval.ID{}, &changes[i]); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (x *index) recoverGrants(file *journal.Reader, found *Recovered) error {
	byAge := func(a, b approval.ID) int { return cmp.Compare(x.grants[a].made, x.grants[b].made) }
	for _, id := range slices.SortedFunc(maps.Keys(x.grants), byAge) {
		if x.grants[id].ended != nowhere {
			continue
		}
		var grant approval.Grant
		if _, err := decode(file, x.grants[id].made, id, &grant); err != nil {
			return err
		}
		if _, err := decode(file, x.grants[id].uses, id, &grant.Uses); err != nil {
			return err
		}
		found.Grants = append(found.Grants, grant)
	}
	return nil
}

// recoverCurrent reads the latest record for each key of one kind.
func recoverCurrent[T any](x *index, file *journal.Reader, kind byte, found *[]T) error {
	for slot, at := range x.current {
		if slot.kind != kind {
			continue
		}
		var latest T
		if _, err := decode(file, at, slot.key, &latest); err != nil {
			return err
		}
		*found = append(*found, latest)
	}
	return nil
}
