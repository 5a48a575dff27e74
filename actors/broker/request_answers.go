package broker

import (
	"cmp"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// replyDelay is how long a reply to a finished turn waits for its hook, which dials again within a second of a restart.
const replyDelay = 5 * time.Second

// unknownQuestion is also what somebody gets who was not asked, so that it reveals nothing.
const unknownQuestion = "This broker does not know that question, so nothing was decided."

const onlyThePaired = "Only the paired person can answer."

// takeAnswer applies an answer. Its Person is who has paired the account, if anybody has.
func (r *request) takeAnswer(act channel.Answered) {
	reply := r.refusal(act)
	if voter := r.voter(act.From); voter != "" {
		if act.Answer.Person != "" && r.isForSession(act.Answer) {
			r.out.tell(r.router, replyToSession{act, r.snapshot()})
			return
		}
		act.Answer.Person, act.Answer.Account = voter, act.From.Account
		reply = r.answer(act)
	}
	reply.Act = act.From.Act
	r.out.tell(act.From.ReplyTo, reply)
}

// voter is empty for somebody whom the request does not ask, or who taps in a channel that is not its own.
func (r *request) voter(from channel.Sender) string {
	if !r.asked() || from.Room != "" && !r.state.Quorum.IsIn(from.Room) {
		return ""
	}
	return r.directory.Voter(r.state.Quorum, r.directory.recipient(from))
}

// refusal says more than unknownQuestion only to somebody who can see the card anyway.
func (r *request) refusal(act channel.Answered) channel.Reply {
	reply := channel.Reply{Note: unknownQuestion, Stranger: act.Answer.Person == ""}
	switch {
	case r.asked() && r.state.Quorum.IsIn(act.From.Room):
		reply.Note = "Your click decided nothing: you are not among this question's approvers."
		if r.state.RequestedBy() != "" && r.state.Quorum.Needed() > 1 {
			reply.Note += " Its requester never is."
		}
	case reply.Stranger:
		reply.Note = onlyThePaired
	}
	return reply
}

// isForSession reports whether a text replies to a message of an agent's session that takes no answer, or none any
// more. A repeat of the text that ended the request is not, since a chat sends an event again after a crash.
func (r *request) isForSession(answer approval.Answer) bool {
	state := r.state
	if answer.Text == "" || state.Session.ID == "" || state.Origin == approval.FromGate {
		return false
	}
	return state.IsNotice() || !state.Pending() && state.Outcome.Text != answer.Text
}

func (r *request) answer(act channel.Answered) channel.Reply {
	state, answer := r.state, act.Answer
	if act.Card != "" {
		// The card may be one whose send never answered, or whose edit never took.
		in := r.directory.recipient(act.From)
		in.Account = cmp.Or(act.From.Room, in.Account)
		state.SeeOpenPost(approval.Address{Recipient: in, Message: act.Card})
	}
	answer.Deferred = !r.obeyRules()
	counted := state.Decide(answer, r.directory.People, r.at)
	r.announceEnd()
	responds := answer.Verb == approval.Respond
	repeatsReply := state.Origin == approval.FromTurn && state.Resolution() == approval.Responded &&
		state.Outcome.Text == answer.Text
	switch {
	case counted && state.ReplyOnItsWay():
		return channel.Reply{Ended: true} // the card will say whether it arrived
	case counted:
		return channel.Reply{Note: card.Outcome(state), Ended: !state.Pending()}
	// Either the person or the chat has repeated it, so these two must be true of both.
	case repeatsReply && state.ReplyGivenUp():
		return endedWith(card.LostReply(state.Session, !state.ReplyInDoubt()))
	case repeatsReply:
		return endedWith(card.Notice("That turn has had this reply already, so it is not passed on again."))
	case state.Origin == approval.FromNotify:
		return channel.Reply{Note: "That message takes no reply, so yours went nowhere."}
	case state.Origin == approval.FromTurn && responds && answer.Text != "": // of an agent that names no session
		return endedWith(card.LostReply(state.Session, true))
	case !state.Pending():
		return channel.Reply{Note: "This question has ended: " + card.Outcome(state), Ended: true}
	case responds && answer.Text == "" && act.From.Room != "":
		return channel.Reply{
			Note: "Type your answer in my direct message.", Messages: []card.Message{card.Prompt(state)},
		}
	case responds && answer.Text == "" && act.Card != "":
		return channel.Reply{Note: "Type your answer.", Messages: []card.Message{card.Prompt(state)}}
	case state.HasApproved(answer.Person) && answer.Verb == approval.Approve:
		return channel.Reply{Note: "You have approved already. " + card.Tally(state)}
	default:
		return channel.Reply{Note: "This question does not offer that answer."}
	}
}

func endedWith(message card.Message) channel.Reply {
	return channel.Reply{Messages: []card.Message{message}, Ended: true}
}

func (r *request) noteLeaving(m left) {
	if _, waited := r.waiters[m.caller]; !waited {
		return
	}
	delete(r.waiters, m.caller)
	switch {
	case !r.state.ReplyOnItsWay() || m.received:
		r.state.HandOver(m.received)
		if r.state.Resolution() == approval.Approved && !r.state.Delivered() {
			r.out.tell(r.router, approvalMissed{r.snapshot()})
		}
		// Without this record, the next broker would tell the person that their reply may not have arrived.
		r.out.urgent = r.out.urgent || r.state.Started && r.state.Origin == approval.FromTurn
	case !m.hungUp: // a hook that only lost its connection may be back
		r.loseReply(true)
	}
}

// endAbandoned ends what has been without its process for too long.
func (r *request) endAbandoned() {
	if r.state.ReplyOnItsWay() {
		r.loseReply(!r.state.Started)
	} else {
		r.state.Cancel(approval.CallerLeft, r.at)
	}
}

// loseReply tells whoever replied to a finished turn that the agent did not get it.
func (r *request) loseReply(certain bool) {
	r.state.GiveUpReply(!certain)
	r.out.tellLater(r.router, replyLost{r.snapshot()})
	vote := r.state.Votes[0]
	for _, to := range r.directory.RecipientsOf(vote.Person) {
		if to.Channel == vote.Channel {
			r.directory.notify(&r.out, to, card.LostReply(r.state.Session, certain))
		}
	}
}
