package card

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"proceed-mcp/state/approval"
)

func endedAtDesk(outcome *approval.Outcome) bool {
	return outcome.Cause == approval.AnsweredAtDesk || outcome.Cause == approval.MovedToDesk
}

func outcomeSign(r *approval.Request) string {
	if r.Outcome != nil && endedAtDesk(r.Outcome) {
		return "💻"
	}
	switch r.Resolution() {
	case approval.Approved:
		return "✅"
	case approval.Rejected:
		return "❌"
	case approval.Responded:
		return "💬"
	case approval.Cancelled:
		return "🚫"
	default:
		return "⌛"
	}
}

// Outcome says how a request stands, in one short line without caller text.
func Outcome(r *approval.Request) string {
	switch {
	case r.HasEnoughVotes():
		return "Your approval is noted. The rules have changed, " +
			"so it takes effect once the caller is back and they are checked"
	case r.Pending() && r.Quorum.Needed() > 1:
		return Tally(r)
	case r.Pending():
		return "Pending"
	case r.Origin == approval.FromTurn:
		return turnOutcome(r)
	}
	outcome := r.Outcome
	words := capitalized(string(outcome.Resolution))
	switch {
	case endedAtDesk(outcome):
		return capitalized(outcome.Cause.Words())
	case outcome.Cause != "":
		return words + ": " + outcome.Cause.Words()
	case outcome.By == approval.ByGrant || outcome.By == approval.ByRule:
		return words + " by a " + string(outcome.By)
	case outcome.Picked:
		words += " with choice " + strconv.Itoa(cmp.Or(outcome.Choice, slices.Index(r.Choices, outcome.Text)+1))
	}
	// With one person paired, a name would say nothing.
	if deciders := decisiveVotes(r); len(r.Quorum.People) > 0 && len(deciders) > 0 {
		words += " by " + voters(deciders)
	}
	switch outcome.Granted {
	case approval.ForSession:
		return words + ", and allowed for this session"
	case approval.ForAlways:
		return words + ", and always allowed"
	case approval.ForProject:
		return words + ", and the project trusted"
	case approval.ForAnHour:
		return words + ", and allowed for 1 h"
	default:
		return words
	}
}

// Tally counts the approvals so far.
func Tally(r *approval.Request) string {
	tally := fmt.Sprintf("%d of %d approvals", len(r.Votes), r.Quorum.Needed())
	if len(r.Votes) > 0 {
		tally += ": " + voters(r.Votes)
	}
	return tally
}

// decisiveVotes are all the approvals, or else the one answer that ended the request.
func decisiveVotes(r *approval.Request) []approval.Vote {
	switch {
	case r.Outcome.By == "":
		return nil
	case r.Outcome.Resolution == approval.Approved:
		return r.Votes
	default:
		return r.Votes[max(len(r.Votes)-1, 0):]
	}
}

// voters names as many as fit the room that a card keeps for its outcome.
func voters(votes []approval.Vote) string {
	const width = 200
	names := make([]string, len(votes))
	for i, vote := range votes {
		names[i] = vote.Person
	}
	return Line(strings.Join(names, ", "), width)
}

// decidedWhere names the channel of an answer that was given at a console, and is empty for any other.
func decidedWhere(r *approval.Request) string {
	if r.Outcome == nil || r.Number == 0 || len(decisiveVotes(r)) == 0 ||
		slices.ContainsFunc(r.Posts, func(post approval.Post) bool { return post.Channel == string(r.Outcome.By) }) {
		return ""
	}
	return " (in the " + string(r.Outcome.By) + ")"
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// turnOutcome says what became of a finished turn.
func turnOutcome(r *approval.Request) string {
	switch resolution := r.Resolution(); {
	case r.ReplyInDoubt():
		return "Your reply may not have arrived"
	case r.ReplyGivenUp():
		return "Your reply did not arrive"
	case resolution == approval.Responded:
		return "Replied"
	case resolution == approval.Rejected:
		return "Let go"
	case r.Outcome != nil && r.Outcome.Cause == approval.AnsweredAtDesk:
		return "Answered at the desk"
	default:
		return "No longer takes a reply"
	}
}
