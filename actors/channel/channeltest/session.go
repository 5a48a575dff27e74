package channeltest

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// timeout ends a test that has gone wrong. No test that passes waits for it.
const timeout = 30 * time.Second

// session is one test: a broker, the channel, and user 0, who is paired as the first person.
type session struct {
	*testing.T
	ctx    context.Context
	driver Driver
	spec   channel.Spec
	broker *Broker
	agent  *link.Client
	person User
}

func newSession(t *testing.T, driver Driver) *session {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	t.Cleanup(cancel)
	s := &session{T: t, ctx: ctx, driver: driver, person: driver.User(0)}
	s.broker = StartBroker(t, func() channel.Spec {
		s.spec = driver.Spec()
		return s.spec
	})
	s.agent = s.broker.Connect()
	s.eventually("the channel to connect", func() bool { return s.health().Channel(s.spec.Name).State == link.ChannelOK })
	if !s.spec.Console {
		s.person.Command("pair " + s.code(""))
		s.message(s.person, "Paired.")
	}
	return s
}

func (s *session) needsAccounts() {
	if s.spec.Console {
		s.Skip("a console has no accounts")
	}
}

func (s *session) code(person string) string {
	s.Helper()
	return must(s.broker.Control.Pair(s.ctx, person))(s.T).Code
}

func (s *session) health() *link.Health {
	s.Helper()
	return must(s.broker.Control.Health(s.ctx))(s.T)
}

func (s *session) eventually(what string, done func() bool) {
	s.Helper()
	for tick := time.Tick(time.Millisecond); !done(); {
		select {
		case <-tick:
		case <-s.ctx.Done():
			s.Fatalf("gave up waiting for %s; the person sees:\n%.600q", what, s.person.Messages())
		}
	}
}

func (s *session) find(user User, what string, match func(Message) bool) (found Message) {
	s.Helper()
	s.eventually(what, func() bool {
		for _, found = range slices.Backward(user.Messages()) {
			if match(found) {
				return true
			}
		}
		return false
	})
	return found
}

// message waits for a message that contains text, and returns the latest.
func (s *session) message(user User, text string) Message {
	s.Helper()
	return s.find(user, "a message with "+text, func(m Message) bool { return strings.Contains(m.Text, text) })
}

// card is message, for one with buttons.
func (s *session) card(user User, text string) Message {
	s.Helper()
	return s.find(user, "buttons under "+text, func(m Message) bool { return len(m.Buttons) > 0 && strings.Contains(m.Text, text) })
}

// recordedCard is the person's card, once the journal says where it is. The person can see it before the send returns,
// and until then the broker counts it as on its way.
func (s *session) recordedCard(action string) Message {
	s.Helper()
	s.eventually("the journal to hold the card of "+action, func() (recorded bool) {
		check(s.T, s.broker.Control.History(s.ctx, func(view *approval.View) error {
			recorded = recorded || view.Action == action && len(view.Whereabouts.ShownIn) > 0
			return nil
		}))
		return recorded
	})
	return s.card(s.person, action)
}

// closes waits until a card has no buttons and shows an outcome.
func (s *session) closes(user User, card Message, outcome string) {
	s.Helper()
	s.find(user, "the card to close with "+outcome, func(m Message) bool {
		return m.ID == card.ID && len(m.Buttons) == 0 && strings.Contains(m.Text, outcome)
	})
}

func count(user User, text string) int {
	return len(slices.DeleteFunc(user.Messages(), func(m Message) bool { return !strings.Contains(m.Text, text) }))
}

// settle returns once the person's acts so far have been handled: they answer one more question.
// It proves nothing about the bot's earlier sends, which go side by side.
func (s *session) settle() {
	s.Helper()
	action := "Settle " + approval.RandomHex(4)
	asked := s.ask(question(action))
	card := s.card(s.person, action)
	s.person.Press(card, "Reject")
	asked.resolves(approval.Rejected)
	s.closes(s.person, card, "Rejected")
}

func question(action string) link.Prompt {
	return link.Prompt{Question: approval.Question{Origin: approval.FromAsk, Action: action, LifetimeMillis: time.Hour.Milliseconds()}}
}

// call is an agent's wait for an outcome.
type call struct {
	s      *session
	cancel context.CancelFunc
	done   chan struct{}
	view   approval.View
	err    error
}

func (s *session) ask(prompt link.Prompt) *call {
	ctx, cancel := context.WithCancel(s.ctx)
	c := &call{s: s, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.view, c.err = s.agent.Ask(ctx, prompt)
	}()
	return c
}

func (c *call) resolves(want approval.Resolution) approval.View {
	c.s.Helper()
	<-c.done
	if c.err != nil || c.view.Resolution != want {
		c.s.Fatalf("want %s, got %q and the error %v", want, c.view.Resolution, c.err)
	}
	return c.view
}

// stored reads a request again.
func (s *session) stored(id approval.ID) *approval.View {
	s.Helper()
	return must(s.broker.Control.Show(s.ctx, id))(s.T)
}

func equal[T comparable](s *session, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}
