package doctor

import (
	"context"
	"errors"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/link"
)

const (
	tokenWorks = "Telegram accepts the token"
	noWebhook  = "none is set"
)

func (e *examination) checkBot(ctx context.Context) (token, webhook, rival Check) {
	if e.health == nil {
		token, webhook = e.probeBot(ctx)
		// Only a poll finds another poller, and a poll would take that program's updates.
		return token, webhook, skipped("the broker runs")
	}
	switch state := e.health.Telegram.State; state {
	case link.ChannelWebhook:
		return tokenAccepted(e.health.Telegram.Bot), telegramTrouble(state), skipped("the webhook is gone")
	case link.ChannelConflict:
		return tokenAccepted(e.health.Telegram.Bot), passed(noWebhook), telegramTrouble(state)
	case link.ChannelOK, link.ChannelThrottled, link.ChannelBlocked:
		return tokenAccepted(e.health.Telegram.Bot), passed(noWebhook), passed("the broker has met no other poller")
	default:
		return telegramTrouble(state), skipped(tokenWorks), skipped(tokenWorks)
	}
}

func (e *examination) probeBot(ctx context.Context) (token, webhook Check) {
	bot, err := telegram.FromEnv()
	if err != nil {
		return blocked(fault.InvalidArgument, "%v", err), skipped(tokenWorks)
	}
	if bot == nil && e.tokensErr != nil {
		return e.tokensFault(), skipped(tokenWorks)
	}
	if bot == nil && e.locked {
		return skipped("the broker answers"), skipped(tokenWorks) // it may have a token in its own environment
	}
	if bot == nil {
		return blocked(fault.NotDelivered, "no token is stored, and %s is not set; run proceed-mcp setup", telegram.TokenEnv), skipped(tokenWorks)
	}
	defer bot.Close()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	username, err := bot.Me(ctx)
	if err != nil {
		return probeFailed(err), skipped(tokenWorks)
	}
	switch set, err := bot.Webhook(ctx); {
	case err != nil:
		return tokenAccepted(username), probeFailed(err)
	case set:
		return tokenAccepted(username), telegramTrouble(link.ChannelWebhook)
	default:
		return tokenAccepted(username), passed(noWebhook)
	}
}

func tokenAccepted(username string) Check {
	if username == "" {
		return passed(tokenWorks)
	}
	return passed("%s, for @%s", tokenWorks, card.Escape(username))
}

func telegramTrouble(state link.ChannelState) Check {
	return blocked(fault.NotDelivered, "%s", telegram.Describe(state).Advice())
}

func probeFailed(err error) Check {
	fix := "check the network, the proxy variables and " + telegram.URLEnv + ", then try again"
	if failure, ok := errors.AsType[*chat.Error](err); ok && failure.Kind == chat.TokenRejected {
		fix = "run proceed-mcp setup, or set " + telegram.TokenEnv + " to the current token from @BotFather"
	}
	return blocked(fault.NotDelivered, "%v; %s", err, fix)
}
