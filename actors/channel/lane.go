package channel

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

const (
	// Sends run side by side: more while they work, and fewer after a fault. Uploads are not counted.
	firstWindow, widestWindow, narrowWindow = 6, 16, 2
	// A service with a limit lets this many through at once, so they are no reason to send more.
	usualBurst = 3
	// A call that takes longer is overdue: it goes on, but nothing waits for it any more.
	slowSend, slowUpload = 1500 * time.Millisecond, 4 * time.Second

	// After this many failures in a row the service counts as down, and the whole lane waits.
	downAfter = 3
	// That wait stays short, since the fault may lie in the jobs that failed.
	longestDownWait = time.Second
	// A service can reject a good token for a moment, so it is tried again, slowly.
	firstTokenRetry = 2 * time.Second
	// optionalTries bounds a job that no request waits for.
	optionalTries = 50
)

// lane decides when the jobs for one chat go. A limit or a fault in one chat holds up no other.
type lane struct {
	queue
	clock  runtime.Clock
	outbox runtime.Address

	window int
	// burst counts the sends that were accepted since the lane last rested or was throttled.
	burst int
	// sending counts the calls under way but uploads, and overdue those of them that are.
	sending, overdue int
	tries            uint64
	pace             pace
	paceAlarm        runtime.Alarm

	// waiting says why nothing may go until the alarm, or is zero.
	waiting wait
	alarm   runtime.Alarm
	alarms  uint64
	// A refusal of a try up to throttledTry belongs to the same limit, which lasts until throttledUntil.
	throttledTry   uint64
	throttledUntil time.Time
	refused        refusals

	// sleeping holds the jobs that wait out a failure of their own.
	sleeping map[*job]struct{}
	failures int
	trouble  link.ChannelState
	// uploadsFail is kept apart, since a message that gets through says nothing of files.
	uploadsFail bool
}

type wait int

const (
	down wait = iota + 1
	throttled
)

// A lane's reminders go to its outbox.
type (
	paceOver struct{}
	waitOver struct {
		lane  *lane
		alarm uint64
	}
	sleepOver struct {
		job *job
		try uint64
	}
	callOverdue struct {
		job *job
		try uint64
	}
)

func newLane(clock runtime.Clock, outbox runtime.Address) *lane {
	return &lane{clock: clock, outbox: outbox, window: firstWindow, sleeping: map[*job]struct{}{}}
}

// take returns the next job that may go now, and counts its call as begun.
func (l *lane) take() *job {
	if l.waiting != 0 || l.sending-min(l.overdue, widestWindow) >= l.window {
		return nil
	}
	now := l.clock.Now()
	if delay := l.pace.delay(now, len(l.answered) > 0); delay > 0 {
		l.paceAlarm.Set(l.clock, delay, l.outbox, paceOver{})
		return nil
	}
	j := l.next()
	if j == nil {
		if l.sending+l.uploads == 0 {
			l.rest()
		}
		return nil
	}
	l.tries++
	j.turn, j.call = cmp.Or(j.turn, l.tries), call{try: l.tries, early: l.pace.spend(now, j.answered), open: true}
	slow := slowSend
	if j.needsFile {
		l.uploads, slow = l.uploads+1, slowUpload
	} else {
		l.sending++
	}
	j.alarm.Set(l.clock, slow, l.outbox, callOverdue{j, j.try})
	return j
}

// rest is for a lane with nothing to send now.
func (l *lane) rest() {
	l.window, l.burst = firstWindow, 0
	if len(l.sleeping) == 0 {
		l.failures, l.trouble, l.uploadsFail = 0, "", false // whatever failed is no longer wanted
	}
}

func (l *lane) noteOverdue(j *job) {
	l.release(j)
	if !j.needsFile {
		j.overdue = true
		l.overdue++
	}
}

func (l *lane) endCall(j *job) {
	j.alarm.Clear()
	j.open = false
	if j.needsFile {
		l.uploads--
	} else {
		l.sending--
	}
	if j.overdue {
		l.overdue--
	}
}

