package actors

import (
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// abandonDelay is how long a question that is bound to its process outlives its last waiter.
const abandonDelay = 30 * time.Second

// request is the one writer of one request. Each message is a step: expire, apply the rules,
// then send the journal one commit with what changed and whom to tell. It tells nobody directly,
// so nobody hears of a state that is not on disk.
type request struct {
	*world
	id approval.ID
	// state is nil for an id that nobody has reserved, and when unreadable says why not.
	state      *approval.Request
	unreadable *fault.Error
	reach      *reach
	handled    uint64

	// waiters are the live calls. They stay after the outcome until they say whether it arrived.
	waiters  map[caller]struct{}
	lastNote string
	channels offers

	// open means that the request counts as pending, and its end has not been announced.
	open            bool
	expiry, abandon alarm
	// absences numbers the times that the last waiter left, to tell a stale reminder from the current one.
	absences uint64

	// For the step in hand.
	at       approval.Instant
	recorded approval.Status
	out      *commit
}

type (
	// left says that a waiting call has ended.
	left struct {
		caller   caller
		received bool
	}
	abandoned struct{ absence uint64 }
)

func newRequest(w *world, id approval.ID, state *approval.Request, reach *reach) *request {
	return &request{world: w, id: id, state: state, reach: reach, waiters: map[caller]struct{}{}}
}

func (r *request) receive(self *cell, message any) {
	switch message.(type) {
	case started:
		r.load()
	case stopped:
		r.expiry.clear()
		r.abandon.clear()
	default:
		r.handled++
		r.step(self, message)
	}
}

func (r *request) load() {
	if r.state == nil {
		var err error
		if r.state, err = r.Ledger.Load(r.id); err != nil {
			r.state, r.unreadable = nil, fault.From(err, fault.StorageFailure)
		}
	}
	if !r.asked() {
		return
	}
	r.recorded = r.state.Status
	if r.state.Pending() {
		r.open = true
		r.quota.pending.restore(r.state.Owner, r.state.Size())
		r.state.Refusal = "" // a new broker tries afresh
	}
}

func (r *request) asked() bool { return r.state != nil && r.state.IsAsked() }

func (r *request) step(self *cell, message any) {
	r.at, r.out = r.now(), &commit{}
	if r.asked() {
		r.state.Expire(r.at)
		if !r.roster.has(r.state.Owner) {
			r.state.Cancel(r.at)
		}
		r.announceEnd()
	}
	r.apply(message)
	if r.asked() {
		r.settle()
	}
	if !r.asked() || r.state.Settled() && len(r.waiters) == 0 {
		// Through the journal, so that the next actor for this id reads what this one wrote.
		r.out.tellLater(r.requests, idle{r.id, self.pid, r.handled})
	}
	if len(r.out.records) > 0 || len(r.out.mail) > 0 {
		r.journal.tell(r.out)
	}
	r.out = nil
}

func (r *request) apply(message any) {
	switch m := message.(type) {
	case *ownerCall:
		r.serve(m)
	case left:
		if _, waited := r.waiters[m.caller]; waited {
			delete(r.waiters, m.caller)
			r.state.HandOver(m.received)
		}
	case abandoned:
		if r.abandon.isSet() && m.absence == r.absences {
			r.state.Cancel(r.at)
		}
	case act:
		r.hear(m)
	case retry:
		r.retry(m.from)
	case *reach:
		r.changeReach(m)
	case outboxStarted:
		r.channels.inOutbox, r.channels.editing = false, nil
	case terminalStarted:
		r.channels.onTerminal = false
	case questionSent, questionRefused, cardClosed:
		r.noteDelivery(m)
	}
}

// settle does whatever the request's state now calls for, and records the state if it changed.
func (r *request) settle() {
	if r.state.Pending() {
		r.offerQuestion()
		r.informWaiters()
		r.setAlarms()
	} else {
		r.announceEnd()
		r.offerEdits()
	}
	if !r.state.Equal(&r.recorded) {
		r.out.record(ledger.Updated(r.state))
		r.recorded = r.state.Status
	}
}

func (r *request) informWaiters() {
	obstacle, note := r.reach.obstacle(r.state), r.reach.note()
	switch {
	case len(r.waiters) == 0:
	case obstacle != nil:
		r.tellWaiters(r.waiting())
		clear(r.waiters)
	case note != r.lastNote:
		r.tellWaiters(r.waiting())
	}
	r.lastNote = note
}

func (r *request) setAlarms() {
	if !r.expiry.isSet() {
		r.expiry.set(r.Clock, r.state.ExpiresAt.Sub(r.at), r.requests, toRequest{r.id, sweep{}})
	}
	if len(r.waiters) > 0 {
		r.abandon.clear()
	} else if r.state.Origin.Bound() && !r.abandon.isSet() {
		r.absences++
		r.abandon.set(r.Clock, abandonDelay, r.requests, toRequest{r.id, abandoned{r.absences}})
	}
}

// announceEnd tells everybody of the outcome, once.
func (r *request) announceEnd() {
	if !r.open || r.state.Pending() {
		return
	}
	r.open = false
	r.quota.pending.give(r.state.Owner, r.state.Size())
	r.expiry.clear()
	r.abandon.clear()
	// First, so that a grant exists before its caller can ask again.
	r.out.tell(r.requests, ended{r.snapshot()})
	r.tellWaiters(link.Reply{View: r.view()})
	r.withdrawQuestion()
}

func (r *request) tellWaiters(reply link.Reply) {
	for waiter := range r.waiters {
		r.out.tell(waiter.letter(reply))
	}
}

// waiting is the reply to an ask of a pending request. With an obstacle it is the last.
func (r *request) waiting() link.Reply {
	reply := link.Reply{View: r.view(), RemainingMillis: r.state.ExpiresAt.Sub(r.at).Milliseconds()}
	if reply.Error = r.reach.obstacle(r.state); reply.Error == nil {
		reply.Waiting = r.reach.note()
	}
	return reply
}

func (r *request) view() *approval.View {
	view := r.reach.view(r.state)
	if !r.state.Pending() && !r.state.Delivered() && len(r.waiters) > 0 {
		view.DeliveryState, view.DeliveryError = approval.DeliveryPending, nil
	}
	return view
}

// snapshot is a copy that other actors may keep.
func (r *request) snapshot() *approval.Request {
	state := *r.state
	return &state
}
