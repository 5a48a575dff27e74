package ledger

import (
	"context"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
)

// Pruned counts what Prune did.
type Pruned struct {
	Removed, Kept int
	// Lapsed counts the unused handles that were dropped.
	Lapsed int
}

// Prune closes the ledger, and atomically rewrites it without the requests and grants that ended before cutoff
// and the handles that have lapsed by now. progress gets each offset of the old file as it is passed.
func (l *Ledger) Prune(ctx context.Context, cutoff, now approval.Instant, progress func(offset, size int64)) (Pruned, error) {
	p := pruning{index: l.index, file: l.journal.Reader, cutoff: cutoff, now: now, dropped: make([]bool, l.index.last+1)}
	size := l.journal.Size()
	err := l.journal.Rewrite(func(offset int64, record *journal.Record) (bool, error) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		progress(offset, size)
		return p.keeps(offset, *record)
	})
	return p.Pruned, err
}

type pruning struct {
	Pruned
	index       *index
	file        *journal.Reader
	cutoff, now approval.Instant
	// judged is the last row that was judged. A request is judged at its first record, and rows are numbered in that order.
	judged  row
	dropped []bool
}

func (p *pruning) keeps(offset int64, record journal.Record) (bool, error) {
	switch at, grant := placeOf(offset, record.Kind), p.index.grants[record.Key]; {
	case at == grant.made || at == grant.uses || at == grant.ended:
		// The requests that a grant approved have no other record of who allowed them.
		endedAt := approval.Never
		_, err := decode(p.file, grant.ended, record.Key, &endedAt)
		return endedAt >= p.cutoff, err
	case !aboutRequest(record.Kind):
		return record.Kind == kindChange || at == p.index.caughtUp[record.Key] || at == p.index.number, nil
	}
	r := p.index.find(record.Key)
	if r > p.judged {
		drop, err := p.judge(p.index.at(r))
		if err != nil {
			return false, err
		}
		p.judged, p.dropped[r] = r, drop
	}
	return !p.dropped[r], nil
}

func (p *pruning) judge(e *entry) (drop bool, err error) {
	if !e.asked() {
		request, _, err := load(p.file, *e)
		if err != nil || !request.Lapsed(p.now) {
			return false, err
		}
		p.Lapsed++
		return true, nil
	}
	var status approval.Status
	if _, err := decode(p.file, e.status, e.id, &status); err != nil {
		return false, err
	}
	drop = status.Outcome != nil && status.Outcome.At < p.cutoff
	if drop && status.Started {
		// While the approval is valid, this record is all that keeps it from being spent again.
		request, _, err := load(p.file, *e)
		if err != nil {
			return false, err
		}
		drop = p.now >= request.ExpiresAt
	}
	switch {
	case e.origin.kind() == kindMessage: // no list shows these, so neither do the counts
	case drop:
		p.Removed++
	default:
		p.Kept++
	}
	return drop, nil
}
