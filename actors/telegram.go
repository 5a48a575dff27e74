package actors

import (
	"proceed-mcp/wire/link"
)

// telegramChannel supervises the inbox, the poller and the outbox, and sums up how they fare.
type telegramChannel struct {
	*world
	inbox          address
	poller, outbox *pid
	told           telegramReach

	user     int64
	username string
	// Each side reports its own state; the worse one counts.
	polling, sending link.TelegramState
	blocked          bool
	retries          pollRetries
}

type (
	// identified, pollWorks and sendState come from the poller and the outbox.
	identified struct{ username string }
	// steady is set once more than the first, empty probe has worked.
	pollWorks struct{ steady bool }
	sendState struct{ state link.TelegramState }
	// blocked says whether the person has blocked the bot.
	blocked struct{ is bool }
	// sendEnded passes through here, so that a request learns of a block or its end before the result of its send.
	sendEnded struct {
		blocked bool
		result  toRequest
	}
	// paired follows the record of a pairing.
	paired struct{ user int64 }
)

func newTelegramChannel(w *world) *telegramChannel {
	first := w.firstTelegramReach()
	return &telegramChannel{world: w, told: first, user: first.chat.User, polling: first.state, sending: link.TelegramOK, retries: newPollRetries()}
}

func (t *telegramChannel) receive(self *cell, message any) {
	switch m := message.(type) {
	case started:
		t.start(self)
	case outboxStarted:
		t.requests.tell(m)
		t.startPoller(self)
	case invite:
		t.inbox.tell(inviteTo{m.from, t.username})
	case identified:
		t.username = m.username
		t.toOutbox(notice(t.Bot.SetCommands))
		if t.OnConnected != nil {
			go t.OnConnected()
		}
	case pollWorks:
		if t.polling == link.TelegramOffline {
			t.toOutbox(resume{})
		}
		if m.steady {
			t.retries.faults.end()
		}
		t.notePolling(link.TelegramOK)
	case sendState:
		t.sending = m.state
	case blocked:
		t.blocked = m.is
	case sendEnded:
		t.blocked = m.blocked
		t.publish()
		t.requests.tell(m.result)
	case paired:
		t.user = m.user
		t.publish()
		t.Log.Info("paired")
		t.toOutbox(t.saying(m.user, "Paired. Questions from your agents will arrive here.\n\n"+helpText))
	}
	t.publish()
}

func (t *telegramChannel) start(self *cell) {
	var outbox address
	if t.Bot != nil {
		child := self.spawn(func() receiver { return newOutbox(t.world, self.pid) }, t.restartSoon("the outbox"))
		t.outbox, outbox = &child, child
	}
	t.inbox = self.spawn(func() receiver { return newInbox(t.world, self.pid, outbox) }, fatal)
}

// startPoller waits for the requests to have an outbox, or their reply to the first poll would be lost.
func (t *telegramChannel) startPoller(self *cell) {
	if t.poller == nil && t.outbox != nil {
		inbox, position := t.inbox, &pollPosition{}
		child := self.spawn(func() receiver { return &poller{world: t.world, parent: self.pid, inbox: inbox, position: position} }, t.restartPoller)
		t.poller = &child
	}
}

// restartPoller is the poller's policy: it restarts without limit, unless the token was rejected.
func (t *telegramChannel) restartPoller(reason any, restart func()) {
	state, delay := t.retries.after(reason, t.Clock.Now())
	if state == link.TelegramOffline && t.polling != state {
		t.Log.Warn("polling failed", "cause", t.scrub(reason))
	}
	if state != link.TelegramTokenRejected {
		t.Clock.AfterFunc(delay, restart)
	}
	t.notePolling(state)
	t.publish()
}

func (t *telegramChannel) notePolling(state link.TelegramState) {
	if t.polling != link.TelegramTokenRejected {
		t.polling = state
	}
}

func (t *telegramChannel) toOutbox(message any) {
	if t.outbox != nil {
		t.outbox.tell(message)
	}
}

func (t *telegramChannel) state() (state link.TelegramState, lasting bool) {
	switch {
	case t.sending == link.TelegramTokenRejected:
		return t.sending, true
	case t.polling == link.TelegramNoToken || t.polling == link.TelegramTokenRejected || t.polling == link.TelegramWebhook:
		return t.polling, true
	case t.blocked:
		return link.TelegramBlocked, true
	case t.polling == link.TelegramConflict:
		return t.polling, t.retries.conflictLasts()
	case t.polling == link.TelegramOffline || t.sending == link.TelegramOK:
		return t.polling, false
	default:
		return t.sending, false
	}
}

// publish tells the requests of any change, and stops all calls once the token is rejected.
func (t *telegramChannel) publish() {
	now := telegramReach{chat: t.told.chat, username: t.username}
	now.chat.User = t.user
	now.state, now.lasting = t.state()
	if now == t.told {
		return
	}
	if now.state != t.told.state {
		t.logState(now.state)
	}
	t.told = now
	t.requests.tell(now)
	if now.state == link.TelegramTokenRejected && t.poller != nil {
		t.poller.stop()
		t.outbox.stop()
		t.poller, t.outbox, t.polling = nil, nil, now.state
	}
}

func (t *telegramChannel) logState(state link.TelegramState) {
	if state == link.TelegramOK {
		t.Log.Info(state.Advice(), "bot", "@"+t.username)
		return
	}
	t.Log.Warn(state.Advice())
}
