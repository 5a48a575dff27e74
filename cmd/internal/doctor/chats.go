package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/tokens"
)

const probeTimeout = 10 * time.Second

// checkChats leaves out a chat that has no token. With no token at all, Telegram's check reports that.
// A running broker is asked instead of the chat, since this shell may have other tokens.
func (e *examination) checkChats(ctx context.Context) (checks []Check) {
	if e.health == nil && e.service != nil {
		e.tokensErr = e.service.Store().Export(ctx)
	}
	slack := e.uses("slack", tokens.SlackBot) || e.uses("slack", tokens.SlackApp)
	if !slack || e.uses("telegram", tokens.Telegram) {
		token, webhook, rival := e.checkBot(ctx)
		checks = append(checks, token.named("token"), webhook.named("webhook"), rival.named("rival_poller"))
	}
	if slack {
		checks = append(checks, e.checkSlack(ctx).named("slack"))
	}
	return append(checks, e.checkPairing().named("pairing"))
}

func (e *examination) uses(channel string, token tokens.Token) bool {
	if e.health != nil {
		return hasToken(e.health.Channel(channel))
	}
	if token.Value() != "" || e.service == nil {
		return token.Value() != ""
	}
	places, _ := e.service.Store().Places() // tokensErr has the error
	return places[token] != tokens.Nowhere
}

func hasToken(chat link.ChannelHealth) bool {
	return !chat.Console && chat.State != "" && chat.State != link.ChannelNoToken
}

func (e *examination) tokensFault() Check {
	if errors.Is(e.tokensErr, tokens.ErrLocked) {
		return blocked(fault.NotDelivered, "%v; unlock it, or run proceed-mcp setup --no-keychain --token-stdin", e.tokensErr)
	}
	return blocked(fault.NotDelivered, "%v", e.tokensErr)
}

func (e *examination) checkPairing() Check {
	switch {
	case e.health == nil && e.journal == nil:
		return skipped("the journal opens")
	case len(e.people()) == 0:
		return blocked(fault.NotPaired, "nobody is paired; run proceed-mcp setup, or with the broker running, proceed-mcp pair")
	}
	if e.health != nil {
		for _, chat := range e.health.Channels {
			if chat.State == link.ChannelBlocked {
				return blocked(fault.NotDelivered, "%s", chat.Message)
			}
			if hasToken(chat) && !chat.Paired {
				return blocked(fault.NotPaired, "nobody is paired on %s; run proceed-mcp setup", chat.Title)
			}
		}
	}
	var owners []home.Owner
	if e.home != nil {
		owners, _ = e.home.Listed() // the credentials check reports a failure
	}
	for _, owner := range owners {
		if unpaired := slices.DeleteFunc(owner.Approvers, e.people().Has); len(unpaired) > 0 {
			return blocked(fault.NotPaired, "owner %s has approvers who are not paired: %s; run proceed-mcp pair --name for each, or correct %s and restart the broker",
				owner.ID, strings.Join(unpaired, ", "), home.ConfigName)
		}
	}
	return passed("paired: %s", strings.Join(e.people().Names(), ", "))
}

// people are those who are paired, as far as that is known.
func (e *examination) people() approval.People {
	switch {
	case e.health != nil:
		return e.health.People
	case e.journal != nil:
		return e.journal.Team.People
	default:
		return nil
	}
}
