package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/mcp/permit"
)

// repeatWindow is how long a question outlives a call that may come back.
const repeatWindow = 5 * time.Minute

// question is one card. At most one call holds it at a time, so its approval is spent once.
type question struct {
	identity string
	withdraw context.CancelFunc
	notes    chan string
	done     chan struct{}
	refusal  error // set before done is closed; nil is approval

	// The rest is guarded by questions.mu. Without a holder, the question is parked or finished.
	holder   *holder
	lapse    *time.Timer
	lapsesAt approval.Instant // on the wall clock, since timers stand still while a machine sleeps
}

// holder is the call that waits for a question.
type holder struct {
	// session is empty for a call that belongs to none.
	session string
	// displaced is closed when a repeat has taken the question over.
	displaced chan struct{}
}

func (q *question) ended() bool {
	select {
	case <-q.done:
		return true
	default:
		return false
	}
}

// questions are the cards of one server.
type questions struct {
	// ctx ends them all.
	ctx context.Context
	// shared is for a gate at an address. Its callers come back in new sessions, even before their old connection is
	// seen to end.
	shared bool
	askers sync.WaitGroup

	mu sync.Mutex
	// joinable holds, by identity, the parked questions, and if shared all that wait for a person.
	joinable map[string][]*question
}

func newQuestions(ctx context.Context, shared bool) *questions {
	return &questions{ctx: ctx, shared: shared, joinable: map[string][]*question{}}
}

func (s *questions) ask(broker permit.Broker, request permit.Request, identity string, h *holder) *question {
	ctx, withdraw := context.WithCancel(s.ctx)
	q := &question{
		identity: identity, holder: h, withdraw: withdraw, notes: make(chan string), done: make(chan struct{}),
	}
	request.Progress = func(note string) {
		select {
		case q.notes <- note:
		default: // no call holds the question, and a later one should get no stale note
		}
	}
	request.Recorded = func(*approval.View) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.shared && q.holder != nil {
			s.list(q)
		}
	}
	s.askers.Go(func() {
		defer close(q.done)
		defer withdraw()
		q.refusal = permit.Obtain(ctx, broker, request)
		if q.refusal != nil && ctx.Err() != nil {
			q.refusal = context.Cause(ctx)
		}
	})
	return q
}

// finish ends a question, and reports whether h still held it.
func (s *questions) finish(q *question, h *holder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.holder != h {
		return false
	}
	s.drop(q)
	return true
}

func (s *questions) park(q *question, h *holder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.holder != h {
		return
	}
	s.list(q)
	q.holder, q.lapsesAt = nil, approval.At(time.Now().Add(repeatWindow))
	q.lapse = time.AfterFunc(repeatWindow, func() { s.finish(q, nil) })
}

// rejoin hands h the oldest question for this call that is parked, or else held in another session. It may return nil.
func (s *questions) rejoin(identity string, h *holder) *question {
	s.mu.Lock()
	defer s.mu.Unlock()
	var elsewhere *question
	for _, q := range slices.Clone(s.joinable[identity]) {
		switch {
		case q.holder == nil && approval.At(time.Now()) >= q.lapsesAt:
			s.drop(q)
		case q.holder == nil:
			q.lapse.Stop()
			q.holder = h
			if !s.shared {
				s.unlist(q)
			}
			return q
		case elsewhere == nil && (h.session == "" || h.session != q.holder.session):
			elsewhere = q
		}
	}
	if elsewhere != nil {
		close(elsewhere.holder.displaced)
		elsewhere.holder = h
	}
	return elsewhere
}

func (s *questions) drop(q *question) {
	s.unlist(q)
	q.holder = nil
	q.withdraw()
}

func (s *questions) list(q *question) {
	if !slices.Contains(s.joinable[q.identity], q) {
		s.joinable[q.identity] = append(s.joinable[q.identity], q)
	}
}

func (s *questions) unlist(q *question) {
	s.joinable[q.identity] = slices.DeleteFunc(s.joinable[q.identity], func(other *question) bool { return other == q })
	if len(s.joinable[q.identity]) == 0 {
		delete(s.joinable, q.identity)
	}
}
