package actors

import (
	"time"

	"proceed-mcp/state/approval"
)

// sweepInterval bounds how late a deadline is noticed after the machine slept,
// when timers have stood still.
const sweepInterval = 5 * time.Second

// Clock is the broker's time. Now may jump; timers count only the time that the machine is awake.
type Clock interface {
	Now() time.Time
	AfterFunc(d time.Duration, f func()) Timer
}

// Timer is a call that has not happened yet.
type Timer interface{ Stop() bool }

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// AfterFunc implements Clock.
func (SystemClock) AfterFunc(d time.Duration, f func()) Timer { return time.AfterFunc(d, f) }

// alarm is one replaceable reminder. A reminder that was already on its way still arrives.
type alarm struct{ timer Timer }

func (a *alarm) set(clock Clock, d time.Duration, to address, message any) {
	a.clear()
	a.timer = clock.AfterFunc(d, func() { to.tell(message) })
}

func (a *alarm) clear() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}

func (a *alarm) isSet() bool { return a.timer != nil }

// sweep asks an actor to check its deadlines against the wall clock.
type sweep struct{}

func (w *world) now() approval.Instant { return approval.At(w.Clock.Now()) }
