package channel

import (
	"cmp"
	"slices"
)

const (
	// maxNotices bounds notices, and toasts. They answer a person's own acts, so past this many the oldest are stale.
	maxNotices = 1000
	// maxUploads bounds the uploads that hang side by side.
	maxUploads = 4
)

// queue orders the jobs for one chat. First come the edits that show a person their own answer, then whatever
// has begun, then notices. Short questions, long ones, other edits and jobs that have failed share the rest in turn.
type queue struct {
	answered, notices, edits, retries fifo[*job]
	// begun holds jobs that were throttled, and cards whose file has arrived, by their turn.
	begun       fifo[*job]
	short, long fairQueue
	share       int

	// One long question goes at a time, so that each card follows its own file.
	// So does one notice, to keep their order.
	longUnderWay, noticeUnderWay *job
	uploads                      int
}

func (q *queue) add(j *job) {
	switch {
	// An answer keeps its rank through one failure. An edit that always fails must not.
	case j.answered && j.failures <= 1:
		q.answered.push(j)
	case j.needsFile:
		q.long.push(j, j.sender[:]...)
	case j.failures > 0:
		q.retries.push(j)
	case j.notice != nil:
		q.notices.pushBounded(j, maxNotices)
	case j.isQuestion():
		q.short.push(j, j.sender[:]...)
	default:
		q.edits.push(j)
	}
}

// resume gives a job its place back.
func (q *queue) resume(j *job) {
	if j.answered {
		q.answered = slices.Insert(q.answered, 0, j)
		return
	}
	at, _ := slices.BinarySearchFunc(q.begun, j, byTurn)
	q.begun = slices.Insert(q.begun, at, j)
}

// release lets the next long question or notice go, if j was the one under way.
func (q *queue) release(j *job) {
	if q.longUnderWay == j {
		q.longUnderWay = nil
	}
	if q.noticeUnderWay == j {
		q.noticeUnderWay = nil
	}
}

// next gives nil if nothing may go now.
func (q *queue) next() *job {
	j := q.pop()
	for j != nil && j.dropped {
		j = q.pop()
	}
	return j
}

func (q *queue) pop() *job {
	switch {
	case len(q.answered) > 0:
		return q.answered.pop()
	case len(q.begun) > 0:
		return q.begun.pop()
	case len(q.notices) > 0 && q.noticeUnderWay == nil:
		q.noticeUnderWay = q.notices.pop()
		return q.noticeUnderWay
	}
	shares := [...]func() *job{q.short.pop, q.popLong, q.edits.pop, q.retries.pop}
	for range shares {
		share := shares[q.share]
		q.share = (q.share + 1) % len(shares)
		if j := share(); j != nil {
			return j
		}
	}
	return nil
}

func (q *queue) popLong() *job {
	if q.longUnderWay != nil || q.uploads >= maxUploads {
		return nil
	}
	j := q.long.pop()
	if j != nil && !j.dropped {
		q.longUnderWay = j
	}
	return j
}

// prune removes the dropped jobs, which otherwise leave only when their turn comes.
func (q *queue) prune() {
	q.short.prune()
	q.long.prune()
	q.retries = slices.DeleteFunc(q.retries, isDropped)
}

func isDropped(j *job) bool { return j.dropped }

func byTurn(a, b *job) int { return cmp.Compare(a.turn, b.turn) }
