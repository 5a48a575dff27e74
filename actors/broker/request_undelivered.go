package broker

import (
	"cmp"

	"proceed-mcp/state/approval"
)

// undeliveredBecause is the best known cause of a question's not having been shown, or empty.
func (r *request) undeliveredBecause() string {
	hindrance := r.directory.Hindrance(r.state)
	if hindrance.Lasting {
		return hindrance.Cause
	}
	return cmp.Or(r.sends.failure, hindrance.Cause)
}

func (r *request) fallBackIfUndelivered() {
	r.sends.fallback.Clear()
	if r.asked() && !r.state.Shown() && r.undeliveredBecause() != "" {
		r.state.Cancel(approval.MovedToDesk, r.at)
	}
}

// explainIfUndelivered adds to the outcome why nobody saw the question, so that it is not taken for a person's silence.
func (r *request) explainIfUndelivered() {
	outcome := r.state.Outcome
	// A console that has stalled or ended may never have printed the number that it was given.
	// Trouble since a restart says nothing about what the console printed before it.
	printed := r.state.Number != 0 && (r.state.Number <= r.lastNumberAtStart || !r.directory.Hindrance(r.state).Lasting)
	seen := len(r.state.Posts) > 0 || len(r.state.Votes) > 0 || printed
	if seen || outcome.By != "" || outcome.Cause == approval.AnsweredAtDesk {
		return
	}
	cause := r.undeliveredBecause()
	switch unattended := r.directory.Unattended(r.state.Quorum); {
	case r.sends.heldAtDesk && outcome.Resolution == approval.Expired:
		cause = "it was left to the prompt at the desk"
	case r.sends.heldAtDesk:
		return
	case unattended != nil:
		cause = "nobody is paired with the broker"
	case cause == "" && outcome.Resolution == approval.Expired:
		cause = "it was still waiting to be sent"
	}
	if cause == "" {
		return
	}
	r.state.NoteUndelivered(cause)
	if !r.sends.heldAtDesk && len(r.state.Refusals) == 0 {
		for _, to := range r.directory.Recipients(r.state) {
			r.state.Refuse(to, cause)
		}
	}
}
