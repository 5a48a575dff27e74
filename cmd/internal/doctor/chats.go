package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/cmd/internal/chats"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/tokens"
)

const probeTimeout = 10 * time.Second

// checkChats leaves out a chat that has no token. With no token at all, the first chat's check reports that.
func (e *examination) checkChats(ctx context.Context) (checks []Check) {
	if e.health == nil && e.service != nil {
		e.tokensErr = e.service.Store().Export(ctx)
	}
	used := slices.DeleteFunc(chats.All(), func(service channel.Service) bool { return !e.uses(service.Service) })
	if len(used) == 0 {
		used = chats.All()[:1]
	}
	for _, service := range used {
		checks = append(checks, e.checkChat(ctx, service.Service)...)
	}
	return append(checks, e.checkPairing().named("pairing"))
}

func (e *examination) uses(service chat.Service) bool {
	if e.health != nil {
		return hasToken(e.health.Channel(service.Name))
	}
	_, anySet := service.TokensFromEnv()
	return anySet || e.hasStored(service)
}

func (e *examination) hasStored(service chat.Service) bool {
	return e.service != nil && e.service.Store().HoldsAny(service.Variables())
}

// checkChat gives one line for each of the service's checks. Those after a failed one are skipped.
func (e *examination) checkChat(ctx context.Context, service chat.Service) (checks []Check) {
	found := e.findChatState(ctx, service)
	failing := len(service.Checks)
	if found.failure != nil {
		failing = slices.IndexFunc(service.Checks, func(check chat.Check) bool { return check.FailsIn == found.state })
		failing = max(failing, 0)
	}
	for i, wanted := range service.Checks {
		var check Check
		switch {
		case i == failing:
			check = *found.failure
		case wanted.NeedsBroker && e.health == nil:
			check = skipped("the broker runs")
		case i > failing:
			check = skipped("the " + service.Checks[failing].Name + " check passes")
		case i == 0 && found.bot != "":
			check = passed("%s, for %s", wanted.Passed, card.Escape(found.bot))
		default:
			check = passed("%s", wanted.Passed)
		}
		checks = append(checks, check.named(wanted.Name))
	}
	return checks
}

// chatState is how a chat fares. failure is nil if it works.
type chatState struct {
	state   link.ChannelState
	bot     string
	failure *Check
}

// findChatState asks a running broker instead of the service, since this shell may have other tokens.
func (e *examination) findChatState(ctx context.Context, service chat.Service) chatState {
	if e.health == nil {
		return e.probe(ctx, service)
	}
	health := e.health.Channel(service.Name)
	found := chatState{state: health.State}
	if health.Bot != "" {
		found.bot = "@" + health.Bot
	}
	switch health.State {
	// The pairing check reports a blocked chat.
	case link.ChannelOK, link.ChannelThrottled, link.ChannelCatchingUp, link.ChannelBlocked:
	default:
		found.failure = new(blocked(fault.NotDelivered, "%s", health.Message))
	}
	return found
}

func (e *examination) probe(ctx context.Context, service chat.Service) chatState {
	failed := func(check Check) chatState { return chatState{state: link.ChannelNoToken, failure: &check} }
	values, anySet := service.TokensFromEnv()
	variables := strings.Join(service.Variables(), " and ")
	switch {
	case e.tokensErr != nil && slices.Contains(values, ""):
		return failed(e.tokensFault())
	case !anySet && e.hasStored(service):
		return failed(blocked(fault.NotDelivered, "its tokens are gone from the keychain; run %s",
			service.SetupCommand))
	case !anySet && e.locked:
		return failed(skipped("the broker answers")) // it may have a token in its own environment
	case !anySet:
		return failed(blocked(fault.NotDelivered, "no token is stored, and %s is not set; run %s", variables,
			service.SetupCommand))
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	bot, err := service.Probe(ctx, values)
	switch kind := chat.Classify(err).Kind; {
	case err == nil:
		return chatState{state: link.ChannelOK, bot: bot.Name}
	case fault.Is(err, fault.InvalidArgument):
		return failed(blocked(fault.InvalidArgument, "%v", err))
	case kind == chat.WebhookSet:
		failure := blocked(fault.NotDelivered, "%s", service.Describe(link.ChannelWebhook).Advice())
		return chatState{link.ChannelWebhook, bot.Name, &failure}
	case kind == chat.TokenRejected:
		return failed(blocked(fault.NotDelivered, "%v; %s", err, service.Describe(link.ChannelTokenRejected).Fix))
	case kind == chat.Refused:
		return failed(blocked(fault.NotDelivered, "%v; run %s", err, service.SetupCommand))
	default:
		const fix = "check the network, the proxy variables and %s, then try again"
		return failed(blocked(fault.NotDelivered, "%v; "+fix, err, service.URLVariable))
	}
}

func hasToken(chat link.ChannelHealth) bool {
	return !chat.Console && chat.State != "" && chat.State != link.ChannelNoToken
}

func (e *examination) tokensFault() Check {
	if errors.Is(e.tokensErr, tokens.ErrLocked) {
		return blocked(fault.NotDelivered,
			"%v; unlock it, or run proceed-mcp setup --no-keychain --token-stdin", e.tokensErr)
	}
	return blocked(fault.NotDelivered, "%v", e.tokensErr)
}

func (e *examination) checkPairing() Check {
	switch {
	case e.health == nil && e.journal == nil:
		return skipped("the journal opens")
	case len(e.people()) == 0:
		return blocked(fault.NotPaired, "nobody is paired; run proceed-mcp setup, or with the broker running, "+
			"proceed-mcp pair")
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
		if unpaired := slices.DeleteFunc(owner.Names(), e.people().Has); len(unpaired) > 0 {
			return blocked(fault.NotPaired, "owner %s has approvers who are not paired: %s; "+
				"run proceed-mcp pair --name for each, or proceed-mcp owner set %[1]s with other names",
				owner.ID, strings.Join(unpaired, ", "))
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
