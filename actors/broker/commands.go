package broker

import (
	"fmt"
	"slices"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// maxShownAgain keeps /pending from burying the chat.
const maxShownAgain = 20

const helpText = "Tap Approve or Reject on a question. To answer in words, tap Respond, or reply to the question. " +
	`Words never approve anything.

/pending brings open questions back
/status shows what your agents are doing; reply to one to tell it something
/stop ends an agent's turn, and /stop all every one's
/diff shows what an agent has changed
/grants lists and revokes what you have allowed
/here keeps coding agents' prompts at your desk
/away sends their prompts to this chat
/respond <request id> <text> answers in words`

const answeredNothing = "That answered nothing. " +
	"Tap a button on a question, or reply to the question to answer in words. " +
	"/pending brings open questions back, and /status has a Message button for each agent."

// commands takes what people do in a channel: it passes answers to their requests, and runs the rest.
type commands struct {
	*concerns
	steering steering
	tokens   chatTokens
}

// identify names the person behind an act, or is empty for a stranger.
// An act also proves that the account has not blocked the bot.
func (c *commands) identify(from channel.Sender) string {
	c.channels.noteBlocked(from.Channel, from.Account, false)
	return c.directory.Person(c.directory.recipient(from))
}

func (c *commands) passAnswer(act channel.Answered) {
	switch person := c.identify(act.From); {
	case person == "" && !c.mayHaveSeat(act):
		c.reply(act.From, c.team.refuseStranger(act.From, act.Answer.Text == ""))
	case c.tokens.areIn(act.Answer.Text):
		const refusal = "That text contains the bot's token, so it was not passed on. Answer again without it."
		c.reply(act.From, channel.Reply{Note: refusal})
	case c.held.hold(act):
	case person == "":
		act.Answer.Channel = act.From.Channel
		c.tell(act.Request, act)
	default:
		act.Answer.Person, act.Answer.Channel = person, act.From.Channel
		c.route(act)
		if !c.directory.Channel(act.From.Channel).Console {
			c.presence.noteAnswerInChat(person)
		}
	}
}

// mayHaveSeat reports whether an account that is not paired may be in a rule's group.
// Only its request can say for sure.
func (c *commands) mayHaveSeat(act channel.Answered) bool {
	request := c.pending[act.Request]
	return act.Card != "" && c.channels.named(act.From.Channel).spec.LookUp != nil ||
		request != nil && c.directory.Voter(request.Quorum, c.directory.recipient(act.From)) != ""
}

// hasSeat reports whether any open question asks this account.
func (c *commands) hasSeat(from channel.Sender) bool {
	for _, request := range c.pending {
		if seating := request.Quorum.Seating; seating != nil && seating.Holder(from.Channel, from.Account) != "" {
			return true
		}
	}
	return false
}

func (c *commands) route(act channel.Answered) {
	switch session := c.sessions.known[act.Request]; {
	case session != nil && act.Answer.Text != "":
		c.steering.message(session, act, "")
	case act.Request != approval.ID{}:
		c.tell(act.Request, act)
	case !c.steering.takePlainText(act):
		c.reply(act.From, channel.Reply{Note: answeredNothing})
	}
}

func (c *commands) take(command channel.Command) {
	person := c.identify(command.From)
	// A group's member who has not paired must hear too that their reply did not arrive.
	isSeated := command.Name == channel.NotText && c.hasSeat(command.From)
	if person == "" && !isSeated || command.Name == channel.PairInGroup {
		c.reply(command.From, c.team.takeStrangersCommand(command))
		return
	}
	if command.Name == channel.Restore {
		c.tell(command.Request, restoreTapped{command, person})
		return
	}
	c.reply(command.From, c.run(command, person))
}

func (c *commands) run(command channel.Command, person string) channel.Reply {
	note := func(text string) channel.Reply { return channel.Reply{Note: text} }
	switch command.Name {
	case channel.Pending:
		return note(c.showPending(c.directory.recipient(command.From), person))
	case channel.Status, channel.Stop, channel.Message, channel.Diff:
		return c.steering.run(command, person)
	case channel.Grants:
		return saying(card.GrantPage(c.grants.list(person), command.Skip, c.people(), c.now))
	case channel.Revoke:
		if c.grants.revoke(&command.Grant, person) == 0 {
			return note("That grant has already ended.")
		}
		return note("Revoked.")
	case channel.RevokeAll:
		return note(fmt.Sprintf("Grants revoked: %d.", c.grants.revoke(nil, person)))
	case channel.Here:
		c.presence.holdDesk(person, true)
		return note("You are here: coding agents that can prompt at your desk will do so. " +
			"/away brings their prompts back to this chat.")
	case channel.Away:
		c.presence.holdDesk(person, false)
		return note("You are away: coding agents' prompts come to this chat.")
	case channel.Help:
		return note(helpText)
	case channel.Pair:
		return note("You are paired already.\n\n" + helpText)
	case channel.NotText:
		return note("I can pass on only text, so nothing was answered.")
	case channel.MalformedRespond:
		return note("Send /respond, the request id from the question's last line, and then your text.")
	case channel.UnknownButton:
		return note(unknownQuestion)
	default:
		return note(answeredNothing)
	}
}

// showPending sends a person's open questions again. It returns a note if there are none, or too many.
func (c *commands) showPending(to approval.Recipient, person string) string {
	expired := func(id approval.ID) bool { return c.now >= c.pending[id].ExpiresAt }
	ids := slices.DeleteFunc(c.pending.questionsOf(person, c.people()), expired)
	open := len(ids)
	ids = slices.DeleteFunc(ids, func(id approval.ID) bool { return !c.directory.Reaches(c.pending[id].Request, to) })
	for _, id := range ids[:min(len(ids), maxShownAgain)] {
		c.tell(id, retry{to: to})
	}
	switch {
	case open == 0:
		return "No question is open."
	case len(ids) > maxShownAgain:
		return fmt.Sprintf("%d questions are open. Here are the oldest %d; "+
			"send /pending again when you have answered them.", len(ids), maxShownAgain)
	case open > len(ids):
		return fmt.Sprintf("Open questions that can be answered only on their cards in Slack: %d.", open-len(ids))
	default:
		return ""
	}
}
