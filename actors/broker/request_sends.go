package broker

import (
	"cmp"
	"slices"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// fallbackDelay is how long a failing send may keep an agent from prompting at the desk.
const fallbackDelay = 15 * time.Second

// sends is the work that the channels have been given and have not finished.
// It is not stored: after a restart, the request's state says again what is owed.
type sends struct {
	showing  []approval.Recipient
	updating []approval.Address
	// again lists those who get the question once more, although they have it.
	again      []approval.Recipient
	connection uint64
	heldAtDesk bool
	// failure is why the latest send that is still being tried failed.
	failure  string
	fallback runtime.Alarm
}

type (
	// retry sends the question again: to one recipient, or to all if from is set.
	retry struct {
		from caller
		to   approval.Recipient
	}
	// release ends a question's wait for the person at the desk.
	release     struct{}
	fallbackDue struct{}
)

func (r *request) changeDirectory(next *directory) {
	last := r.directory
	r.directory = next
	if last == nil || last == next || !r.asked() {
		return
	}
	r.state.Quorum.NoteRemovals(next.People)
	restarted := func(to approval.Recipient) bool {
		return last.Channel(to.Channel).Starts != next.Channel(to.Channel).Starts
	}
	r.sends.showing = slices.DeleteFunc(r.sends.showing, restarted)
	r.sends.updating = slices.DeleteFunc(r.sends.updating, func(post approval.Address) bool {
		return restarted(post.Recipient)
	})
	r.stopSendsToRemoved()
	for _, refusal := range r.state.Refusals {
		blockedIn := func(d *directory) bool {
			return slices.Contains(d.Channel(refusal.Channel).Blocked, refusal.Account)
		}
		if r.open && blockedIn(last) && !blockedIn(next) {
			r.state.ForgetRefusal(refusal.Recipient)
		}
	}
}

// stopSendsToRemoved takes back the cards that are still queued for people who are no longer asked.
func (r *request) stopSendsToRemoved() {
	for _, to := range slices.Concat(r.sends.showing, r.sends.again) {
		if r.directory.Reaches(r.state, to) || to.Account == "" {
			continue
		}
		if slices.Contains(r.sends.showing, to) {
			r.send(to, channel.Withdraw{Request: r.snapshot(), To: to})
		}
		r.endShow(to)
	}
}

func (r *request) send(to approval.Recipient, message any) {
	r.out.tell(r.directory.addresses[to.Channel], message)
}

// sendOwed gives the channels whatever they are owed and do not have yet.
func (r *request) sendOwed() {
	owed := r.directory.Owed(r.state)
	if r.state.Pending() && !r.sends.heldAtDesk && !r.state.IsSilent() {
		r.show(append(owed.Show, r.sends.again...))
	}
	for _, post := range owed.Forget {
		post.Closed = true
		r.state.SetPost(post)
	}
	for _, post := range owed.Update {
		if !slices.Contains(r.sends.updating, post.Address) {
			r.sends.updating = append(r.sends.updating, post.Address)
			r.send(post.Recipient, channel.Update{Request: r.snapshot(), Post: post.Address})
		}
	}
}

func (r *request) show(recipients []approval.Recipient) {
	for _, to := range recipients {
		on := r.directory.Channel(to.Channel)
		if on.Starts == 0 || slices.Contains(r.sends.showing, to) {
			continue
		}
		if on.Console && r.state.Number == 0 {
			r.state.Number = r.lastNumber.Add(1)
			r.out.record(ledger.Numbered(r.state.Number))
		}
		r.sends.showing = append(r.sends.showing, to)
		r.send(to, channel.Show{Request: r.snapshot(), To: to, Connection: r.sends.connection})
	}
	if r.state.Desk == approval.DeskFallback && !r.state.Shown() && !r.sends.fallback.IsSet() {
		r.sends.fallback.Set(r.clock, fallbackDelay, r.router, toRequest{r.id, fallbackDue{}})
	}
	// A console takes a notice only where there is no chat to wait for, and not while it is stalled.
	inChat := func(to approval.Recipient) bool { return to.Account != "" }
	if r.state.IsNotice() && r.state.Number != 0 && !slices.ContainsFunc(r.directory.Recipients(r.state), inChat) &&
		r.directory.Obstacle(r.state) == nil {
		r.state.MarkSent(r.at)
	}
}

// withdraw takes back the unfinished sends of a request that has ended.
// A notice that one chat has taken still goes to the others.
func (r *request) withdraw() {
	for _, to := range r.sends.showing {
		if r.state.Resolution() != approval.Sent {
			r.send(to, channel.Withdraw{Request: r.snapshot(), To: to})
		}
	}
}

func (r *request) notePosted(m channel.Posted) {
	if !r.asked() {
		return
	}
	if m.Edited {
		r.sends.updating = slices.DeleteFunc(r.sends.updating, func(post approval.Address) bool {
			return post == m.Post.Address
		})
	} else {
		r.endShow(m.Post.Recipient)
	}
	// A tap can overtake the result of the send, and the card may have been closed since.
	if m.Edited || !r.state.HasPost(m.Post.Address) {
		r.state.SetPost(m.Post)
	}
	r.state.MarkSent(r.at)
}

func (r *request) noteRefused(m channel.Refused) {
	switch {
	case !r.asked():
	case m.Passing:
		r.sends.failure = "sending it to " + r.directory.Channel(m.To.Channel).Title +
			" kept failing (" + m.Reason + ")"
	default:
		r.endShow(m.To)
		r.state.Refuse(m.To, m.Reason)
	}
}

func (r *request) endShow(to approval.Recipient) {
	same := func(other approval.Recipient) bool { return other == to }
	r.sends.showing, r.sends.again = slices.DeleteFunc(r.sends.showing, same), slices.DeleteFunc(r.sends.again, same)
}

func (r *request) retry(m retry) {
	reply := link.Reply{Error: cmp.Or(r.unreadable, unknownRequest(r.id))}
	if r.asked() {
		for _, to := range r.directory.Recipients(r.state) {
			if r.state.Pending() && (to == m.to || m.from != caller{}) {
				r.state.ForgetRefusal(to)
				r.endShow(to)
				r.sends.heldAtDesk = false
				if r.state.PostedTo(to) {
					r.sends.again = append(r.sends.again, to)
				}
			}
		}
		reply = link.Reply{View: new(r.state.MaskedView(&r.directory.Audience))}
	}
	if m.from != (caller{}) {
		r.out.tell(m.from.addressed(reply))
	}
}
