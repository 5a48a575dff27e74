package channel

import (
	"time"

	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

const (
	firstConflictRetry = 5 * time.Second
	rarestRetry        = 5 * time.Minute
	// lastingConflict is how long a conflict goes on before callers are told that nothing is delivered.
	lastingConflict = 5 * time.Minute
)

// Retries decides when a listener tries again after a failure.
type Retries struct {
	faults, rejections backoff.Series
	// One good poll does not end a series of conflicts: against a rival, the newer poll always wins at first.
	conflicts backoff.Series
}

// TokenWorks makes the next rejection of the token the first.
func (p *Retries) TokenWorks() { p.rejections.End() }

// ServiceWorks makes the next fault the first.
func (p *Retries) ServiceWorks() { p.faults.End() }

// Backlog takes the state that After gave. A rate limit, and the first three seconds of any other passing fault,
// are worth the other chats' waiting. In the remaining states the answers go elsewhere, or need a person's help.
func (p *Retries) Backlog(state link.ChannelState) Backlog {
	const briefFailures = 5
	switch {
	case state == link.ChannelOffline && p.faults.Failures() > briefFailures:
		return BacklogStuck
	case state == link.ChannelOffline, state == link.ChannelThrottled:
		return BacklogComing
	default:
		return NoBacklog
	}
}

// After counts a failure. It gives the state to report, and how long to wait.
func (p *Retries) After(
	failure *chat.Error, now time.Time,
) (state link.ChannelState, lasting bool, delay time.Duration) {
	switch failure.Kind {
	case chat.TokenRejected:
		delay = p.rejections.Fail(now, firstTokenRetry, rarestRetry)
		if p.rejections.Failures() == 1 {
			return link.ChannelConnecting, false, delay
		}
		return link.ChannelTokenRejected, true, delay
	case chat.Conflict:
		delay = p.conflicts.Fail(now, firstConflictRetry, rarestRetry)
		return link.ChannelConflict, p.conflicts.Lasted() > lastingConflict, delay
	case chat.WebhookSet:
		return link.ChannelWebhook, true, p.conflicts.Fail(now, firstConflictRetry, rarestRetry)
	case chat.Throttled:
		return link.ChannelThrottled, false, max(failure.RetryAfter, backoff.First)
	default:
		return link.ChannelOffline, false, p.faults.Fail(now, backoff.First, backoff.Slowest)
	}
}
