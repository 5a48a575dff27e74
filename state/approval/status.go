package approval

import (
	"reflect"

	"proceed-mcp/state/fault"
)

// Status is everything about a request that changes after it is asked.
type Status struct {
	Outcome  *Outcome      `json:"outcome,omitzero"`
	Delivery DeliveryState `json:"delivery,omitzero"`
	Votes    []Vote        `json:"votes,omitempty"`
	// Granting is the grant that the latest vote asks for, while its approval has not taken effect.
	Granting  GrantSpan  `json:"granting,omitzero"`
	Amendment *Amendment `json:"amendment,omitzero"`
	// Revision counts the changes to the votes and terms while the request was pending,
	// so that each post can tell if it is behind.
	Revision int       `json:"revision,omitzero"`
	Posts    []Post    `json:"posts,omitempty"`
	Refusals []Refusal `json:"refusals,omitempty"`
	// Number is what a console calls the request; 0 if it never showed on one.
	Number uint64 `json:"number,omitzero"`
	// Started marks an approval that was spent on a run, or a reply that its agent has taken.
	Started bool `json:"started,omitzero"`
}

// Equal compares every field, so a field that is added later is journaled too.
func (s *Status) Equal(other *Status) bool { return reflect.DeepEqual(s, other) }

// Settled reports whether the request has ended and nothing is left to do about it.
func (r *Request) Settled() bool { return r.Outcome != nil && r.allPostsClosed() && !r.ReplyOnItsWay() }

// ReplyOnItsWay reports whether a reply to a finished turn has neither reached its agent nor been given up.
func (r *Request) ReplyOnItsWay() bool {
	return r.Origin == FromTurn && r.Resolution() == Responded && r.Delivery == DeliveryUnavailable
}

// GiveUpReply makes sure that a reply never reaches its agent from now on.
func (r *Request) GiveUpReply(mayHaveArrived bool) {
	r.Started, r.Delivery = mayHaveArrived, DeliveryBlocked
}

// ReplyInDoubt reports whether a reply was given up after its agent may have taken it.
func (r *Request) ReplyInDoubt() bool { return r.ReplyGivenUp() && r.Started }

// ReplyGivenUp reports whether a reply to a finished turn is not known to have reached its agent, and never will be.
func (r *Request) ReplyGivenUp() bool {
	return r.Origin == FromTurn && r.Resolution() == Responded && r.Delivery == DeliveryBlocked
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
		return fault.New(fault.DecisionMismatch,
			"the request is still pending, so there is no decision to acknowledge; wait for it with request_approval")
	}
	if r.Outcome.DecisionID != decisionID {
		return fault.New(fault.DecisionMismatch,
			"decision_id is not this request's decision; read it with get_approval")
	}
	r.Delivery = DeliveryConfirmed
	return nil
}

// Start spends an approval on one run, or a reply on one turn. It reports whether this call may use it.
// Only one hook has a turn's ticket, so if that starts twice, it has not heard the first answer.
func (r *Request) Start(now Instant) bool {
	usable := r.Resolution() == Approved && now < r.ExpiresAt && !r.Started || r.ReplyOnItsWay()
	r.Started = r.Started || usable
	return usable
}
