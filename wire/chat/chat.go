// Package chat is what the broker needs of a chat service. Each service implements it in a package below this one.
package chat

import (
	"context"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// Client speaks for one bot. It is safe for concurrent use, and never retries. Every error is an *Error.
// An account is the service's id of a user, and a message id is the service's too.
type Client interface {
	// Post sends a message to an account's private chat. file is the result of an Upload that it points at, or empty.
	Post(ctx context.Context, account string, message card.Message, file string) (id string, err error)
	// Upload sends a file without ringing.
	Upload(ctx context.Context, account string, file card.File) (id string, err error)
	// Edit replaces a message's text and buttons. An edit that changes nothing succeeds.
	Edit(ctx context.Context, account, id string, message card.Message) error
	// Toast answers a tap with a passing note.
	// Every tap gets one, empty if need be, or Telegram's button keeps spinning.
	Toast(ctx context.Context, account, tap, text string) error
	// Scrub removes the bot's tokens from a text.
	Scrub(text string) string
}

// Directory is a Client that also has shared channels and groups of users.
type Directory interface {
	// LookUp waits out a rate limit. Its error is a *fault.Error, with InvalidArgument for a name that does not exist.
	LookUp(ctx context.Context, wanted approval.Lookup) (*approval.Roster, error)
}

// Event is something that an account did in person. The account may be a stranger's.
type Event struct {
	Account string
	// Name is what the account calls itself. It is for a person to read, and proves nothing.
	Name string
	Act  Act
	// ID is the same for each copy of the event that the service sends, and for no other event of the account.
	ID string
	// Missed marks what was done while nobody listened, and was fetched afterwards.
	Missed bool
}

// Act is a Tap, a Text, a GroupText or a Membership, as a value.
type Act interface{ isAct() }

// Tap is a press of a button in the account's private chat with the bot, or in a shared channel.
type Tap struct {
	// ID is what Toast answers.
	ID string
	// Message is the id of the message that has the button.
	Message string
	Data    string
	// Room is the id of the shared channel, which Post and Edit take in place of an account.
	Room string
}

// Text is a message in the account's private chat with the bot.
type Text struct {
	// Text has formatting that carries meaning as Markdown.
	// It is empty if any part has no form in text, such as a photo.
	Text string
	// Subject is the request or session whose card, file or prompt the message replies to.
	Subject *approval.ID
	// Card is the id of the message replied to if that is a card with its buttons.
	Card string
}

// GroupText is a message in a chat that others can read. It never answers anything.
type GroupText struct {
	// Group is where Post can send a reply.
	Group string
	Text  string
}

// Membership says that the account blocked or unblocked the bot.
type Membership struct{ Blocked bool }

func (Tap) isAct()        {}
func (Text) isAct()       {}
func (GroupText) isAct()  {}
func (Membership) isAct() {}
