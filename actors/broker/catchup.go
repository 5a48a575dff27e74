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

// catchUps knows when the broker last handled all that each chat held for it.
type catchUps struct {
	*step
	pending pendingRequests
	// last is in memory and recorded on disk. Both go by the chat's name.
	last, recorded map[string]approval.Instant
}

func newCatchUps(s *step, pending pendingRequests, recovered []ledger.CatchUp) *catchUps {
	c := &catchUps{
		step: s, pending: pending, last: map[string]approval.Instant{}, recorded: map[string]approval.Instant{},
	}
	for _, latest := range recovered {
		c.last[latest.Channel] = latest.At
	}
	return c
}

// note tells people when a tap of theirs may have been lost.
func (c *catchUps) note(m channel.CaughtUp) {
	if m.At.Sub(c.last[m.Channel]) > m.TapLifetime {
		for _, to := range c.shownBefore(m.Channel, m.At.Add(-m.TapLifetime)) {
			c.directory.notify(&c.out, to, card.Notice(m.Notice))
		}
	}
	c.last[m.Channel] = m.At
	if m.ReplyTo != nil {
		c.out.tell(m.ReplyTo, c.awaited(m.Channel))
	}
	if m.At.Sub(c.recorded[m.Channel]).Abs() >= catchUpRecordInterval && len(c.shownBefore(m.Channel, m.At)) > 0 {
		c.recorded[m.Channel] = m.At
		c.out.record(ledger.CaughtUp(ledger.CatchUp{Channel: m.Channel, At: m.At}))
	}
}

// awaited lists all of a chat's paired accounts, and not only those with a post,
// since a crash can lose the record of a post.
func (c *catchUps) awaited(name string) (awaited channel.Awaited) {
	awaited.Open = make(map[approval.ID]approval.Instant, len(c.pending))
	for id, request := range c.pending {
		awaited.Open[id] = request.CreatedAt
		if seating := request.Quorum.Seating; seating != nil && seating.Chat == name {
			awaited.Accounts = append(awaited.Accounts, seating.Accounts()...)
			if seating.Room != "" {
				awaited.InRooms = append(awaited.InRooms, id)
			}
		}
	}
	for _, person := range c.people() {
		for _, account := range person.Accounts {
			if account.Channel == name && len(c.pending) > 0 {
				awaited.Accounts = append(awaited.Accounts, account.ID)
			}
		}
	}
	slices.Sort(awaited.Accounts)
	awaited.Accounts = slices.Compact(awaited.Accounts)
	return awaited
}

// shownBefore lists the paired accounts of a chat that have had an open question since before a time.
func (c *catchUps) shownBefore(name string, limit approval.Instant) (recipients []approval.Recipient) {
	for _, request := range c.pending {
		if request.shownAt == 0 || request.shownAt >= limit || c.now >= request.ExpiresAt ||
			request.Origin.IsMessage() {
			continue
		}
		for _, post := range request.Posts {
			if post.Channel == name && !slices.Contains(recipients, post.Recipient) &&
				c.directory.Reaches(request.Request, post.Recipient) {
				recipients = append(recipients, post.Recipient)
			}
		}
	}
	return recipients
}
