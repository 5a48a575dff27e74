package broker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

const (
	maxSessions = 500
	// An agent that is killed says nothing, so a session is forgotten after this long without news.
	sessionSilence = 12 * time.Hour
)

// sessions remembers what each agent's session last did. It is never stored.
type sessions struct {
	*step
	pending pendingRequests
	known   map[sessionKey]*session
}

func newSessions(s *step, pending pendingRequests) *sessions {
	return &sessions{step: s, pending: pending, known: map[sessionKey]*session{}}
}

type sessionKey struct {
	owner     approval.Owner
	agent, id string
}

type session struct {
	approval.SessionStatus
	// asks is who may see it: its owner's approvers once it has reported, and until then those whom it asked.
	asks    approval.Quorum
	heardAt approval.Instant
	// answered is the request whose answer is the only sign that it works.
	answered approval.ID
}

func keyOf(owner approval.Owner, of approval.Session) sessionKey {
	return sessionKey{owner, of.Agent, of.ID}
}

// fromAgent leaves out gates, which are no agent's session.
func fromAgent(request *approval.Request) bool {
	return request.Session.ID != "" && (request.Origin == approval.FromHook || request.Origin == approval.FromTurn)
}

func (s *sessions) set(owner approval.Owner, of approval.Session, asks approval.Quorum, state approval.SessionState, now approval.Instant) {
	key := keyOf(owner, of)
	if s.known[key] == nil && len(s.known) >= maxSessions {
		delete(s.known, slices.MinFunc(slices.Collect(maps.Keys(s.known)), func(a, b sessionKey) int { return cmp.Compare(s.known[a].heardAt, s.known[b].heardAt) }))
	}
	if s.known[key] == nil {
		s.known[key] = &session{SessionStatus: approval.SessionStatus{Owner: owner.ID}, asks: asks}
	}
	known := s.known[key]
	if known.State != state {
		known.State, known.Since = state, now
	}
	of.Project = cmp.Or(of.Project, known.Project)
	known.Session, known.heardAt, known.answered = of, now, approval.ID{}
}

func (s *sessions) noteActivity(m reported) {
	of, asks, state := m.activity.Session, approval.Quorum{People: m.from.approvers}, approval.Working
	key := keyOf(m.from.owner, of)
	if of.ID == "" || m.activity.Kind == link.Ended {
		delete(s.known, key)
		return
	}
	if m.activity.Kind == link.Finished {
		state = approval.Finished
	}
	s.set(m.from.owner, of, asks, state, s.now)
	s.known[key].asks = asks
}

// notePending lets only a new turn finish its session. Later news of that turn can arrive after the agent has gone on.
func (s *sessions) notePending(request *pendingRequest, isNew bool) {
	switch {
	case !fromAgent(request.Request), request.Origin == approval.FromTurn && !isNew:
	case request.Origin == approval.FromTurn:
		s.set(request.Owner, request.Session, request.Quorum, approval.Finished, min(s.now, request.CreatedAt))
	case !request.attended:
		delete(s.known, keyOf(request.Owner, request.Session)) // its hook is gone, and most likely the agent too
	}
}

// noteEnded takes an answer for a sign that the agent works again, unless it is to a question whose hook is gone.
func (s *sessions) noteEnded(request *approval.Request, unattended bool) {
	outcome := request.Outcome
	goesOn := outcome.By != "" && !unattended || outcome.Cause == approval.AnsweredAtDesk
	if request.Origin == approval.FromTurn {
		goesOn = outcome.Resolution == approval.Responded
	}
	if fromAgent(request) && goesOn {
		s.set(request.Owner, request.Session, request.Quorum, approval.Working, s.now)
		s.known[keyOf(request.Owner, request.Session)].answered = request.ID
	}
}

// noteReplyLost takes back what noteEnded made of a reply, unless there has been news of the session since.
func (s *sessions) noteReplyLost(turn *approval.Request) {
	if known := s.known[keyOf(turn.Owner, turn.Session)]; known != nil && known.answered == turn.ID {
		known.State, known.Since = approval.Finished, turn.CreatedAt
	}
}

func (s *sessions) dropSilent() {
	maps.DeleteFunc(s.known, func(_ sessionKey, known *session) bool { return s.now.Sub(known.heardAt) > sessionSilence })
}

func (s *sessions) dropRemoved(ownerExists func(approval.Owner) bool) {
	maps.DeleteFunc(s.known, func(key sessionKey, _ *session) bool { return !ownerExists(key.owner) })
}

// list gives the sessions that a person may see, or all for an empty name. The latest change comes first.
func (s *sessions) list(person string) []approval.SessionStatus {
	visible := func(asks approval.Quorum) bool { return person == "" || s.people().Asks(asks, person) }
	found := map[sessionKey]approval.SessionStatus{}
	for key, known := range s.known {
		if visible(known.asks) {
			found[key] = known.SessionStatus
		}
	}
	for _, request := range s.pending {
		if !request.attended || !fromAgent(request.Request) || !visible(request.Quorum) {
			continue
		}
		key, status := keyOf(request.Owner, request.Session), approval.SessionStatus{Session: request.Session, Owner: request.Owner.ID, State: approval.Waiting, Since: request.CreatedAt}
		if request.Origin == approval.FromTurn {
			status.State, status.TakesReply = approval.Finished, true
		}
		if other := found[key]; other.State != approval.Waiting || status.State == approval.Waiting && status.Since < other.Since {
			found[key] = status
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b approval.SessionStatus) int {
		return cmp.Or(cmp.Compare(b.Since, a.Since), cmp.Compare(a.ID, b.ID))
	})
}
