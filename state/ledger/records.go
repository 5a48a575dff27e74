package ledger

import (
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// The kinds of record. A status has three, so that the index needs no JSON.
const (
	kindReserved = 'R'
	kindAsked    = 'A'
	kindPending  = 'P' // a status with no outcome
	kindFinished = 'F' // a status with an outcome, and a card left to edit
	kindSettled  = 'S' // a status with an outcome, and nothing left to do
	kindPairing  = 'U'
	kindNumber   = 'N'
	kindPolled   = 'T'
)

type askedPayload struct {
	*approval.Reservation
	*approval.Asked
}

// Reserved records a request that has no question yet.
func Reserved(r *approval.Request) journal.Record { return encode(kindReserved, r.ID, &r.Reservation) }

// Asked records a request's identity and question. A request has one such record.
func Asked(r *approval.Request) journal.Record {
	return encode(kindAsked, r.ID, askedPayload{&r.Reservation, &r.Asked})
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

// Paired records the whole pairing.
func Paired(pairing approval.Pairing) journal.Record {
	return encode(kindPairing, approval.ID{}, pairing)
}

// Numbered records that the terminal has used a number.
func Numbered(number uint64) journal.Record {
	return journal.Record{Kind: kindNumber, Payload: strconv.AppendUint(nil, number, 10)}
}

// Polled records when Telegram last answered a poll.
func Polled(at approval.Instant) journal.Record { return encode(kindPolled, approval.ID{}, at) }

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
	if at == nowhere {
		return 0, nil
	}
	record, err := file.Read(at.offset())
	if err != nil {
		return 0, err
	}
	// The parser's own error is left out, since it can quote the request.
	if record.Kind != at.kind() || record.Key != id || json.Unmarshal(record.Payload, value) != nil {
		return 0, file.Damaged(at.offset(), "a record does not hold what its header says")
	}
	return len(record.Payload), nil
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
	return r, originSize + statusSize, nil
}
