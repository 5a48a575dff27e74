package actors

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// reach is how the person can be reached now. Every request holds the same snapshot,
// and gets a new one when anything in it changes.
type reach struct {
	telegramReach
	// outbox and terminal are nil until those actors have started.
	outbox, terminal address
	// terminalOn holds from the start, and until the keyboard's input ends.
	terminalOn bool
}

// telegramReach is the Telegram channel's account of itself.
type telegramReach struct {
	chat     approval.Chat
	username string
	state    link.TelegramState
	// lasting marks a state that waiting will not mend.
	lasting bool
}

func (w *world) firstTelegramReach() telegramReach {
	first := telegramReach{chat: approval.Chat{User: w.Recovered.Pairing.User}, state: link.TelegramNoToken, lasting: true}
	if w.Bot != nil {
		first.chat.Bot, first.state, first.lasting = w.Bot.Bot(), link.TelegramConnecting, false
	}
	return first
}

func (t *telegramReach) paired() bool { return t.chat.User != 0 }

var errNotPaired = fault.New(fault.NotPaired, "nobody is paired with the broker, so no question can be shown; the person who approves needs to run proceed-mcp pair, or proceed-mcp serve --terminal (an agent must ask them, not pair it)")

// unattended is the refusal for a broker that nobody answers, or nil.
func (r *reach) unattended() *fault.Error {
	if r.paired() || r.terminalOn {
		return nil
	}
	return errNotPaired
}

// obstacle is why no channel can get a pending request answered, or nil.
func (r *reach) obstacle(request *approval.Request) *fault.Error {
	switch {
	case r.terminalOn || !r.paired():
		return r.unattended()
	case r.stops(request):
		return notDelivered(r.state.Describe())
	case request.Refusal != "":
		return notDelivered("Telegram refused it ("+request.Refusal+")", "put right what that names, and run proceed-mcp retry "+request.ID.String())
	}
	return nil
}

// stops reports whether a lasting state is in the request's way. Word of an unblocking can be missed,
// so a question that is about to be sent goes by its own send.
func (r *reach) stops(request *approval.Request) bool {
	untried := request.Refusal == "" && !request.ShownIn(r.chat)
	return r.lasting && (r.state != link.TelegramBlocked || !untried)
}

func notDelivered(cause, fix string) *fault.Error {
	return fault.New(fault.NotDelivered, "the question cannot reach the person: %s; the person who approves needs to %s (an agent must ask them), and then the call can be repeated", cause, fix)
}

// hindered reports whether a passing fault is holding Telegram up.
func (r *reach) hindered() bool {
	return r.paired() && r.state != link.TelegramOK && r.state != link.TelegramConnecting
}

// note is what a waiting call reports as progress.
func (r *reach) note() string {
	if r.hindered() {
		return "Waiting for an answer, but " + r.state.Advice() + "."
	}
	return "Waiting for the person to answer."
}

// view adds the channels' health to what is stored.
func (r *reach) view(request *approval.Request) *approval.View {
	view := request.View()
	if !request.Pending() {
		return &view
	}
	view.DeliveryError = r.obstacle(request)
	if !r.paired() || request.ShownIn(r.chat) {
		return &view
	}
	view.TelegramState = approval.TelegramPending
	if r.stops(request) || request.Refusal != "" {
		view.TelegramState = approval.TelegramFailed
	} else if r.hindered() && !r.terminalOn {
		view.DeliveryError = fault.New(fault.NotDelivered, "%s", r.state.Advice())
	}
	return &view
}
