package broker

import (
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
)

// denials folds the calls that a session's own classifier denied: it has one card open at a time,
// and none for a call that the person has refused or left unanswered since they last gave it an instruction.
type denials struct {
	// open is the card's request, until its deadline at the latest. fingerprint names its call.
	open        approval.ID
	openUntil   approval.Instant
	fingerprint string
	refused     []string
}

// admitDenial reports whether a new question about a denied call gets a card.
func (s *sessions) admitDenial(id approval.ID, owner approval.Owner, terms *approval.Terms) bool {
	d := &s.heard(owner, terms.Session).denials
	if d.open != id && s.now < d.openUntil || slices.Contains(d.refused, terms.DeniedCall) {
		return false
	}
	// Until the request reports that it is open, if it gets that far.
	const timeToRecord = 5 * time.Second
	d.open, d.openUntil = id, s.now.Add(timeToRecord)
	return true
}

// noteDenial rings the doorbell for the call before anybody can approve it, so that its retry cannot miss the approval.
func (s *sessions) noteDenial(known *session, request *approval.Request) {
	d := &known.denials
	d.open, d.openUntil, d.fingerprint = request.ID, request.ExpiresAt, request.DeniedCall
	s.setDoorbell(known)
}

func (s *sessions) endDenial(known *session, request *approval.Request, unattended bool) {
	if _, handled := known.Handled(request.ID.String()); handled || request.Desk != approval.DeskDenied {
		return
	}
	known.NoteHandled(approval.HandledEvent{Event: request.ID.String()})
	const remembered = 100
	refused := known.denials.refused
	if request.Resolution() == approval.Approved {
		retry := approval.Retry{Request: request.ID, Fingerprint: request.DeniedCall, ApprovedAt: request.Outcome.At}
		known.Retries = append(known.Retries, retry)
	} else {
		refused = append(refused[max(0, len(refused)-remembered):], request.DeniedCall)
	}
	known.denials = denials{refused: refused}
	s.touch(known)
	// A hook that still waits can pass on an approval, but no words.
	if unattended || request.Resolution() == approval.Responded {
		s.passLateAnswer(request)
	}
}

// resumeDenial acts on an answer that the last broker recorded just before it ended.
func (s *sessions) resumeDenial(request *approval.Request) {
	if known := s.of(request); known != nil && !request.Pending() {
		s.endDenial(known, request, !request.Delivered())
	}
}

// passLateAnswer tells an agent that has gone on what the person made of a denied call.
func (s *sessions) passLateAnswer(request *approval.Request) {
	known, call := s.of(request), mask.Show(request.Action)
	switch {
	case known == nil || request.Desk != approval.DeskDenied:
	case request.Resolution() == approval.Approved:
		s.queue(known, approval.Message{Text: "I have approved a call of yours that was denied: " + call +
			"\nIf you still need it, retry exactly that call within ten minutes. It may run once."})
	case request.Resolution() == approval.Responded:
		s.queue(known, approval.Message{Text: "About your denied call (" + call + "): " + request.Outcome.Text})
	}
}
