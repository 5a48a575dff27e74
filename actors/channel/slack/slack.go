// Package slack is the Slack channel: a Socket Mode listener, and the chat that package channel makes of it.
package slack

import (
	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/wire/chat/slack"
)

// Service plugs Slack in.
func Service() channel.Service {
	return channel.Service{Service: slack.Service(), Open: func(tokens []string, apiURL string) (channel.Spec, error) {
		app, err := slack.New(tokens[0], tokens[1], apiURL)
		if err != nil {
			return channel.Spec{}, err
		}
		return Spec(app), nil
	}}
}

// Spec describes the channel of one app.
func Spec(app *slack.Client) channel.Spec {
	listen := func(env channel.ListenerEnv) runtime.Actor { return &listener{ListenerEnv: env, app: app} }
	return channel.Chat{Service: slack.Service(), Client: app, Listen: listen}.Spec()
}
