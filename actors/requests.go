package actors

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// requests routes all mail for requests. It spawns an actor for any id that gets mail, so each
// request, pending or long finished, has one writer. It also keeps what concerns them all.
type requests struct {
	*world
	reach   *reach
	routes  map[approval.ID]*route
	pending map[approval.ID]standing
	grants  grants
	// here means that the person is at their desk, and wants hosts to prompt there.
	here    bool
	gap     pollGap
	sweeper alarm
}

type route struct {
	actor pid
	sent  uint64
}

type (
	toRequest struct {
		id      approval.ID
		message any
	}
	restored []*approval.Request

	// standing describes a pending request. shownAt is zero until it has a card.
	standing struct {
		id                            approval.ID
		createdAt, expiresAt, shownAt approval.Instant
	}
	// opened and ended follow the records of a new question and of an outcome.
	opened struct{ request *approval.Request }
	ended  struct{ request *approval.Request }
	// idle asks to stop a request's actor, if it has handled all the mail that was sent to it.
	idle struct {
		id      approval.ID
		actor   pid
		handled uint64
	}

	outboxStarted   struct{ outbox address }
	terminalStarted struct{ terminal address }
	terminalEnded   struct{}
)

func newRequests(w *world) *requests {
	return &requests{
		world:   w,
		reach:   &reach{telegramReach: w.firstTelegramReach(), terminalOn: w.Keyboard != nil},
		routes:  map[approval.ID]*route{},
		pending: map[approval.ID]standing{},
		grants:  grants{},
		gap:     pollGap{last: w.Recovered.PolledAt},
	}
}

func (r *requests) receive(self *cell, message any) {
	switch m := message.(type) {
	case restored:
		r.restore(self, m)
	case toRequest:
		r.forward(self, m)
	case opened:
		r.Log.Info("asked", "request", m.request.ID, "owner", m.request.Owner.ID, "through", m.request.Origin)
	case standing:
		r.pending[m.id] = m
	case ended:
		r.noteOutcome(m.request)
	case idle:
		// The route goes before the actor, so later mail starts a new one and none is lost.
		if route := r.routes[m.id]; route != nil && route.actor == m.actor && route.sent == m.handled {
			delete(r.routes, m.id)
			m.actor.stop()
		}
	case telegramReach:
		r.changeReach(func(next *reach) { next.telegramReach = m })
	case outboxStarted:
		// Requests forget their old offers before they learn the address, or they would offer twice.
		r.broadcast(m)
		r.changeReach(func(next *reach) { next.outbox = m.outbox })
	case terminalStarted:
		r.broadcast(m)
		r.changeReach(func(next *reach) { next.terminal = m.terminal })
	case terminalEnded:
		if r.reach.terminalOn {
			r.Log.Warn("the terminal takes no more answers, because its input or output has ended")
		}
		r.changeReach(func(next *reach) { next.terminalOn = false })
	case ownersChanged:
		r.dropRemovedOwners()
	case query:
		r.answer(m)
	case polled:
		r.notePoll(m.at)
	case showPending, showGrants, revokeGrant, revokeAll, setHere:
		r.obey(m)
	case sweep:
		r.sweep(self)
	case stopped:
		r.sweeper.clear()
	}
}

func (r *requests) restore(self *cell, live []*approval.Request) {
	for _, state := range live {
		if state.Pending() {
			r.pending[state.ID] = standingOf(state, state.CreatedAt)
		}
		r.spawn(self, state.ID, state)
	}
	r.dropRemovedOwners()
	r.sweeper.set(r.Clock, sweepInterval, self, sweep{})
}

func standingOf(request *approval.Request, shownAt approval.Instant) standing {
	if len(request.Cards) == 0 {
		shownAt = 0
	}
	return standing{request.ID, request.CreatedAt, request.ExpiresAt, shownAt}
}

func (r *requests) forward(self *cell, mail toRequest) {
	switch m := mail.message.(type) {
	case *ownerCall:
		if m.Op == link.OpAsk {
			m.here = m.UnlessHere && r.here
			m.granted = r.grants.cover(m.peer.owner, m.Question, r.now())
		}
	case questionRefused:
		r.Log.Warn("Telegram refused a question", "request", mail.id, "cause", m.reason)
	}
	route := r.routes[mail.id]
	if route == nil {
		route = r.spawn(self, mail.id, nil)
	}
	route.tell(mail.message)
}

func (r *requests) spawn(self *cell, id approval.ID, state *approval.Request) *route {
	actor := newRequest(r.world, id, state, r.reach)
	r.routes[id] = &route{actor: self.spawn(func() receiver { return actor }, fatal)}
	return r.routes[id]
}

func (r *route) tell(message any) {
	r.sent++
	r.actor.tell(message)
}

func (r *requests) broadcast(message any) {
	for _, route := range r.routes {
		route.tell(message)
	}
}

func (r *requests) changeReach(change func(*reach)) {
	next := *r.reach
	change(&next)
	r.reach = &next
	r.broadcast(r.reach)
}

func (r *requests) noteOutcome(request *approval.Request) {
	delete(r.pending, request.ID)
	if request.Outcome.Granted {
		r.grants.add(request.MadeGrant())
	}
	attributes := []any{"request", request.ID, "owner", request.Owner.ID}
	if request.Outcome.By != "" {
		attributes = append(attributes, "by", request.Outcome.By)
	}
	r.Log.Info(string(request.Resolution()), attributes...)
}

func (r *requests) dropRemovedOwners() {
	r.grants.drop(func(grant approval.Grant) bool { return !r.roster.has(grant.Owner) })
	r.quota.handles.dropRemoved(r.roster)
	r.broadcast(sweep{})
}

func (r *requests) sweep(self *cell) {
	now := r.now()
	for id, request := range r.pending {
		if now >= request.expiresAt {
			r.forward(self, toRequest{id, sweep{}})
		}
	}
	r.grants.dropLapsed(now)
	r.sweeper.set(r.Clock, sweepInterval, self, sweep{})
}
