package chat

import (
	"errors"
	"time"
)

// ErrorKind says what a caller can do about a failed call.
type ErrorKind int

// The kinds of failure.
const (
	Unreachable   ErrorKind = iota // a network fault, a 5xx or a foreign answer; the call may have had its effect
	Throttled                      // wait for RetryAfter
	Conflict                       // another program takes this bot's updates
	WebhookSet                     // the bot's updates go to a webhook
	TokenRejected                  // the service does not accept the token
	Blocked                        // the person blocked the bot, or has no chat with it
	Refused                        // the same call will fail again
)

func (k ErrorKind) String() string {
	return [...]string{
		Unreachable:   "the chat service cannot be reached",
		Throttled:     "the chat service asks for a pause",
		Conflict:      "another program takes this bot's updates",
		WebhookSet:    "the bot has a webhook",
		TokenRejected: "the chat service rejected the bot token",
		Blocked:       "the bot cannot write to the paired chat",
		Refused:       "the chat service refused the call",
	}[k]
}

// Error is the error of every call.
type Error struct {
	Kind       ErrorKind
	RetryAfter time.Duration
	// Detail is the service's description or the network's: one short line, safe to print.
	Detail string
}

func (e *Error) Error() string { return e.Kind.String() + " (" + e.Detail + ")" }

// Classify takes anything that is not the service's own verdict for a passing fault.
func Classify(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	return &Error{Kind: Unreachable}
}
