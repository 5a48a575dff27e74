package broker

import (
	"sync/atomic"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// abandonDelay is how long a question that is bound to its process outlives its last waiter.
const abandonDelay = 30 * time.Second

// requestEnv is what every request uses.
type requestEnv struct {
	treeAddresses
	clock    runtime.Clock
	ledger   *ledger.Ledger
	owners   *owners
	quota    *quota
	rules    *workspace.RulesReader
	lookUp   lookUpFunc
	restorer *restorer
	// lastNumber is the highest that a console has used.
	lastNumber atomic.Uint64
	// lastNumberAtStart is the highest that the console of an earlier broker has used.
	lastNumberAtStart uint64
}

// request is the one writer of one request. Each message is a step: expire, apply the rules,
// then send the journal one commit with what changed and whom to tell. It tells nobody directly,
// so nobody hears of a state that is not on disk.
type request struct {
	*requestEnv
	id approval.ID
	// state is nil for an id that nobody has reserved, and for a request that cannot be read. unreadable then says why.
	state      *approval.Request
	unreadable *fault.Error
	// handled counts its mail, so that the router can tell whether more is on its way.
	handled uint64
	// queued is the mail that waits for lookup.
	queued []any
	lookup *rosterLookup

	// waiters are the live calls. They stay after the outcome until they say whether it arrived.
	waiters map[caller]struct{}
	sends   sends
	// call is the ask as it came, while the request is pending and somebody waits.
	// It is not masked, so it is never stored.
	call *link.Call
	// judgedBy is the version of the rules that it was last held against.
	// offerStands says that grants may answer under them.
	judgedBy    string
	offerStands bool
	// open means that the request counts as pending, and its end has not been announced.
	open bool
	// reported is what the router was last told of it.
	reported pendingFacts

	expiry, abandon runtime.Alarm
	// absences numbers the times that the last waiter left, to tell a stale reminder from the current one.
	absences uint64

	// The rest belongs to the current step.
	// recorded is the status that the journal last got, and copied the latest snapshot.
	directory *directory
	at        approval.Instant
	recorded  approval.Status
	copied    *approval.Request
	out       commit
}

type (
	// envelope is all mail that a request gets.
	// It carries the current directory, so that not every change of it has to wake every request.
	envelope struct {
		directory *directory
		message   any
	}
	// left says that a waiting call has ended.
	left struct {
		caller           caller
		received, hungUp bool
	}
	abandoned struct{ absence uint64 }
	cancel    struct{ cause approval.Cause }
	// recheck makes a request take a step, with nothing else to do.
	recheck struct{}
)

func (r *request) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		r.load()
	case envelope:
		r.receive(self.PID, m)
	case runtime.Stopped:
		r.expiry.Clear()
		r.abandon.Clear()
		r.sends.fallback.Clear()
	default:
		panic(runtime.Unknown(message))
	}
}

func (r *request) load() {
	if r.state == nil {
		stored, err := r.ledger.Load(r.id)
		if err != nil {
			r.unreadable = fault.From(err, fault.StorageFailure)
		}
		r.state = stored
	}
	if !r.asked() {
		return
	}
	r.recorded = r.state.Status
	if r.state.Pending() {
		r.open = true
		r.judgedBy, r.offerStands = r.state.Effect.RulesVersion, true
		r.state.Refusals = nil // a new broker tries afresh
	}
}

func (r *request) asked() bool { return r.state != nil && r.state.IsAsked() }

func (r *request) step(self runtime.PID, mail envelope) {
	r.at = runtime.Now(r.clock)
	if r.asked() {
		r.state = new(*r.state) // other actors may hold the last one
	}
	r.changeDirectory(mail.directory)
	if r.asked() {
		r.state.Expire(r.at)
		if r.state.Pending() && !r.owners.has(r.state.Owner) {
			r.state.Cancel(approval.OwnerRemoved, r.at)
		}
		r.state.ApplyTeam(r.directory.People, r.at)
		r.announceEnd()
	}
	r.apply(mail.message)
	if r.asked() {
		r.finishStep()
	}
	if !r.asked() || r.state.Settled() && len(r.waiters) == 0 {
		// Through the journal, so that the next actor for this id reads what this one wrote.
		r.out.tellLater(r.router, idle{r.id, self, r.handled})
	}
	r.out.sendTo(r.journal)
	if r.snapshotIsCurrent() {
		r.state = r.copied // so that a waiting request is in memory once
	}
	r.copied = nil
}

