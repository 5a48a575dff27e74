package slack

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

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
	// Handle gets each event once, and one at a time. It returns when the event's effects will survive a crash.
	// Only then is Slack told: until then it repeats a message, and shows the person that a click failed.
	Handle func(context.Context, chat.Event) error
	// Connected is told of each new socket before any of its events, and how many connections the app has besides ours.
	// Slack hands each click to any one of them.
	Connected func(bot Identity, others int)

	// recount replaces the constant in a test.
	recount  time.Duration
	handling sync.Mutex
	// handled and older hold the keys of recent events.
	handled, older map[string]bool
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

// Run listens until the connection fails or ctx ends, and returns a *chat.Error. Clicks are lost until it is called again.
// When Slack asks for a new socket, Run opens it before it closes the old one. The library's own loop would leave a gap.
func (l *Listener) Run(ctx context.Context) error {
	identity, err := l.Client.Identify(ctx)
	if err != nil {
		return err
	}
	s := &session{client: l.Client, recount: cmp.Or(l.recount, recount), deliveries: make(chan delivery, maxWaiting)}
	var worker sync.WaitGroup
	worker.Go(func() {
		for d := range s.deliveries {
			if l.take(ctx, l.Client.readEnvelope(d.envelope)) == nil {
				d.from.acknowledge(d.ID)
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
	closeOld := func() {}
	for {
		ours := int(s.open.Load()) + 1
		socket, hello, err := s.client.dial(ctx)
		if err != nil {
			return err
		}
		if hello.Info.App != "" && hello.Info.App != identity.App {
			socket.close()
			return differentApps()
		}
		time.AfterFunc(overlap, closeOld)
		others := max(hello.Connections-ours, 0)
		connected(identity, others)
		var ended <-chan error
		ended, closeOld = s.follow(ctx, socket)

		var countAgain <-chan time.Time
		if others > 0 {
			countAgain = time.After(s.recount)
		}
		pause := time.After(shortestSocket)
		select {
		case err := <-ended:
			if err != nil {
				return err
			}
		case <-countAgain:
		}
		<-pause
	}
}

// follow reads a socket until it closes. ended gets nil when Slack asks for a new socket, or else why this one failed.
func (s *session) follow(ctx context.Context, socket *socket) (ended <-chan error, closeSocket func()) {
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan error, 1)
	var once sync.Once
	end := func(err error) { once.Do(func() { result <- err }) }
	s.open.Add(1)
	s.readers.Go(func() { socket.keepAlive(ctx) })
	s.readers.Go(func() {
		defer s.open.Add(-1)
		defer cancel()
		for {
			switch e, err := socket.read(); {
			case err != nil:
				end(err)
				return
			case e.Type == "disconnect" && (e.Reason == "warning" || e.Reason == "refresh_requested"):
				end(nil)
			case e.Type == "disconnect":
				end(disconnected(e.Reason))
			case e.ID != "":
				s.deliveries <- delivery{e, socket}
			}
		}
	})
	return result, cancel
}

// take hands an event over, unless it has been handled before.
func (l *Listener) take(ctx context.Context, in incoming) error {
	l.handling.Lock()
	defer l.handling.Unlock()
	if in.read == nil || l.handled[in.key] || l.older[in.key] {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	event, err := in.read(ctx)
	if err == nil && event.Act != nil {
		err = l.Handle(ctx, event)
	}
	if err != nil {
		return err
	}
	if l.handled == nil || len(l.handled) >= remembered {
		l.handled, l.older = map[string]bool{}, l.handled
	}
	l.handled[in.key] = true
	return nil
}
