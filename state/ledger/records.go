package ledger

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// The kinds of record. They tell a message from a question, and how far a status is, so that the index parses no JSON.
const (
	kindReserved = 'R'
	kindAsked    = 'A'
	kindMessage  = 'M' // like kindAsked, for a request that asks for no approval
	kindPending  = 'P' // a status with no outcome
	kindFinished = 'F' // a status with an outcome, and something left to do
	kindSettled  = 'S' // a status with an outcome, and nothing left to do

	kindGrant     = 'G'
	kindGrantUses = 'C'
	kindRevoked   = 'X'

	kindChange = 'U'
	kindNumber = 'N'

	// Of these, only the latest record with each key counts. One that holds null ends its key.
	kindCaughtUp = 'T'
	kindHere     = 'H'
	kindSession  = 'W'
)

type askedPayload struct {
	*approval.Reservation
	*approval.Asked
}

// Reserved records a request that has no question yet.
func Reserved(r *approval.Request) journal.Record { return encode(kindReserved, r.ID, &r.Reservation) }

// Asked records a request's identity and question. A request has one such record.
func Asked(r *approval.Request) journal.Record {
	kind := byte(kindAsked)
	if r.Origin.IsMessage() {
		kind = kindMessage
	}
	return encode(kind, r.ID, askedPayload{&r.Reservation, &r.Asked})
}

// Updated records an asked request's whole status.
func Updated(r *approval.Request) journal.Record {
	switch {
	case r.Settled():
		return encode(kindSettled, r.ID, &r.Status)
	case r.Outcome != nil:
		return encode(kindFinished, r.ID, &r.Status)
	default:
		return encode(kindPending, r.ID, &r.Status)
	}
}

// WithoutSuperseded drops each status that a later one in the same batch replaces.
// A batch is all or nothing, so none is missed.
func WithoutSuperseded(batch []journal.Record) []journal.Record {
	later := map[approval.ID]bool{}
	kept := len(batch)
	for _, record := range slices.Backward(batch) {
		if isStatus(record.Kind) {
			if later[record.Key] {
				continue
			}
			later[record.Key] = true
		}
		kept--
		batch[kept] = record
	}
	return batch[kept:]
}

// Granted records a new grant.
func Granted(grant approval.Grant) journal.Record { return encode(kindGrant, grant.ID, grant) }

// GrantUsed records how often a grant has been used in all.
func GrantUsed(id approval.ID, uses int) journal.Record { return encode(kindGrantUses, id, uses) }

// Revoked records the end of a grant.
func Revoked(id approval.ID, at approval.Instant) journal.Record { return encode(kindRevoked, id, at) }

// Changed records one change to the team.
func Changed(change approval.Change) journal.Record { return encode(kindChange, approval.ID{}, change) }

// Numbered records that a console has used a number.
func Numbered(number uint64) journal.Record {
	return journal.Record{Kind: kindNumber, Payload: strconv.AppendUint(nil, number, 10)}
}

// CatchUp is a time at which the broker had handled all that a chat held for it.
type CatchUp struct {
	Channel string           `json:"channel"`
	At      approval.Instant `json:"at"`
}

// CaughtUp records a chat's latest CatchUp.
func CaughtUp(latest CatchUp) journal.Record {
	var key approval.ID
	copy(key[:], latest.Channel)
	return encode(kindCaughtUp, key, latest)
}

// Here records whether a person has sent /here.
func Here(person string, held bool) journal.Record {
	key := sha256.Sum256([]byte(person))
	if !held {
		return encode(kindHere, approval.ID(key[:]), nil)
	}
	return encode(kindHere, approval.ID(key[:]), person)
}

// Session records all of an agent's session.
func Session(session *approval.SessionRecord) journal.Record {
	return encode(kindSession, approval.SessionID(session.Owner, session.Session), session)
}

// SessionEnded records that a session is forgotten.
func SessionEnded(id approval.ID) journal.Record { return encode(kindSession, id, nil) }

func encode(kind byte, id approval.ID, value any) journal.Record {
	// Stray bytes become U+FFFD: a payload must be UTF-8, and must not be able to stop the broker.
	payload, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // only a type that JSON cannot hold gets here
	}
	return journal.Record{Kind: kind, Key: id, Payload: payload}
}

// decode reads the record at a place into value, and returns its size. It leaves value alone if there is none.
func decode(file *journal.Reader, at place, id approval.ID, value any) (int, error) {
	payload, err := readPayload(file, at, id)
	if err != nil || at == nowhere {
		return 0, err
	}
	return len(payload), explain(file, at.offset(), unmarshalStrictly(payload, value))
}

const mismatch = "a record does not hold what its header says"

// readPayload gives a record of any version as the current version has it.
func readPayload(file *journal.Reader, at place, id approval.ID) ([]byte, error) {
	if at == nowhere {
		return nil, nil
	}
	record, err := file.Read(at.offset())
	if err != nil {
		return nil, err
	}
	if record.Kind != at.kind() || record.Key != id {
		return nil, file.Damaged(at.offset(), mismatch)
	}
	if file.Version() < journal.Version {
		record, err = fromVersion1(record)
	}
	return record.Payload, explain(file, at.offset(), err)
}

// unmarshalStrictly refuses a field that it does not know, which might have demanded more than this program checks.
func unmarshalStrictly(payload []byte, value any) error {
	return json.Unmarshal(payload, value, json.RejectUnknownMembers(true))
}

// explain turns a failure to decode into an error for the person.
// It leaves the parser's own error out, since it can quote the request.
func explain(file *journal.Reader, offset int64, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, json.ErrUnknownName):
		return file.Newer(offset, "a record has a field that this program does not know")
	default:
		return file.Damaged(offset, mismatch)
	}
}

// load rebuilds a request from its records, and returns their size.
func load(file *journal.Reader, e entry) (*approval.Request, int, error) {
	r := &approval.Request{ID: e.id}
	originSize, err := decode(file, e.origin, e.id, &askedPayload{&r.Reservation, &r.Asked})
	if err != nil {
		return nil, 0, err
	}
	statusSize, err := decode(file, e.status, e.id, &r.Status)
	if err != nil {
		return nil, 0, err
	}
	r.ApplyAmendment()
	return r, originSize + statusSize, nil
}
