package soak_test

import (
	"context"
	"errors"
	"strings"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// soakAccount is one person in one chat. Exactly one of the two users is set.
type soakAccount struct {
	person   string
	telegram *telegramtest.User
	slack    *slacktest.User
}

// soakCard is a card in the chat of the account that got it.
type soakCard struct {
	telegram telegramtest.Message
	slack    slacktest.Message
}

// The accounts of a soak, by their index.
const (
	meOnTelegram = iota
	meOnSlack
	anaOnTelegram
	rajOnSlack
	// These three share the channel's card. Kim has not paired, and Lee is each such question's requester.
	rajInChannel
	kimInChannel
	leeInChannel
	soakAccounts
)

// pairTeam pairs three people, one of them in both chats, and makes a group with a channel.
func pairTeam(r *rigtest.Rig) [soakAccounts]soakAccount {
	ana, raj := r.Fake.User(telegramtest.StrangerID+1), r.Slack.User("raj")
	r.Pair()
	e2etest.JoinOnSlack(r, "me", r.Slack.Person)

	said := ana.Say("/pair " + r.CodeFor("ana"))
	r.Tap(r.Card("Add ana"), "Approve")
	r.Message(func(m telegramtest.Message) bool {
		return m.ChatID == ana.ID && m.ID > said.MessageID && strings.HasPrefix(m.Text, "Paired.")
	})

	joining := r.SlackSay(raj, "pair "+r.CodeFor("raj"), "That code is right")
	hers := r.Message(func(m telegramtest.Message) bool { return m.ChatID == ana.ID && strings.Contains(m.Text, "Add raj") })
	_, err := ana.Tap(hers, "Approve")
	r.Check(err)
	r.Click(r.Slack.Person, r.SlackCard(r.Slack.Person, "Add raj"), "Approve")
	r.SlackText(raj, joining.TS, "Paired.")

	room := r.Slack.Room("deploys", true).SetBotInvited(true)
	kim, lee := r.Slack.User("kim").In(room), r.Slack.User("lee").In(room)
	r.Slack.SetGroup("oncall", raj, kim, lee)
	return [...]soakAccount{
		{"me", &r.Fake.Person, nil}, {"me", nil, &r.Slack.Person}, {"ana", &ana, nil}, {"raj", nil, &raj},
		{"raj", nil, new(raj.In(room))}, {"@kim", nil, &kim}, {"@lee", nil, &lee},
	}
}

// press presses a button once, so a press that the broker confirms and then loses stays lost.
// Only where Slack shows that a click failed, for want of an acknowledgement, does the person click again.
// With repeated, the chat delivers it twice.
func (s *soak) press(ctx context.Context, by soakAccount, card soakCard, label string, repeated bool) error {
	if by.telegram != nil {
		update, err := by.telegram.Tap(card.telegram, label)
		if err != nil {
			return err
		}
		return s.confirmed(ctx, update, repeated)
	}
	for {
		click, err := by.slack.Click(card.slack, label)
		if err == nil {
			threeSeconds, cancel := context.WithTimeout(ctx, 3*time.Second)
			err = s.rig.Slack.WaitAck(threeSeconds, click)
			cancel()
		}
		if failed := errors.Is(err, slacktest.ErrLost) || errors.Is(err, context.DeadlineExceeded); !failed || ctx.Err() != nil {
			if err == nil && repeated {
				s.rig.Slack.Repeat(click)
			}
			return err
		}
		s.failedClicks.Add(1)
		<-time.After(100 * time.Millisecond)
	}
}

// reply types a response once. One that the broker recovers from a Slack thread is never acknowledged, so that has no wait.
func (s *soak) reply(ctx context.Context, by soakAccount, card soakCard, text string, repeated bool) error {
	if by.telegram != nil {
		return s.confirmed(ctx, by.telegram.Reply(card.telegram, text), repeated)
	}
	if sent := by.slack.Reply(card.slack, text); repeated {
		time.AfterFunc(20*time.Millisecond, func() { s.rig.Slack.Repeat(sent) })
	}
	return nil
}

func (s *soak) confirmed(ctx context.Context, update telegramtest.Update, repeated bool) error {
	if repeated {
		time.AfterFunc(20*time.Millisecond, func() { s.rig.Fake.Repeat(update) })
	}
	return s.rig.Fake.WaitConfirmed(ctx, update)
}

// intrudeInChannel has a stranger, a paired person outside the group and the requester click a channel's card.
func (s *soak) intrudeInChannel(card soakCard) {
	for _, by := range []slacktest.User{s.rig.Slack.Stranger, s.rig.Slack.Person, *s.team[leeInChannel].slack} {
		_, _ = by.Click(card.slack, "Approve") // the card has that button
	}
}

// intrude has both strangers, and the given paired accounts, send the data of a card's Approve button from their own chats.
func (s *soak) intrude(card soakCard, notAsked ...soakAccount) {
	approve, _ := card.telegram.Button("Approve")
	if card.slack.IsCard() {
		approve.Data = card.slack.Buttons[0][0].Value
	}
	for _, by := range append(notAsked, soakAccount{telegram: &s.rig.Fake.Stranger}, soakAccount{slack: &s.rig.Slack.Stranger}) {
		if by.telegram != nil {
			by.telegram.TapData(telegramtest.Message{ID: max(card.telegram.ID, 1), ChatID: by.telegram.ID}, approve.Data)
		} else {
			by.slack.ClickValue(slacktest.Message{Channel: by.slack.Channel, TS: "1.000001"}, approve.Data)
		}
	}
}
