package home

import (
	"os"
	"slices"
	"strings"
)

// TokenEnv is the variable that holds the bot token. No file ever does.
const TokenEnv = "PROCEED_TELEGRAM_BOT_TOKEN"

// ChildEnviron is this process's environment without the bot token and the named variables.
func ChildEnviron(names ...string) []string {
	names = append(names, TokenEnv)
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(withheld string) bool { return strings.EqualFold(name, withheld) })
	})
}
