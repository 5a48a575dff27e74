package channel

import (
	"cmp"
	"slices"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

type (
	// Batch is what a listener sends to the inbox. An event with no Act is skipped.
	Batch struct {
		Events  []chat.Event
		ReplyTo runtime.Address
		// ID comes back in BatchHandled.
		ID uint64
	}
	// BatchHandled says that whatever a batch changed is on disk, so that its events may be confirmed.
	BatchHandled struct{ ID uint64 }
)

// inbox passes a chat's events to the broker, and the broker's replies to the outbox.
type inbox struct {
	Env
	channel string
	outbox  runtime.Address

	lastAct uint64
	// The broker can hold a live answer until the missed events are in, so those must not queue behind it.
	live, missed eventQueue
}

// eventQueue lets answers go side by side. A command goes alone, so that acts take effect in their order.
type eventQueue struct {
	unread fifo[*openEvent]
	// open holds the events that await their Reply.
	open       []*openEvent
	commanding bool
}

// openEvent is one event on its way.
type openEvent struct {
	batch *openBatch
	// message is an Answered, a Command or a Blocked.
	message any
	number  uint64
	// replyIn is the chat in which the act was made. tap is empty for a typed message.
	replyIn, tap string
}

type openBatch struct {
	id         uint64
	replyTo    runtime.Address
	unfinished int
}

func newInbox(env Env, channel string, outbox runtime.Address) *inbox {
	return &inbox{Env: env, channel: channel, outbox: outbox}
}

func (i *inbox) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case Batch:
		batch := &openBatch{id: m.ID, replyTo: m.ReplyTo, unfinished: 1}
		for _, event := range m.Events {
			i.read(self.PID, batch, event)
		}
		batch.finishOne()
	case Reply:
		i.reply(cmp.Or(i.live.close(m.Act), i.missed.close(m.Act)), m)
	case Health:
		i.Broker.Tell(m)
	case runtime.Started, runtime.Stopped:
	default:
		panic(runtime.Unknown(message))
	}
	i.missed.submit(i.Broker)
	i.live.submit(i.Broker)
}

func (b *openBatch) finishOne() {
	b.unfinished--
	if b.unfinished == 0 {
		b.replyTo.Tell(BatchHandled{b.id})
	}
}

func (i *inbox) read(self runtime.Address, batch *openBatch, event chat.Event) {
	i.lastAct++
	from := Sender{
		Channel: i.channel, Account: event.Account, Name: event.Name, ReplyTo: self,
		Act: i.lastAct, Missed: event.Missed, Event: event.ID,
	}
	next := &openEvent{batch: batch, number: i.lastAct, replyIn: event.Account}
	switch did := event.Act.(type) {
	case chat.Tap:
		from.Room = did.Room
		next.message, next.tap = readTap(from, did), did.ID
	case chat.Text:
		next.message = readText(from, did)
	case chat.GroupText:
		next.message, next.replyIn = readGroupText(from, did), did.Group
	case chat.Membership:
		next.message = Blocked{Channel: i.channel, Account: event.Account, Is: did.Blocked}
	}
	if next.message == nil {
		return
	}
	batch.unfinished++
	if event.Missed {
		i.missed.unread.push(next)
	} else {
		i.live.unread.push(next)
	}
}

func (q *eventQueue) submit(broker runtime.Address) {
	for len(q.unread) > 0 && !q.commanding {
		_, isCommand := q.unread[0].message.(Command)
		if isCommand && len(q.open) > 0 {
			return
		}
		next := q.unread.pop()
		broker.Tell(next.message)
		if _, hasNoReply := next.message.(Blocked); hasNoReply {
			next.batch.finishOne()
		} else {
			q.open, q.commanding = append(q.open, next), isCommand
		}
	}
}

// close takes out the open event with that number. It is nil if this queue has none.
func (q *eventQueue) close(number uint64) *openEvent {
	at := slices.IndexFunc(q.open, func(event *openEvent) bool { return event.number == number })
	if at < 0 {
		return nil
	}
	event := q.open[at]
	q.open, q.commanding = slices.Delete(q.open, at, at+1), false
	return event
}

// reply answers a tap with a toast, and a message with a message.
func (i *inbox) reply(to *openEvent, reply Reply) {
	messages := reply.Messages
	if to.tap != "" {
		i.outbox.Tell(toast{to.replyIn, to.tap, reply.Note})
	} else if reply.Note != "" {
		messages = append([]card.Message{card.Notice(reply.Note)}, messages...)
	}
	for _, message := range messages {
		notify := Notify{To: approval.Recipient{Channel: i.channel, Account: to.replyIn}, Message: message}
		if reply.Stranger {
			i.outbox.Tell(notifyStranger{notify})
		} else {
			i.outbox.Tell(notify)
		}
	}
	to.batch.finishOne()
}
