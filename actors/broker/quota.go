package broker

import (
	"sync"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// Limits are the broker's totals. One owner may use half of each.
type Limits struct {
	// Requests and TextBytes bound pending requests, and again calls in flight.
	Requests, TextBytes int
	Connections         int
	Handles             int
}

// DefaultLimits are the limits of proceed-mcp serve.
func DefaultLimits() Limits {
	return Limits{Requests: 40_000, TextBytes: 256 << 20, Connections: 2_000, Handles: 100_000}
}

// quota is admission control, which is also what bounds the mailboxes.
type quota struct {
	pending, waits, connections *pool
	// calls is apart from waits, so that an owner at its limit can still cancel.
	calls   *pool
	handles *handles
	readers sync.Map // of approval.Owner to *sync.Mutex
}

// reading is the owner's turn to have a large message read.
func (q *quota) reading(owner approval.Owner) *sync.Mutex {
	turn, _ := q.readers.LoadOrStore(owner, new(sync.Mutex))
	return turn.(*sync.Mutex)
}

func newQuota(limits Limits) *quota {
	unusedHandles := newPool("unused prepared handles", limits.Handles, 0)
	return &quota{
		pending:     newPool("pending requests", limits.Requests, limits.TextBytes),
		waits:       newPool("waiting calls", limits.Requests, limits.TextBytes),
		calls:       newPool("calls in flight", limits.Requests, limits.TextBytes),
		connections: newPool("connections", limits.Connections, 0),
		handles:     &handles{pool: unusedHandles, unused: map[approval.ID]unusedHandle{}},
	}
}

type usage struct{ count, bytes int }

func (u usage) plus(count, bytes int) usage { return usage{u.count + count, u.bytes + bytes} }

// pool counts things of one kind, and the text that they hold.
type pool struct {
	what  string
	limit usage

	mutex   sync.Mutex
	total   usage
	byOwner map[approval.Owner]usage
}

func newPool(what string, count, bytes int) *pool {
	return &pool{what: what, limit: usage{count, bytes}, byOwner: map[approval.Owner]usage{}}
}

func (p *pool) take(owner approval.Owner, bytes int) *fault.Error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	total, own := p.total.plus(1, bytes), p.byOwner[owner].plus(1, bytes)
	switch {
	case total.count > p.limit.count || own.count > p.limit.count/2:
		return fault.New(fault.LimitExceeded, "too many %s: the limit is %d, and %d for one owner; "+
			"try again when some have ended", p.what, p.limit.count, p.limit.count/2)
	case total.bytes > p.limit.bytes || own.bytes > p.limit.bytes/2:
		return fault.New(fault.LimitExceeded, "%s hold too much text: the limit is %d MiB, and half for one owner; "+
			"try again when some have ended", p.what, p.limit.bytes>>20)
	}
	p.total, p.byOwner[owner] = total, own
	return nil
}

// restore counts what was admitted before a restart, whatever the limit.
func (p *pool) restore(owner approval.Owner, bytes int) { p.adjust(owner, 1, bytes) }

func (p *pool) give(owner approval.Owner, bytes int) { p.adjust(owner, -1, -bytes) }

func (p *pool) adjust(owner approval.Owner, count, bytes int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.total, p.byOwner[owner] = p.total.plus(count, bytes), p.byOwner[owner].plus(count, bytes)
}

func (p *pool) count() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.total.count
}
