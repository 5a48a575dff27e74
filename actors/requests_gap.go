package actors

import (
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
)

const (
	// tapLifetime is how long Telegram keeps a tap that nobody fetches.
	tapLifetime = 150 * time.Second
	// pollRecordInterval lets a restarted broker tell how long nobody polled.
	pollRecordInterval = 30 * time.Second
)

// polled says that everything Telegram held at that time has been handled.
type polled struct{ at approval.Instant }

type pollGap struct{ last, recorded approval.Instant }

// notePoll tells the person when a tap may have been lost.
func (r *requests) notePoll(at approval.Instant) {
	if at.Sub(r.gap.last) > tapLifetime && r.shownBefore(at.Add(-tapLifetime)) && r.reach.paired() {
		r.say("I was out of touch for a while, and Telegram keeps a tap for only 150 seconds. If a question that you answered still has its buttons, please tap again. /pending brings the open ones back.")
	}
	r.gap.last = at
	if at.Sub(r.gap.recorded).Abs() >= pollRecordInterval && r.shownBefore(at) {
		r.gap.recorded = at
		var heartbeat commit
		heartbeat.record(ledger.Polled(at))
		r.journal.tell(&heartbeat)
	}
}

func (r *requests) shownBefore(limit approval.Instant) bool {
	now := r.now()
	for _, request := range r.pending {
		if request.shownAt != 0 && request.shownAt < limit && now < request.expiresAt {
			return true
		}
	}
	return false
}
