package broker

import (
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

const (
	alertLifetime = 12 * time.Hour
	// alertPause is how long a session that keeps running into the same trouble stays quiet about it.
	alertPause = 10 * time.Minute
)

// alerts folds a session's troubles, so that a loop of them is one message. Each is a notice, which waits like a
// finished turn while the person is at the desk.
type alerts struct {
	// sent has the time of the last alert of each kind, since the person last acted or a turn ended well.
	sent map[approval.SessionState]approval.Instant
	// progressed says that a tool call has run since the last alert.
	progressed bool
	// open is the alert that has yet to reach a chat, and openKind its kind.
	open     approval.ID
	openKind approval.SessionState
}

// withdrawIfHeld ends a request that has not left the desk.
type withdrawIfHeld struct{}

// alert puts a session into a troubled state, and tells the person of it unless they know. cause is masked already.
func (s *sessions) alert(known *session, state approval.SessionState, cause string) {
	s.setState(known, state, s.now)
	known.cause = cause
	last, told := known.alerts.sent[state]
	if told && (!known.alerts.progressed || s.now.Sub(last) < alertPause) {
		return
	}
	s.withdrawAlert(known)
	owner, _ := s.findOwner(known.Owner)
	id, call := ownAsk(owner, &approval.Question{
		Origin: approval.FromNotify, ClientRequestID: string(state), Action: alertWords(state),
		Details: cause, LifetimeMillis: alertLifetime.Milliseconds(),
	})
	call.Session, call.Desk = known.Session, approval.DeskLeft
	call.Label, call.Branch = card.SessionName(known.Session), known.Branch
	masked := approval.Screened{Question: *call.Question, Masking: approval.Masking{Applied: true}}
	call.ask = &assessed{screened: masked}
	s.out.tell(s.router, toRequest{id, call})

	if known.alerts.sent == nil {
		known.alerts.sent = map[approval.SessionState]approval.Instant{}
	}
	known.alerts.sent[state] = s.now
	known.alerts.open, known.alerts.openKind, known.alerts.progressed = id, state, false
}

func alertWords(state approval.SessionState) string {
	switch state {
	case approval.SessionFailed:
		return "Its turn ended with an error"
	case approval.SessionBlocked:
		return "It waits at a prompt that only the desk can answer"
	default:
		return "Its process has gone in the middle of a turn"
	}
}

// withdrawAlert is for a session that has gone on. It goes the same way as the alert, so that it cannot overtake it.
func (s *sessions) withdrawAlert(known *session) {
	if id := known.alerts.open; id != (approval.ID{}) {
		s.out.tell(s.router, toRequest{id, withdrawIfHeld{}})
	}
}

// noteEnded does not count an alert that nobody got.
func (a *alerts) noteEnded(request *approval.Request) {
	if request.ID != a.open {
		return
	}
	a.open = approval.ID{}
	if request.Resolution() != approval.Sent {
		delete(a.sent, a.openKind)
	}
}
