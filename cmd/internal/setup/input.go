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
func readValues(ctx context.Context, c chat.Service) ([]string, error) {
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
	var values, empty []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch name, value := readLine(line); {
		case name == "":
			values = append(values, strings.Fields(value)...)
		case slices.Contains(c.Variables(), name) && value == "":
			empty = append(empty, name)
		case slices.Contains(c.Variables(), name):
			values = append(values, value)
		case tokens.IsNetworkVariable(name):
			if os.Setenv(name, value) != nil {
				return nil, fault.New(fault.InvalidArgument, "the value of %s on standard input is not text", name)
			}
		}
	}
	switch {
	case len(values) == len(c.Tokens):
		return trimAndOrder(c, values), nil
	case len(values) < len(c.Tokens) && len(empty) > 0:
		return nil, fault.New(fault.InvalidArgument,
			"%s on standard input has no value; put the token after its =", empty[0])
	}
	var prompts []string
	for _, token := range c.Tokens {
		prompts = append(prompts, token.Prompt)
	}
	return nil, fault.New(fault.InvalidArgument, "standard input holds %d words, and %s needs exactly %d: %s",
		len(values), c.Title, len(prompts), strings.Join(prompts, "; "))
}

// readLine reads a line of an environment file, without its comment. The name is "" unless the line is an assignment.
func readLine(line string) (name, value string) {
	line = strings.TrimSpace(line)
	if strings.IndexAny(line, "#;") == 0 {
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

// trimAndOrder trims what comes along with a copied token, and puts each where its prefix belongs.
func trimAndOrder(c chat.Service, values []string) []string {
	for i := range values {
		values[i] = chat.TrimPasted(values[i])
	}
	for i, token := range c.Tokens {
		at := slices.IndexFunc(values, func(value string) bool { return strings.HasPrefix(value, token.Prefix) })
		if at >= 0 && !strings.HasPrefix(values[i], token.Prefix) {
			values[i], values[at] = values[at], values[i]
		}
	}
	return values
}

func (s *Setup) askForTokens(ctx context.Context, c chat.Service) (values []string, found chat.Bot, err error) {
	fmt.Println(c.Steps)
	// Somebody who replaces a token has the app already.
	if c.Form != "" && !s.store().HoldsAny(c.Variables()) {
		s.OpenBrowser(c.Form)
	}
	for attempt := 1; ; attempt++ {
		values = make([]string, len(c.Tokens))
		for i, token := range c.Tokens {
			values[i], err = s.console.secret(ctx, token.Prompt+" (not shown): ")
			if err != nil {
				return nil, found, err
			}
		}
		found, err = probe(ctx, c, trimAndOrder(c, values))
		if !anotherTokenHelps(err) || attempt == pasteAttempts {
			return values, found, err
		}
		fmt.Println(sentence(withNextStep(err)))
	}
}
