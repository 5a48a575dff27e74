package broker

import (
	"cmp"
	"maps"
	"slices"

	"proceed-mcp/state/approval"
)

// steers reports whether a person may see and steer a session: it is theirs, or its owner is shared and names them.
func (s *sessions) steers(person string, known *session) bool {
	owner, _ := s.findOwner(known.Owner)
	return person == s.people().TurnsGoTo(owner.Ties) || owner.Person == "" && slices.Contains(owner.Approvers, person)
}

// questionsOf lists the open questions of a session's hooks.
func (s *sessions) questionsOf(known *session) []*pendingRequest {
	return s.requestsOf(known, approval.FromHook)
}

// turnOf is the finished turn that takes a reply, or nil.
func (s *sessions) turnOf(known *session) *pendingRequest {
	turns := s.requestsOf(known, approval.FromTurn)
	if len(turns) == 0 {
		return nil
	}
	return slices.MaxFunc(turns, func(a, b *pendingRequest) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
}

func (s *sessions) requestsOf(known *session, origin approval.Origin) (found []*pendingRequest) {
	for _, request := range s.pending {
		if request.Origin == origin && !request.IsNotice() && request.isOf(known.Owner, known.Session) {
			found = append(found, request)
		}
	}
	return found
}

// list gives the sessions that a person may see, or all for an empty name. The latest change comes first.
func (s *sessions) list(person string) []approval.SessionStatus {
	s.sweep()
	found := map[approval.ID]approval.SessionStatus{}
	for id, known := range s.known {
		if !known.unlisted && (person == "" || s.steers(person, known)) {
			found[id] = known.status()
		}
	}
	for _, request := range s.pending {
		if !request.attended || !fromAgent(request.Request) {
			continue
		}
		id := approval.SessionID(request.Owner, request.Session)
		status, listed := found[id]
		switch {
		case !listed || status.State == approval.Waiting && status.Since < request.CreatedAt:
		case request.Origin == approval.FromHook:
			status.State, status.Since, status.TakesReply = approval.Waiting, request.CreatedAt, false
			status.Step, status.Cause = approval.Masked(request.Action), ""
			found[id] = status
		case status.State != approval.Waiting:
			if status.State == approval.Working {
				status.State, status.Since = approval.Finished, request.CreatedAt
			}
			status.TakesReply = true
			found[id] = status
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b approval.SessionStatus) int {
		return cmp.Or(cmp.Compare(b.Since, a.Since), cmp.Compare(a.ID, b.ID))
	})
}

func (known *session) status() approval.SessionStatus {
	return approval.SessionStatus{
		Session: known.Session, Key: known.id, Owner: known.Owner.ID, State: known.State, Since: known.Since,
		Branch: approval.Masked(known.Branch), Task: approval.Masked(known.Task),
		Step: approval.Masked(known.step), Cause: approval.Masked(known.cause),
		Stopping: known.Stopping() && known.Stop.ObeyedAt == 0, WaitingMessages: len(known.Messages),
	}
}