func (l *lane) wait(why wait, d time.Duration) {
	l.waiting = why
	l.alarms++
	l.alarm.Set(l.clock, d, l.outbox, waitOver{l, l.alarms})
}

func (l *lane) endWait() {
	if l.waiting == throttled && !l.refused.first.IsZero() {
		l.pace.resume(l.clock.Now(), l.refused, l.burst)
		l.refused, l.burst = refusals{}, 0
	}
	l.waiting = 0
}

// probe lets a service that counts as down be tried at once.
func (l *lane) probe() {
	if l.waiting == down {
		l.waiting = 0
		l.alarm.Clear()
	}
}

func (l *lane) succeeded(j *job) {
	l.pace.accept(l.clock.Now())
	l.burst++
	if j.try > l.throttledTry && (l.burst > usualBurst || l.window < firstWindow) {
		l.window = min(l.window+1, widestWindow)
	}
	if l.failures >= downAfter {
		l.wakeAll()
	}
	l.failures, l.trouble = 0, ""
	l.uploadsFail = l.uploadsFail && !j.needsFile
}

func (l *lane) throttle(j *job, retryAfter time.Duration) {
	l.resume(j)
	now, delay := l.clock.Now(), max(retryAfter, backoff.First)
	if j.try > l.throttledTry {
		l.throttledTry, l.window, l.refused = l.tries, 1, refusals{first: now, early: j.early}
	}
	l.refused.count++
	// A later, shorter wait does not cut an earlier one short.
	if until := now.Add(delay); l.waiting != throttled || until.After(l.throttledUntil) {
		l.throttledUntil = until
		l.wait(throttled, delay)
	}
}

// fail sets a job aside for a while, so that it holds up nothing.
func (l *lane) fail(j *job, kind chat.ErrorKind) {
	l.release(j)
	j.failures++
	first, rejected := backoff.First, kind == chat.TokenRejected
	if rejected {
		first = firstTokenRetry
	}
	switch {
	// The token counts as rejected once the same job has met that twice running.
	case rejected && (j.rejected || l.trouble == link.ChannelTokenRejected):
		l.trouble = link.ChannelTokenRejected
	case j.needsFile:
		l.uploadsFail = true
	default:
		l.trouble = link.ChannelOffline
	}
	j.rejected = rejected
	if j.isOwed() || j.failures < optionalTries {
		l.sleeping[j] = struct{}{}
		j.alarm.Set(l.clock, backoff.Delay(j.failures, first, backoff.Slowest), l.outbox, sleepOver{j, j.try})
	}
	// An upload can fail for reasons of its own, so it says little of the service.
	if j.needsFile {
		return
	}
	l.window = min(l.window, narrowWindow)
	l.failures++
	if l.failures >= downAfter && l.waiting == 0 {
		l.wait(down, backoff.Delay(l.failures-downAfter+1, backoff.First, longestDownWait))
	}
}

func (l *lane) wake(j *job) {
	if _, asleep := l.sleeping[j]; asleep {
		delete(l.sleeping, j)
		j.alarm.Clear()
		l.add(j)
	}
}

func (l *lane) wakeAll() {
	l.probe()
	for _, j := range slices.SortedFunc(maps.Keys(l.sleeping), byTurn) {
		l.wake(j)
	}
}

// drop is for a job with no call open. It may stay in the queue for long, so it keeps nothing.
func (l *lane) drop(j *job) {
	l.release(j)
	delete(l.sleeping, j)
	j.alarm.Clear()
	j.work, j.dropped = work{}, true
}

// state is empty while all is well.
func (l *lane) state() link.ChannelState {
	switch {
	case l.waiting == throttled:
		return link.ChannelThrottled
	case l.trouble == "" && l.uploadsFail:
		return link.ChannelUploadsFail
	default:
		return l.trouble
	}
}
