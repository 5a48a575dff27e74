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
// and the handles that have lapsed by now. In those that it keeps, it masks the secrets that no caller needs any more.
// progress gets each offset of the old file as it is passed.
func (l *Ledger) Prune(
	ctx context.Context, cutoff, now approval.Instant, progress func(offset, size int64),
) (Pruned, error) {
	p := pruning{index: l.index, file: l.journal.Reader, cutoff: cutoff, now: now, fates: make([]fate, l.index.last+1)}
	size := l.journal.Size()
	err := l.journal.Rewrite(func(offset int64, record *journal.Record) (bool, error) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		progress(offset, size)
		kept, err := p.keeps(offset, *record)
		if err != nil || !kept || !aboutRequest(record.Kind) {
			return kept, err
		}
		return true, explain(p.file, offset, p.hideSecrets(record))
	}, p.event)
	return p.Pruned, err
}

// event lets the history say that it was shortened.
func (p *pruning) event() []journal.Record {
	if p.Removed == 0 {
		return nil
	}
	event := approval.Event{Kind: approval.EventPruned, Count: p.Removed, Before: p.cutoff}
	return []journal.Record{Changed(approval.Change{Event: &event, At: p.now})}
}

type pruning struct {
	Pruned
	index       *index
	file        *journal.Reader
	cutoff, now approval.Instant
	// judged is the last row that was judged.
	// A request is judged at its first record, and rows are numbered in that order.
	judged row
	fates  []fate
}

// fate is what becomes of a request's records.
type fate struct {
	dropped bool
	// With ended nobody waits for its question any more, and with delivered its caller has the reply.
	ended, delivered bool
}

func (p *pruning) hideSecrets(record *journal.Record) error {
	fate, request := p.fates[p.index.find(record.Key)], &approval.Request{ID: record.Key}
	switch {
	case fate.ended && (record.Kind == kindAsked || record.Kind == kindMessage):
		if err := unmarshalStrictly(record.Payload, &askedPayload{&request.Reservation, &request.Asked}); err != nil {
			return err
		}
		// Until its deadline, a caller may still rejoin it for the outcome.
		if p.now >= request.ExpiresAt && request.HideLate() {
			record.Payload = Asked(request).Payload
		}
	case fate.delivered && isStatus(record.Kind):
		if err := unmarshalStrictly(record.Payload, &request.Status); err != nil {
			return err
		}
		if request.HideReply() {
			record.Payload = encode(record.Kind, record.Key, &request.Status).Payload
		}
	}
	return nil
}

func (p *pruning) keeps(offset int64, record journal.Record) (bool, error) {
	switch at, grant := placeOf(offset, record.Kind), p.index.grants[record.Key]; {
	case at == grant.made || at == grant.uses || at == grant.ended:
		// The requests that a grant approved have no other record of who allowed them.
		endedAt := approval.Never
		_, err := decode(p.file, grant.ended, record.Key, &endedAt)
		return endedAt >= p.cutoff, err
	case record.Kind == kindSession && at == p.index.current[slot{record.Kind, record.Key}]:
		var session approval.SessionRecord
		_, err := decode(p.file, at, record.Key, &session)
		return session.HeardAt >= p.cutoff || len(session.Messages) > 0 || session.Stopping(), err
	case !aboutRequest(record.Kind):
		return record.Kind == kindChange || at == p.index.current[slot{record.Kind, record.Key}] ||
			at == p.index.number, nil
	}
	r := p.index.find(record.Key)
	if r > p.judged {
		fate, err := p.judge(p.index.at(r))
		if err != nil {
			return false, err
		}
		p.judged, p.fates[r] = r, fate
	}
	return !p.fates[r].dropped, nil
}

func (p *pruning) judge(e *entry) (fate, error) {
	if !e.asked() {
		request, _, err := load(p.file, *e)
		if err != nil || !request.Lapsed(p.now) {
			return fate{}, err
		}
		p.Lapsed++
		return fate{dropped: true}, nil
	}
	var status approval.Status
	if _, err := decode(p.file, e.status, e.id, &status); err != nil {
		return fate{}, err
	}
	drop := status.Outcome != nil && status.Outcome.At < p.cutoff
	if drop && status.Started {
		// While the approval is valid, this record is all that keeps it from being spent again.
		request, _, err := load(p.file, *e)
		if err != nil {
			return fate{}, err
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
	replied := status.Outcome != nil && status.Outcome.Text != ""
	return fate{dropped: drop, ended: status.Outcome != nil, delivered: replied && status.Delivered()}, nil
}
