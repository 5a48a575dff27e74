package memory

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/channel/channeltest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

func TestChannel(t *testing.T) {
	channeltest.Run(t, func(t *testing.T) channeltest.Driver { return driver{t, &board{}} })
}

type driver struct {
	t     *testing.T
	board *board
}

func (d driver) Spec() channel.Spec { return d.board.spec() }

func (d driver) User(number int) channeltest.User {
	return &user{driver: d, account: "user" + strconv.Itoa(number), seen: map[string]post{}}
}

type user struct {
	driver
	account string
	// seen holds each post as it last was with buttons.
	seen map[string]post
}

func (u *user) Messages() (messages []channeltest.Message) {
	u.board.mu.Lock()
	defer u.board.mu.Unlock()
	for i, p := range u.board.posts {
		message := channeltest.Message{ID: strconv.Itoa(i), Text: p.Text, File: string(p.file)}
		for _, button := range slices.Concat(p.Buttons...) {
			message.Buttons, u.seen[message.ID] = append(message.Buttons, button.Label), p
		}
		if p.account == u.account {
			messages = append(messages, message)
		}
	}
	return messages
}

func (u *user) Press(on channeltest.Message, label string) {
	buttons := slices.Concat(u.seen[on.ID].Buttons...)
	at := slices.IndexFunc(buttons, func(button card.Button) bool { return strings.Contains(button.Label, label) })
	if at < 0 {
		u.t.Fatalf("no button %q among %q", label, on.Buttons)
	}
	if press, _ := card.ParsePress(buttons[at].Data); press.All {
		u.board.submit(move{account: u.account, command: &channel.Command{Name: channel.RevokeAll}})
	} else {
		u.answer(on, approval.Answer{Verb: press.Verb, Choice: press.Choice})
	}
}

func (u *user) Reply(to channeltest.Message, text string) {
	u.answer(to, approval.Answer{Verb: approval.Respond, Text: text})
}

func (u *user) answer(on channeltest.Message, answer approval.Answer) {
	u.board.submit(move{account: u.account, answered: &channel.Answered{Request: u.seen[on.ID].request, Answer: answer, Card: on.ID}})
}

func (u *user) Command(line string) {
	word, argument := channel.CutWord(line)
	names := map[string]channel.CommandName{"pending": channel.Pending, "status": channel.Status, "grants": channel.Grants, "here": channel.Here, "pair": channel.Pair}
	u.board.submit(move{account: u.account, command: &channel.Command{Name: names[word], Argument: argument}})
}
