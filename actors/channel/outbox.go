package channel

import (
	"context"
	"slices"
	"strconv"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

const (
	// Toasts go apart from the lanes, so that one that hangs holds up nothing. Each is tried once.
	toastWindow = 16
	// strangersLane is shared by everybody who is not paired, so that they cannot make lanes without end.
	strangersLane = ""
)

// outbox is the one send queue. It makes every call of a chat that sends something.
// It stores nothing; after a restart the requests offer their work again.
type outbox struct {
	Env
	parent runtime.Address
	client chat.Client
	ctx    context.Context
	cancel context.CancelFunc

	lanes map[string]*lane
	// showing holds each question from its arrival until it is sent or withdrawn.
	showing map[showKey]*job
	// dropped counts the questions that were withdrawn since the queues were last pruned.
	dropped  int
	toasts   fifo[toast]
	toasting int
	told     link.ChannelState
	// tokenRejected holds every send, since the listener will be the first to learn that the token works again.
	tokenRejected bool
}

type showKey struct {
	request approval.ID
	account string
}

type (
	toast          struct{ account, tap, text string }
	notifyStranger struct{ Notify }
	listenerState  struct{ state link.ChannelState }
	noticeExpired  struct{ key showKey }

	// These come from the outbox's own goroutines, which can outlive it.
	jobDone struct {
		outbox *outbox
		job    *job
		result
	}
	toastDone struct{ outbox *outbox }

	// These go to the parent.
	outboxStarted struct{}
	sendingState  struct{ state link.ChannelState }
)

func newOutbox(env Env, parent runtime.Address, client chat.Client) *outbox {
	ctx, cancel := context.WithCancel(context.Background())
	return &outbox{
		Env: env, parent: parent, client: client, ctx: ctx, cancel: cancel, lanes: map[string]*lane{},
		showing: map[showKey]*job{}, told: link.ChannelOK,
	}
}

func (o *outbox) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		o.parent.Tell(outboxStarted{})
	case Show:
		o.show(self.PID, m)
	case Withdraw:
		o.withdraw(showKey{m.Request.ID, m.To.Account}, m.Request)
	case noticeExpired:
		o.withdraw(m.key, nil)
	case Update:
		answered := len(m.Request.Votes) > 0 && (m.Request.Pending() || m.Request.Outcome.By != "")
		edit := work{to: m.Post.Recipient, request: m.Request, post: m.Post.Message}
		o.add(self.PID, m.Post.Account, &job{work: edit, answered: answered})
	case Notify:
		o.add(self.PID, m.To.Account, &job{work: work{to: m.To, notice: &m}, needsFile: m.File != nil})
	case notifyStranger:
		o.add(self.PID, strangersLane, &job{work: work{to: m.To, notice: &m.Notify}})
	case toast:
		o.toasts.pushBounded(m, maxNotices)
	case toastDone:
		if m.outbox == o {
			o.toasting--
		}
	case jobDone:
		if m.outbox == o {
			o.conclude(m.job, m.result)
		}
	case waitOver:
		if m.alarm == m.lane.alarms {
			m.lane.endWait()
		}
	case sleepOver:
		if m.try == m.job.try {
			m.job.lane.wake(m.job)
		}
	case callOverdue:
		if m.try == m.job.try && m.job.open {
			m.job.lane.noteOverdue(m.job)
		}
	case paceOver:
	case listenerState:
		o.noteListener(m.state)
	case runtime.Stopped:
		o.cancel()
		return
	default:
		panic(runtime.Unknown(message))
	}
	o.dispatch(self.PID)
}

// add lets new work try a service that counts as down, since somebody is waiting for it.
func (o *outbox) add(self runtime.Address, account string, j *job) {
	if o.lanes[account] == nil {
		o.lanes[account] = newLane(o.Clock, self)
	}
	j.lane = o.lanes[account]
	j.lane.add(j)
	j.lane.probe()
}

func (o *outbox) show(self runtime.Address, m Show) {
	r, key := m.Request, showKey{m.Request.ID, m.To.Account}
	if j := o.showing[key]; j != nil {
		j.lane.wake(j)
		return
	}
	sender := [...]string{r.Owner.ID, r.Label, strconv.FormatUint(m.Connection, 10)}
	o.showing[key] = &job{work: work{to: m.To, request: r}, sender: sender, needsFile: card.LikelyNeedsFile(r)}
	o.add(self, m.To.Account, o.showing[key])
	// A notice that another chat has taken is never withdrawn from this one.
	if r.IsNotice() {
		o.Clock.AfterFunc(r.ExpiresAt.Sub(runtime.Now(o.Clock)), func() { self.Tell(noticeExpired{key}) })
	}
}

