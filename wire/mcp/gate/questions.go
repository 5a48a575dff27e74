package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
)

const (
	// repeatWindow is how long a question outlives a call that was told to come back.
	repeatWindow = 5 * time.Minute
	// definitionTimeout is how long a question waits for the tool's definition, which only a grant needs.
	definitionTimeout = 5 * time.Second
)

const errStillWaiting = permit.Refusal("Still waiting for the person to approve this call; it has not run. " +
	"Repeat this call, with exactly the same arguments, to keep waiting. Do not try it another way.")

// question is one card. At most one call holds it at a time, so its approval is spent once.
type question struct {
	withdraw context.CancelFunc
	notes    chan string
	done     chan struct{}
	refusal  error // set before done is closed; nil is approval

	// The rest is set while it is parked, which means that no call holds it.
	lapse    *time.Timer
	lapsesAt approval.Instant // on the wall clock, since timers stand still while a machine sleeps
}

// questions keeps the questions that wait for a repeat of their call.
type questions struct {
	askers sync.WaitGroup

	mu     sync.Mutex
	parked map[string][]*question // by the call's identity
}

// awaitApproval returns nil if the call may be forwarded now.
func (r *relay) awaitApproval(c *call, toolCall *permit.Call, place *permit.Place, maxWait time.Duration) error {
	waiting, stop := c.ctx, func() {}
	if maxWait > 0 {
		// Only a wait for the server reports this cause.
		waiting, stop = context.WithTimeoutCause(c.ctx, maxWait, fmt.Errorf("it has not answered in %v, and nobody was asked", maxWait))
	}
	defer stop()
	if asks, err := r.Server.Screen(waiting, r.Caller, toolCall); err != nil || !asks {
		return err
	}
	shown, err := toolCall.Question()
	if err != nil {
		return err
	}
	identity := identify(&shown)
	q := r.questions.rejoin(identity)
	if q == nil {
		definition := r.Server.Definition(c.ctx, toolCall, min(definitionTimeout, cmp.Or(maxWait/2, definitionTimeout)))
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		shown.LifetimeMillis = r.Lifetime.Milliseconds()
		q = r.ask(r.Caller.Request(toolCall, shown, definition), place)
	} else if !q.ended() {
		place.Leave()
	}
	for {
		select {
		case <-q.done:
			return q.refusal
		case note := <-q.notes:
			r.reportWaiting(c, jsonrpc.Member(toolCall.Meta, "progressToken"), note)
		case <-waiting.Done():
			if c.ctx.Err() != nil {
				q.withdraw()
				return context.Cause(c.ctx)
			}
			r.questions.park(identity, q)
			return errStillWaiting
		}
	}
}

func (q *question) ended() bool {
	select {
	case <-q.done:
		return true
	default:
		return false
	}
}

func (r *relay) ask(request permit.Request, place *permit.Place) *question {
	ctx, withdraw := context.WithCancel(r.ctx)
	q := &question{withdraw: withdraw, notes: make(chan string), done: make(chan struct{})}
	request.Label, request.Progress = r.Server.Label, func(note string) {
		select {
		case q.notes <- note:
		default: // no call holds the question, and a later one should get no stale note
		}
	}
	request.Place = place
	r.questions.askers.Go(func() {
		defer close(q.done)
		defer withdraw()
		q.refusal = permit.Obtain(ctx, r.Broker, request)
		if q.refusal != nil && ctx.Err() != nil {
			q.refusal = context.Cause(ctx)
		}
	})
	return q
}

// identify is equal for calls that differ only in their _meta, their spacing or the order of their keys.
func identify(shown *approval.Question) string {
	return policy.Digest(shown.Action, shown.Context, policy.Canonical(jsontext.Value(shown.Details)))
}

func (s *questions) park(identity string, q *question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parked == nil {
		s.parked = map[string][]*question{}
	}
	s.parked[identity] = append(s.parked[identity], q)
	q.lapsesAt = approval.At(time.Now().Add(repeatWindow))
	q.lapse = time.AfterFunc(repeatWindow, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.unpark(identity, q) {
			q.withdraw()
		}
	})
}

// rejoin hands the oldest parked question for this call to one caller, or returns nil.
func (s *questions) rejoin(identity string) *question {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.parked[identity]) > 0 {
		q := s.parked[identity][0]
		s.unpark(identity, q)
		if approval.At(time.Now()) < q.lapsesAt {
			return q
		}
		q.withdraw()
	}
	return nil
}

func (s *questions) unpark(identity string, q *question) bool {
	i := slices.Index(s.parked[identity], q)
	if i < 0 {
		return false
	}
	q.lapse.Stop()
	if s.parked[identity] = slices.Delete(s.parked[identity], i, i+1); len(s.parked[identity]) == 0 {
		delete(s.parked, identity)
	}
	return true
}
