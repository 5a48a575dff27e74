package link

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/backoff"
)

// ProgressInterval is how often a waiting call reports.
const ProgressInterval = 10 * time.Second

const (
	// deadlineGrace is how long past the deadline the broker has to report the expiry.
	deadlineGrace = 2 * time.Second
	firstRedial   = 10 * time.Millisecond
	slowestRedial = 500 * time.Millisecond
)

var errLost = errors.New("the connection was lost")

// Wait is one call's wait for an outcome.
type Wait struct {
	Prompt
	Ticket approval.Ticket
	// Reserve is for a ticket that was never prepared. It does not bring back a request that was pruned.
	Reserve bool
	// View is the request as last reported. It is nil until the broker has recorded the question.
	View *approval.View

	secrets   []string
	lastWords string
	branch    string
	session   *session
	seq       uint64
	// note is empty while the broker holds the question. Its own word then says how the wait stands.
	note string
	// Wall-clock instants, since timers stand still while a machine sleeps.
	deadline, giveUpAt approval.Instant
	nextProgress       time.Time
}

// Await creates or rejoins the request and waits for its outcome. After a nil error, View holds
// the outcome and the caller owes one HandOver.
func (c *Client) Await(ctx context.Context, w *Wait) error {
	if err := cmp.Or(w.Validate(), approval.ValidateLabel(w.Label), w.Ticket.Validate()); err != nil {
		return err
	}
	now := time.Now()
	w.deadline, w.giveUpAt = approval.At(now.Add(w.Lifetime())), 0
	w.note, w.nextProgress = "Waiting for the broker.", now.Add(ProgressInterval)
	// The disk is searched while the broker is dialled.
	found := make(chan []string, 1)
	if c.endpoint.Attach == nil {
		go func() {
			w.branch = w.findBranch()
			found <- w.knownSecrets()
		}()
	} else {
		close(found) // this process is the broker, whose secrets are not its caller's
	}
	session, err := c.connect(ctx, now)
	w.secrets = <-found
	if w.View != nil && fault.Is(err, fault.BrokerUnavailable) {
		session, err = c.reconnect(ctx, w, time.Time{}) // the broker has the request, and is worth waiting for
	}
	for err == nil {
		err = w.follow(ctx, session)
		if !errors.Is(err, errLost) {
			break
		}
		w.note = "The broker is down; waiting for it to come back."
		// A connection that ends before a word came back may have been dead already,
		// and a broker that is down when a call starts must show within a second.
		var failAt time.Time
		if limit := now.Add(connectTimeout); w.View == nil && time.Now().Before(limit) {
			failAt = limit
		}
		session, err = c.reconnect(ctx, w, failAt)
	}
	return err
}

// HandOver tells the broker whether the outcome reached the caller.
func (w *Wait) HandOver(received bool) { w.session.leave(w.seq, received) }

// Deadline is when the request expires, by this machine's clock.
func (w *Wait) Deadline() approval.Instant { return w.deadline }

// follow asks on one connection, and waits on it.
func (w *Wait) follow(ctx context.Context, session *session) error {
	call := ticketCall(OpAsk, w.Ticket)
	call.Reserve, call.Label, call.Question = w.Reserve && w.View == nil, w.Label, &w.Question
	call.Snapshot = w.Snapshot
	call.ToolCall, call.DeniedBy, call.Desk, call.Session = w.Call, w.DeniedBy, w.Desk, w.Session
	call.Secrets, call.PersonOnly, call.Branch = w.secrets, w.PersonOnly, w.branch
	call.LastWords, call.HasLastWords = w.lastWords, w.LastWords != nil
	var replies <-chan *Reply
	w.session = session
	w.seq, replies = session.send(call)

	timer := time.NewTimer(w.untilNextTick())
	defer timer.Stop()
	for {
		select {
		case reply, ok := <-replies:
			if !ok {
				return errLost
			}
			if reply.WantsLastWords && w.LastWords != nil {
				w.findLastWords()
				return w.follow(ctx, session)
			}
			if err := w.take(reply); reply.Waiting == "" {
				return err
			}
		case <-timer.C:
			if err := w.tick(); err != nil {
				w.HandOver(false)
				return err
			}
		case <-ctx.Done():
			w.HandOver(false)
			return ctx.Err()
		}
		timer.Reset(w.untilNextTick())
	}
}

