package approval

import (
	"slices"

	"proceed-mcp/state/fault"
)

// Status is everything about a request that changes after it is asked.
type Status struct {
	Outcome  *Outcome      `json:"outcome,omitzero"`
	Delivery DeliveryState `json:"delivery,omitzero"`
	Cards    []Card        `json:"cards,omitempty"`
	// Refusal is why Telegram would not take the question.
	Refusal string `json:"refusal,omitzero"`
	// Number is what the terminal calls the request; 0 if it never showed there.
	Number uint64 `json:"number,omitzero"`
	// Started marks an approval that was spent on a run.
	Started bool `json:"started,omitzero"`
}

// Equal reports whether no rule has changed anything between two snapshots of one request.
func (s *Status) Equal(other *Status) bool {
	return s.Outcome == other.Outcome && s.Delivery == other.Delivery && s.Refusal == other.Refusal &&
		s.Number == other.Number && s.Started == other.Started && slices.Equal(s.Cards, other.Cards)
}

// DeliveryState is how far an outcome got on its way to the caller.
type DeliveryState string

// The first two are never stored: they describe a pending request and a live call.
const (
	DeliveryNotApplicable DeliveryState = "not_applicable"
	DeliveryPending       DeliveryState = "pending"
	DeliveryUnavailable   DeliveryState = "unavailable"
	DeliveryBlocked       DeliveryState = "blocked"
	DeliveryReturned      DeliveryState = "returned"
	DeliveryConfirmed     DeliveryState = "confirmed"
)

// Delivered reports whether some call has received the outcome.
func (s *Status) Delivered() bool {
	return s.Delivery == DeliveryReturned || s.Delivery == DeliveryConfirmed
}

// HandOver notes whether a waiting call received the outcome. A failure never undoes a success.
func (r *Request) HandOver(received bool) {
	switch {
	case r.Outcome == nil || r.Delivered():
	case received:
		r.Delivery = DeliveryReturned
	default:
		r.Delivery = DeliveryBlocked
	}
}

// Acknowledge records that the caller has the outcome with this id.
func (r *Request) Acknowledge(decisionID string) error {
	if r.Outcome == nil {
		return fault.New(fault.DecisionMismatch, "the request is still pending, so there is no decision to acknowledge; wait for it with request_approval")
	}
	if r.Outcome.DecisionID != decisionID {
		return fault.New(fault.DecisionMismatch, "decision_id is not this request's decision; read it with get_approval")
	}
	r.Delivery = DeliveryConfirmed
	return nil
}

// Start spends an approval on one run, and reports whether this call is the one that spent it.
func (r *Request) Start(now Instant) bool {
	if r.Resolution() != Approved || r.Started || now >= r.ExpiresAt {
		return false
	}
	r.Started = true
	return true
}
