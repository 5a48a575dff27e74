package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"proceed-mcp/actors/broker"
	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/channel/terminal"
	"proceed-mcp/cmd/internal/chats"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/link"
)

type serveCmd struct {
	Terminal bool `help:"Also ask in this terminal. On by itself with no bot token and nobody paired."`
	listenFlags
}

func (*serveCmd) Help() string {
	return "It uses the tokens that setup stored, unless PROCEED_TELEGRAM_BOT_TOKEN or Slack's variables are set. " +
		"The first run makes the state folder."
}

func (c *serveCmd) Run(ctx context.Context, dir stateDir) error {
	surviveClosedOutput()
	// The broker itself has stopped or failed by then. Only a terminal that takes no output can hold the process.
	context.AfterFunc(ctx, func() { time.AfterFunc(1800*time.Millisecond, func() { os.Exit(0) }) })
	defer runtime.KeepAlive(paceCollector())
	if exportStoredTokens(ctx, dir, c.Terminal); ctx.Err() != nil {
		return nil
	}
	specs, err := chats.FromEnv()
	if err != nil {
		return err
	}
	options, lock, err := claim(string(dir), home.DefaultPort)
	if err != nil {
		return err
	}
	defer lock.Release()
	network, err := c.openNetwork(&options)
	if err != nil {
		return errors.Join(err, options.Listener.Close(), options.Ledger.Close())
	}

	paired := len(options.Recovered.Team.People) > 0
	hasToken := slices.ContainsFunc(specs, func(chat channel.Spec) bool { return chat.New != nil })
	inTerminal := c.Terminal || !hasToken && !paired && isTerminal(os.Stdin)
	options.Channels = specs
	level := slog.LevelInfo
	// Questions may be printed only after the ready lines.
	held := &heldWriter{Writer: screen{}, released: make(chan struct{})}
	if inTerminal {
		options.Channels = append(options.Channels, terminal.Spec(os.Stdin, held))
		if isTerminal(os.Stderr) {
			level = slog.LevelWarn // the channel prints the same events
		}
	}
	options.Log = eventLog(level)
	if !paired {
		options.OnConnected = func() { offerPairing(ctx, dir, held) }
	}
	started, err := broker.Start(options)
	if err != nil {
		return err
	}
	fmt.Printf("proceed-mcp: broker ready on http://%s\nproceed-mcp: state directory %s\n",
		link.Address(options.Home.Port), dir)
	if network != "" {
		fmt.Printf("proceed-mcp: listening for tokens on %s\n", network)
	}
	warnAtStart(options.Recovered.SetAside, hasToken, inTerminal)
	close(held.released)

	err = started.Run(ctx)
	diagnostics.flush()
	if err == nil {
		fmt.Println("proceed-mcp: broker stopped")
	}
	return err
}

// openNetwork opens the second listener, if there is to be one, and returns its address.
func (c *serveCmd) openNetwork(options *broker.Options) (address string, _ error) {
	saved, err := options.Home.Network()
	if err != nil {
		return "", err
	}
	port, err := c.open(saved)
	if port == nil {
		return "", err
	}
	options.Network = port
	return port.URL, nil
}

// paceCollector gives the heap a fixed 12 MiB to grow into, plus a fifth of what is live. The default,
// which doubles it, collects a small heap constantly and wastes as much again as a long history's index.
// The ballast is never touched, so it takes no memory.
func paceCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(20)
	return make([]byte, 60<<20)
}

func warnAtStart(setAside string, hasToken, inTerminal bool) {
	if setAside != "" {
		warn("%s", setAside)
	}
	switch {
	case hasToken:
	case inTerminal:
		warn("no bot token, so questions appear only here; to get them on your phone, run proceed-mcp setup, "+
			"or set %s to a token from @BotFather", telegram.TokenEnv)
	default:
		warn("no bot token, so no question can be shown; run proceed-mcp setup, set %s to a token from @BotFather, "+
			"or run serve --terminal", telegram.TokenEnv)
	}
}

// offerPairing shows a code only on a terminal: in a log file it would be a stored secret.
func offerPairing(ctx context.Context, dir stateDir, output io.Writer) {
	if !isTerminal(os.Stdout) {
		warn("nobody is paired; run proceed-mcp pair")
	} else if err := (pairingOffer{}).print(ctx, dir, output); err != nil && ctx.Err() == nil {
		warn("%v", err)
	}
}

// heldWriter writes nothing until it is released.
type heldWriter struct {
	io.Writer
	released chan struct{}
}

func (w *heldWriter) Write(text []byte) (int, error) {
	<-w.released
	return w.Writer.Write(text)
}
