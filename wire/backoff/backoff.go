// Package backoff says how long to wait before trying again.
// There is no jitter: one broker serves one bot, so there is no herd.
package backoff

import (
	"context"
	"time"
)

// The usual range of delays. Slowest is well below the 150 s for which Telegram keeps a tap.
const (
	First   = 100 * time.Millisecond
	Slowest = 30 * time.Second
)

// Delay is the wait after this many failures in a row: first, and then twice as long each time.
func Delay(failures int, first, slowest time.Duration) time.Duration {
	const mostDoublings = 20
	return min(first<<min(max(failures-1, 0), mostDoublings), slowest)
}

// Sleep waits for d, unless ctx ends first. It returns ctx's error, so nil means that the caller may go on.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Series counts the failures of one thing. A minute without one ends the series.
type Series struct {
	failures             int
	first, last, retryAt time.Time
}

// Fail counts a failure, and returns its Delay.
func (s *Series) Fail(now time.Time, first, slowest time.Duration) time.Duration {
	if now.Sub(s.retryAt) > time.Minute {
		*s = Series{first: now}
	}
	s.failures++
	delay := Delay(s.failures, first, slowest)
	s.last, s.retryAt = now, now.Add(delay)
	return delay
}

// End makes the next failure the first.
func (s *Series) End() { *s = Series{} }

// Failures is the length of the series.
func (s *Series) Failures() int { return s.failures }

// Lasted is the time from the first failure to the latest.
func (s *Series) Lasted() time.Duration { return s.last.Sub(s.first) }
