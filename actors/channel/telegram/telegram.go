// Package telegram is the Telegram channel: a poller, and the chat that package channel makes of it.
package telegram

import (
	"strconv"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/chat/telegram"
)

// Service plugs Telegram in.
func Service() channel.Service { return channel.Service{Service: telegram.Service(), Open: open} }

func open(tokens []string, apiURL string) (channel.Spec, error) {
	bot, err := telegram.New(tokens[0], apiURL)
	if err != nil {
		return channel.Spec{}, err
	}
	return Spec(bot), nil
}

// Spec describes the channel of one bot.
func Spec(bot *telegram.Client) channel.Spec {
	listen := func(env channel.ListenerEnv) runtime.Actor { return &poller{ListenerEnv: env, bot: bot} }
	return channel.Chat{Service: telegram.Service(), Client: bot, Bot: strconv.FormatInt(bot.Bot(), 10),
		Listen: listen}.Spec()
}