// withdraw takes the request as it ended, if that is known.
func (o *outbox) withdraw(key showKey, ended *approval.Request) {
	j := o.showing[key]
	if j == nil {
		return
	}
	delete(o.showing, key)
	j.withdrawn, j.ended = true, ended
	if !j.open {
		j.dropOrClose()
	}
	// This is rare enough to cost each question a constant time.
	const fewest = 64
	o.dropped++
	if o.dropped > len(o.showing)+fewest {
		o.dropped = 0
		for _, lane := range o.lanes {
			lane.prune()
		}
	}
}

func (o *outbox) noteListener(state link.ChannelState) {
	o.tokenRejected = state == link.ChannelTokenRejected
	if state == link.ChannelOK {
		for _, lane := range o.lanes {
			lane.wakeAll()
		}
	}
}

func (o *outbox) dispatch(self runtime.PID) {
	if o.tokenRejected {
		return
	}
	state := link.ChannelOK
	for account, lane := range o.lanes {
		for j := lane.take(); j != nil; j = lane.take() {
			work, now := j.work, runtime.Now(o.Clock)
			self.Go(func() { self.Tell(jobDone{o, j, work.attempt(o.ctx, o.client, now)}) })
		}
		if trouble := lane.state(); trouble != "" && account != strangersLane && severity(trouble) > severity(state) {
			state = trouble
		}
	}
	for ; o.toasting < toastWindow && len(o.toasts) > 0; o.toasting++ {
		next := o.toasts.pop()
		self.Go(func() {
			_ = o.client.Toast(o.ctx, next.account, next.tap, next.text) // the card says the same
			self.Tell(toastDone{o})
		})
	}
	if state != o.told {
		o.told = state
		o.parent.Tell(sendingState{state})
	}
}

func severity(state link.ChannelState) int {
	return slices.Index([]link.ChannelState{
		link.ChannelOK, link.ChannelThrottled, link.ChannelUploadsFail, link.ChannelOffline, link.ChannelTokenRejected,
	}, state)
}

func (o *outbox) conclude(j *job, done result) {
	l := j.lane
	l.endCall(j)
	switch failure := chat.Classify(done.err); {
	case done.err == nil && done.laidOut != nil:
		l.succeeded(j)
		j.file, j.laidOut, j.needsFile = done.id, done.laidOut, false
		l.resume(j)
	case done.err == nil:
		l.succeeded(j)
		o.finish(j, done.id, nil)
		return
	case failure.Kind == chat.Blocked || failure.Kind == chat.Refused:
		o.finish(j, done.id, failure)
		return
	case failure.Kind == chat.Throttled:
		l.throttle(j, failure.RetryAfter)
	default:
		l.fail(j, failure.Kind)
		if j.isQuestion() && j.isOwed() && j.failures == 1 {
			o.Broker.Tell(Refused{Request: j.request.ID, To: j.to, Reason: failure.Detail, Passing: true})
		}
	}
	if j.withdrawn {
		j.dropOrClose()
	}
}

// finish tells the request how its job ended. refusal is nil for a success.
func (o *outbox) finish(j *job, id string, refusal *chat.Error) {
	j.lane.release(j)
	r := j.request
	// A card that was closed from the start must not pass for the question's arrival.
	if r == nil || j.isQuestion() && !r.Pending() {
		return
	}
	if key := (showKey{r.ID, j.to.Account}); o.showing[key] == j {
		delete(o.showing, key)
	}
	if refusal != nil && j.isQuestion() {
		o.Broker.Tell(Refused{Request: r.ID, To: j.to, Reason: refusal.Detail, Blocked: refusal.Kind == chat.Blocked})
		return
	}
	// A refused edit is over too: the card is gone, or a later tap on it asks for the edit again.
	post := PostOf(r, approval.Address{Recipient: j.to, Message: id})
	o.Broker.Tell(Posted{Request: r.ID, Post: post, Edited: !j.isQuestion()})
}
