// Package memory is a channel made for the tests, straight on package channel's messages.
// It shows that the broker needs no change for a new channel, and is the smallest example of one.
package memory

import (
	"slices"
	"strconv"
	"sync"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

const name = "memory"

// board is the place where people read and answer. It outlives the broker.
type board struct {
	mu    sync.Mutex
	posts []post
	// acts waits for reader, which is the actor of the latest broker.
	acts   []move
	reader runtime.Address
}

type post struct {
	account string
	card.Message
	file    []byte
	request approval.ID
}

// act is an answer or a command, either of which still lacks its sender.
type move struct {
	account  string
	answered *channel.Answered
	command  *channel.Command
}

type acted struct{}

func (b *board) spec() channel.Spec {
	return channel.Spec{
		Name: name, Title: "The board",
		Describe: func(state link.ChannelState) approval.Trouble {
			return approval.Trouble{Cause: "the board is " + string(state)}
		},
		New: func(env channel.Env) runtime.Actor { return &actor{Env: env, board: b} },
	}
}

func (b *board) submit(next move) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.acts = append(b.acts, next)
	b.reader.Tell(acted{})
}

func (b *board) add(p post) (id string) {
	b.posts = append(b.posts, p)
	return strconv.Itoa(len(b.posts) - 1)
}

// actor passes on one act at a time, so that acts take effect in order.
type actor struct {
	channel.Env
	*board
	// awaited is the account whose act has had no Reply yet.
	awaited string
}

func (a *actor) Receive(self *runtime.Self, message any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch m := message.(type) {
	case runtime.Started:
		a.reader = self.PID
		a.Broker.Tell(channel.Ready{Channel: name, Address: self.PID, Bot: "bot"})
		a.Broker.Tell(channel.Health{Channel: name, State: link.ChannelOK})
	case channel.Show:
		laidOut := card.New(m.Request)
		shown := post{account: m.To.Account, Message: laidOut.Open(runtime.Now(a.Clock)), request: m.Request.ID}
		if laidOut.NeedsFile() {
			shown.file = laidOut.File().Content
		}
		a.Broker.Tell(channel.Posted{Request: m.Request.ID, Post: channel.PostOf(m.Request, approval.Address{Recipient: m.To, Message: a.add(shown)})})
	case channel.Update:
		index, _ := strconv.Atoi(m.Post.Message)
		a.posts[index].Message = card.New(m.Request).Current(runtime.Now(a.Clock))
		a.Broker.Tell(channel.Posted{Request: m.Request.ID, Post: channel.PostOf(m.Request, m.Post), Edited: true})
	case channel.Notify:
		a.add(post{account: m.To.Account, Message: m.Message})
	case channel.Reply:
		if m.Note != "" {
			a.add(post{account: a.awaited, Message: card.Notice(m.Note)})
		}
		for _, page := range m.Messages {
			a.add(post{account: a.awaited, Message: page})
		}
		a.awaited = ""
	case channel.Withdraw, acted: // nothing waits to be shown
	case runtime.Stopped:
		return
	default:
		panic(runtime.Unknown(message))
	}
	a.passOn(self.PID)
}

func (a *actor) passOn(self runtime.Address) {
	if a.awaited != "" || len(a.acts) == 0 {
		return
	}
	next := a.acts[0]
	a.acts, a.awaited = slices.Delete(a.acts, 0, 1), next.account
	from := channel.Sender{Channel: name, Account: next.account, ReplyTo: self}
	if next.answered != nil {
		next.answered.From = from
		a.Broker.Tell(*next.answered)
	} else {
		next.command.From = from
		a.Broker.Tell(*next.command)
	}
}
