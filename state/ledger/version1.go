package ledger

import (
	"bytes"
	"strconv"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// This is the only file that knows journal version 1, in which Telegram was the one chat and one person answered.

const version1Chat = "telegram"

// upgrade closes a journal of version 1, and atomically replaces it with the same history in the current version.
// A request keeps only its latest status.
// It is written where the first outcome was, so requests still end in the same order.
func (x *index) upgrade(file *journal.Journal) error {
	ahead, written := file.Buffered(), make([]bool, x.last+1)
	return file.Rewrite(func(offset int64, record *journal.Record) (keep bool, err error) {
		if !isStatus(record.Kind) {
			*record, err = fromVersion1(*record)
			return true, explain(file.Reader, offset, err)
		}
		r := x.find(record.Key)
		latest := x.at(r).status
		if written[r] || record.Kind == kindPending && offset != latest.offset() {
			return false, nil
		}
		written[r], record.Kind = true, latest.kind()
		record.Payload, err = readPayload(ahead, latest, record.Key)
		return true, err
	}, nil)
}

// fromVersion1 gives the record that says the same in the current version.
func fromVersion1(record journal.Record) (journal.Record, error) {
	switch {
	// Without a grant, a question is the same in both versions.
	case record.Kind == kindAsked && bytes.Contains(record.Payload, []byte(`"grant":`)):
		return convert(record, version1Asked.current)
	case isStatus(record.Kind):
		return convert(record, version1Status.current)
	case record.Kind == kindChange:
		return convert(record, version1Pairing.current)
	case record.Kind == kindCaughtUp:
		latest := CatchUp{Channel: version1Chat}
		err := unmarshalStrictly(record.Payload, &latest.At)
		return CaughtUp(latest), err
	default:
		return record, nil
	}
}

func convert[Old, New any](record journal.Record, current func(Old) New) (journal.Record, error) {
	var old Old
	if err := unmarshalStrictly(record.Payload, &old); err != nil {
		return record, err
	}
	return encode(record.Kind, record.Key, current(old)), nil
}

type version1Asked struct {
	approval.Reservation
	Origin          approval.Origin       `json:"origin"`
	ClientRequestID string                `json:"client_request_id"`
	Action          string                `json:"action"`
	Context         string                `json:"context"`
	Details         string                `json:"details"`
	Format          approval.Format       `json:"format"`
	Choices         []string              `json:"choices"`
	LifetimeMillis  int64                 `json:"lifetime_ms"`
	Grant           *approval.FormerOffer `json:"grant"`
	CreatedAt       approval.Instant      `json:"created_at"`
	ExpiresAt       approval.Instant      `json:"expires_at"`
}

// current leaves the text unmasked.
// A masked text needs a digest for replay, and its key, the capability, was never stored.
func (old version1Asked) current() askedPayload {
	asked := &approval.Asked{CreatedAt: old.CreatedAt, ExpiresAt: old.ExpiresAt}
	asked.Question = approval.Question{
		Origin: old.Origin, ClientRequestID: old.ClientRequestID, Action: old.Action, Context: old.Context,
		Details: old.Details, Format: old.Format, Choices: old.Choices, LifetimeMillis: old.LifetimeMillis,
	}
	asked.Effect.FormerOffer = old.Grant
	return askedPayload{&old.Reservation, asked}
}

type version1Status struct {
	Outcome *struct {
		Resolution approval.Resolution `json:"resolution"`
		DecisionID string              `json:"decision_id"`
		At         approval.Instant    `json:"at"`
		By         approval.Decider    `json:"by"`
		Text       string              `json:"text"`
		Picked     bool                `json:"picked"`
		Granted    bool                `json:"granted"`
	} `json:"outcome"`
	Delivery approval.DeliveryState `json:"delivery"`
	Cards    []struct {
		Bot     int64 `json:"bot"`
		User    int64 `json:"user"`
		Message int   `json:"message"`
		Closed  bool  `json:"closed"`
	} `json:"cards"`
	Refusal string `json:"refusal"`
	Number  uint64 `json:"number"`
	Started bool   `json:"started"`
}

func (old version1Status) current() *approval.Status {
	status := &approval.Status{Delivery: old.Delivery, Number: old.Number, Started: old.Started}
	for _, card := range old.Cards {
		to := approval.Recipient{
			Channel: version1Chat, Bot: strconv.FormatInt(card.Bot, 10), Account: strconv.FormatInt(card.User, 10),
		}
		status.Posts = append(status.Posts, approval.Post{
			Address: approval.Address{Recipient: to, Message: strconv.Itoa(card.Message)}, Closed: card.Closed,
		})
	}
	if old.Refusal != "" {
		status.Refusals = []approval.Refusal{
			{Recipient: approval.Recipient{Channel: version1Chat}, Reason: old.Refusal},
		}
	}
	outcome := old.Outcome
	if outcome == nil {
		return status
	}
	status.Outcome = &approval.Outcome{
		Resolution: outcome.Resolution, DecisionID: outcome.DecisionID, At: outcome.At, By: outcome.By,
		Text: outcome.Text, Picked: outcome.Picked,
	}
	if outcome.Granted {
		status.Outcome.Granted = approval.ForAnHour
	}
	if outcome.By != "" && outcome.By != approval.ByGrant {
		status.Votes = []approval.Vote{{
			Person: approval.DefaultPerson, Channel: string(outcome.By), Answer: verbOf(status.Outcome), At: outcome.At,
		}}
	}
	return status
}

func verbOf(outcome *approval.Outcome) approval.Verb {
	switch {
	case outcome.Resolution == approval.Approved:
		return approval.Approve
	case outcome.Resolution == approval.Rejected:
		return approval.Reject
	case outcome.Picked:
		return approval.Choose
	default:
		return approval.Respond
	}
}

// version1Pairing is the one paired user and the open code. Each such record replaced the one before it.
type version1Pairing struct {
	User          int64            `json:"user"`
	CodeDigest    string           `json:"code_sha256"`
	CodeExpiresAt approval.Instant `json:"code_expires_at"`
}

func (old version1Pairing) current() approval.Change {
	change := approval.Change{Reset: true}
	if old.CodeDigest != "" {
		change.Invite = &approval.Invitation{
			Person: approval.DefaultPerson, CodeDigest: old.CodeDigest, ExpiresAt: old.CodeExpiresAt,
		}
	}
	if old.User != 0 {
		change.Join = &approval.Joining{
			Person:  approval.DefaultPerson,
			Account: approval.Account{Channel: version1Chat, ID: strconv.FormatInt(old.User, 10)},
		}
	}
	return change
}
