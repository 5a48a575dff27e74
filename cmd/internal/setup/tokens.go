package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/cmd/internal/chats"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/tokens"
)

// checkedChat is a chat whose tokens work.
type checkedChat struct {
	chat.Service
	bot chat.Bot
}

// storeTokens sets up the chat that was asked for, and checks each other one that has tokens.
func (s *Setup) storeTokens(ctx context.Context) error {
	if err := s.store().ExportNetwork(); err != nil {
		return err
	}
	all := chats.All()
	wanted := slices.IndexFunc(all, func(c channel.Service) bool {
		return c.Name == s.Chat || s.Chat == "" && !s.TokenStdin && s.hasTokens(c.Service)
	})
	wanted = max(wanted, 0)
	if err := s.storeChat(ctx, all[wanted].Service, true); err != nil {
		return err
	}
	for i, other := range all {
		if i == wanted || !s.hasTokens(other.Service) {
			continue
		}
		err := s.storeChat(ctx, other.Service, false)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			fmt.Printf("%s does not work: %v\n", other.Title, err)
		}
	}
	return nil
}

func (s *Setup) hasTokens(c chat.Service) bool {
	_, anySet := c.TokensFromEnv()
	return anySet || s.store().HoldsAny(c.Variables())
}

// storeChat finds tokens that work, and stores those that are new. Only the wanted chat asks for any.
func (s *Setup) storeChat(ctx context.Context, c chat.Service, wanted bool) error {
	stored, locked := s.storedValues(ctx, c)
	if locked != nil && !errors.Is(locked, tokens.ErrLocked) {
		return locked
	}
	values, err := s.givenValues(ctx, c, stored, wanted && s.TokenStdin)
	if err != nil {
		return err
	}
	var bot chat.Bot
	missing := slices.Contains(values, "")
	switch {
	case !missing:
		bot, err = probe(ctx, c, values)
	case locked != nil:
		err = fault.New(fault.BrokerUnavailable, "%v; unlock it, or give the token again with --token-stdin", locked)
	case strings.Join(values, "") != "":
		absent := c.Tokens[slices.Index(values, "")]
		err = fault.New(fault.InvalidArgument,
			"%s is empty or not set, and %s needs it too (%s); give it, then run %s again",
			absent.Variable, c.Title, absent.Prompt, c.SetupCommand)
	default:
		err = fault.New(fault.InvalidArgument, "there is no %s token, and no terminal to ask at; "+
			"pipe it to %s --token-stdin --yes. %s",
			c.Title, c.SetupCommand, c.Steps)
	}
	if wanted && s.console.terminal && (missing || anotherTokenHelps(err)) {
		if !missing || locked != nil {
			fmt.Println(sentence(withNextStep(err)))
		}
		values, bot, err = s.askForTokens(ctx, c)
	}
	if err != nil {
		return withNextStep(err)
	}
	fmt.Printf("%s accepts the bot %s.\n", c.Title, card.Escape(bot.Name))
	s.chats = append(s.chats, checkedChat{c, bot})
	return s.save(ctx, c, values, stored)
}

// storedValues has "" for each token that is not stored or cannot be read.
func (s *Setup) storedValues(ctx context.Context, c chat.Service) (values []string, err error) {
	values = make([]string, len(c.Tokens))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = s.store().Get(ctx, tokens.Token(c.Tokens[i].Variable))
	}
	return values, err
}

// givenValues prefers standard input, then the environment, then what is stored.
func (s *Setup) givenValues(ctx context.Context, c chat.Service, stored []string, fromStdin bool) ([]string, error) {
	values := make([]string, len(c.Tokens))
	if fromStdin && s.console.terminal {
		return values, nil // they are asked for, without echo
	} else if fromStdin {
		return readValues(ctx, c)
	}
	for i, token := range c.Tokens {
		values[i] = cmp.Or(chat.TrimPasted(os.Getenv(token.Variable)), stored[i])
	}
	return values, nil
}

func probe(ctx context.Context, c chat.Service, values []string) (chat.Bot, error) {
	bot, err := c.Probe(ctx, values)
	only := c.Tokens[0].Variable
	switch {
	// The token was pasted, so the name of its variable would mean nothing to the person.
	case fault.Is(err, fault.InvalidArgument) && len(values) == 1 && values[0] != tokens.Token(only).Value():
		err = fault.New(fault.InvalidArgument, "%s", strings.Replace(err.Error(), only, "that", 1))
	case chat.Classify(err).Kind == chat.WebhookSet:
		err = fault.New(fault.InvalidArgument, "%s: %s", card.Escape(bot.Name),
			c.Describe(link.ChannelWebhook).Advice())
	}
	return bot, err
}

func anotherTokenHelps(err error) bool {
	return fault.Is(err, fault.InvalidArgument) || chat.Classify(err).Kind == chat.TokenRejected
}

// withNextStep adds the next step to a chat service's error.
func withNextStep(err error) error {
	failure, ok := errors.AsType[*chat.Error](err)
	switch {
	case !ok:
		return err
	case failure.Kind == chat.TokenRejected:
		return fault.New(fault.InvalidArgument, "%v; copy the current token, all of it", err)
	case failure.Kind == chat.Unreachable:
		return fault.New(fault.NotDelivered,
			"%v; check the network and HTTPS_PROXY, then run proceed-mcp setup again", err)
	default:
		return fault.From(err, fault.NotDelivered)
	}
}

func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// save stores the network settings first, so that no token is ever stored without the server that it was checked on.
func (s *Setup) save(ctx context.Context, c chat.Service, values, stored []string) error {
	names, err := s.store().SaveNetwork()
	if err != nil {
		return err
	}
	places, err := s.store().Places()
	if err != nil {
		return err
	}
	wanted, used := tokens.InKeychain, tokens.Nowhere
	if s.NoKeychain {
		wanted = tokens.InFile
	}
	for i, variable := range c.Variables() {
		token := tokens.Token(variable)
		if values[i] == stored[i] && (!s.NoKeychain || places[token] == tokens.InFile) {
			continue
		}
		if used, err = s.store().Save(ctx, token, values[i], wanted); err != nil {
			return err
		}
		wanted = used // a keychain that has just failed is not waited for again
	}
	switch {
	case used == tokens.InKeychain:
		fmt.Println("Stored in your keychain.")
	case used == tokens.InFile && s.NoKeychain:
		fmt.Printf("Stored in %s, which only you can read.\n", s.store().Path())
	case used == tokens.InFile:
		fmt.Printf("No keychain is open here. Stored in %s, which only you can read.\n", s.store().Path())
	}
	if len(names) > 0 && len(s.chats) == 1 {
		fmt.Printf("The broker keeps your %s.\n", strings.Join(names, ", "))
	}
	return nil
}
