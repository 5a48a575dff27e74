package broker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
)

const (
	// maxSessions is for each owner, so that one owner's flood cannot make the broker forget another's stop.
	maxSessions = 500
	// An agent on another machine says nothing when it is killed,
	// so a session is forgotten after this long without news.
	sessionSilence = 12 * time.Hour
)

// sessions knows what each agent's session is doing. It is stored at each change of its state or its orders.
// orders.go has the orders, alerts.go the messages about its troubles, and denials.go the calls that its host denied.
type sessions struct {
	*step
	pending pendingRequests
	known   map[approval.ID]*session
	// changed holds those that save has yet to record.
	changed map[approval.ID]*session

	stateDir  string
	findOwner func(approval.Owner) (peer, bool)
}

type session struct {
	approval.SessionRecord
	id approval.ID
	// step is its latest tool call, and cause why it failed or is blocked.
	step, cause string
	// reportedAt is the time of its latest activity since the broker started, by the agent's clock, or zero.
	reportedAt int64
	// unlisted means that the hook of its question has gone, and most likely the agent too.
	unlisted bool
	// answered is the request whose answer is the only sign that it works.
	answered approval.ID

	alerts  alerts
	denials denials
}

func newSessions(s *step, pending pendingRequests, recovered []approval.SessionRecord) *sessions {
	all := &sessions{step: s, pending: pending, known: map[approval.ID]*session{}, changed: map[approval.ID]*session{}}
	for _, record := range recovered {
		id := approval.SessionID(record.Owner, record.Session)
		all.known[id] = &session{SessionRecord: record, id: id}
	}
	return all
}

// fromAgent leaves out gates, which are no agent's session.
func fromAgent(request *approval.Request) bool {
	return request.Session.ID != "" && (request.Origin == approval.FromHook || request.Origin == approval.FromTurn)
}

// of is nil for a request of no known session.
func (s *sessions) of(request *approval.Request) *session {
	if request.Session.ID == "" {
		return nil
	}
	return s.known[approval.SessionID(request.Owner, request.Session)]
}

// heard finds or adds the session that has just shown a sign of life.
func (s *sessions) heard(owner approval.Owner, of approval.Session) *session {
	id := approval.SessionID(owner, of)
	known := s.known[id]
	if known == nil {
		s.makeRoomFor(owner)
		known = &session{SessionRecord: approval.SessionRecord{Owner: owner}, id: id}
		s.known[id] = known
		s.setState(known, approval.Working, s.now)
	}
	of.Project = cmp.Or(of.Project, known.Session.Project)
	known.Session, known.HeardAt, known.unlisted, known.answered = of, s.now, false, approval.ID{}
	return known
}

func (s *sessions) makeRoomFor(owner approval.Owner) {
	isAnothers := func(known *session) bool { return known.Owner != owner }
	own := slices.DeleteFunc(slices.Collect(maps.Values(s.known)), isAnothers)
	if len(own) >= maxSessions {
		s.forget(slices.MinFunc(own, func(a, b *session) int { return cmp.Compare(a.HeardAt, b.HeardAt) }))
	}
}

func (s *sessions) setState(known *session, state approval.SessionState, since approval.Instant) {
	if known.State != state {
		known.State, known.Since, known.step, known.cause = state, since, "", ""
		s.touch(known)
	}
}

func (s *sessions) touch(known *session) { s.changed[known.id] = known }

// forget also tells those whose messages it never collected.
func (s *sessions) forget(known *session) {
	s.giveUpOrders(known)
	known.denials = denials{}
	delete(s.known, known.id)
	s.touch(known)
}

// noteActivity reports false for one that a later one has overtaken, as they can when each has its own connection.
func (s *sessions) noteActivity(m reported) (current bool) {
	activity := m.activity
	known := s.known[approval.SessionID(m.from.owner, activity.Session)]
	switch {
	// A longer way back is taken for a clock that was set.
	case known != nil && activity.At < known.reportedAt && time.Duration(known.reportedAt-activity.At) < time.Minute:
		return false
	case activity.Session.ID == "":
	case activity.Kind != link.Ended:
		s.follow(s.heard(m.from.owner, activity.Session), activity)
	case known != nil:
		s.withdrawAlert(known)
		s.forget(known)
	}
	return true
}

