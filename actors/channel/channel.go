// Package channel is the seam between the broker and the places where people answer.
//
// A channel is an actor with a Spec. The broker sends it Show, Withdraw, Update and Notify, and a Reply to each act.
// It sends the broker Ready, Health, Posted, Refused, Answered, Command, Blocked and CaughtUp. It keeps nothing
// that matters: after each Ready the requests offer their work again.
// It decides nothing either, not even who is a stranger.
//
// A chat service needs only a chat.Client and a listener. Chat gives it the rest, with the one send queue.
// Package channeltest holds the tests that every channel must pass.
package channel

import (
	"context"
	"log/slog"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// Spec describes a channel to the broker.
type Spec struct {
	// Name is what results and the journal call the channel, so it never changes. Title is for a sentence.
	Name, Title string
	// Console marks a channel that stands for the first person without pairing.
	// It shows requests by number and keeps no posts.
	Console bool
	// Describe says what a state means here.
	Describe func(link.ChannelState) approval.Trouble
	// Scrub removes the channel's tokens from a text. It is nil if there are none.
	Scrub func(string) string
	// LookUp finds a shared channel and the members of groups. It is nil for a chat that has neither, or no token.
	LookUp func(context.Context, approval.Lookup) (*approval.Roster, error)
	// New makes the channel's actor, again after each panic. It is nil for a chat that has no token.
	New func(Env) runtime.Actor
}

// Env is what a channel's actors are handed.
type Env struct {
	Broker runtime.Address
	Clock  runtime.Clock
	Log    *slog.Logger
}
