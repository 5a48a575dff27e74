package broker

import (
	"slices"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

const unknownSession = "That session has ended, or is not yours to steer."

// steering takes what a person asks of their agents' sessions in a chat.
type steering struct {
	*concerns
	// drawing holds the diffs that are being made.
	drawing map[diffKey]bool
}

// replyToSession is a reply that a request has passed back, because the request is no open question of its session.
type replyToSession struct {
	act     channel.Answered
	request *approval.Request
}

func saying(messages ...card.Message) channel.Reply { return channel.Reply{Messages: messages} }

// run takes a command or a button. A button names its session, and a typed command means the only one that fits.
func (s steering) run(command channel.Command, person string) channel.Reply {
	if s.orderedBy(command.From) != nil {
		return channel.Reply{}
	}
	if known, named := s.namedBy(command); named {
		if known == nil || !s.sessions.steers(person, known) {
			return channel.Reply{Note: unknownSession}
		}
		return saying(s.runOn(known, command)...)
	}
	listed := s.sessions.list(person)
	if command.Name == channel.Stop {
		listed = slices.DeleteFunc(listed, func(status approval.SessionStatus) bool { return !status.State.MidTurn() })
	}
	all := command.Name == channel.Stop && strings.EqualFold(strings.TrimSpace(command.Argument), "all")
	switch {
	case command.Name == channel.Status:
		here := s.presence.byPerson[person].Held
		return saying(card.Sessions(listed, len(s.pending.questionsOf(person, s.people())), here, s.now)...)
	case len(listed) == 0 && command.Name == channel.Stop:
		return channel.Reply{Note: "No agent is working."}
	case len(listed) == 0:
		return channel.Reply{Note: "No agent session is known."}
	case !all && (len(listed) > 1 || command.Argument != ""):
		return saying(card.WhichSession(listed, command.Name == channel.Stop, s.now)...)
	}
	var reply channel.Reply
	for _, status := range listed {
		reply.Messages = append(reply.Messages, s.runOn(s.sessions.known[status.Key], command)...)
	}
	return reply
}

// namedBy finds the session of a button, or of the message that a command replies to. It is nil if that has ended.
func (s steering) namedBy(command channel.Command) (known *session, named bool) {
	if command.Session != (approval.ID{}) {
		return s.sessions.known[command.Session], true
	}
	known = s.sessions.known[command.RepliedTo]
	if request := s.pending[command.RepliedTo]; request != nil {
		known = s.sessions.of(request.Request)
	}
	return known, known != nil && command.Name != channel.Status
}

func (s steering) runOn(known *session, command channel.Command) []card.Message {
	switch command.Name {
	case channel.Stop:
		return []card.Message{known.say(s.stop(known, command.From))}
	case channel.Diff:
		s.sendDiff(known, s.directory.recipient(command.From))
		return nil
	default:
		return []card.Message{card.MessagePrompt(known.status())}
	}
}

// stop returns what the person is told.
func (s steering) stop(known *session, from channel.Sender) string {
	switch {
	case !known.State.MidTurn() && len(s.sessions.questionsOf(known)) == 0:
		return "It is not working, so there is nothing to stop."
	case known.CannotStop:
		return "It cannot be stopped from here: this agent, as it is connected, " +
			"does not check with me before a tool call."
	}
	known.NoteHandled(approval.HandledEvent{Event: eventOf(from)})
	s.sessions.stop(known, s.directory.recipient(from))
	return "Stopping it. Its next tool call will not run, and I will tell you then."
}

// takePlainText gives a text that replies to nothing to the only session that waits for one.
func (s steering) takePlainText(act channel.Answered) (taken bool) {
	person := act.Answer.Person
	if known := s.orderedBy(act.From); known != nil {
		s.message(known, act, "")
		return true
	}
	var waiting []*session
	for _, request := range s.pending {
		known := s.sessions.of(request.Request)
		waits := request.Origin == approval.FromTurn && !request.IsNotice() && !request.deserted
		if waits && known != nil && s.sessions.steers(person, known) && !slices.Contains(waiting, known) {
			waiting = append(waiting, known)
		}
	}
	if len(waiting) != 1 || len(s.pending.questionsOf(person, s.people())) > 0 {
		return false
	}
	s.message(waiting[0], act, "")
	return true
}

func (s steering) takeReplyToSession(m replyToSession) {
	if known := s.sessions.of(m.request); known != nil {
		prefaces := map[approval.Origin]string{
			approval.FromTurn: "That turn has ended. ",
			approval.FromHook: "That question has ended. ",
		}
		s.message(known, m.act, prefaces[m.request.Origin])
		return
	}
	s.reply(m.act.From, endedWith(card.LostReply(m.request.Session, true)))
}

// message passes a person's text to a session: as the reply to its finished turn if that takes one,
// or else by its queue.
func (s steering) message(known *session, act channel.Answered, preface string) {
	before, repeated := known.Handled(eventOf(act.From))
	turn := before.Turn // which knows a repeat by itself
	if waiting := s.sessions.turnOf(known); waiting != nil && !repeated {
		turn = waiting.ID
	}
	switch {
	case !s.sessions.steers(act.Answer.Person, known):
		s.reply(act.From, channel.Reply{Note: unknownSession})
	case repeated && turn == approval.ID{}:
		s.reply(act.From, channel.Reply{})
	case turn != approval.ID{} && turn != act.Request:
		known.NoteHandled(approval.HandledEvent{Event: eventOf(act.From), Turn: turn})
		s.sessions.touch(known)
		act.Request, act.Card = turn, ""
		s.tell(turn, act)
	default:
		s.reply(act.From, saying(known.say(preface+s.queue(known, act))))
	}
}

// queue returns what the person is told.
func (s steering) queue(known *session, act channel.Answered) string {
	switch {
	case known.State == approval.SessionGone:
		return "Your reply did not arrive: its process has gone."
	case len(known.Messages) >= approval.MaxMessages:
		return "Your reply did not arrive: too many messages wait for it already."
	}
	known.NoteHandled(approval.HandledEvent{Event: eventOf(act.From)})
	known.personActed()
	s.sessions.queue(known, approval.Message{Text: act.Answer.Text, From: s.directory.recipient(act.From)})
	switch {
	case !known.State.MidTurn():
		return "Your reply did not arrive yet, because nothing is listening. The agent gets it with its next prompt."
	case known.CannotMessage:
		return "This agent takes no message in the middle of a turn. It gets yours when this turn ends."
	default:
		return "The agent gets your message at its next tool call, or when its turn ends."
	}
}

// orderedBy finds the session to which an event has given an order already. A chat repeats an event after a crash.
func (s steering) orderedBy(from channel.Sender) *session {
	for _, known := range s.sessions.known {
		if _, found := known.Handled(eventOf(from)); found {
			return known
		}
	}
	return nil
}

func eventOf(from channel.Sender) string {
	if from.Event == "" {
		return ""
	}
	return from.Channel + "/" + from.Account + "/" + from.Event
}
