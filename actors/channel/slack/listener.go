package slack

import (
	"context"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/link"
)

const (
	clickAgain = "I was out of touch for a moment, and Slack does not keep a click. If a question that you answered still has its buttons, please tap again. /pending brings the open ones back."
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
	told        channel.Listening
	retries     channel.Retries
	pause       runtime.Alarm
	// toCatchUp holds the latest gap that catchUp has not yet begun on.
	toCatchUp chan channel.Awaited
}

type (
	// report comes from one of a listener's goroutines or alarms, which can outlive it.
	report struct {
		to      *listener
		message any
	}
	connected struct {
		bot    slack.Identity
		others int
	}
	disconnected struct{ err error }
	connectAgain struct{}
)

func (l *listener) Receive(self *runtime.Self, message any) {
	if r, ok := message.(report); ok && r.to != l {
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
		select {
		case <-l.toCatchUp: // the later gap covers it
		default:
		}
		l.toCatchUp <- m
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
		Connected: func(bot slack.Identity, others int) { self.Tell(report{l, connected{bot, others}}) },
		Handle: func(ctx context.Context, event chat.Event) error {
			handled := make(signal)
			self.Tell(report{l, channel.Batch{Events: []chat.Event{event}, ReplyTo: handled}})
			select {
			case <-handled:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
	}
	l.toCatchUp = make(chan channel.Awaited, 1)
	self.Go(l.catchUp)
	l.connect(self)
}

// signal is an address for one message, which closes it.
type signal chan struct{}

func (s signal) Tell(any) { close(s) }

func (l *listener) connect(self runtime.PID) {
	self.Go(func() { self.Tell(report{l, disconnected{l.socket.Run(l.ctx)}}) })
}

func (l *listener) noteConnected(self runtime.PID, m connected) {
	l.retries.TokenWorks()
	l.told = channel.Listening{State: link.ChannelOK, Bot: m.bot.User, BotName: m.bot.Name}
	if m.others > 0 {
		l.told.State = link.ChannelConflict
	}
	l.Chat.Tell(l.told)
	if l.connectedAt.IsZero() {
		l.connectedAt = l.Clock.Now()
		l.Chat.Tell(channel.CaughtUp{Channel: name, At: runtime.Now(l.Clock), Notice: clickAgain, ReplyTo: self})
	}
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
	if state != l.told.State && state != link.ChannelConnecting {
		l.Log.Warn("listening to Slack failed", "cause", failure.Detail)
	}
	l.told.State, l.told.Lasting = state, lasting
	l.Chat.Tell(l.told)
	l.pause.Set(l.Clock, delay, self, report{l, connectAgain{}})
}

// catchUp recovers the replies that were typed during each gap, until the listener stops.
func (l *listener) catchUp() {
	for {
		select {
		case awaited := <-l.toCatchUp:
			for _, account := range awaited.Accounts {
				if err := l.socket.CatchUp(l.ctx, account, awaited.Open); err != nil && l.ctx.Err() == nil {
					l.Log.Warn("reading missed replies from Slack failed", "cause", err.Error())
				}
			}
		case <-l.ctx.Done():
			return
		}
	}
}
