package slack

import (
	"context"
	"os"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

// Name is what results and the journal call Slack.
const Name = "slack"

const tokenSteps = `1. Pick your workspace, and create the app.
2. Under Install App, install it. Copy the Bot User OAuth Token (xoxb-...).
3. Under Basic Information, generate an App-Level Token with the scope connections:write. Copy it (xapp-...).`

// Service describes Slack.
func Service() chat.Service {
	return chat.Service{
		Name: Name, Title: "Slack", URLVariable: URLEnv, Describe: describe, Probe: probe,
		Tokens: []chat.Token{
			{Variable: BotTokenEnv, Prompt: "Bot token, xoxb-...", Prefix: botTokenPrefix},
			{Variable: AppTokenEnv, Prompt: "App-level token, xapp-...", Prefix: appTokenPrefix},
		},
		SetupCommand: "proceed-mcp setup --slack",
		Form:         ManifestURL(),
		Steps: "Make a Slack app with this form:\n\n" + ManifestURL() +
			"\n\nIf the form opens empty, choose \"From a manifest\" and paste this as JSON:\n\n" + Manifest() +
			"\n\n" + tokenSteps,
		Checks:       []chat.Check{{Name: "slack", Passed: "Slack accepts both tokens"}},
		PairingSteps: "In Slack, send this to the app as a direct message: pair ",
	}
}

func probe(ctx context.Context, tokens []string) (chat.Bot, error) {
	client, err := New(tokens[0], tokens[1], os.Getenv(URLEnv))
	if err != nil {
		return chat.Bot{}, err
	}
	defer client.Close()
	identity, err := client.Check(ctx)
	if err != nil {
		return chat.Bot{}, err
	}
	return chat.Bot{Name: identity.Name + " in " + identity.Team, Link: identity.ChatURL()}, nil
}

func describe(state link.ChannelState) approval.Trouble {
	const giveTokens = "run proceed-mcp setup --slack, " +
		"or restart proceed-mcp serve with " + BotTokenEnv + " and " + AppTokenEnv + " set"
	switch state {
	case link.ChannelNoToken:
		return approval.Trouble{Cause: "the broker has no Slack tokens", Fix: giveTokens}
	case link.ChannelConflict:
		return approval.Trouble{
			Cause: "the Slack app has another connection, which takes some of the clicks",
			Fix:   "stop the other broker, or give this one a Slack app of its own",
		}
	case link.ChannelWebhook:
		return approval.Trouble{
			Cause: "the Slack app has Socket Mode off, so no answer arrives",
			Fix:   "turn Socket Mode on in the app's settings",
		}
	case link.ChannelTokenRejected:
		return approval.Trouble{
			Cause: "Slack rejected the app's tokens or scopes", Fix: giveTokens + " to the current tokens of one app",
		}
	case link.ChannelBlocked:
		return approval.Trouble{
			Cause: "the Slack app cannot write to a paired account",
			Fix:   "check that the account is active in the app's workspace, and send the app a message from it",
		}
	default:
		return chat.DescribeCommon("Slack", state)
	}
}
