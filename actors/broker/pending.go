package broker

import (
	"bytes"
	"cmp"
	"slices"

	"proceed-mcp/state/approval"
)

// pendingRequests is what the router knows of the requests that wait.
type pendingRequests map[approval.ID]*pendingRequest

type pendingRequest struct {
	*approval.Request
	pendingFacts
	// shownAt is zero until it has a post.
	shownAt approval.Instant
	// deserted means that its hook has left. One that has yet to dial again after a restart has not.
	deserted bool
}

// isOf is false for a session without an id. A session stays the same when its project changes.
func (r *pendingRequest) isOf(owner approval.Owner, session approval.Session) bool {
	return session.ID != "" && r.Session.ID == session.ID && r.Session.Agent == session.Agent && r.Owner == owner
}

// pendingFacts are what a request tells the router again whenever they change.
type pendingFacts struct {
	// known is false until the request has first told them.
	known          bool
	posts, removed int
	amendment      *approval.Amendment
	// attended means that the hook of an agent's session waits.
	attended, heldAtDesk bool
}

func newPendingRequests(recovered []*approval.Request) pendingRequests {
	p := pendingRequests{}
	for _, request := range recovered {
		if !request.Pending() {
			continue
		}
		p[request.ID] = &pendingRequest{Request: new(*request)}
		if len(request.Posts) > 0 {
			p[request.ID].shownAt = request.CreatedAt
		}
	}
	return p
}

// update reports whether this is the request's first news since the broker started.
func (p pendingRequests) update(m stillPending, now approval.Instant) (entry *pendingRequest, isNew bool) {
	entry = p[m.request.ID]
	if entry == nil {
		entry = &pendingRequest{}
		p[m.request.ID] = entry
	}
	if entry.shownAt == 0 && m.facts.posts > 0 {
		entry.shownAt = now
	}
	isNew = !entry.known
	entry.deserted = !m.facts.attended && (entry.attended || entry.deserted)
	entry.Request, entry.pendingFacts = m.request, m.facts
	return entry, isNew
}

// questionsOf lists the questions that ask a person, or all for an empty name. The oldest is first.
func (p pendingRequests) questionsOf(person string, people approval.People) (ids []approval.ID) {
	for id, request := range p {
		if !request.Origin.IsMessage() && (person == "" || people.Asks(request.Quorum, person)) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b approval.ID) int {
		return cmp.Or(cmp.Compare(p[a].CreatedAt, p[b].CreatedAt), bytes.Compare(a[:], b[:]))
	})
	return ids
}
