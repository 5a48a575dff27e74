package broker

import (
	"context"
	"os"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// control answers the control credential.
type control struct {
	*concerns
	env   *requestEnv
	about link.Health
}

// controlCall is a call of the control credential that is about no one pending request.
type controlCall struct {
	*link.Call
	from caller
}

func (c *control) serve(call controlCall) {
	var reply link.Reply
	switch call.Op {
	case link.OpHealth:
		reply.Health = c.health()
	case link.OpOverview:
		pending := c.pending.questionsOf("", c.people())
		reply.Overview = &link.Overview{Pending: pending, Latest: c.env.ledger.Latest(ledger.MaxLatest)}
	case link.OpPair:
		reply = c.team.invite(call.Person)
	case link.OpGrants:
		all := c.grants.list("")
		later := all[min(int(call.Cursor), len(all)):]
		reply.Grants = later[:min(len(later), link.MaxInspect)]
	case link.OpLookUp:
		go func() {
			if _, err := c.env.lookUp(context.Background(), call.Lookup); err != nil {
				reply.Error = fault.From(err, fault.NotDelivered)
			}
			call.from.reply(reply)
		}()
		return
	case link.OpRevoke:
		if call.All {
			reply.Revoked = c.grants.revoke(nil, "")
		} else {
			reply.Revoked = c.grants.revoke(&call.Request, "")
		}
	default:
		// History is on disk, and reading it must not hold up the mail.
		history, audience, held := c.env.ledger, &c.directory.Audience, c.presence.heldRequests()
		go func() { call.from.reply(readHistory(history, audience, held, call.Call)) }()
		return
	}
	c.out.tell(call.from.addressed(reply))
}

func (c *control) health() *link.Health {
	c.grants.endLapsed()
	health := c.about
	health.PID, health.Connections, health.Grants = os.Getpid(), c.env.quota.connections.count(), c.grants.set.Len()
	health.People, health.Sessions = c.people(), c.sessions.list("")
	health.Here = c.presence.byPerson[c.people().First()].Held
	for _, request := range c.pending {
		if !request.Origin.IsMessage() {
			health.Pending++
		}
	}
	c.channels.describe(&health)
	return &health
}
