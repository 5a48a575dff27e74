package broker

import (
	"proceed-mcp/state/approval"
)

// A request's news for the router follows the record of what it reports. This file hands it to each concern.
type (
	opened       struct{ request *approval.Request }
	stillPending struct {
		request *approval.Request
		facts   pendingFacts
	}
	ended struct {
		request *approval.Request
		grant   *approval.Grant
		// check is zero unless a caller waits for the outcome.
		check toolCheck
	}
	// approvalMissed follows an approval whose caller left without it.
	approvalMissed struct{ request *approval.Request }
	// replyLost follows the end of a turn whose reply was then given up.
	replyLost struct{ turn *approval.Request }
)

func (c *concerns) noteOpened(m opened) {
	request := m.request
	if request.Origin == approval.FromTurn {
		c.presence.endTurns(request.Owner, request.Session, approval.AgentWentOn)
	}
	if !request.Origin.IsMessage() {
		c.log.Info("asked", "request", request.ID, "owner", request.Owner.ID, "through", request.Origin)
	}
	c.team.noteOpened(request)
	// A grant may have been made while the question was on its way to disk.
	c.grants.useOn(request)
}

func (c *concerns) notePending(m stillPending) {
	entry, isNew := c.pending.update(m, c.now)
	c.sessions.notePending(entry, isNew)
	c.presence.notePending(entry)
}

func (c *concerns) noteEnded(m ended) {
	request := m.request
	entry := c.pending[request.ID]
	delete(c.pending, request.ID)
	c.presence.noteEnded(request)
	c.sessions.noteEnded(request, entry != nil && !entry.attended)
	c.earlier.add(request, m.check, c.now)
	c.grants.countUses(request.Outcome)
	if m.grant != nil {
		c.grants.add(*m.grant)
		for _, waiting := range c.pending {
			c.grants.useOn(waiting.Request)
		}
	}
	c.team.noteEnded(request)
	if !request.Origin.IsMessage() {
		c.outcomes.Count(request)
		c.logOutcome(request)
	}
}

func (c *concerns) logOutcome(request *approval.Request) {
	outcome := request.Outcome
	attributes := []any{"request", request.ID, "owner", request.Owner.ID}
	if outcome.By != "" {
		attributes = append(attributes, "by", outcome.By)
	}
	if outcome.Undelivered != "" {
		attributes = append(attributes, "undelivered", outcome.Undelivered)
	}
	c.log.Info(string(outcome.Resolution), attributes...)
}

func (c *concerns) followTeamChange(change approval.Change) {
	c.channels.setPeople(c.team.People)
	c.grants.adoptConsoleGrants()
	c.grants.endLapsed()
	c.presence.forget(change.Leave)
	if join := change.Join; join != nil && len(c.team.People.Accounts(join.Person)) == 1 {
		c.presence.forget(join.Person) // the last of that name may have been removed while the broker was stopped
	}
}
