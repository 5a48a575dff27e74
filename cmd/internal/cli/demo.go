package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/actors/broker"
	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/channel/terminal"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/card"
)

type demoCmd struct{}

func (*demoCmd) Run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "proceed-mcp-demo-")
	if err != nil {
		return fault.New(fault.StorageFailure,
			"cannot make a temporary folder (%v); point TMPDIR at one that you can write to", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	dir := filepath.Join(scratch, "state")
	options, lock, err := claim(dir, 0)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := showUndo(ctx, filepath.Join(scratch, "shop"), dir); err != nil {
		return fmt.Errorf("the demo of undo failed: %w", err)
	}
	console := &demoConsole{shown: make(chan struct{})}
	options.Channels, options.Log = []channel.Spec{terminal.Spec(console, console)}, slog.New(slog.DiscardHandler)
	started, err := broker.Start(options)
	if err != nil {
		return err
	}

	fmt.Println("2. An agent asks.")
	fmt.Println("An MCP client is calling request_approval, as an agent would. You are the person who answers.")
	running, stop := context.WithCancel(ctx)
	var view approval.View
	var askErr error
	var client sync.WaitGroup
	client.Go(func() {
		defer stop()
		view, askErr = askDemoQuestion(running, dir)
	})
	err = started.Run(running)
	stop()
	client.Wait()
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil || fault.Is(askErr, fault.NotPaired):
		warn("the demo ended without an answer; run it again and type: approve 1")
		return exitNotApproved
	case askErr != nil:
		return askErr
	}
	return reportDemo(&view)
}

// askDemoQuestion drives the real adapter, as a process of its own.
func askDemoQuestion(ctx context.Context, dir string) (view approval.View, err error) {
	self, err := os.Executable()
	if err != nil {
		return view, err
	}
	adapter := exec.CommandContext(ctx, self, "mcp", "--state-dir", dir)
	adapter.Env = home.ChildEnviron(home.URLEnv)
	adapter.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "proceed-mcp-demo", Version: fullVersion()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: adapter}, nil)
	if err != nil {
		return view, err
	}
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "request_approval", Arguments: map[string]string{
		"client_request_id": "demo",
		"action":            `echo "Hello from proceed-mcp"`,
		"context":           "This is a demo. Nothing runs, whatever you answer.",
	}})
	if err != nil {
		return view, err
	}
	text, ok := result.Content[0].(*mcp.TextContent)
	if !ok {
		return view, errors.New("the adapter's result has no text")
	}
	var outcome struct {
		approval.View
		Error *fault.Error `json:"error"`
	}
	if err := json.Unmarshal([]byte(text.Text), &outcome); err != nil {
		return view, err
	}
	if outcome.Error != nil {
		return view, outcome.Error
	}
	return outcome.View, nil
}

func reportDemo(view *approval.View) error {
	fmt.Printf("\nThe call returned:\n  resolution     %s\n  decision_id    %s\n", view.Resolution, *view.DecisionID)
	if view.ResponseText != nil {
		fmt.Printf("  response_text  %s\n", card.Escape(*view.ResponseText))
	}
	fmt.Print("\nTo be asked on your phone, run:\n  proceed-mcp setup\n")
	if view.Resolution != approval.Approved {
		return exitNotApproved
	}
	return nil
}

// demoConsole reads nothing until the question is printed, so that a piped answer finds it open.
type demoConsole struct {
	shown chan struct{}
	once  sync.Once
}

func (c *demoConsole) Write(text []byte) (int, error) {
	defer c.once.Do(func() { close(c.shown) })
	return screen{}.Write(text)
}

func (c *demoConsole) Read(buffer []byte) (int, error) {
	<-c.shown
	return os.Stdin.Read(buffer)
}
