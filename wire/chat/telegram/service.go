package telegram

import (
	"context"
	"os"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

// Name is what results and the journal call Telegram.
const Name = "telegram"

// Service describes Telegram.
func Service() chat.Service {
	return chat.Service{
		Name: Name, Title: "Telegram", URLVariable: URLEnv, Describe: describe, Probe: probe,
		Tokens:       []chat.Token{{Variable: TokenEnv, Prompt: "Bot token"}},
		SetupCommand: "proceed-mcp setup",
		Steps: "Make a bot: open https://t.me/BotFather, send /newbot, and copy the token. " +
			"For Slack instead, run proceed-mcp setup --slack.",
		Checks: []chat.Check{
			{Name: "token", Passed: "Telegram accepts the token"},
			{Name: "webhook", FailsIn: link.ChannelWebhook, Passed: "none is set"},
			// Only a poll finds another poller, and a poll would take that program's updates.
			{Name: "rival_poller", FailsIn: link.ChannelConflict, Passed: "the broker has met no other poller",
				NeedsBroker: true},
		},
		PairingSteps: "Send your bot: /pair ",
		PairingLink:  func(bot, code string) string { return "https://t.me/" + bot + "?start=" + code },
	}
}

func probe(ctx context.Context, tokens []string) (chat.Bot, error) {
	client, err := New(tokens[0], os.Getenv(URLEnv))
	if err != nil {
		return chat.Bot{}, err
	}
	defer client.Close()
	username, err := client.Me(ctx)
	if err != nil {
		return chat.Bot{}, err
	}
	hasWebhook, err := client.Webhook(ctx)
	if hasWebhook {
		err = &chat.Error{Kind: chat.WebhookSet, Detail: "getWebhookInfo names one"}
	}
	return chat.Bot{Name: "@" + username}, err
}

func describe(state link.ChannelState) approval.Trouble {
	switch state {
	case link.ChannelNoToken:
		return approval.Trouble{
			Cause: "the broker has no bot token",
			Fix: "run proceed-mcp setup, or restart proceed-mcp serve with " + TokenEnv +
				" set to a token from @BotFather",
		}
	case link.ChannelConflict:
		return approval.Trouble{
			Cause: "another program polls this bot (409 conflict)",
			Fix:   "stop that program, or give the broker a bot of its own",
		}
	case link.ChannelWebhook:
		return approval.Trouble{
			Cause: "the bot has a webhook, so answers go elsewhere",
			Fix:   "remove it with the Bot API's deleteWebhook, or give the broker a bot of its own",
		}
	case link.ChannelTokenRejected:
		return approval.Trouble{
			Cause: "Telegram rejected the bot token",
			Fix: "run proceed-mcp setup, or restart proceed-mcp serve with " + TokenEnv +
				" set to the current token from @BotFather",
		}
	case link.ChannelBlocked:
		return approval.Trouble{
			Cause: "the paired person blocked the bot, or never started it",
			Fix:   "open the bot's chat, unblock it and press Start",
		}
	default:
		return chat.DescribeCommon("Telegram", state)
	}
}
