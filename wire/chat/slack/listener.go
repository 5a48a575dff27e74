package slack

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
)

const (
	// overlap is how long a replaced socket stays open for what Slack has already sent to it.
	overlap = 10 * time.Second
	// shortestSocket keeps a server that asks for a new socket at once from being dialled in a tight loop.
	shortestSocket = 250 * time.Millisecond
	// recount is how soon a new socket counts the app's connections again, after one that found others.
	// Slack goes on counting a connection that died without a word, as when a laptop sleeps.
	recount = time.Minute

	maxWaiting = 1024
	// remembered is far more events than people cause in the six minutes for which Slack repeats one.
	remembered = 8192
)

// Listener receives what people do in their direct messages with the bot. Set its fields, then call Run.
type Listener struct {
	Client *Client
	// Handle gets the live events one at a time, and beside them those of CatchUp.
	// It returns when the event's effects will survive a crash.
	// Only then is Slack told: until then it repeats a message, and shows the person that a click failed.
	Handle func(context.Context, chat.Event) error
	// Connected is told of each new socket before any of its events, and how many connections the app has besides ours.
	// Slack hands each click to any one of them.
	Connected func(bot Identity, others int)
	// Skipped is told of a live event that could not be read, before any later one is handled.
	// CatchUp can make up for it.
	Skipped func()

	// recount replaces the constant in a test.
	recount time.Duration
	handled recentKeys
}

// delivery is an envelope and the socket that must acknowledge it.
type delivery struct {
	*envelope
	from *socket
}

// session is one call of Run.
type session struct {
	client     *Client
	recount    time.Duration
	deliveries chan delivery
	readers    sync.WaitGroup
	open       atomic.Int64
}

// Run listens until the connection fails or ctx ends, and returns a *chat.Error. Clicks are lost until it is called
// again. When Slack asks for a new socket, Run opens it before it closes the old one.
func (l *Listener) Run(ctx context.Context) error {
	identity, err := l.Client.Identify(ctx)
	if err != nil {
		return err
	}
	s := &session{client: l.Client, recount: cmp.Or(l.recount, recount), deliveries: make(chan delivery, maxWaiting)}
	var worker sync.WaitGroup
	worker.Go(func() {
		for d := range s.deliveries {
			if l.take(ctx, l.Client.readEnvelope(d.envelope), false) == nil {
				d.from.acknowledge(d.ID)
			} else if l.Skipped != nil {
				l.Skipped()
			}
		}
	})
	err = s.stayConnected(ctx, identity, l.Connected)
	s.readers.Wait()
	close(s.deliveries)
	worker.Wait()
	return chat.Failure(err, l.Client.Scrub)
}

func (s *session) stayConnected(ctx context.Context, identity Identity, connected func(Identity, int)) error {
	ctx, closeAll := context.WithCancel(ctx)
	defer closeAll()
	var current *followedSocket
	for {
		socket, hello, others, err := s.dialBeside(ctx, current)
		if err != nil {
			return err
		}
		if hello.Info.App != "" && hello.Info.App != identity.App {
			socket.close()
			return differentApps()
		}
		if current != nil {
			time.AfterFunc(overlap, current.close)
		}
		connected(identity, others)
		current = s.follow(ctx, socket)

		var countAgain <-chan time.Time
		if others > 0 {
			countAgain = time.After(s.recount)
		}
		pause := time.After(shortestSocket)
		select {
		case <-current.retiring:
		case <-countAgain:
		case <-current.ended.Done():
			if !isClosed(current.retiring) {
				return context.Cause(current.ended)
			}
		}
		<-pause
	}
}

// dialBeside opens a socket, and counts the app's connections that are not ours.
// It tries again for as long as the old socket works, which goes on taking clicks meanwhile. old may be nil.
func (s *session) dialBeside(
	ctx context.Context, old *followedSocket,
) (_ *socket, hello *envelope, others int, _ error) {
	for failures := 1; ; failures++ {
		ours := int(s.open.Load()) + 1
		socket, hello, err := s.client.dial(ctx)
		if err == nil {
			return socket, hello, max(hello.Connections-ours, 0), nil
		}
		if old == nil {
			return nil, nil, 0, err
		}
		failure, failedAt := chat.Classify(err), time.Now()
		if backoff.Sleep(old.ended, pauseAfter(failure, failures)) != nil {
			failure.RetryAfter -= min(time.Since(failedAt), failure.RetryAfter)
			return nil, nil, 0, failure
		}
	}
}

// followedSocket is a socket that is being read.
type followedSocket struct {
	// retiring is closed when Slack asks for a new socket.
	retiring chan struct{}
	// ended has the cause once the socket takes no more events.
	ended context.Context
	close func()
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (s *session) follow(ctx context.Context, socket *socket) *followedSocket {
	ctx, end := context.WithCancelCause(ctx)
	followed := &followedSocket{retiring: make(chan struct{}), ended: ctx, close: func() { end(nil) }}
	retire := sync.OnceFunc(func() { close(followed.retiring) })
	s.open.Add(1)
	s.readers.Go(func() { socket.keepAlive(ctx) })
	s.readers.Go(func() {
		defer s.open.Add(-1)
		for {
			switch e, err := socket.read(); {
			case err != nil:
				end(err)
				return
			case e.Type == "disconnect" && (e.Reason == "warning" || e.Reason == "refresh_requested"):
				retire()
			case e.Type == "disconnect":
				end(disconnected(e.Reason))
			case e.ID != "":
				s.deliveries <- delivery{e, socket}
			}
		}
	})
	return followed
}

// take hands an event over, unless it has been handled before.
func (l *Listener) take(ctx context.Context, in incoming, missed bool) error {
	if in.read == nil || l.handled.has(in.key) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	event, err := in.read(ctx)
	if err == nil && event.Act != nil {
		event.Missed = missed
		err = l.Handle(ctx, event)
	}
	if err == nil {
		l.handled.add(in.key)
	}
	return err
}

// recentKeys is a set that forgets its oldest keys. It is safe for concurrent use.
type recentKeys struct {
	mu           sync.Mutex
	newer, older map[string]bool
}

func (r *recentKeys) has(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.newer[key] || r.older[key]
}

func (r *recentKeys) add(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) >= remembered {
		r.newer, r.older = map[string]bool{}, r.newer
	}
	r.newer[key] = true
}
