package setup

import (
	"context"
	"os"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/tokens"
)

// chatService is what setup needs to know of Telegram or Slack.
type chatService struct {
	// channel is the broker's name for it.
	channel, title string
	// steps tell a person how to get the tokens, which prompts then ask for in order.
	steps string
	// form is a page of those steps that is too long to type.
	form    string
	tokens  []tokens.Token
	prompts []string
	// check asks the service about one value for each token. It polls nothing, so a running broker loses nothing.
	check func(ctx context.Context, values []string) (bot, error)
	// bot is set once the check has passed.
	bot bot
}

type bot struct {
	name string
	// link opens its chat. It is empty for Telegram, whose pairing invitation has a link.
	link string
}

func telegramService() chatService {
	return chatService{
		channel: "telegram", title: "Telegram",
		steps:  "Make a bot: open https://t.me/BotFather, send /newbot, and copy the token. For Slack instead, run proceed-mcp setup --slack.",
		tokens: []tokens.Token{tokens.Telegram}, prompts: []string{"Bot token"},
		check: checkTelegram,
	}
}

func checkTelegram(ctx context.Context, values []string) (bot, error) {
	client, err := telegram.New(values[0], os.Getenv(telegram.URLEnv))
	if err != nil && values[0] != tokens.Telegram.Value() {
		// The token was pasted, so the name of its variable would mean nothing to the person.
		err = fault.New(fault.InvalidArgument, "%s", strings.Replace(err.Error(), telegram.TokenEnv, "that", 1))
	}
	if err != nil {
		return bot{}, err
	}
	defer client.Close()
	username, err := client.Me(ctx)
	if err != nil {
		return bot{}, err
	}
	name := "@" + card.Escape(username)
	webhook, err := client.Webhook(ctx)
	if webhook {
		err = fault.New(fault.InvalidArgument, "%s has a webhook, so another program gets its answers; make a bot for proceed-mcp alone, or call the Bot API's deleteWebhook", name)
	}
	return bot{name: name}, err
}

func slackService() chatService {
	return chatService{
		channel: "slack", title: "Slack", form: slack.ManifestURL(),
		steps:  "Make a Slack app from this ready manifest:\n\n" + slack.ManifestURL() + "\n\n" + slack.TokenSteps,
		tokens: []tokens.Token{tokens.SlackBot, tokens.SlackApp}, prompts: []string{"Bot token, xoxb-...", "App-level token, xapp-..."},
		check: checkSlack,
	}
}

func checkSlack(ctx context.Context, values []string) (bot, error) {
	client, err := slack.New(values[0], values[1], os.Getenv(slack.URLEnv))
	if err != nil {
		return bot{}, err
	}
	defer client.Close()
	identity, err := client.Check(ctx)
	return bot{name: card.Escape(identity.Name + " in " + identity.Team), link: identity.ChatURL()}, err
}
