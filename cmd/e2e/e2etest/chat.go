package e2etest

import (
	"fmt"
	"strings"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// OnThePhone is a question whose card is in the chat and whose call waits.
type OnThePhone struct {
	client *rigtest.Client
	Ref    rig.Ref
	Call   *rigtest.Pending
	Card   telegramtest.Message
}

func PutOnThePhone(r *rigtest.Rig, action string) OnThePhone {
	client := r.MCP()
	prepared := client.Prepare()
	call := client.Ask(prepared.Question(action))
	return OnThePhone{client: client, Ref: prepared.Ref(), Call: call, Card: r.Card(prepared.ID.String())}
}

func (q OnThePhone) Stored() *rigtest.Pending { return q.client.Get(q.Ref) }

func MessageWith(r *rigtest.Rig, text string) telegramtest.Message {
	return r.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, text) })
}

// JoinOnSlack pairs an account while "me" on Telegram is the only one who must agree.
func JoinOnSlack(r *rigtest.Rig, person string, user slacktest.User) {
	said := r.SlackSay(user, "pair "+r.CodeFor(person), "That code is right")
	r.Tap(r.Card(fmt.Sprintf("Slack account %s, which calls itself Tester", user.ID)), "Approve")
	r.SlackText(user, said.TS, "Paired.")
}
