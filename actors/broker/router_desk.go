package broker

import (
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// desks knows where each person is. It is never stored, so after a restart everybody is away and nothing is held back.
type desks struct {
	byPerson map[string]approval.Presence
	// requests holds the pending ones whose way depends on that.
	requests map[approval.ID]*pendingRequest
	alarm    runtime.Alarm
	alarmAt  approval.Instant
}

type (
	reported struct {
		from     peer
		activity link.Activity
	}
	deskDue struct{ at approval.Instant }
)

func newDesks() desks {
	return desks{byPerson: map[string]approval.Presence{}, requests: map[approval.ID]*pendingRequest{}}
}

// held is the set of requests whose cards wait.
func (d *desks) held() map[approval.ID]bool {
	held := map[approval.ID]bool{}
	for id, request := range d.requests {
		if request.heldAtDesk {
			held[id] = true
		}
	}
	return held
}

// personAtDesk names who sits at an agent whose questions go to these people. With several, that is unknown, and it is empty.
func (r *router) personAtDesk(asked approval.Quorum) string {
	if people := r.team.People.Asked(asked); len(people) == 1 {
		return people[0]
	}
	return ""
}

func (r *router) presence(asked approval.Quorum) approval.Presence {
	return r.desks.byPerson[r.personAtDesk(asked)]
}

func (r *router) planDesk(p *plan, desk approval.Desk) {
	presence := r.presence(p.terms.Quorum)
	if desk == approval.DeskHeld && presence.AtDesk(r.now) {
		desk = approval.DeskLeft
	}
	p.terms.Desk = desk
	p.leftToDesk, p.heldAtDesk = presence.TakesOver(desk, r.now), presence.CardDue(desk, r.now) > r.now
}

func (r *router) noteActivity(m reported) {
	key := keyOf(m.from.owner, m.activity.Session)
	switch m.activity.Kind {
	case link.Typed:
		r.endTurns(key, approval.AnsweredAtDesk)
		r.noteTyping(m.from)
	case link.Working:
		r.endTurns(key, "")
	case link.Ended:
		for id, request := range r.desks.requests {
			if keyOf(request.Owner, request.Session) == key && key.id != "" {
				r.tell(id, cancel{approval.SessionEnded})
			}
		}
	}
	r.sessions.noteActivity(m, r.now)
}

// endTurns cancels a session's finished turns, since the agent has gone on.
func (r *router) endTurns(session sessionKey, cause approval.Cause) {
	for id, request := range r.desks.requests {
		if request.Origin == approval.FromTurn && keyOf(request.Owner, request.Session) == session && session.id != "" {
			r.tell(id, cancel{cause})
		}
	}
}

func (r *router) noteTyping(at peer) {
	person := r.personAtDesk(approval.Quorum{People: at.approvers})
	r.setPresence(person, approval.Presence{TypedAt: r.now, Held: r.desks.byPerson[person].Held})
}

func (r *router) noteAnswerInChat(person string) {
	r.setPresence(person, approval.Presence{Held: r.desks.byPerson[person].Held})
}

func (r *router) holdDesk(person string, held bool) {
	r.setPresence(person, approval.Presence{Held: held})
}

func (r *router) setPresence(person string, presence approval.Presence) {
	if person != "" && presence != r.desks.byPerson[person] {
		r.desks.byPerson[person] = presence
		r.moveDeskRequests(r.now)
	}
}

func (r *router) moveDeskRequests(now approval.Instant) {
	r.desks.alarm.Clear()
	for _, request := range r.desks.requests {
		r.moveDeskRequest(request, now)
	}
}

// moveDeskRequest sends a request to the desk or to the chat if it belongs there now, or else sets the alarm for when it will.
func (r *router) moveDeskRequest(request *pendingRequest, now approval.Instant) {
	presence := r.presence(request.Quorum)
	switch due := presence.CardDue(request.Desk, request.CreatedAt); {
	case presence.TakesOver(request.Desk, now):
		r.tell(request.ID, cancel{approval.MovedToDesk})
	case !request.heldAtDesk || due == approval.Never:
	case due <= now:
		r.tell(request.ID, release{})
	case !r.desks.alarm.IsSet() || due < r.desks.alarmAt:
		r.desks.alarmAt = due
		r.desks.alarm.Set(r.clock, due.Sub(now), r.router, deskDue{due})
	}
}
