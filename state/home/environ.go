package home

import (
	"os"
	"slices"
	"strings"
)

// TokenEnv is the variable that holds the bot token. The state folder never does.
const TokenEnv = "PROCEED_TELEGRAM_BOT_TOKEN"

// The variables that hold Slack's two tokens.
const (
	SlackBotTokenEnv = "PROCEED_SLACK_BOT_TOKEN"
	SlackAppTokenEnv = "PROCEED_SLACK_APP_TOKEN"
)

// The variables that name a broker on a network, in place of a state folder.
const (
	URLEnv        = "PROCEED_URL"
	OwnerTokenEnv = "PROCEED_TOKEN"
)

// HoldsChatToken reports whether a variable is one that only the broker may have.
func HoldsChatToken(name string) bool {
	return strings.EqualFold(name, TokenEnv) || strings.EqualFold(name, SlackBotTokenEnv) ||
		strings.EqualFold(name, SlackAppTokenEnv)
}

// HoldsOurToken reports whether a variable is one that no other program may get from this one.
func HoldsOurToken(name string) bool {
	return HoldsChatToken(name) || strings.EqualFold(name, OwnerTokenEnv)
}

// ChildEnviron is this process's environment without our tokens and the named variables.
func ChildEnviron(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return HoldsOurToken(name) || slices.ContainsFunc(names, func(withheld string) bool {
			return strings.EqualFold(name, withheld)
		})
	})
}
