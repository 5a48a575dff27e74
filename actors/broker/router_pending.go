package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// pendingRequest is what the router knows of a request that waits.
type pendingRequest struct {
	*approval.Request
	pendingFacts
	// shownAt is zero until it has a post.
	shownAt approval.Instant
}

// pendingFacts are what a request tells the router again whenever they change.
type pendingFacts struct {
	// known is false until the request has first told them.
	known          bool
	posts, removed int
	// attended means that the hook of an agent's session waits.
	attended, heldAtDesk bool
}

type (
	// opened, stillPending and ended follow the records of a new question, of a change and of an outcome.
	opened struct {
		request *approval.Request
		// rules are those that judged it.
		rules *policy.Rules
	}
	stillPending struct {
		request *approval.Request
		facts   pendingFacts
	}
	ended struct {
		request *approval.Request
		grant   *approval.Grant
		check   toolCheck
	}
	// replyLost follows the end of a turn whose reply was then given up.
	replyLost struct{ turn *approval.Request }
)

func (r *router) noteOpened(request *approval.Request, rules *policy.Rules) {
	if request.Origin == approval.FromTurn {
		r.endTurns(keyOf(request.Owner, request.Session), "")
	}
	if !request.Origin.IsMessage() {
		r.log.Info("asked", "request", request.ID, "owner", request.Owner.ID, "through", request.Origin)
	}
	if change := request.Change; change != nil && change.Join != nil {
		r.tellAccount(change.Join.Account, "That code is right. You can answer once the people who are paired have approved.")
	}
	// A grant may have been made while the question was on its way to disk.
	r.useGrantsOn(request, rules)
}

func (r *router) notePending(request *approval.Request, facts pendingFacts) {
	entry := r.pending[request.ID]
	if entry == nil {
		entry = &pendingRequest{}
		r.pending[request.ID] = entry
	}
	if entry.shownAt == 0 && facts.posts > 0 {
		entry.shownAt = r.now
	}
	isNew := !entry.known
	entry.Request, entry.pendingFacts = request, facts
	r.sessions.notePending(entry, isNew, r.now)
	if request.Desk != "" {
		r.desks.requests[request.ID] = entry
		r.moveDeskRequest(entry, r.now)
	}
}

func (r *router) noteEnded(end ended) {
	request, outcome := end.request, end.request.Outcome
	entry := r.pending[request.ID]
	unattended := entry != nil && !entry.attended
	delete(r.pending, request.ID)
	delete(r.desks.requests, request.ID)
	r.sessions.noteEnded(request, unattended, r.now)
	r.approvals.add(request, end.check, r.now)
	r.countUses(outcome)
	if end.grant != nil {
		r.addGrant(*end.grant)
	}
	if request.Change != nil {
		r.concludeChange(request)
	}
	if request.Origin.IsMessage() {
		return
	}
	attributes := []any{"request", request.ID, "owner", request.Owner.ID}
	if outcome.By != "" {
		attributes = append(attributes, "by", outcome.By)
	}
	if outcome.Undelivered != "" {
		attributes = append(attributes, "undelivered", outcome.Undelivered)
	}
	r.log.Info(string(outcome.Resolution), attributes...)
}
