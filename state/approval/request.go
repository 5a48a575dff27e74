// Package approval holds the rules of a request. It does no I/O and reads no clock:
// callers pass the time in, and record a request whenever its Status has changed.
package approval

import (
	"crypto/subtle"
	"slices"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

// ReservationLifetime is how long an unused handle stays usable.
const ReservationLifetime = 7 * 24 * time.Hour

// Owner is one holder of a credential.
type Owner struct {
	ID string `json:"id"`
	// Key is a fingerprint of the credential, so an owner that is removed and added again is another owner.
	Key string `json:"key"`
}

// BrokerOwner owns the questions that the broker itself asks. No credential has its key.
var BrokerOwner = Owner{ID: "proceed-mcp", Key: "broker"}

// Reservation is the identity of a request, which exists before its question does.
type Reservation struct {
	Handle           string  `json:"handle"`
	Owner            Owner   `json:"owner"`
	CapabilityDigest string  `json:"capability_sha256"`
	Label            string  `json:"label"`
	ReservedAt       Instant `json:"reserved_at"`
}

// Asked is a question as it is stored, with its terms and its deadline.
type Asked struct {
	Screened
	Terms
	CreatedAt Instant `json:"created_at"`
	ExpiresAt Instant `json:"expires_at"`
}

// Request is a reservation, then its question, then what became of it.
// Rules replace the slices and pointers in Status and never write through them, so a copy is a snapshot.
type Request struct {
	ID ID
	Reservation
	Asked
	Status
}

// Reserve makes a request that has no question yet.
func Reserve(owner Owner, ticket Ticket, label string, now Instant) *Request {
	return &Request{
		ID: IDFor(owner, ticket.Handle),
		Reservation: Reservation{
			Handle: ticket.Handle, Owner: owner, CapabilityDigest: Digest(ticket.Capability),
			Label: label, ReservedAt: now,
		},
	}
}

// IsAsked reports whether the request has its question.
func (r *Request) IsAsked() bool { return r.Origin != "" }

// Pending reports whether the request waits for an answer.
func (r *Request) Pending() bool { return r.IsAsked() && r.Outcome == nil }

// Lapsed reports whether the handle went unused for too long.
func (r *Request) Lapsed(now Instant) bool {
	return !r.IsAsked() && now >= r.ReservedAt.Add(ReservationLifetime)
}

// OpensTo reports whether this owner and capability may use the request.
func (r *Request) OpensTo(owner Owner, capability string) bool {
	return r.Owner == owner && subtle.ConstantTimeCompare([]byte(Digest(capability)), []byte(r.CapabilityDigest)) == 1
}

// Ask gives a reserved request its question.
func (r *Request) Ask(q Screened, terms Terms, now Instant) {
	if q.Masking.Characters > 0 {
		// A grant for a masked call would cover what the person has not seen.
		// One for a sensitive act says all that it covers.
		isOrdinary := func(s policy.Scope) bool { return s.Kind != policy.ScopeSensitive }
		if slices.ContainsFunc(slices.Concat(terms.Effect.Scopes, terms.Effect.Parts), isOrdinary) {
			terms.Effect.Scopes, terms.Effect.Coverable = nil, false
		}
		if len(terms.Effect.UnderTrust) > 1 {
			terms.Effect.UnderTrust = nil
		}
	}
	if q.Origin.Captured() {
		r.Label, _ = mask.Hide(r.Label)
	}
	r.Asked = Asked{Screened: q, Terms: terms, CreatedAt: now, ExpiresAt: now.Add(q.Lifetime())}
}

// IsNotice reports whether the request is over once a chat has taken it.
func (r *Request) IsNotice() bool { return r.Origin == FromNotify || r.Desk == DeskLeft }

// These are literals, since a call would run at every start of the program.
var (
	// ErrNotFound is the same for every cause, so that it reveals nothing about other requests.
	ErrNotFound = &fault.Error{
		Code: fault.NotFound,
		Message: "no request matches that id or handle and that capability; " +
			"use the values that prepare_approval or request_approval returned",
	}
	// ErrConflict refuses a replay that differs from the first call.
	ErrConflict = &fault.Error{
		Code: fault.IdempotencyConflict,
		Message: "this request was already asked with other fields; " +
			"repeat the first call exactly, or ask anew with another handle and client_request_id",
	}
)
