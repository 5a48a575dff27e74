package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"proceed-mcp/wire/blocking"
)

// ErrInterrupted means that the person pressed Ctrl+C or Ctrl+D at a prompt.
var ErrInterrupted = errors.New("interrupted")

// console asks at the terminal, if standard input is one.
type console struct {
	terminal bool
	yes      bool
	// secrets keeps what it has read ahead, so that two tokens can be pasted at once.
	secrets *term.Terminal
}

func newConsole(yes bool) *console {
	screen := struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}
	return &console{terminal: term.IsTerminal(int(os.Stdin.Fd())), yes: yes, secrets: term.NewTerminal(screen, "")}
}

// secret reads a line that is not blank. Echo is off before the prompt shows, and on again after a signal too.
func (c *console) secret(ctx context.Context, prompt string) (line string, err error) {
	stdin := int(os.Stdin.Fd())
	before, err := term.MakeRaw(stdin)
	if err != nil {
		return "", err
	}
	defer term.Restore(stdin, before) //nolint:errcheck // It fails only for a terminal that is gone.
	for err == nil && strings.TrimSpace(line) == "" {
		line, err = blocking.Call(ctx, func() (string, error) { return c.secrets.ReadPassword(prompt) })
	}
	if err != nil {
		fmt.Print("\r\n")
		return "", ErrInterrupted
	}
	return line, nil
}

// confirm offers something. With no terminal, only --yes accepts.
func (c *console) confirm(ctx context.Context, offer string) (bool, error) {
	if c.yes || !c.terminal {
		return c.yes, nil
	}
	for {
		// An Enter that was pressed during an earlier wait must not accept an offer that nobody has read.
		discardTypedAhead()
		fmt.Printf("%s [Y/n] ", offer)
		line, err := blocking.Call(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
		if err != nil {
			fmt.Println()
			return false, ErrInterrupted
		}
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "", "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}
