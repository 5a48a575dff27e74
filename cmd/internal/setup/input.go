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
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch name, value := readLine(line); {
		case name == "":
			values = append(values, strings.Fields(value)...)
		case slices.Contains(c.tokens, tokens.Token(name)):
			values = append(values, value)
		case tokens.IsNetworkVariable(name):
			if os.Setenv(name, value) != nil {
				return nil, fault.New(fault.InvalidArgument, "the value of %s on standard input is not text", name)
			}
		}
	}
	if len(values) != len(c.tokens) {
		return nil, fault.New(fault.InvalidArgument, "standard input holds %d words, and %s needs exactly %d: %s", len(values), c.title, len(c.tokens), strings.Join(c.prompts, "; "))
	}
	return trimAndOrder(values), nil
}

// readLine reads a line of an environment file, without its comment. The name is "" unless the line is an assignment.
func readLine(line string) (name, value string) {
	if line = strings.TrimSpace(line); strings.IndexAny(line, "#;") == 0 {
		return "", ""
	}
	before, value, assigned := strings.Cut(line, "=")
	// The last word is the name, whether export, set or nothing stands before it.
	if words := strings.Fields(before); assigned && len(words) > 0 && !strings.Contains(before, "#") {
		name = strings.ToUpper(words[len(words)-1])
	} else {
		value = line
	}
	if quoted := strings.TrimSpace(value); strings.IndexAny(quoted, `"'`) == 0 && name != "" {
		value, _, _ = strings.Cut(quoted[1:], quoted[:1])
	} else {
		value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t", " "), " #")
	}
	return name, chat.TrimPasted(value)
}

// trimAndOrder trims what comes along with a copied token. Slack's two may come in either order: xoxb sorts after xapp.
func trimAndOrder(values []string) []string {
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
		if found, err = c.check(ctx, trimAndOrder(values)); !anotherTokenHelps(err) || attempt == pasteAttempts {
			return values, found, err
		}
		fmt.Println(sentence(withNextStep(err)))
	}
}
