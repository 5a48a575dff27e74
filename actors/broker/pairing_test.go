package broker_test

import (
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func (s *fixture) invite() string {
	s.t.Helper()
	return must(s.control.Pair(s.ctx, ""))(s.t).Code
}

func (s *fixture) pairs(update telegramtest.Update, want bool) {
	s.t.Helper()
	s.handled(update)
	if want {
		s.answered(update, "Paired.")
	}
	equal(s, "paired", s.health().Telegram.Paired, want)
}

func TestAHandleOutlastsNotPaired(t *testing.T) {
	s := running(t, unpaired)
	ticket := approval.NewTicket()
	must(s.laptop.Prepare(s.ctx, ticket, ""))(t)
	asked := s.await(s.laptop, link.Wait{Prompt: link.Prompt{Question: question("Deploy v2")}, Ticket: ticket})
	asked.fails(fault.NotPaired)
	s.pairs(s.fake.Person.Say("/pair "+s.invite()), true)
	asked = asked.again()
	s.tap(asked.card(), "Approve")
	asked.resolves(approval.Approved)
}

func TestAPairingCodeWorksOnce(t *testing.T) {
	s := running(t, unpaired)
	replaced, code := s.invite(), s.invite()
	s.pairs(s.fake.Stranger.Say("/pair "+replaced), false)
	s.restart()
	s.pairs(s.fake.Person.Say("/start@proceed_test_bot  "+strings.ToUpper(code)), true)
	s.handled(s.fake.Stranger.Say("/pair " + code))
	s.refused(errorOf(s.control.Pair(s.ctx, "")), fault.InvalidArgument)
	equal(s, "the card's chat", s.ask("Deploy v2").card().ChatID, telegramtest.PersonID)
}

func TestAPairingCodeLastsFiveMinutes(t *testing.T) {
	s := running(t, unpaired)
	code := s.invite()
	s.clock.jump(5 * time.Minute)
	late := s.fake.Person.Say("/pair " + code)
	s.pairs(late, false)
	s.answered(late, "has expired")

	code = s.invite()
	s.clock.jump(5*time.Minute - time.Millisecond)
	s.pairs(s.fake.Person.Say("/pair "+code), true)
}

func TestASenderGetsFiveTriesAMinute(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		guesses int
		pause   time.Duration
		guesser int64
		pairs   bool
	}{
		"the fifth counts":         {4, 0, telegramtest.PersonID, true},
		"the sixth does not":       {5, 59 * time.Second, telegramtest.PersonID, false},
		"a minute later":           {9, time.Minute, telegramtest.PersonID, true},
		"another sender's guesses": {9, 0, telegramtest.StrangerID, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, unpaired)
			code := s.invite()
			for range test.guesses {
				s.handled(s.fake.User(test.guesser).Say("/pair " + approval.RandomHex(16)))
			}
			s.clock.jump(test.pause)
			s.pairs(s.fake.Person.Say("/pair "+code), test.pairs)
		})
	}
}

func TestOnlyACodeTypedInAPrivateChatPairs(t *testing.T) {
	s := running(t, unpaired)
	command, person := "/pair "+s.invite(), s.fake.Person
	robot := person
	robot.IsBot = true
	person.Say("/start")
	person.In(-100).Say(command)
	robot.Say(command)
	person.Forward(command)
	person.Send(telegramtest.Incoming{Text: command, ViaBot: true})
	s.pairs(person.Send(telegramtest.Incoming{Text: command, FromOffline: true}), false)
	s.pairs(person.Say(command), true)
}

func TestStrangersCauseNoWrite(t *testing.T) {
	t.Parallel()
	for name, user := range map[string]int64{"before pairing": 0, "after pairing": telegramtest.PersonID} {
		t.Run(name, func(t *testing.T) {
			s := running(t, func(s *fixture) { s.setPairing(user) })
			s.stop() // the first start records the owner
			s.start()
			before, stranger := s.journal(), s.fake.Stranger
			for _, text := range []string{"/start", "/pair " + approval.RandomHex(16), "/here", "/pending", "approve"} {
				stranger.Say(text)
			}
			stranger.TapData(telegramtest.Message{ID: 1, ChatID: stranger.ID}, "approve:"+approval.ID{}.String())
			s.handled(stranger.Block())
			equal(s, "here", s.health().Here, false)
			equal(s, "blocked", s.health().Telegram.State == link.ChannelBlocked, false)
			s.stop()
			equal(s, "the journal", s.journal(), before)
		})
	}
}

func TestOpenQuestionsGoToWhoeverPairsNext(t *testing.T) {
	s := running(t)
	asked := s.ask("Deploy v2")
	old := asked.card()
	asked.leave()
	s.stop()
	s.setPairing(0)
	s.start()
	s.pairs(s.fake.Stranger.Say("/pair "+s.invite()), true)
	card := must(s.fake.WaitMessage(s.ctx, func(m telegramtest.Message) bool {
		return m.IsCard() && m.ChatID == telegramtest.StrangerID
	}))(t)

	s.contains(s.toast(s.tap(old, "Approve")), "Only the paired person")
	asked.stands(approval.Pending)
	s.fake.Stranger.Reply(card, "Use the staging cluster")
	s.contains(s.closed(card), "Use the staging cluster")
	s.settle()
	s.lacks(s.fake.Message(old.ID).Text, "staging")
}
