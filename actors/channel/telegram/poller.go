package telegram

import (
	"context"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/backoff"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/link"
)

const (
	// longPoll is the most that Telegram allows.
	longPoll = 50 * time.Second
	// pollSlack is how long past its wait a poll may hang.
	pollSlack = 15 * time.Second
	// shortestPoll keeps a server that ignores the wait from being polled in a tight loop.
	shortestPoll = 250 * time.Millisecond

	// tapLifetime is how long Telegram keeps a tap that nobody fetches.
	tapLifetime = 150 * time.Second
	tapAgain    = "I was out of touch for a while, " +
		"and Telegram keeps a tap for only 150 seconds. If a question that you answered still has its buttons, " +
		"please tap again. /pending brings the open ones back."
)

// poller fetches updates, and confirms a batch only after its effects are on disk.
type poller struct {
	channel.ListenerEnv
	bot    *telegram.Client
	ctx    context.Context
	cancel context.CancelFunc

	// offset is never stored: a new poller starts with none and handles repeats,
	// which also survives a changed bot and Telegram's reset of update ids.
	offset         int64
	current        *poll
	retries        channel.Retries
	told           channel.Listening
	menuBegun      bool
	sweeper, pause runtime.Alarm
}

// poll is one call. The first asks who the bot is.
type poll struct {
	identifies bool
	wait       time.Duration
	startedAt  approval.Instant
	cancel     context.CancelFunc
}

type (
	polled struct {
		poll     *poll
		username string
		updates  []telegram.Update
		err      error
	}
	pollAgain struct {
		after *poll
		wait  time.Duration
	}
	sweep struct{}
)

func (p *poller) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		p.ctx, p.cancel = context.WithCancel(context.Background())
		p.told = channel.Listening{State: link.ChannelConnecting, Backlog: channel.BacklogComing}
		p.begin(self.PID, true, 0)
		p.sweeper.Set(p.Clock, runtime.SweepInterval, self.PID, sweep{})
	case polled:
		if m.poll == p.current && m.err != nil {
			p.retryLater(self.PID, m.err)
		} else if m.poll == p.current {
			p.take(self.PID, m)
		}
	case channel.BatchHandled:
		if !p.current.identifies {
			p.offset = int64(m.ID) + 1
			p.next(self.PID)
		}
	case pollAgain:
		if m.after == p.current {
			p.begin(self.PID, m.after.identifies, m.wait)
		}
	case sweep:
		// The call's own timeout stood still if the machine slept.
		if runtime.Now(p.Clock).Sub(p.current.startedAt) > p.current.wait+pollSlack {
			p.current.cancel()
		}
		p.sweeper.Set(p.Clock, runtime.SweepInterval, self.PID, sweep{})
	case runtime.Stopped:
		p.cancel()
		p.sweeper.Clear()
		p.pause.Clear()
	default:
		panic(runtime.Unknown(message))
	}
}

func (p *poller) begin(self runtime.PID, identifies bool, wait time.Duration) {
	ctx, cancel := context.WithCancel(p.ctx)
	call, offset := &poll{identifies: identifies, wait: wait, startedAt: runtime.Now(p.Clock), cancel: cancel}, p.offset
	p.current = call
	self.Go(func() {
		defer cancel()
		result := polled{poll: call}
		if identifies {
			result.username, result.err = p.bot.Me(ctx)
		} else {
			result.updates, result.err = p.bot.Poll(ctx, offset, wait)
		}
		self.Tell(result)
	})
}

// retryLater polls again without a wait, so that health shows at once.
func (p *poller) retryLater(self runtime.Address, err error) {
	state, lasting, delay := p.retries.After(chat.Classify(err), p.Clock.Now())
	if state == link.ChannelOffline && p.told.State != state {
		p.Log.Warn("polling failed", "cause", err)
	}
	p.pause.Set(p.Clock, delay, self, pollAgain{after: p.current})
	p.report(channel.Listening{
		State: state, Lasting: lasting, Backlog: p.retries.Backlog(state), BotName: p.told.BotName,
	})
}

func (p *poller) take(self runtime.PID, result polled) {
	call := result.poll
	if call.identifies {
		p.report(channel.Listening{
			State: link.ChannelConnecting, Backlog: channel.BacklogComing, BotName: result.username,
		})
		p.begin(self, false, 0)
		return
	}
	p.retries.TokenWorks()
	if call.wait > 0 || len(result.updates) > 0 {
		p.retries.ServiceWorks() // an empty probe proves too little
	}
	// This follows the batch, so that the broker has the missed answers before it lets other chats' go on.
	defer p.report(channel.Listening{State: link.ChannelOK, BotName: p.told.BotName})
	if !p.menuBegun {
		p.menuBegun = true
		self.Go(p.setMenu)
	}
	// The offset has done its work. Kept, it could hide updates after Telegram resets its ids.
	p.offset = 0
	switch {
	case len(result.updates) > 0:
		batch := channel.Batch{ReplyTo: self, ID: uint64(result.updates[len(result.updates)-1].ID)}
		for _, update := range result.updates {
			update.Missed = p.told.State != link.ChannelOK
			batch.Events = append(batch.Events, update.Event)
		}
		p.Inbox.Tell(batch)
	case call.wait > 0 && runtime.Now(p.Clock).Sub(call.startedAt) < shortestPoll:
		p.caughtUp()
		p.pause.Set(runtime.SystemClock{}, shortestPoll, self, pollAgain{call, longPoll})
	default:
		p.next(self)
	}
}

func (p *poller) next(self runtime.PID) {
	p.caughtUp()
	p.begin(self, false, longPoll)
}

func (p *poller) caughtUp() {
	p.Broker.Tell(channel.CaughtUp{Channel: telegram.Name, At: runtime.Now(p.Clock), TapLifetime: tapLifetime,
		Notice: tapAgain})
}

// setMenu keeps trying, ever more rarely, since the commands work without their menu.
func (p *poller) setMenu() {
	const firstRetry, rarestRetry = time.Second, time.Hour
	for failures := 1; ; failures++ {
		err := p.bot.SetCommands(p.ctx)
		failure := chat.Classify(err)
		if err == nil || failure.Kind == chat.Refused {
			return
		}
		if backoff.Sleep(p.ctx, max(failure.RetryAfter, backoff.Delay(failures, firstRetry, rarestRetry))) != nil {
			return
		}
	}
}

func (p *poller) report(now channel.Listening) {
	if now != p.told {
		p.told = now
		p.Chat.Tell(now)
	}
}
