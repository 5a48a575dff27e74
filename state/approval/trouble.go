package approval

import (
	"slices"

	"proceed-mcp/state/fault"
)

// Trouble is a cause, and what a person can do about it if anything. The zero value is none.
type Trouble struct {
	Cause, Fix string
	// Lasting marks what waiting will not fix.
	Lasting bool
}

// Advice is the cause and its fix in one line.
func (t Trouble) Advice() string {
	if t.Fix == "" {
		return t.Cause
	}
	return t.Cause + "; " + t.Fix
}

// About names in the cause whom or what the trouble concerns.
func (t Trouble) About(subject string) Trouble {
	t.Cause += " (" + subject + ")"
	return t
}

// Unattended is the refusal of a question that nobody could answer, since nobody is paired, or nil.
func (a *Audience) Unattended(q Quorum) *fault.Error {
	if len(a.People) > 0 || q.Seating != nil ||
		slices.ContainsFunc(a.Channels, func(channel Channel) bool { return channel.Console }) {
		return nil
	}
	return fault.New(fault.NotPaired, "nobody is paired with the broker, so no question can be shown; "+
		"the person who approves needs to run proceed-mcp pair, "+
		"or proceed-mcp serve --terminal (an agent must ask them, not pair it)")
}

// Obstacle is why a pending request cannot get enough answers however long it waits, or nil.
func (a *Audience) Obstacle(r *Request) *fault.Error {
	if err := a.Unattended(r.Quorum); err != nil {
		return err
	}
	trouble := a.shortfall(r, func(t Trouble) bool { return t.Lasting })
	if trouble == (Trouble{}) {
		return nil
	}
	return fault.New(fault.NotDelivered, "the question cannot reach the person: %s; "+
		"the person who approves needs to %s (an agent must ask them), and then the call can be repeated",
		trouble.Cause, trouble.Fix)
}

// Hindrance is any trouble, passing or lasting, that keeps a request from enough of its people.
func (a *Audience) Hindrance(r *Request) Trouble {
	return a.shortfall(r, func(t Trouble) bool { return t != Trouble{} })
}

// shortfall returns the first trouble that counts accepts, if such trouble leaves too few people to decide the request.
func (a *Audience) shortfall(r *Request, counts func(Trouble) bool) (first Trouble) {
	reached := 0
	for _, person := range a.People.Asked(r.Quorum) {
		reachable := func(to Recipient) bool {
			trouble := a.trouble(r, to)
			if counts(trouble) && first == (Trouble{}) {
				first = trouble
			}
			return !counts(trouble)
		}
		if r.HasApproved(person) || slices.ContainsFunc(a.recipientsFor(r.Quorum, person), reachable) {
			reached++
		}
	}
	if reached >= r.Quorum.Needed() {
		return Trouble{}
	}
	return first
}

// trouble is what keeps a request from one recipient.
func (a *Audience) trouble(r *Request, to Recipient) Trouble {
	channel, refusal, posted := a.Channel(to.Channel), r.refusalIndex(to), r.PostedTo(to)
	switch {
	case channel.Trouble.Lasting:
		return channel.Trouble
	// The chat may not report an unblocking, so a question that is not sent yet is tried anyway.
	case slices.Contains(channel.Blocked, to.Account) && (posted || refusal >= 0):
		return channel.BlockedTrouble.About(a.People.Describe(to.Channel, to.Account))
	case refusal >= 0:
		return Trouble{
			Cause: channel.Title + " refused it (" + r.Refusals[refusal].Reason + ")",
			Fix:   "put right what that names, and run proceed-mcp retry " + r.ID.String(), Lasting: true,
		}
	case posted:
		return Trouble{}
	default:
		return channel.Trouble
	}
}
