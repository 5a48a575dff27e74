package broker

import (
	"cmp"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// presence knows where each person is. Only /here is stored, so after a restart everybody else is away.
type presence struct {
	*step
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

func newPresence(s *step, here []string) *presence {
	p := &presence{step: s, byPerson: map[string]approval.Presence{}, requests: map[approval.ID]*pendingRequest{}}
	for _, person := range here {
		p.byPerson[person] = approval.Presence{Held: true}
	}
	return p
}

// stillHolds reports whether a request that the last broker had not sent must go on waiting.
func (p *presence) stillHolds(request *approval.Request) bool {
	due := p.of(request.Quorum).CardDue(request.Desk, request.CreatedAt)
	return request.Pending() && !request.Shown() && due == approval.Never
}

// heldRequests is the set of requests whose cards wait.
func (p *presence) heldRequests() map[approval.ID]bool {
	held := map[approval.ID]bool{}
	for id, request := range p.requests {
		if request.heldAtDesk {
			held[id] = true
		}
	}
	return held
}

// personAtDesk names who sits at an agent whose questions go to these people.
// With several, that is unknown, and it is empty.
func (p *presence) personAtDesk(asked approval.Quorum) string {
	if people := p.people().Asked(asked); len(people) == 1 {
		return people[0]
	}
	return ""
}

func (p *presence) of(asked approval.Quorum) approval.Presence {
	return p.byPerson[p.personAtDesk(asked)]
}

// planDesk decides whether a new request goes to the chat now, later, or not at all.
func (p *presence) planDesk(ask *plan, desk approval.Desk) {
	where := p.of(ask.terms.Quorum)
	switch atDesk := where.AtDesk(p.now); {
	case desk == approval.DeskHeld && atDesk:
		desk = approval.DeskLeft
	case desk == approval.DeskBeside && atDesk:
		ask.leftToDesk = true
		return
	case desk == approval.DeskBeside:
		desk = approval.DeskFallback
	}
	ask.terms.Desk = desk
	ask.leftToDesk, ask.heldAtDesk = where.TakesOver(desk, p.now), where.CardDue(desk, p.now) > p.now
}

func (p *presence) notePending(request *pendingRequest) {
	if request.Desk == "" {
		delete(p.requests, request.ID) // a newer rule may have taken it from the desk
		return
	}
	p.requests[request.ID] = request
	p.move(request, p.now)
}

func (p *presence) noteEnded(request *approval.Request) { delete(p.requests, request.ID) }

// forget is for a person who has been removed, or whose name somebody new has taken.
func (p *presence) forget(person string) {
	p.set(person, approval.Presence{})
	delete(p.byPerson, person)
}

func (p *presence) noteActivity(m reported) {
	owner, session := m.from.owner, m.activity.Session
	switch m.activity.Kind {
	case link.Typed:
		p.endTurns(owner, session, approval.AnsweredAtDesk)
		p.noteTyping(m.from)
	case link.Working:
		p.endTurns(owner, session, approval.AgentWentOn)
	case link.Ended:
		for id, request := range p.requests {
			if request.isOf(owner, session) && request.Origin != approval.FromNotify {
				p.tell(id, cancel{approval.SessionEnded})
			}
		}
	}
}

// endTurns cancels a session's finished turns, since the agent has gone on.
func (p *presence) endTurns(owner approval.Owner, session approval.Session, cause approval.Cause) {
	for id, request := range p.requests {
		if request.Origin == approval.FromTurn && request.isOf(owner, session) {
			p.tell(id, cancel{cause})
		}
	}
}

func (p *presence) noteTyping(at peer) {
	person := cmp.Or(at.Person, p.personAtDesk(approval.Quorum{People: at.Approvers}))
	p.set(person, approval.Presence{TypedAt: p.now, Held: p.byPerson[person].Held})
}

func (p *presence) noteAnswerInChat(person string) {
	p.set(person, approval.Presence{Held: p.byPerson[person].Held})
}

func (p *presence) holdDesk(person string, held bool) {
	p.set(person, approval.Presence{Held: held})
}

func (p *presence) set(person string, where approval.Presence) {
	if person == "" || where == p.byPerson[person] {
		return
	}
	if where.Held != p.byPerson[person].Held {
		p.out.record(ledger.Here(person, where.Held))
	}
	p.byPerson[person] = where
	p.moveAll(p.now)
}

func (p *presence) moveAll(now approval.Instant) {
	p.alarm.Clear()
	for _, request := range p.requests {
		p.move(request, now)
	}
}

// move sends a request to the desk or to the chat if it belongs there now, or else sets the alarm for when it will.
func (p *presence) move(request *pendingRequest, now approval.Instant) {
	where := p.of(request.Quorum)
	switch due := where.CardDue(request.Desk, request.CreatedAt); {
	case where.TakesOver(request.Desk, now):
		p.tell(request.ID, cancel{approval.MovedToDesk})
	case !request.heldAtDesk || due == approval.Never:
	case due <= now:
		p.tell(request.ID, release{})
	case !p.alarm.IsSet() || due < p.alarmAt:
		p.alarmAt = due
		p.alarm.Set(p.clock, due.Sub(now), p.router, deskDue{due})
	}
}
