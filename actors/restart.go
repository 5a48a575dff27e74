package actors

import (
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstRetry = 100 * time.Millisecond
	// slowestRetry is well below the 150 s for which Telegram keeps a tap.
	slowestRetry = 30 * time.Second
	// calm is how long things must work for a run of failures to be over.
	calm = time.Minute
)

// run is a series of failures of one kind, each waited out twice as long as the last.
type run struct {
	delays               backoff.ExponentialBackOff
	first, last, retryAt time.Time
}

// newRun has no jitter: there is one broker per bot, so no herd to spread.
func newRun(first, slowest time.Duration) run {
	return run{delays: backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, MaxInterval: slowest}}
}

// fail returns how long to wait before the next try.
func (r *run) fail(now time.Time) time.Duration {
	if now.Sub(r.retryAt) > calm {
		r.delays.Reset()
		r.first = now
	}
	delay := r.delays.NextBackOff()
	r.last, r.retryAt = now, now.Add(delay)
	return delay
}

func (r *run) end() { r.retryAt = time.Time{} }

// restartSoon is the policy for a channel actor: it restarts without limit, and rebuilds
// its work from the requests.
func (w *world) restartSoon(name string) policy {
	panics := newRun(firstRetry, slowestRetry)
	return func(reason any, restart func()) {
		w.Log.Warn(name+" failed and restarts", "cause", w.scrub(reason))
		w.Clock.AfterFunc(panics.fail(w.Clock.Now()), restart)
	}
}

func (w *world) scrub(reason any) string {
	if w.Bot == nil {
		return fmt.Sprint(reason)
	}
	return w.Bot.Scrub(fmt.Sprint(reason))
}
