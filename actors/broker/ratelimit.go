package broker

import (
	"maps"
	"slices"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
)

const (
	triesPerWindow = 5
	triesWindow    = time.Minute
)

// rateLimit allows each account triesPerWindow tries in any triesWindow.
type rateLimit struct {
	byAccount map[approval.Account][]approval.Instant
	tidiedAt  approval.Instant
}

func (l *rateLimit) allow(from channel.Sender, now approval.Instant) bool {
	old := func(at approval.Instant) bool { return now.Sub(at).Abs() >= triesWindow }
	if l.byAccount == nil {
		l.byAccount = map[approval.Account][]approval.Instant{}
	}
	if old(l.tidiedAt) {
		l.tidiedAt = now
		maps.DeleteFunc(l.byAccount, func(_ approval.Account, tries []approval.Instant) bool {
			return old(tries[len(tries)-1])
		})
	}
	account := approval.Account{Channel: from.Channel, ID: from.Account}
	recent := slices.DeleteFunc(l.byAccount[account], old)
	allowed := len(recent) < triesPerWindow
	if allowed {
		recent = append(recent, now)
	}
	l.byAccount[account] = recent
	return allowed
}
