// Package chats is the one list of chat services.
package chats

import (
	"os"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/channel/slack"
	"proceed-mcp/actors/channel/telegram"
)

// All lists them. The first is the one that setup offers unasked.
func All() []channel.Service {
	return []channel.Service{
		telegram.Service(),
		slack.Service(),
	}
}

// FromEnv describes every chat to the broker, with its tokens or without.
func FromEnv() (specs []channel.Spec, err error) {
	for _, service := range All() {
		spec := service.WithoutTokens()
		if tokens, anySet := service.TokensFromEnv(); anySet {
			spec, err = service.Open(tokens, os.Getenv(service.URLVariable))
		}
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}
