package actors

import (
	"cmp"
	"slices"
	"sync/atomic"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// The messages between a request and the channels, Telegram and the terminal.
type (
	// show puts a question before the person; withdraw says that it has ended.
	show struct {
		request *approval.Request
		chat    approval.Chat
		// askedOn is the connection that asked, by which the outbox takes turns.
		askedOn address
	}
	withdraw struct{ request *approval.Request }

	// act is something that the person did. An empty answer only looks.
	act struct {
		answer approval.Answer
		// card is the card that was tapped or replied to, if one was.
		card    *approval.Message
		replyTo address
		// tag comes back in the result.
		tag any
	}
	// actResult has a nil request when the id is unknown.
	actResult struct {
		act     act
		request *approval.Request
		counted bool
	}

	// retry sends the question again. from is zero for /pending.
	retry struct{ from caller }

	questionSent    struct{ message approval.Message }
	questionRefused struct {
		chat   approval.Chat
		reason string
	}
	closeCard struct {
		request *approval.Request
		message approval.Message
	}
	cardClosed struct{ message approval.Message }
)

// offers is what the channels' current actors have been given. It is lost with them,
// and the request's state gives it again.
type offers struct {
	askedOn    address
	onTerminal bool
	inOutbox   bool
	again      bool
	editing    []approval.Message
}

// numbers hands out the terminal's numbers.
type numbers struct{ last atomic.Uint64 }

func (r *request) offerQuestion() {
	reach, offered := r.reach, &r.channels
	if reach.terminalOn && reach.terminal != nil && !offered.onTerminal {
		if r.state.Number == 0 {
			r.state.Number = r.numbers.last.Add(1)
			r.out.record(ledger.Numbered(r.state.Number))
		}
		offered.onTerminal = true
		r.out.tell(reach.terminal, show{request: r.snapshot()})
	}
	owed := offered.again || !r.state.ShownIn(reach.chat) && r.state.Refusal == ""
	if owed && reach.outbox != nil && reach.paired() && !offered.inOutbox {
		offered.inOutbox = true
		r.out.tell(reach.outbox, show{r.snapshot(), reach.chat, offered.askedOn})
	}
}

func (r *request) withdrawQuestion() {
	if r.channels.onTerminal {
		r.out.tell(r.reach.terminal, withdraw{r.snapshot()})
	}
	if r.channels.inOutbox && r.reach.outbox != nil {
		r.out.tell(r.reach.outbox, withdraw{r.snapshot()})
	}
}

func (r *request) offerEdits() {
	if r.reach.outbox == nil {
		return
	}
	for _, shown := range r.state.Cards {
		switch {
		case shown.Closed || slices.Contains(r.channels.editing, shown.Message):
		case shown.Chat != r.reach.chat:
			// Only the bot that sent it could edit it, and an account that was unpaired learns no more.
			r.state.CloseCard(shown.Message)
		default:
			r.channels.editing = append(r.channels.editing, shown.Message)
			r.out.tell(r.reach.outbox, closeCard{r.snapshot(), shown.Message})
		}
	}
}

func (r *request) hear(heard act) {
	result := actResult{act: heard}
	if r.asked() {
		if heard.card != nil {
			// The card may be one whose send never answered, or whose edit never took.
			r.noteCard(*heard.card)
			r.state.ReopenCard(*heard.card)
		}
		if heard.answer.Verb != approval.Allow || card.OffersGrant(r.state) {
			result.counted = r.state.Decide(heard.answer, r.at)
		}
		r.announceEnd()
		result.request = r.snapshot()
	}
	r.out.tell(heard.replyTo, result)
}

func (r *request) retry(from caller) {
	reply := link.Reply{Error: cmp.Or(r.unreadable, unknownRequest(r.id))}
	if r.asked() {
		if r.state.Pending() {
			r.state.Refusal, r.channels.again, r.channels.inOutbox = "", true, false
			r.channels.onTerminal = r.channels.onTerminal && from.connection == nil
		}
		reply = link.Reply{View: r.view()}
	}
	if from.connection != nil {
		r.out.tell(from.letter(reply))
	}
}

func (r *request) changeReach(next *reach) {
	if r.reach.state == link.TelegramBlocked && next.state != link.TelegramBlocked && r.open {
		r.state.Refusal = ""
	}
	r.reach = next
}

func (r *request) noteDelivery(message any) {
	if !r.asked() {
		return
	}
	switch m := message.(type) {
	case questionSent:
		r.channels.inOutbox, r.channels.again = false, false
		r.noteCard(m.message)
	case questionRefused:
		r.channels.inOutbox, r.channels.again = false, false
		if !r.state.ShownIn(m.chat) {
			r.state.Refusal = m.reason
		}
	case cardClosed:
		r.channels.editing = slices.DeleteFunc(r.channels.editing, func(editing approval.Message) bool { return editing == m.message })
		r.state.CloseCard(m.message)
	}
}

func (r *request) noteCard(message approval.Message) {
	first := len(r.state.Cards) == 0
	r.state.AddCard(message)
	if first && r.open {
		r.out.tellLater(r.requests, standingOf(r.state, r.at))
	}
}