func (s *sessions) follow(known *session, activity link.Activity) {
	known.reportedAt, known.Branch = activity.At, cmp.Or(activity.Branch, known.Branch)
	if activity.Kind != link.Blocked { // that hook does not know what else is connected
		known.CannotStop, known.CannotMessage = activity.CannotStop, activity.CannotMessage
	}
	if activity.Process != 0 && activity.Process != known.Process {
		known.Process = activity.Process
		s.touch(known)
	}
	switch activity.Kind {
	case link.Typed, link.Working:
		s.beginTurn(known, activity.Text)
		if activity.Kind == link.Typed {
			known.personActed()
		}
	case link.Step:
		s.withdrawAlert(known)
		s.setState(known, approval.Working, s.now)
		known.step, known.alerts.progressed = activity.Text, true
		if known.Taken.Token != "" {
			known.Taken = approval.Taken{} // the guard has had its answer
			s.touch(known)
		}
	case link.Finished:
		s.endTurn(known, s.now)
	case link.Failed:
		s.endStop(known)
		s.alert(known, approval.SessionFailed, activity.Text)
	case link.Blocked:
		if len(s.questionsOf(known)) == 0 {
			s.alert(known, approval.SessionBlocked, activity.Text)
		}
	}
}

func (s *sessions) beginTurn(known *session, task string) {
	s.withdrawAlert(known)
	s.setState(known, approval.Working, s.now)
	known.Task, known.step, known.Stop = cmp.Or(task, known.Task), "", approval.Stop{}
	s.touch(known)
}

func (s *sessions) endTurn(known *session, at approval.Instant) {
	s.endStop(known)
	// Some hosts report the end of a turn after its failure.
	if known.State != approval.SessionStopped && known.State != approval.SessionFailed {
		s.withdrawAlert(known)
		s.setState(known, approval.Finished, at)
		known.alerts.sent = nil
	}
}

// notePending lets only a new turn finish its session. Later news of that turn can arrive after the agent has gone on.
func (s *sessions) notePending(request *pendingRequest, isNew bool) {
	if !fromAgent(request.Request) || !isNew && s.of(request.Request) == nil {
		return
	}
	switch {
	case request.Origin == approval.FromTurn && isNew:
		known := s.heard(request.Owner, request.Session)
		s.endTurn(known, min(s.now, request.CreatedAt))
		s.wakeForMessages(known)
	case request.Origin == approval.FromTurn:
	case request.Desk == approval.DeskDenied:
		s.noteDenial(s.heard(request.Owner, request.Session), request.Request)
	default:
		known := s.heard(request.Owner, request.Session)
		known.unlisted = !request.attended && known.Process == 0
	}
}

// noteEnded takes an answer for a sign that the agent works again, unless it is to a question whose hook is gone.
func (s *sessions) noteEnded(request *approval.Request, unattended bool) {
	outcome, known := request.Outcome, s.of(request)
	if known != nil {
		known.alerts.noteEnded(request)
		s.endDenial(known, request, unattended)
	}
	goesOn := outcome.By != "" && !unattended || outcome.Cause == approval.AnsweredAtDesk
	switch {
	case !fromAgent(request):
	case outcome.Cause == approval.Stopped && !unattended && known != nil:
		s.obeyStop(known)
	case request.Origin == approval.FromTurn && outcome.Resolution == approval.Responded:
		known = s.heard(request.Owner, request.Session)
		s.beginTurn(known, beginningOf(outcome.Text))
		known.personActed()
		known.answered = request.ID
	case request.Origin == approval.FromHook && goesOn:
		s.setState(s.heard(request.Owner, request.Session), approval.Working, s.now)
	}
}

// noteReplyLost takes back what noteEnded made of a reply, unless there has been news of the session since.
func (s *sessions) noteReplyLost(turn *approval.Request) {
	if known := s.of(turn); known != nil && known.answered == turn.ID {
		s.setState(known, approval.Finished, turn.CreatedAt)
	}
}

// sweep drops what has lapsed, and notices the agents that have gone without a word.
func (s *sessions) sweep() {
	for _, known := range s.known {
		if known.DropLapsed(s.now) {
			s.touch(known)
		}
		_, ownerExists := s.findOwner(known.Owner)
		gone := known.Process != 0 && !process.Running(known.Process)
		// A session that is known only from the journal may have ended well while the broker was down.
		wasAtWork := known.reportedAt != 0 &&
			(known.State == approval.Working || known.State == approval.SessionBlocked)
		switch {
		case ownerExists && gone && wasAtWork:
			known.Process = 0
			s.giveUpOrders(known)
			s.alert(known, approval.SessionGone, "")
		case !ownerExists, gone, s.now.Sub(known.HeardAt) > sessionSilence:
			s.forget(known)
		}
	}
}

// personActed lets the session's troubles be reported afresh.
func (known *session) personActed() { known.alerts.sent, known.denials.refused = nil, nil }

// say makes a message about a session, to which the person can reply.
func (known *session) say(words string) card.Message { return card.AboutSession(known.status(), words) }

// beginningOf masks a text before it cuts it, since half of a secret may not look like one.
func beginningOf(text string, knownSecrets ...string) string {
	const kept = 200
	stored, _ := mask.Hints{Known: knownSecrets, Message: true}.Hide(text)
	letters := []rune(stored)
	return string(letters[:min(len(letters), kept)])
}
