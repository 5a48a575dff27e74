package broker

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/checkin"
)

// save ends a step.
// Its records go in the same commit as the step's mail, so an order is on disk before it is confirmed.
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
