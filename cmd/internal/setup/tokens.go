package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/tokens"
)

// storeTokens sets up the chat that was asked for, and checks the other if it has tokens too.
func (s *Setup) storeTokens(ctx context.Context) error {
	if err := s.store().ExportNetwork(); err != nil {
		return err
	}
	places, err := s.store().Places()
	if err != nil {
		return err
	}
	known := func(c chatService) bool { return places[c.tokens[0]] != tokens.Nowhere || c.tokens[0].Value() != "" }
	wanted, other := telegramService(), slackService()
	if s.Slack || !s.TokenStdin && !known(wanted) && known(other) {
		wanted, other = other, wanted
	}
	if err := s.storeChat(ctx, wanted, true); err != nil {
		return err
	}
	if known(other) {
		if err := s.storeChat(ctx, other, false); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			fmt.Printf("%s does not work: %v\n", other.title, err)
		}
	}
	return nil
}

// storeChat finds tokens that work, and stores those that are new. Only the wanted chat asks for any.
func (s *Setup) storeChat(ctx context.Context, c chatService, wanted bool) error {
	stored, locked := s.storedValues(ctx, c)
	if locked != nil && !errors.Is(locked, tokens.ErrLocked) {
		return locked
	}
	values, err := s.givenValues(ctx, c, stored, wanted && s.TokenStdin)
	if err != nil {
		return err
	}
	missing := slices.Contains(values, "")
	switch {
	case !missing:
		c.bot, err = c.check(ctx, values)
	case locked != nil:
		err = fault.New(fault.BrokerUnavailable, "%v; unlock it, or give the token again with --token-stdin", locked)
	default:
		err = fault.New(fault.InvalidArgument, "there is no %s token, and no terminal to ask at; pipe it to proceed-mcp setup --token-stdin --yes. %s", c.title, c.steps)
	}
	if wanted && s.console.terminal && (missing || anotherTokenHelps(err)) {
		if !missing || locked != nil {
			fmt.Println(sentence(withNextStep(err)))
		}
		values, c.bot, err = s.askForTokens(ctx, c)
	}
	if err != nil {
		return withNextStep(err)
	}
	fmt.Printf("%s accepts the bot %s.\n", c.title, c.bot.name)
	s.chats = append(s.chats, c)
	return s.save(ctx, c, values, stored)
}

// storedValues has "" for each token that is not stored or cannot be read.
func (s *Setup) storedValues(ctx context.Context, c chatService) (values []string, err error) {
	values = make([]string, len(c.tokens))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = s.store().Get(ctx, c.tokens[i])
	}
	return values, err
}

// givenValues prefers standard input, then the environment, then what is stored.
func (s *Setup) givenValues(ctx context.Context, c chatService, stored []string, fromStdin bool) ([]string, error) {
	values := make([]string, len(c.tokens))
	if fromStdin && s.console.terminal {
		return values, nil // they are asked for, without echo
	} else if fromStdin {
		return readValues(ctx, c)
	}
	for i, token := range c.tokens {
		if values[i] = chat.TrimPasted(token.Value()); values[i] == "" {
			values[i] = stored[i]
		}
	}
	return values, nil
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
		return fault.New(fault.NotDelivered, "%v; check the network and HTTPS_PROXY, then run proceed-mcp setup again", err)
	default:
		return fault.From(err, fault.NotDelivered)
	}
}

func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// save stores the network settings first, so that no token is ever stored without the server that it was checked on.
func (s *Setup) save(ctx context.Context, c chatService, values, stored []string) error {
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
	for i, token := range c.tokens {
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
