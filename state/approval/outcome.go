package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Resolution is how a request stands.
type Resolution string

// Only Approved permits anything.
const (
	Pending   Resolution = "pending"
	Approved  Resolution = "approved"
	Rejected  Resolution = "rejected"
	Responded Resolution = "responded"
	Expired   Resolution = "expired"
	Cancelled Resolution = "cancelled"
)

// Decider is where a person's answer came from.
type Decider string

// The only sources of an answer.
const (
	ByTelegram Decider = "telegram"
	ByTerminal Decider = "terminal"
	ByGrant    Decider = "grant"
)

// Outcome is the one result of a request.
type Outcome struct {
	Resolution Resolution `json:"resolution"`
	DecisionID string     `json:"decision_id"`
	At         Instant    `json:"at"`
	By         Decider    `json:"by,omitzero"`
	// Text is the response, or the label that was picked.
	Text   string `json:"text,omitzero"`
	Picked bool   `json:"picked,omitzero"`
	// Granted marks the approval that made a grant.
	Granted bool `json:"granted,omitzero"`
}

// Verb is what a person did.
type Verb string

// The answers that a person can give.
const (
	Approve Verb = "approve"
	Allow   Verb = "allow" // approve, and make the grant on offer
	Reject  Verb = "reject"
	Respond Verb = "respond"
	Choose  Verb = "choose"
)

// Answer is a person's act on one request.
type Answer struct {
	Verb   Verb
	By     Decider
	Text   string // for Respond
	Choice int    // for Choose, counted from 0
}

// Expire ends a pending request whose deadline has come, and reports whether it did.
func (r *Request) Expire(now Instant) bool {
	return now >= r.ExpiresAt && r.resolve(Outcome{Resolution: Expired}, now)
}

// Cancel ends a pending request, and reports whether the cancellation is its outcome.
func (r *Request) Cancel(now Instant) bool {
	r.Expire(now)
	return r.resolve(Outcome{Resolution: Cancelled}, now)
}

// Decide applies an answer, and reports whether it is the outcome. It is not when the request
// has ended, or when the question did not offer that answer.
func (r *Request) Decide(answer Answer, now Instant) bool {
	r.Expire(now)
	outcome := Outcome{By: answer.By}
	switch {
	case answer.Verb == Approve && len(r.Choices) == 0:
		outcome.Resolution = Approved
	case answer.Verb == Allow && r.Grant.Scope != "":
		outcome.Resolution, outcome.Granted = Approved, true
	case answer.Verb == Reject:
		outcome.Resolution = Rejected
	case answer.Verb == Respond && answer.Text != "":
		outcome.Resolution, outcome.Text = Responded, answer.Text
	case answer.Verb == Choose && answer.Choice >= 0 && answer.Choice < len(r.Choices):
		outcome.Resolution, outcome.Text, outcome.Picked = Responded, r.Choices[answer.Choice], true
	default:
		return false
	}
	return r.resolve(outcome, now)
}

// resolve is the only place that sets an outcome.
func (r *Request) resolve(outcome Outcome, now Instant) bool {
	if !r.Pending() {
		return false
	}
	// Derived, which keeps the rules pure: one request has one outcome, so the id is unique.
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%d", r.ID, r.CapabilityDigest, outcome.Resolution, now))
	outcome.DecisionID, outcome.At = decisionPrefix+hex.EncodeToString(sum[:idBytes]), now
	r.Outcome, r.Delivery = &outcome, DeliveryUnavailable
	return true
}

// Resolution is how the request stands.
func (r *Request) Resolution() Resolution {
	if r.Outcome == nil {
		return Pending
	}
	return r.Outcome.Resolution
}
