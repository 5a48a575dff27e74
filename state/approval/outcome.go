package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Resolution is how a request stands.
type Resolution string

// Only Approved permits anything. Sent is the end of a notice.
const (
	Pending   Resolution = "pending"
	Approved  Resolution = "approved"
	Rejected  Resolution = "rejected"
	Responded Resolution = "responded"
	Expired   Resolution = "expired"
	Cancelled Resolution = "cancelled"
	Sent      Resolution = "sent"
)

// Decider is the channel of the answer that ended a request, or one of the constants.
type Decider string

// The deciders that are no channel.
const (
	ByGrant Decider = "grant"
	ByRule  Decider = "rule"
)

// Cause says why a request was cancelled.
type Cause string

// The causes.
const (
	AnsweredAtDesk  Cause = "answered_at_desk"
	MovedToDesk     Cause = "moved_to_desk"
	SessionEnded    Cause = "session_ended"
	AgentWentOn     Cause = "agent_went_on"
	Stopped         Cause = "stopped"
	Withdrawn       Cause = "withdrawn"
	CallerLeft      Cause = "caller_left"
	OwnerRemoved    Cause = "owner_removed"
	TooFewApprovers Cause = "too_few_approvers"
	TeamChanged     Cause = "team_changed"
)

// Words describes the cause for a person. It is empty for no cause.
func (c Cause) Words() string {
	switch c {
	case AnsweredAtDesk:
		return "answered at the desk"
	case MovedToDesk:
		return "moved to the desk"
	case SessionEnded:
		return "the agent's session ended"
	case AgentWentOn:
		return "the agent went on"
	case Stopped:
		return "the agent was stopped"
	case Withdrawn:
		return "its caller withdrew it"
	case CallerLeft:
		return "its caller went away"
	case OwnerRemoved:
		return "its owner was removed"
	case TooFewApprovers:
		return "too few of its approvers are left"
	case TeamChanged:
		return "the team changed meanwhile"
	default:
		return ""
	}
}

// Outcome is the one result of a request.
type Outcome struct {
	Resolution Resolution `json:"resolution"`
	DecisionID string     `json:"decision_id"`
	At         Instant    `json:"at"`
	By         Decider    `json:"by,omitzero"`
	// Text is the response, or the label that was picked.
	Text   string `json:"text,omitzero"`
	Picked bool   `json:"picked,omitzero"`
	// Choice is the picked label's place, from 1. It is set only where masks may have made labels look alike.
	Choice int `json:"choice,omitzero"`
	// Granted is set on the approval that made a grant.
	Granted GrantSpan `json:"granted,omitzero"`
	// Grants names those that gave this approval.
	Grants []ID `json:"grants,omitempty"`
	// Follows is the request that approved the same call at an earlier check.
	Follows ID    `json:"follows,omitzero"`
	Cause   Cause `json:"cause,omitzero"`
	// Undelivered says why the question had reached nobody when it ended.
	Undelivered string `json:"undelivered,omitzero"`
}

// Expire ends a pending request whose deadline has come, and reports whether it did.
func (r *Request) Expire(now Instant) bool {
	return now >= r.ExpiresAt && r.resolve(Outcome{Resolution: Expired}, now)
}

// Cancel ends a pending request, and reports whether the cancellation is its outcome.
func (r *Request) Cancel(cause Cause, now Instant) bool {
	return r.end(Outcome{Resolution: Cancelled, Cause: cause}, now)
}

// Deny ends a pending request because the rule in its Effect forbids the call.
func (r *Request) Deny(now Instant) bool {
	return r.end(Outcome{Resolution: Rejected, By: ByRule}, now)
}

// Permit approves a pending request because the rule in its Effect allows the call.
func (r *Request) Permit(now Instant) bool {
	return r.needsOnePlainApproval() && r.end(Outcome{Resolution: Approved, By: ByRule}, now)
}

// UseGrants approves a pending request that these grants cover.
func (r *Request) UseGrants(grants []ID, now Instant) bool {
	return len(grants) > 0 && r.needsOnePlainApproval() &&
		r.end(Outcome{Resolution: Approved, By: ByGrant, Grants: grants}, now)
}

// needsOnePlainApproval reports whether a rule or a grant may answer.
// Neither stands in for several people, picks a choice, or answers ask and the five tools.
func (r *Request) needsOnePlainApproval() bool {
	return r.Quorum.Needed() == 1 && len(r.Choices) == 0 && r.Origin.Captured() && !r.Origin.IsMessage()
}

// Follow approves a pending request because the same call was approved at an earlier check.
// Of the people who approved it, only those count whom this request asks.
func (r *Request) Follow(earlier *Request, people People, now Instant) bool {
	uncounted := func(vote Vote) bool { return !people.counts(r.Quorum, vote) }
	votes, first := slices.DeleteFunc(slices.Clone(earlier.Votes), uncounted), earlier.Outcome
	byVotes := len(votes) >= r.Quorum.Needed() && len(r.Choices) == 0
	byGrants := len(first.Grants) > 0 && r.needsOnePlainApproval()
	outcome := Outcome{Resolution: Approved, By: first.By, Grants: first.Grants, Follows: earlier.ID}
	if first.Resolution != Approved || !byVotes && !byGrants || !r.end(outcome, now) {
		return false
	}
	r.Votes = votes
	return true
}

// MarkSent ends a notice that has reached somebody.
func (r *Request) MarkSent(now Instant) bool {
	return r.IsNotice() && r.resolve(Outcome{Resolution: Sent}, now)
}

// NoteUndelivered adds to a new outcome why the question reached nobody. Call it before the outcome is recorded.
func (r *Request) NoteUndelivered(cause string) {
	outcome := *r.Outcome
	outcome.Undelivered = cause
	r.Outcome = &outcome
}

// end resolves the request, unless its deadline has passed first.
func (r *Request) end(outcome Outcome, now Instant) bool {
	r.Expire(now)
	return r.resolve(outcome, now)
}

// resolve is the only place that gives a request its resolution.
func (r *Request) resolve(outcome Outcome, now Instant) bool {
	if !r.Pending() {
		return false
	}
	// The id is derived, so that the rules need no randomness. A request has one outcome, so it is unique.
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%d", r.ID, r.CapabilityDigest, outcome.Resolution, now))
	outcome.DecisionID, outcome.At = decisionPrefix+hex.EncodeToString(sum[:idBytes]), now
	r.Outcome, r.Delivery, r.Granting = &outcome, DeliveryUnavailable, ""
	return true
}

// Resolution is how the request stands.
func (r *Request) Resolution() Resolution {
	if r.Outcome == nil {
		return Pending
	}
	return r.Outcome.Resolution
}
