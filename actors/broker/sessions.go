package broker

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/process"
)

const (
	maxSessions = 500
	// An agent on another machine says nothing when it is killed, so a session is forgotten after this long without news.
	sessionSilence = 12 * time.Hour
)

// sessions knows what each agent's session is doing. It is stored at each change of its state or its orders.
// steering.go has the orders, alerts.go the messages about its troubles, and denials.go the calls that its host denied.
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
	// reportedAt is the time of its latest activity, by the agent's clock. It is zero if none came since the broker started.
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
		if len(s.known) >= maxSessions {
			s.forget(slices.MinFunc(slices.Collect(maps.Values(s.known)), func(a, b *session) int { return cmp.Compare(a.HeardAt, b.HeardAt) }))
		}
		known = &session{SessionRecord: approval.SessionRecord{Owner: owner}, id: id}
		s.known[id] = known
		s.setState(known, approval.Working, s.now)
	}
	of.Project = cmp.Or(of.Project, known.Session.Project)
	known.Session, known.HeardAt, known.unlisted, known.answered = of, s.now, false, approval.ID{}
	return known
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

// save ends a step. Its records go in the same commit as the step's mail, so an order is on disk before it is confirmed.
func (s *sessions) save() {
	for id, known := range s.changed {
		if s.known[id] == nil {
			s.out.record(ledger.SessionEnded(id))
		} else {
			s.out.record(ledger.Session(&known.SessionRecord))
		}
		s.setDoorbell(known)
	}
	clear(s.changed)
}

// restoreDoorbells makes them agree with the journal, which a crash may have left behind them or ahead.
func (s *sessions) restoreDoorbells() {
	var all []approval.Session
	for _, known := range s.known {
		s.setDoorbell(known)
		all = append(all, known.Session)
	}
	checkin.RemoveOtherDoorbells(s.stateDir, all)
}

// setDoorbell writes on the actor, since the file must be there before anybody is told. It is small, and not synced.
func (s *sessions) setDoorbell(known *session) {
	bell := checkin.Doorbell{StopAt: known.Stop.At, Messages: len(known.Messages) > 0}
	for _, retry := range known.Retries {
		bell.Fingerprints = append(bell.Fingerprints, retry.Fingerprint)
	}
	if asked := known.denials.fingerprint; asked != "" {
		bell.Fingerprints = append(bell.Fingerprints, asked)
	}
	if err := bell.Set(s.stateDir, known.Session); err != nil {
		s.log.Warn("an agent may not learn of a stop or a message", "cause", err)
	}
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
		known.Taken = approval.Taken{} // the guard has had its answer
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
		wasAtWork := known.reportedAt != 0 && (known.State == approval.Working || known.State == approval.SessionBlocked)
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
	key := keyOf(known.Owner, known.Session)
	for _, request := range s.pending {
		if request.Origin == origin && !request.IsNotice() && keyOf(request.Owner, request.Session) == key {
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
			status.Step = approval.Masked(request.Action)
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

// sessionKey compares faster than an id can be made.
type sessionKey struct {
	owner     approval.Owner
	agent, id string
}

func keyOf(owner approval.Owner, of approval.Session) sessionKey {
	return sessionKey{owner, of.Agent, of.ID}
}