func (r *request) apply(message any) {
	switch m := message.(type) {
	case ownerCall:
		r.serve(m)
	case left:
		r.noteLeaving(m)
	case abandoned:
		if r.abandon.IsSet() && m.absence == r.absences {
			r.endAbandoned()
		}
	case cancel:
		if r.asked() {
			r.state.Cancel(m.cause, r.at)
		}
	case covered:
		r.useGrants(m.grants)
	case rosterLookup:
		if r.asked() && r.obeyRules() {
			r.state.Conclude(r.at)
		}
	case rulesChanged:
		r.obeyRules()
	case restoreTapped:
		r.takeRestore(m)
	case channel.Answered:
		r.takeAnswer(m)
	case retry:
		r.retry(m)
	case channel.Posted:
		r.notePosted(m)
	case channel.Refused:
		r.noteRefused(m)
	case retried:
		if r.asked() {
			r.state.HandOver(true)
		}
	case withdrawIfHeld:
		if r.asked() && r.sends.heldAtDesk {
			r.state.Cancel(approval.AgentWentOn, r.at)
		}
	case release:
		r.sends.heldAtDesk = false
	case fallbackDue:
		r.fallBackIfUndelivered()
	case recheck:
	default:
		panic(runtime.Unknown(message))
	}
}

// finishStep does whatever the request's state now calls for, and records the state if it changed.
func (r *request) finishStep() {
	r.announceEnd()
	r.sendOwed()
	r.announceEnd() // a console takes a notice as it is sent
	if r.state.Pending() {
		if len(r.waiters) > 0 && r.directory.Obstacle(r.state) != nil {
			r.tellWaiters(r.waitingReply())
			clear(r.waiters)
		}
		r.reportPending()
		if !r.expiry.IsSet() {
			r.expiry.Set(r.clock, r.state.ExpiresAt.Sub(r.at), r.router, toRequest{r.id, recheck{}})
		}
	}
	// No limit counts the call once nobody waits. A denied one is kept for newer rules, since its hook never comes
	// back, and a session has only one such card.
	if len(r.waiters) == 0 && r.state.Desk != approval.DeskDenied || !r.state.Pending() {
		r.call = nil
	}
	r.watchForAbandonment()
	if !r.state.Equal(&r.recorded) {
		r.out.record(ledger.Updated(r.state))
		r.recorded = r.state.Status
	}
}

// reportPending tells the router when a fact that it uses for lists and for the desk has changed.
func (r *request) reportPending() {
	facts := pendingFacts{
		known: true, posts: len(r.state.Posts), removed: len(r.state.Quorum.Removed), amendment: r.state.Amendment,
		attended: len(r.waiters) > 0 && r.state.Session.ID != "", heldAtDesk: r.sends.heldAtDesk,
	}
	if facts != r.reported {
		r.out.tellLater(r.router, stillPending{r.snapshot(), facts})
		r.reported = facts
	}
}

func (r *request) watchForAbandonment() {
	delay := abandonDelay
	if r.state.ReplyOnItsWay() {
		delay = replyDelay
	}
	outlivesCaller := !r.state.Origin.Bound() || r.state.Desk == approval.DeskLeft ||
		r.state.Desk == approval.DeskDenied
	outlivesCaller = outlivesCaller || r.state.Undoable()
	needsWaiter := r.state.ReplyOnItsWay() || r.state.Pending() && !outlivesCaller
	if len(r.waiters) > 0 || !needsWaiter {
		r.abandon.Clear()
	} else if !r.abandon.IsSet() {
		r.absences++
		r.abandon.Set(r.clock, delay, r.router, toRequest{r.id, abandoned{r.absences}})
	}
}

// announceEnd tells everybody of the outcome, once. What an approval makes is recorded in the same batch.
func (r *request) announceEnd() {
	if !r.open || r.state.Pending() {
		return
	}
	r.open = false
	r.quota.pending.give(r.state.Owner, r.state.Size())
	r.expiry.Clear()
	r.abandon.Clear()
	r.sends.fallback.Clear()
	r.explainIfUndelivered()
	end := ended{request: r.snapshot()}
	if len(r.waiters) > 0 || r.state.Desk != approval.DeskDenied {
		end.check = checkOf(r.call)
	}
	if r.state.Outcome.Granted != "" {
		end.grant = new(r.state.MadeGrant(r.directory.People))
		r.out.record(ledger.Granted(*end.grant))
	}
	if r.state.Change != nil && r.state.Resolution() == approval.Approved {
		r.out.record(ledger.Changed(*r.state.Change))
	}
	// First, so that a grant exists before its caller can ask again.
	r.out.tell(r.router, end)
	reply := r.finalReply()
	r.tellWaiters(reply)
	if reply.Here || reply.Error != nil {
		clear(r.waiters)
	}
	r.withdraw()
}

// snapshot is a copy that other actors may keep. Those of one step share it while nothing changes.
func (r *request) snapshot() *approval.Request {
	if !r.snapshotIsCurrent() {
		r.copied = new(*r.state)
	}
	return r.copied
}

func (r *request) snapshotIsCurrent() bool { return r.copied != nil && r.copied.Equal(&r.state.Status) }
