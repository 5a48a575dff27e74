package broker

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// controlCall is a call of the control credential that is about no one pending request.
type controlCall struct {
	*link.Call
	from caller
}

func (r *router) control(call controlCall) {
	var reply link.Reply
	switch call.Op {
	case link.OpHealth:
		reply.Health = r.health()
	case link.OpOverview:
		reply.Overview = &link.Overview{Pending: r.questionsOf(""), Latest: r.ledger.Latest(ledger.MaxLatest)}
	case link.OpPair:
		reply = r.invite(call.Person)
	case link.OpGrants:
		r.endLapsedGrants()
		later := r.grants.List()[min(int(call.Cursor), r.grants.Len()):]
		reply.Grants = later[:min(len(later), link.MaxInspect)]
	case link.OpRevoke:
		if call.All {
			reply.Revoked = r.revoke(nil, "")
		} else {
			reply.Revoked = r.revoke(&call.Request, "")
		}
	default:
		// History is on disk, and reading it must not hold up the mail.
		history, audience, held := r.ledger, &r.directory.Audience, r.desks.held()
		r.self.Go(func() { call.from.reply(readHistory(history, audience, held, call.Call)) })
		return
	}
	r.out.tell(call.from.addressed(reply))
}

func (r *router) health() *link.Health {
	r.endLapsedGrants()
	health, people := r.about, r.team.People
	health.PID, health.Connections, health.Grants = os.Getpid(), r.quota.connections.count(), r.grants.Len()
	health.Here, health.People, health.Sessions = r.desks.byPerson[people.First()].Held, people, r.sessionsOf("")
	for _, request := range r.pending {
		if !request.Origin.IsMessage() {
			health.Pending++
		}
	}
	for _, c := range r.channels {
		state := c.state()
		words := c.spec.Describe(state)
		health.Terminal = health.Terminal || c.spec.Console && state != link.ChannelEnded
		health.AddChannel(link.ChannelHealth{
			Name: c.spec.Name, Title: c.spec.Title, Console: c.spec.Console, State: state, Paired: c.paired(people), Bot: c.health.BotName,
			Message: words.Advice(), Cause: words.Cause, Fix: words.Fix,
		})
	}
	return &health
}

// questionsOf lists the pending questions that ask a person, or all for an empty name. The oldest is first.
func (r *router) questionsOf(person string) (ids []approval.ID) {
	for id, request := range r.pending {
		if !request.Origin.IsMessage() && (person == "" || r.team.People.Asks(request.Quorum, person)) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b approval.ID) int {
		return cmp.Or(cmp.Compare(r.pending[a].CreatedAt, r.pending[b].CreatedAt), bytes.Compare(a[:], b[:]))
	})
	return ids
}
