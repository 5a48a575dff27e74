package broker

import (
	"slices"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
)

// catchUpRecordInterval lets a restarted broker tell how long nobody listened.
const catchUpRecordInterval = 30 * time.Second

// gap is when a chat was last caught up with, in memory and on disk.
type gap struct{ last, recorded approval.Instant }

// noteCaughtUp tells people when a tap of theirs may have been lost.
func (r *router) noteCaughtUp(m channel.CaughtUp) {
	gap := &r.channel(m.Channel).gap
	if m.At.Sub(gap.last) > m.TapLifetime {
		for _, to := range r.shownBefore(m.Channel, m.At.Add(-m.TapLifetime)) {
			r.directory.notify(&r.out, to, card.Notice(m.Notice))
		}
	}
	gap.last = m.At
	if m.ReplyTo != nil {
		r.out.tell(m.ReplyTo, r.awaited(m.Channel))
	}
	if m.At.Sub(gap.recorded).Abs() >= catchUpRecordInterval && len(r.shownBefore(m.Channel, m.At)) > 0 {
		gap.recorded = m.At
		r.out.record(ledger.CaughtUp(ledger.CatchUp{Channel: m.Channel, At: m.At}))
	}
}

// awaited lists all of a chat's paired accounts, and not only those with a post, since a crash can lose the record of a post.
func (r *router) awaited(name string) (awaited channel.Awaited) {
	awaited.Open = make(map[approval.ID]approval.Instant, len(r.pending))
	for id, request := range r.pending {
		awaited.Open[id] = request.CreatedAt
	}
	for _, person := range r.team.People {
		for _, account := range person.Accounts {
			if account.Channel == name && len(r.pending) > 0 {
				awaited.Accounts = append(awaited.Accounts, account.ID)
			}
		}
	}
	return awaited
}

// shownBefore lists the paired accounts of a chat that have had an open question since before a time.
func (r *router) shownBefore(name string, limit approval.Instant) (recipients []approval.Recipient) {
	for _, request := range r.pending {
		if request.shownAt == 0 || request.shownAt >= limit || r.now >= request.ExpiresAt || request.Origin.IsMessage() {
			continue
		}
		for _, post := range request.Posts {
			if post.Channel == name && !slices.Contains(recipients, post.Recipient) && r.directory.Person(post.Recipient) != "" {
				recipients = append(recipients, post.Recipient)
			}
		}
	}
	return recipients
}
