package slack

import (
	"context"
	"math"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/link"
)

const (
	clickAgain = "I was out of touch for a moment, " +
		"and Slack does not keep a click. If a question that you answered still has its buttons, " +
		"please tap again. /pending brings the open ones back."
	// steady is how long a connection must last to show that the faults are over.
	steady = 10 * time.Second
)

// listener keeps a connection to Slack, and makes up for each gap in it.
// It reports the bot's id only once it is connected, so no card goes out before a click can come back.
type listener struct {
	channel.ListenerEnv
	app    *slack.Client
	socket *slack.Listener
	ctx    context.Context
	cancel context.CancelFunc

	// connectedAt is zero during a gap.
	connectedAt time.Time
	// socketState is how the connection fares, whatever there is to catch up on.
	socketState channel.Listening
	retries     channel.Retries
	pause       runtime.Alarm
	// gaps counts those that the broker has yet to answer with an Awaited.
	// next is its latest, which covers the earlier.
	gaps       int
	next       *channel.Awaited
	catchingUp bool
}

type (
	// forListener comes from one of a listener's goroutines or alarms, which can outlive it.
	forListener struct {
		to      *listener
		message any
	}
	connected struct {
		bot    slack.Identity
		others int
	}
	disconnected struct{ err error }
	connectAgain struct{}
	eventSkipped struct{}
	catchUpDone  struct{}
)

func (l *listener) Receive(self *runtime.Self, message any) {
	if r, ok := message.(forListener); ok && r.to != l {
		return
	} else if ok {
		message = r.message
	}
	switch m := message.(type) {
	case runtime.Started:
		l.start(self.PID)
	case connectAgain:
		l.connect(self.PID)
	case connected:
		l.noteConnected(self.PID, m)
	case disconnected:
		l.retryLater(self.PID, *chat.Classify(m.err))
	case channel.Batch:
		l.Chat.Tell(m)
	case channel.Awaited:
		l.gaps--
		l.next = &m
		l.catchUpNext(self.PID)
	case catchUpDone:
		l.catchingUp = false
		l.catchUpNext(self.PID)
	case eventSkipped:
		// Nobody needs to click again, so the gap counts as short enough.
		l.noteGap(self.PID, channel.CaughtUp{TapLifetime: math.MaxInt64})
	case runtime.Stopped:
		l.cancel()
		l.pause.Clear()
	default:
		panic(runtime.Unknown(message))
	}
}

func (l *listener) start(self runtime.PID) {
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.socket = &slack.Listener{
		Client:    l.app,
		Connected: func(bot slack.Identity, others int) { self.Tell(forListener{l, connected{bot, others}}) },
		Skipped:   func() { self.Tell(forListener{l, eventSkipped{}}) },
		Handle: func(ctx context.Context, event chat.Event) error {
			handled := make(signal)
			self.Tell(forListener{l, channel.Batch{Events: []chat.Event{event}, ReplyTo: handled}})
			select {
			case <-handled:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
	}
	l.socketState = channel.Listening{State: link.ChannelConnecting, Backlog: channel.BacklogComing}
	l.connect(self)
}

// signal is an address for one message, which closes it.
type signal chan struct{}

func (s signal) Tell(any) { close(s) }

func (l *listener) connect(self runtime.PID) {
	self.Go(func() { self.Tell(forListener{l, disconnected{l.socket.Run(l.ctx)}}) })
}

func (l *listener) noteConnected(self runtime.PID, m connected) {
	l.retries.TokenWorks()
	l.socketState = channel.Listening{State: link.ChannelOK, Bot: m.bot.User, BotName: m.bot.Name}
	if m.others > 0 {
		l.socketState.State = link.ChannelConflict
	}
	if l.connectedAt.IsZero() {
		l.connectedAt = l.Clock.Now()
		l.noteGap(self, channel.CaughtUp{Notice: clickAgain})
	} else {
		l.report()
	}
}

func (l *listener) noteGap(self runtime.PID, gap channel.CaughtUp) {
	l.gaps++
	l.report()
	gap.Channel, gap.At, gap.ReplyTo = slack.Name, runtime.Now(l.Clock), self
	l.Chat.Tell(gap)
}

func (l *listener) report() {
	state := l.socketState
	if state.Backlog == channel.NoBacklog && (l.gaps > 0 || l.catchingUp) {
		state.Backlog = channel.BacklogComing
	}
	if l.catchingUp && state.State == link.ChannelOK {
		state.State = link.ChannelCatchingUp
	}
	l.Chat.Tell(state)
}

func (l *listener) retryLater(self runtime.PID, failure chat.Error) {
	now := l.Clock.Now()
	if !l.connectedAt.IsZero() && now.Sub(l.connectedAt) >= steady {
		l.retries.ServiceWorks()
	}
	l.connectedAt = time.Time{}
	// Connecting takes nothing but the tokens, so whatever Slack refuses, such as a missing scope, is about them.
	if failure.Kind == chat.Refused || failure.Kind == chat.Blocked {
		failure.Kind = chat.TokenRejected
	}
	state, lasting, delay := l.retries.After(&failure, now)
	if state != l.socketState.State && state != link.ChannelConnecting {
		l.Log.Warn("listening to Slack failed", "cause", failure.Detail)
	}
	l.socketState.Backlog = l.retries.Backlog(state)
	l.socketState.State, l.socketState.Lasting = state, lasting
	l.report()
	l.pause.Set(l.Clock, delay, self, forListener{l, connectAgain{}})
}

// catchUpNext begins to recover the replies that were typed during the latest gap, unless that is under way.
func (l *listener) catchUpNext(self runtime.PID) {
	defer l.report()
	if l.catchingUp || l.next == nil {
		return
	}
	awaited := *l.next
	l.next, l.catchingUp = nil, len(awaited.Accounts) > 0
	if !l.catchingUp {
		return
	}
	self.Go(func() {
		for _, account := range awaited.Accounts {
			err := l.socket.CatchUp(l.ctx, account, awaited.Open, awaited.InRooms...)
			if err != nil && l.ctx.Err() == nil {
				l.Log.Warn("reading missed replies from Slack failed", "account", account, "cause", err.Error())
			}
		}
		self.Tell(forListener{l, catchUpDone{}})
	})
}
