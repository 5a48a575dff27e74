package broker

import (
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// longestHold is below the 150 s for which Telegram keeps a tap, since a chat fetches no more while one is held.
const longestHold = 90 * time.Second

// heldAnswers keeps an answer back while a chat may still hold an earlier one to the same question.
// Ana replies "No" in Slack while the broker is down. Raj's Approve after the restart waits until that has been read.
// If Slack stays offline, Raj is told so, and only his next Approve counts.
type heldAnswers struct {
	*step
	pending pendingRequests
	// behind has each chat with a backlog.
	behind  map[string]*backlog
	answers []heldAnswer
}

type backlog struct {
	// until is the time up to which a request must have been made, to have an answer in the backlog.
	until approval.Instant
	// offline says that no answer can be fetched now, and stuck that this has lasted for a while.
	offline, stuck bool
	// warned holds those who were told that they had waited in vain.
	warned map[answerer]bool
}

type answerer struct {
	request          approval.ID
	channel, account string
}

type heldAnswer struct {
	channel.Answered
	since approval.Instant
}

func answererOf(answer channel.Answered) answerer {
	return answerer{answer.Request, answer.From.Channel, answer.From.Account}
}

func newHeldAnswers(s *step, pending pendingRequests, channels []*channelStatus) *heldAnswers {
	h := &heldAnswers{step: s, pending: pending, behind: map[string]*backlog{}}
	for _, status := range channels {
		h.noteHealth(status.health)
	}
	return h
}

func (h *heldAnswers) noteHealth(health channel.Health) {
	known, now := h.behind[health.Channel], runtime.Now(h.clock)
	switch {
	case health.Backlog == channel.NoBacklog:
		delete(h.behind, health.Channel)
		return
	case known == nil:
		known = &backlog{until: now, warned: map[answerer]bool{}}
	case known.offline:
		known.until = now
	}
	known.offline, known.stuck = health.State == link.ChannelOffline, health.Backlog == channel.BacklogStuck
	h.behind[health.Channel] = known
}

// hold reports whether it has kept the answer from its request: for now, or for good with a warning.
func (h *heldAnswers) hold(answer channel.Answered) bool {
	return h.keep(heldAnswer{answer, h.now})
}

// release passes on the answers that need wait no longer.
func (h *heldAnswers) release(pass func(channel.Answered)) {
	answers := h.answers
	h.answers = nil
	for _, held := range answers {
		if !h.keep(held) {
			pass(held.Answered)
		}
	}
}

func (h *heldAnswers) keep(held heldAnswer) bool {
	switch chat := h.awaitedChat(held.Answered); {
	case chat == "":
		return false
	case h.behind[chat].stuck || h.now.Sub(held.since) >= longestHold:
		h.warn(held.Answered, chat)
	default:
		h.answers = append(h.answers, held)
	}
	return true
}

// awaitedChat names a chat that must catch up before this answer counts, or is empty.
func (h *heldAnswers) awaitedChat(answer channel.Answered) string {
	request, from, verb := h.pending[answer.Request], answer.From, answer.Answer.Verb
	// A refusal is safe at any time, and a missed reply is what the others wait for.
	isSafe := verb == approval.Reject || verb == approval.Respond && (from.Missed || answer.Answer.Text == "")
	if len(h.behind) == 0 || request == nil || isSafe {
		return ""
	}
	person := h.directory.Person(h.directory.recipient(from))
	for _, to := range h.directory.Recipients(request.Request) {
		switch backlog := h.behind[to.Channel]; {
		case backlog == nil, backlog.warned[answererOf(answer)]:
		// A chat can take new cards while its answers cannot be fetched.
		case request.CreatedAt > backlog.until && (!backlog.offline || !request.PostedTo(to)):
		case from.Missed && from.Channel == to.Channel: // a chat hands over its own in order
		case backlog.stuck && h.directory.Person(to) == person: // they know what they typed there
		default:
			return to.Channel
		}
	}
	return ""
}

func (h *heldAnswers) warn(answer channel.Answered, chat string) {
	h.behind[chat].warned[answererOf(answer)] = true
	warning := "Your answer did not count: somebody may have answered in " + h.directory.Channel(chat).Title +
		", which I cannot read yet. Answer again to go ahead without that."
	// A toast is easily missed, and a console prints only notes.
	reply := saying(card.Notice(warning))
	if h.directory.Channel(answer.From.Channel).Console {
		reply.Note = warning
	} else if answer.Answer.Text == "" {
		reply.Note = "Not counted."
	}
	h.reply(answer.From, reply)
}
