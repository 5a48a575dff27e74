package broker

import (
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
)

// routes gives an actor to any id that gets mail, so each request, pending or long finished, has one writer.
type routes struct {
	env  *requestEnv
	self *runtime.Self
	live map[approval.ID]*route
}

type route struct {
	actor runtime.PID
	sent  uint64
}

type (
	toRequest struct {
		id      approval.ID
		message any
	}
	// idle asks to stop a request's actor, if it has handled all the mail that was sent to it.
	idle struct {
		id      approval.ID
		actor   runtime.PID
		handled uint64
	}
)

// deliver sends the mail that a step has left for requests.
func (r *routes) deliver(s *step) {
	if s.wakesAll {
		for id := range r.live {
			r.send(id, envelope{s.directory, recheck{}})
		}
	}
	for _, mail := range s.mail {
		r.send(mail.id, envelope{s.directory, mail.message})
	}
	s.mail, s.wakesAll = nil, false
}

func (r *routes) send(id approval.ID, mail envelope) {
	if r.live[id] == nil {
		r.spawn(id, nil, false)
	}
	r.live[id].sent++
	r.live[id].actor.Tell(mail)
}

// spawn starts a request's actor. Without a state, the actor reads it from disk.
func (r *routes) spawn(id approval.ID, state *approval.Request, heldAtDesk bool) {
	actor := &request{requestEnv: r.env, id: id, state: state, waiters: map[caller]struct{}{}}
	actor.sends.heldAtDesk = heldAtDesk
	r.live[id] = &route{actor: r.self.Spawn(func() runtime.Actor { return actor }, runtime.Fatal)}
}

// stopIdle drops the route before the actor, so later mail starts a new one and none is lost.
func (r *routes) stopIdle(m idle) {
	if route := r.live[m.id]; route != nil && route.actor == m.actor && route.sent == m.handled {
		delete(r.live, m.id)
		m.actor.Stop()
	}
}
