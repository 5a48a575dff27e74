package cli

import (
	"cmp"

	"proceed-mcp/actors/channel"
	slackchannel "proceed-mcp/actors/channel/slack"
	telegramchannel "proceed-mcp/actors/channel/telegram"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/telegram"
)

// chatsFromEnv lists every chat, with a token or without. A new chat is wired in here.
func chatsFromEnv() ([]channel.Spec, error) {
	bot, err := telegram.FromEnv()
	app, slackErr := slack.FromEnv()
	return []channel.Spec{telegramchannel.Spec(bot), slackchannel.Spec(app)}, cmp.Or(err, slackErr)
}
