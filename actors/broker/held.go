package broker

import (
	"slices"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// longestHold is below the 150 s for which Telegram keeps a tap, since a chat fetches no more while one is held.
const longestHold = 90 * time.Second

// heldAnswers keeps an answer back while a chat may still hold an earlier one to the same question.
// Ana replies "No" in Slack while the broker is down. Raj's Approve after the restart waits until that has been read.
type heldAnswers struct {
	*step
	pending pendingRequests
	// behind has each chat that is catching up.
	behind  map[string]*backlog
	answers []heldAnswer
}

type backlog struct {
	since approval.Instant
	// waived lists the requests that wait no longer, since somebody was told that they had waited in vain.
	waived []approval.ID
}

type heldAnswer struct {
	channel.Answered
	since approval.Instant
}

func newHeldAnswers(s *step, pending pendingRequests, channels []*channelStatus) *heldAnswers {
	h := &heldAnswers{step: s, pending: pending, behind: map[string]*backlog{}}
	for _, status := range channels {
		if status.health.Behind {
			h.behind[status.spec.Name] = &backlog{since: runtime.Now(s.clock)}
		}
	}
	return h
}

func (h *heldAnswers) noteHealth(health channel.Health) {
	if !health.Behind {
		delete(h.behind, health.Channel)
	} else if h.behind[health.Channel] == nil {
		h.behind[health.Channel] = &backlog{since: h.now}
	}
}

// hold reports whether it has kept the answer back.
func (h *heldAnswers) hold(answer channel.Answered) bool {
	if h.awaitedChat(answer) == "" {
		return false
	}
	h.answers = append(h.answers, heldAnswer{answer, h.now})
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
	for _, to := range h.directory.Recipients(request.Request) {
		backlog := h.behind[to.Channel]
		switch {
		case backlog == nil, request.CreatedAt > backlog.since, slices.Contains(backlog.waived, request.ID):
		case from.Missed && from.Channel == to.Channel: // a chat hands over its own in order
		default:
			return to.Channel
		}
	}
	return ""
}

// release passes on the answers that need wait no longer. One that has waited too long decides nothing.
func (h *heldAnswers) release(pass func(channel.Answered)) {
	answers := h.answers
	h.answers = nil
	for _, held := range answers {
		switch chat := h.awaitedChat(held.Answered); {
		case chat == "":
			pass(held.Answered)
		case h.now.Sub(held.since) < longestHold:
			h.answers = append(h.answers, held)
		default:
			h.behind[chat].waived = append(h.behind[chat].waived, held.Request)
			note := "Your answer did not count: I cannot yet read what was typed in " +
				h.directory.Channel(chat).Title + " while I was out of touch. Answer again to go ahead without that."
			// It is too late for a toast, and a console prints only notes.
			reply := channel.Reply{Act: held.From.Act, Messages: []card.Message{card.Notice(note)}}
			if h.directory.Channel(held.From.Channel).Console {
				reply.Note = note
			}
			h.out.tell(held.From.ReplyTo, reply)
		}
	}
}
