package channel

import (
	"time"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

// What the broker sends to the address in a channel's Ready.
type (
	// Show puts a request before one recipient. A chat answers with Posted or Refused.
	Show struct {
		Request *approval.Request
		To      approval.Recipient
		// Connection numbers the connection that asked, so that callers can take turns.
		Connection uint64
	}
	// Withdraw takes a Show back: its request has ended, or a chat's recipient is no longer paired.
	Withdraw struct {
		Request *approval.Request
		To      approval.Recipient
	}
	// Update makes a post show the request as it now stands. A chat answers with Posted.
	Update struct {
		Request *approval.Request
		Post    approval.Address
	}
	// Notify sends a message that is about no request, and that may be lost.
	Notify struct {
		To      approval.Recipient
		Message card.Message
		// File, if it is set, is sent in place of Message.
		File *card.File
	}
)

// Awaited answers a CaughtUp with the chat's paired accounts, or with none while no request is open.
type Awaited struct {
	Accounts []string
	// Open holds each open request with the time when it was made.
	Open map[approval.ID]approval.Instant
	// InRooms are those whose card is in a shared channel.
	InRooms []approval.ID
}

// Sender is who acted, and where the Reply goes.
type Sender struct {
	Channel, Account string
	// Room is the shared channel in which they tapped, if any. A Note shows there, to them alone.
	Room string
	// Name is what the account calls itself.
	Name    string
	ReplyTo runtime.Address
	// Act tells the channel's acts apart.
	Act uint64
	// Event is the same when a chat repeats the act after a crash. A console has none.
	Event string
	// Missed marks an act that was made while nobody listened, and so comes before any live one.
	Missed bool
}

// Reply ends an Answered or a Command. Whatever that changed is on disk by then.
type Reply struct {
	Act uint64
	// Note is one of our own texts for the sender, or empty.
	Note     string
	Messages []card.Message
	// Ended says that the act was about a request that is now over.
	Ended bool
	// Stranger says that the sender is not paired.
	Stranger bool
}

// What a channel sends to the broker.
type (
	// Ready says that the channel takes sends at this address, and has none queued.
	Ready struct {
		Channel string
		Address runtime.Address
		// Bot is the id of the bot that speaks on a chat.
		Bot string
	}
	// Health says how the channel fares, whenever that changes.
	Health struct {
		Channel string
		State   link.ChannelState
		// Lasting marks a state that waiting will not fix.
		Lasting bool
		Backlog Backlog
		BotName string
	}
	// Posted says what a message now shows.
	Posted struct {
		Request approval.ID
		Post    approval.Post
		// Edited tells the end of an Update from that of a Show.
		Edited bool
	}
	// Refused says that a Show failed.
	Refused struct {
		Request approval.ID
		To      approval.Recipient
		Reason  string
		// Blocked means that the account takes no message at all. Passing means that the channel keeps trying.
		Blocked, Passing bool
	}
	// Answered is somebody's act on a request. Respond with no text asks for the reply box.
	// For a text, Request may also name a session, and is zero if the text replies to nothing.
	Answered struct {
		From    Sender
		Request approval.ID
		// Answer has no Person or Channel yet.
		Answer approval.Answer
		// Card is the id of the message with buttons that was tapped or replied to, if one was.
		Card string
	}
	// Command is any other act.
	Command struct {
		From     Sender
		Name     CommandName
		Argument string
		// Grant is the one to Revoke, and Request the one whose snapshot to Restore.
		Grant, Request approval.ID
		// Session is the one whose button was tapped.
		// RepliedTo is the subject of the message that a command replies to.
		Session, RepliedTo approval.ID
		// Skip is how many Grants come before the page that is wanted.
		Skip int
	}
	// Blocked says that an account blocked or unblocked the bot.
	Blocked struct {
		Channel, Account string
		Is               bool
	}
	// CaughtUp says that everything which the chat held for the broker at that time has been handled.
	CaughtUp struct {
		Channel string
		At      approval.Instant
		// TapLifetime is how long the chat keeps a tap that nobody fetches. After a longer gap,
		// people with open questions get Notice.
		TapLifetime time.Duration
		Notice      string
		// ReplyTo, if it is set, gets Awaited.
		ReplyTo runtime.Address
	}
)

// Backlog says whether a chat may hold answers from a time when nobody listened.
type Backlog int

// The states of a backlog.
const (
	NoBacklog     Backlog = iota
	BacklogComing         // the chat is about to hand it over, so it is worth waiting for
	BacklogStuck          // the chat has been offline for a while
)

// PostOf describes, for Posted, a message that shows this copy of a request.
func PostOf(r *approval.Request, at approval.Address) approval.Post {
	return approval.Post{Address: at, Revision: r.Revision, Closed: !r.Pending() || r.IsNotice()}
}

// CommandName is what a Command asks for.
type CommandName int

// The commands, and then the acts that only need a hint.
const (
	Pending CommandName = iota
	Status
	Stop
	Message // asks for the reply box
	Diff
	Grants
	Revoke
	RevokeAll
	Restore // with what it may overwrite as its argument
	Here
	Away
	Help
	Pair // with the code as its argument
	PairInGroup

	UnknownCommand
	NotText
	MalformedRespond
	UnknownButton
)
