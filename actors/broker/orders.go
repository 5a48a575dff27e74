package broker

import (
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// pickupCall is a hook's call for its session's orders.
type pickupCall struct {
	link.Pickup
	owner approval.Owner
	from  caller
}

// retried tells the request about a denied call that its approval has reached the agent.
type retried struct{}

// collect hands out orders. What it takes from a session is on disk before the hook hears of it.
func (s *sessions) collect(call pickupCall) {
	var reply link.Reply
	if known := s.known[approval.SessionID(call.owner, call.Session)]; known != nil {
		reply.Orders = s.takeOrders(known, call.Pickup)
	}
	s.out.tell(call.from.addressed(reply))
}

func (s *sessions) takeOrders(known *session, pickup link.Pickup) (orders link.Orders) {
	promptAge := time.Duration(pickup.PromptAgeMillis) * time.Millisecond
	if known.Stopping() && promptAge > 0 && promptAge < s.now.Sub(known.Stop.At) {
		s.beginTurn(known, "") // at a prompt that the broker missed
	}
	if known.Stopping() {
		s.obeyStop(known)
		return link.Orders{Stop: true}
	}
	if pickup.Messages {
		s.dropMessagesOfRemoved(known)
		orders.Messages = known.TakeMessages(pickup.Token)
	}
	if request, approved := known.SpendRetry(pickup.Fingerprint, s.now); approved {
		orders.Approved = true
		s.tell(request, retried{})
	}
	if orders.Approved || len(orders.Messages) > 0 {
		s.touch(known)
	}
	return orders
}

// stop also ends the session's open questions, whose calls would otherwise wait.
func (s *sessions) stop(known *session, by approval.Recipient) {
	known.Stop, known.Retries = approval.Stop{At: s.now, By: by}, nil
	s.touch(known)
	for _, question := range s.questionsOf(known) {
		s.tell(question.ID, cancel{approval.Stopped})
	}
}

// obeyStop tells the person once that their stop has taken effect.
func (s *sessions) obeyStop(known *session) {
	if !known.Stopping() || known.Stop.ObeyedAt != 0 {
		return
	}
	known.Stop.ObeyedAt = s.now
	s.setState(known, approval.SessionStopped, s.now)
	s.touch(known)
	s.directory.notify(&s.out, known.Stop.By, known.say("It has stopped."))
}

// endStop is for a turn that is over, whether or not a tool call met the stop.
func (s *sessions) endStop(known *session) {
	if known.Stopping() {
		s.obeyStop(known)
		known.Stop = approval.Stop{}
		s.touch(known)
	}
}

// queue keeps a message for the session's next pickup. It lifts a stop that has done its work.
func (s *sessions) queue(known *session, message approval.Message) {
	known.Messages = append(known.Messages, message)
	if known.Stop.ObeyedAt != 0 && message.From != (approval.Recipient{}) {
		known.Stop = approval.Stop{}
	}
	s.touch(known)
	s.wakeForMessages(known)
}

// wakeForMessages lets go of a hook that waits at the end of a turn, which then collects them.
func (s *sessions) wakeForMessages(known *session) {
	if len(known.Messages) == 0 {
		return
	}
	if turn := s.turnOf(known); turn != nil {
		s.tell(turn.ID, cancel{approval.AgentWentOn})
	}
}

// dropMessagesOfRemoved keeps an account that was unpaired from instructing an agent afterwards.
func (s *sessions) dropMessagesOfRemoved(known *session) {
	count := len(known.Messages)
	known.Messages = slices.DeleteFunc(known.Messages, func(message approval.Message) bool {
		return message.From != approval.Recipient{} && s.directory.Person(message.From) == ""
	})
	if len(known.Messages) < count {
		s.touch(known)
	}
}

// giveUpOrders is for a session that is over.
func (s *sessions) giveUpOrders(known *session) {
	s.endStop(known)
	s.dropMessagesOfRemoved(known)
	told := map[approval.Recipient]bool{{}: true}
	for _, message := range known.Messages {
		if !told[message.From] {
			s.directory.notify(&s.out, message.From, card.LostReply(known.Session, true))
		}
		told[message.From] = true
	}
	known.Orders = approval.Orders{Events: known.Events}
	s.touch(known)
}
