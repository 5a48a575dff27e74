package ledger

import (
	"errors"
	"slices"
	"strconv"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// MaxLatest is the most that Latest returns.
const MaxLatest = 20

var (
	errAskedAgain  = errors.New("a request is reserved or asked after it was asked")
	errNeverAsked  = errors.New("a status belongs to no question")
	errReopened    = errors.New("a finished request is pending again")
	errUnknownKind = errors.New("a record is of an unknown kind")
	errBadNumber   = errors.New("a terminal number is unreadable")
)

// index says where the current records are.
type index struct {
	table
	// questions lists the asked requests, oldest first.
	questions []row
	// latest is a ring, in which finished%MaxLatest is the next to be overwritten.
	latest   [MaxLatest]approval.ID
	finished int

	// changes lists every change to the team, oldest first.
	changes []place
	// grants holds those that have ended too.
	grants map[approval.ID]grantPlaces
	// current has the latest record for each key of the kinds in which only that counts.
	current    map[slot]place
	number     place
	lastNumber uint64
}

type slot struct {
	kind byte
	key  approval.ID
}

type grantPlaces struct{ made, uses, ended place }

func newIndex() *index {
	return &index{table: newTable(), grants: map[approval.ID]grantPlaces{}, current: map[slot]place{}}
}

func (x *index) add(offset int64, record journal.Record) error {
	at := placeOf(offset, record.Kind)
	switch record.Kind {
	case kindChange:
		x.changes = append(x.changes, at)
	case kindCaughtUp, kindHere, kindSession:
		x.current[slot{record.Kind, record.Key}] = at
		if string(record.Payload) == "null" {
			delete(x.current, slot{record.Kind, record.Key})
		}
	case kindGrant:
		x.grants[record.Key] = grantPlaces{made: at}
	case kindGrantUses:
		if grant, known := x.grants[record.Key]; known {
			x.grants[record.Key] = grantPlaces{grant.made, at, grant.ended}
		}
	case kindRevoked:
		if grant, known := x.grants[record.Key]; known {
			x.grants[record.Key] = grantPlaces{grant.made, grant.uses, at}
		}
	case kindNumber:
		number, err := strconv.ParseUint(string(record.Payload), 10, 64)
		if err != nil {
			return errBadNumber
		}
		if number > x.lastNumber {
			x.number, x.lastNumber = at, number
		}
	default:
		if !aboutRequest(record.Kind) {
			return errUnknownKind
		}
		return x.addToRequest(record.Key, at)
	}
	return nil
}

func (x *index) addToRequest(id approval.ID, at place) error {
	r := x.findOrAdd(id)
	e := x.at(r)
	wasFinished := e.finished()
	if err := e.advance(at); err != nil {
		return err
	}
	if at.kind() == kindAsked {
		x.questions = append(x.questions, r)
	}
	if e.finished() && !wasFinished && e.origin.kind() == kindAsked {
		x.latest[x.finished%MaxLatest] = id
		x.finished++
	}
	return nil
}

// advance takes a request's next record, unless it would take the request backwards.
func (e *entry) advance(at place) error {
	switch at.kind() {
	case kindReserved, kindAsked, kindMessage:
		if e.asked() {
			return errAskedAgain
		}
		e.origin = at
	default:
		if !e.asked() {
			return errNeverAsked
		}
		if e.finished() && at.kind() == kindPending {
			return errReopened
		}
		e.status = at
	}
	return nil
}

// admit checks records before they are written, since one that add refuses would stop every later start.
func (x *index) admit(records []journal.Record) error {
	touched := map[approval.ID]entry{}
	for _, record := range records {
		if !aboutRequest(record.Kind) {
			others := []byte{
				kindGrant, kindGrantUses, kindRevoked, kindChange, kindNumber, kindCaughtUp, kindHere, kindSession,
			}
			if !slices.Contains(others, record.Kind) {
				return errUnknownKind
			}
			continue
		}
		e, ok := touched[record.Key]
		if !ok {
			e, _ = x.lookup(record.Key)
		}
		if err := e.advance(placeOf(0, record.Kind)); err != nil {
			return err
		}
		touched[record.Key] = e
	}
	return nil
}

func (x *index) lookup(id approval.ID) (entry, bool) {
	r := x.find(id)
	if r == 0 {
		return entry{}, false
	}
	return *x.at(r), true
}

func aboutRequest(kind byte) bool {
	return kind == kindReserved || kind == kindAsked || kind == kindMessage || isStatus(kind)
}

func isStatus(kind byte) bool {
	return kind == kindPending || kind == kindFinished || kind == kindSettled
}
