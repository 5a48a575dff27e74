package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/tokens"
)

const (
	maxTokenInput = 1 << 20
	pasteAttempts = 3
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
			fmt.Println(sentence(explain(err)))
		}
		values, c.bot, err = s.askForTokens(ctx, c)
	}
	if err != nil {
		return explain(err)
	}
	fmt.Printf("%s accepts the bot %s.\n", c.title, c.bot.name)
	s.chats = append(s.chats, c)
	return s.save(ctx, c, values, stored)
}

// storedValues has "" for each token that is not to be had.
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

// readValues takes bare tokens or NAME=token lines, so an environment file can be piped in. It takes that file's
// network settings too, or the token would go to a server that it was never meant for.
func readValues(ctx context.Context, c chatService) ([]string, error) {
	text, err := blocking.Call(ctx, func() (string, error) {
		saved, err := io.ReadAll(io.LimitReader(os.Stdin, maxTokenInput+1))
		if len(saved) > maxTokenInput {
			// The part that is cut off could name the token's server.
			return "", errors.New("it is larger than 1 MiB; give only the token, or a file of variables")
		}
		if err == nil {
			saved, err = textfile.Decode(saved)
		}
		return string(saved), err
	})
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot read the token from standard input: %v", err)
	}
	var values []string
	for line := range strings.Lines(text) {
		name, value, assigned := strings.Cut(line, "=")
		name = strings.ToUpper(strings.TrimSpace(strings.TrimPrefix(name, "export ")))
		switch {
		case strings.HasPrefix(name, "#"):
		case !assigned:
			values = append(values, strings.Fields(line)...)
		case slices.Contains(c.tokens, tokens.Token(name)):
			values = append(values, value)
		case tokens.IsNetworkVariable(name):
			if os.Setenv(name, chat.TrimPasted(value)) != nil {
				return nil, fault.New(fault.InvalidArgument, "the value of %s on standard input is not text", name)
			}
		}
	}
	if len(values) != len(c.tokens) {
		return nil, fault.New(fault.InvalidArgument, "standard input holds %d words, and %s needs exactly %d: %s", len(values), c.title, len(c.tokens), strings.Join(c.prompts, "; "))
	}
	return tidy(values), nil
}

// tidy trims what comes along with a copied token. Slack's two may come in either order: xoxb sorts after xapp.
func tidy(values []string) []string {
	for i := range values {
		values[i] = chat.TrimPasted(values[i])
	}
	slices.Sort(values)
	slices.Reverse(values)
	return values
}

func (s *Setup) askForTokens(ctx context.Context, c chatService) (values []string, found bot, err error) {
	fmt.Println(c.steps)
	// Somebody who replaces a token has the app already.
	if places, _ := s.store().Places(); c.form != "" && places[c.tokens[0]] == tokens.Nowhere {
		s.OpenBrowser(c.form)
	}
	for attempt := 1; ; attempt++ {
		values = make([]string, len(c.prompts))
		for i, prompt := range c.prompts {
			if values[i], err = s.console.secret(ctx, prompt+" (not shown): "); err != nil {
				return nil, found, err
			}
		}
		if found, err = c.check(ctx, tidy(values)); !anotherTokenHelps(err) || attempt == pasteAttempts {
			return values, found, err
		}
		fmt.Println(sentence(explain(err)))
	}
}

func anotherTokenHelps(err error) bool {
	return fault.Is(err, fault.InvalidArgument) || chat.Classify(err).Kind == chat.TokenRejected
}

// explain adds the next step to a chat service's error.
func explain(err error) error {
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
