package chat

import (
	"context"
	"os"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// Service describes a chat service to serve, setup, pair and doctor, none of which names one.
type Service struct {
	// Name is what results and the journal call it, so it never changes. Title is for a sentence.
	Name, Title string
	Tokens      []Token
	// URLVariable names another server than the service's own.
	URLVariable string
	// Describe says what a state means here, and what a person can do about it if anything.
	Describe func(link.ChannelState) approval.Trouble

	// SetupCommand sets it up. Steps tell a person how to get the tokens, and Form is a page of those that setup opens.
	SetupCommand, Steps, Form string
	// Probe tries one value for each token. It takes no events, so a running broker loses none.
	// The Bot is named even with an error, if the service got so far.
	Probe func(ctx context.Context, tokens []string) (Bot, error)
	// Checks are doctor's lines. The first is about the tokens, and fails in any state that no other one names.
	Checks []Check

	// PairingSteps say what to send, and end where the code follows.
	PairingSteps string
	// PairingLink makes an address that sends the code. It is nil if the service has none.
	PairingLink func(bot, code string) string
}

// Token is one secret that a bot needs.
type Token struct {
	Variable, Prompt string
	// Prefix tells it from the service's other tokens.
	Prefix string
}

// Bot is whom a service's tokens speak for.
type Bot struct {
	// Name is not yet escaped.
	Name string
	// Link opens a person's chat with it. It is empty where a PairingLink does that.
	Link string
}

// Check is one line of doctor's.
type Check struct {
	Name string
	// FailsIn is the state that it is about. Passed is what it says in any better one.
	FailsIn link.ChannelState
	Passed  string
	// NeedsBroker marks what Probe cannot find out.
	NeedsBroker bool
}

// Variables names its tokens.
func (s Service) Variables() (names []string) {
	for _, token := range s.Tokens {
		names = append(names, token.Variable)
	}
	return names
}

// TokensFromEnv has one value for each token, and reports whether any is set.
func (s Service) TokensFromEnv() (values []string, anySet bool) {
	for _, token := range s.Tokens {
		values = append(values, strings.TrimSpace(os.Getenv(token.Variable)))
	}
	return values, strings.Join(values, "") != ""
}

// DescribeCommon says what a state means where that is the same for every service.
func DescribeCommon(title string, state link.ChannelState) approval.Trouble {
	switch state {
	case link.ChannelConnecting:
		return approval.Trouble{Cause: "connecting to " + title}
	case link.ChannelCatchingUp:
		return approval.Trouble{
			Cause: "catching up on what was typed in " + title + " meanwhile; later answers wait for that",
		}
	case link.ChannelOffline:
		return approval.Trouble{
			Cause: title + " cannot be reached, and the broker keeps trying",
			Fix:   "check the network and the proxy variables",
		}
	case link.ChannelUploadsFail:
		return approval.Trouble{
			Cause: "uploading a long question's file to " + title + " keeps failing",
			Fix:   "check that the network and any proxy let uploads through",
		}
	case link.ChannelThrottled:
		return approval.Trouble{Cause: title + " asks the bot to slow down, and the broker sends again when it may"}
	default:
		return approval.Trouble{Cause: "connected to " + title}
	}
}