func (w *Wait) findLastWords() {
	const maxBytes = 8 << 10
	words := w.LastWords()
	w.lastWords, w.LastWords = strings.ToValidUTF8(words[max(0, len(words)-maxBytes):], ""), nil
	w.secrets = w.knownSecrets(w.lastWords)
}

func (w *Wait) take(reply *Reply) error {
	if reply.View != nil {
		if w.View == nil && w.Recorded != nil && reply.Waiting != "" {
			w.Recorded(reply.View)
		}
		w.View = reply.viewFor(&w.Question)
		reported := approval.At(time.Now()) + approval.Instant(reply.RemainingMillis)
		// A process with a deadline of its own, such as a hook, never waits past it.
		if reply.Waiting != "" && (reported < w.deadline || !w.Origin.Bound()) {
			w.deadline, w.giveUpAt = reported, 0
		}
	}
	switch {
	case reply.Waiting != "":
		w.note = ""
	case reply.Error != nil:
		return reply.Error
	case reply.Here:
		return ErrHere
	case reply.View == nil:
		return errSilent
	}
	return nil
}

// viewFor puts back the caller's own text, which results repeat, since the broker keeps only the masked one.
// The view or the question may be nil.
func (r *Reply) viewFor(question *approval.Question) *approval.View {
	view := r.View
	if view == nil || question == nil {
		return view
	}
	if !question.Origin.Captured() {
		view.Action, view.Context = question.Action, question.Context
	}
	if r.Picked > 0 && r.Picked <= len(question.Choices) {
		view.Choice, view.ResponseText = &question.Choices[r.Picked-1], &question.Choices[r.Picked-1]
	}
	return view
}

func (w *Wait) untilNextTick() time.Duration {
	return min(time.Until(w.nextProgress), time.Until(cmp.Or(w.giveUpAt, w.deadline).Time()))
}

// tick reports progress, and keeps the deadline in case the broker does not.
func (w *Wait) tick() error {
	now := time.Now()
	if !now.Before(w.nextProgress) {
		w.nextProgress = now.Add(ProgressInterval)
		if w.Progress != nil {
			w.Progress(cmp.Or(w.note, w.session.latestNote()))
		}
	}
	switch at := approval.At(now); {
	case w.giveUpAt != 0 && at >= w.giveUpAt:
		return errSilent
	case w.giveUpAt == 0 && at >= w.deadline:
		w.giveUpAt = at.Add(deadlineGrace)
		// A read applies expiry, which the broker's own timer is late for after a sleep.
		seq, _ := w.session.send(ticketCall(OpGet, w.Ticket))
		w.session.forget(seq)
	}
	return nil
}

// reconnect tries until the wait's deadline, and no later than failAt if that is set.
func (c *Client) reconnect(ctx context.Context, w *Wait, failAt time.Time) (*session, error) {
	for tries := 1; ; tries++ {
		since, pause := time.Now(), backoff.Delay(tries, firstRedial, slowestRedial)
		if err := backoff.Sleep(ctx, pause); err != nil {
			return nil, err
		}
		// A port that accepts and then says nothing must not hold the call past its deadline.
		dialCtx, cancel := context.WithDeadlineCause(ctx,
			cmp.Or(w.giveUpAt, w.deadline.Add(deadlineGrace)).Time(), errSilent)
		session, err := c.connect(dialCtx, since)
		cancel()
		outOfTime := !failAt.IsZero() && time.Until(failAt) < 2*pause
		if outOfTime || errors.Is(err, errClosed) || !fault.Is(err, fault.BrokerUnavailable) {
			return session, err
		}
		if err := w.tick(); err != nil {
			return nil, err
		}
	}
}
