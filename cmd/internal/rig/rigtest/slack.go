package rigtest

import (
	"fmt"
	"testing"

	"proceed-mcp/wire/chat/slack/slacktest"
)

// PairedOnSlack is a rig whose broker has only Slack's tokens, and is paired with that fake's Person.
func PairedOnSlack(tb testing.TB) *Rig {
	tb.Helper()
	r := New(tb)
	r.Token, r.UseSlack = "", true
	r.Init()
	r.Serve()
	r.Check(r.Slack.WaitSockets(tb.Context(), 1))
	r.SlackSay(r.Slack.Person, "pair "+must(r.PairingCode(tb.Context()))(tb), "Paired.")
	return r
}

// CodeFor makes the pairing code for a further person or account.
func (r *Rig) CodeFor(person string) (code string) {
	r.tb.Helper()
	must(fmt.Sscanf(r.Succeed("pair", "--name", person), "Pairing code: %s", &code))(r.tb)
	return code
}

// SlackCard waits for a message to a user that has buttons and contains text.
func (r *Rig) SlackCard(user slacktest.User, text string) slacktest.Message {
	r.tb.Helper()
	return must(user.WaitCard(r.tb.Context(), text))(r.tb)
}

// SlackClosed waits for a card to lose its answers, and returns what it then shows.
func (r *Rig) SlackClosed(card slacktest.Message) slacktest.Message {
	r.tb.Helper()
	return must(r.Slack.WaitMessage(r.tb.Context(), "the card to close", func(m slacktest.Message) bool {
		return m.TS == card.TS && (!m.IsCard() || m.Buttons[0][0].Label == "Restore")
	}))(r.tb)
}

// Click has a user press a button, and waits until whatever effect that has is on disk.
func (r *Rig) Click(user slacktest.User, card slacktest.Message, label string) slacktest.Delivery {
	r.tb.Helper()
	return r.Acked(must(user.Click(card, label))(r.tb))
}

// Acked waits until the broker has acknowledged an act.
func (r *Rig) Acked(act slacktest.Delivery) slacktest.Delivery {
	r.tb.Helper()
	r.Check(r.Slack.WaitAck(r.tb.Context(), act))
	return act
}

// SlackText waits for a message to a user that contains text, and is later than the TS after.
func (r *Rig) SlackText(user slacktest.User, after, text string) slacktest.Message {
	r.tb.Helper()
	return must(user.WaitText(r.tb.Context(), after, text))(r.tb)
}

// SlackSay has a user send text, and waits for an answer that contains reply.
func (r *Rig) SlackSay(user slacktest.User, text, reply string) slacktest.Message {
	r.tb.Helper()
	return r.SlackText(user, r.Acked(user.Say(text)).TS, reply)
}
