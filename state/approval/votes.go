package approval

import "slices"

// Verb is what a person did.
type Verb string

// The answers that a person can give.
const (
	Approve Verb = "approve"
	Allow   Verb = "allow"  // approve, and make the grant on offer for this session
	Always  Verb = "always" // approve, and make the grant on offer until it is revoked
	Trust   Verb = "trust"  // approve, and trust the project until that is revoked
	Reject  Verb = "reject"
	Respond Verb = "respond"
	Choose  Verb = "choose"
)

// Answer is a person's act on one request.
type Answer struct {
	Verb    Verb
	Person  string
	Channel string
	Account string
	Text    string // for Respond
	Choice  int    // for Choose, counted from 0
	// Deferred makes an approval count as a vote, but not end the request before Conclude is called.
	Deferred bool
}

// Vote is an answer that counted. It is public, as answered_by.
type Vote struct {
	Person  string `json:"person"`
	Channel string `json:"channel"`
	// Account is the chat's id of the voter. The history has it, and results do not.
	Account string `json:"account,omitzero"`
	// Answer is Approve for an answer that also made a grant.
	Answer Verb    `json:"answer"`
	At     Instant `json:"at"`
}

// Offers reports whether a verb is among the answers that the request takes.
func (r *Request) Offers(verb Verb) bool {
	if r.Origin.IsMessage() {
		return !r.IsNotice() && (verb == Respond || verb == Reject)
	}
	switch verb {
	case Approve:
		return len(r.Choices) == 0
	case Allow:
		return r.offersGrant() && r.Session.ID != ""
	case Always:
		return r.offersGrant() && lasting(r.Effect.Offer())
	case Trust:
		return r.offersTrust()
	case Choose:
		return len(r.Choices) > 0
	default:
		return verb == Reject || verb == Respond
	}
}

func (r *Request) offersGrant() bool {
	return len(r.Effect.Offer()) > 0 && r.needsOnePlainApproval() && r.Origin != FromHosted
}

// Decide applies an answer, and reports whether it counted. It does not when the request has ended,
// when the question does not offer it or does not ask that person, or when they have approved already.
func (r *Request) Decide(answer Answer, people People, now Instant) bool {
	r.Expire(now)
	r.ApplyTeam(people, now)
	if r.Amendment != nil && spanOf(answer.Verb) != "" {
		answer.Verb = Approve // the card offered a grant when it was tapped
	}
	vote := Vote{Person: answer.Person, Channel: answer.Channel, Account: answer.Account, At: now}
	if !r.Pending() || !people.counts(r.Quorum, vote) || !r.Offers(answer.Verb) {
		return false
	}
	outcome := Outcome{By: Decider(answer.Channel)}
	switch answer.Verb {
	case Reject:
		outcome.Resolution = Rejected
	case Respond:
		if answer.Text == "" {
			return false
		}
		outcome.Resolution, outcome.Text = Responded, answer.Text
	case Choose:
		if answer.Choice < 0 || answer.Choice >= len(r.Choices) {
			return false
		}
		outcome.Resolution, outcome.Text, outcome.Picked = Responded, r.Choices[answer.Choice], true
		if (r.Origin.Captured() || r.Masking.Whole) && r.Masking.Digest != "" {
			outcome.Choice = answer.Choice + 1
		}
	default:
		if r.HasApproved(answer.Person) {
			return false
		}
		r.Granting, answer.Verb = spanOf(answer.Verb), Approve
	}
	vote.Answer = answer.Verb
	r.Votes = append(slices.Clip(r.Votes), vote)
	switch {
	case answer.Verb != Approve:
		r.resolve(outcome, now)
	case len(r.Votes) < r.Quorum.Needed():
		r.Revision++
	case !answer.Deferred:
		r.Conclude(now)
	}
	return true
}

// HasEnoughVotes reports whether a pending request waits only for Conclude.
func (r *Request) HasEnoughVotes() bool { return r.Pending() && len(r.Votes) >= r.Quorum.Needed() }

// Conclude approves a pending request that has enough votes.
func (r *Request) Conclude(now Instant) {
	if r.HasEnoughVotes() {
		r.end(Outcome{Resolution: Approved, By: Decider(r.Votes[len(r.Votes)-1].Channel), Granted: r.Granting}, now)
	}
}

// HasApproved reports whether a person's approval is among the votes.
func (s *Status) HasApproved(person string) bool {
	return slices.ContainsFunc(s.Votes, func(vote Vote) bool { return vote.Person == person && vote.Answer == Approve })
}

// ApplyTeam brings a pending request up to date with who is paired. It drops the votes of removed people,
// and cancels the request if too few people are left or if it asks about a team that has changed since.
func (r *Request) ApplyTeam(people People, now Instant) {
	if !r.Pending() || len(r.Quorum.People) == 0 {
		return
	}
	removed := func(vote Vote) bool { return !people.counts(r.Quorum, vote) }
	if slices.ContainsFunc(r.Votes, removed) {
		r.Votes = slices.DeleteFunc(slices.Clone(r.Votes), removed)
		r.Revision++
	}
	if len(people.Asked(r.Quorum)) < r.Quorum.Needed() {
		r.Cancel(TooFewApprovers, now)
	}
	if r.Change != nil && r.changeIsStale(people) {
		r.Cancel(TeamChanged, now)
	}
}

// changeIsStale reports whether a question about the team would now be put differently:
// it would need more approvals, the person whom it is about has joined or left, or its account has joined.
func (r *Request) changeIsStale(people People) bool {
	current, join := people.QuorumForChange(r.Change.Leave), r.Change.Join
	subject := r.Change.Leave
	switch {
	case join == nil && !people.Has(subject):
		return true
	case join != nil && people.Holder(join.Account.Channel, join.Account.ID) != "":
		return true
	case join != nil:
		subject = join.Person
	}
	return r.Quorum.Needed() < current.Needed() ||
		slices.Contains(r.Quorum.People, subject) != slices.Contains(current.People, subject)
}
