package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/agents"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
)

// exitWake is the code at which Claude Code reads a background hook's stderr.
const exitWake exitCode = 2

type hookCmd struct {
	Host    string   `arg:"" enum:"${hosts}" help:"The agent that runs the hook: one of ${enum}."`
	Guard   bool     `help:"Ask only about risky acts and what an ask rule matches, and refuse what a deny rule matches."`
	Changes bool     `help:"Ask about commands, edits and fetches, but not about reading in the project. For an agent that has no event for its prompts."`
	Follow  bool     `help:"At the end of a turn, send the agent's last message and wait for a reply."`
	Watch   bool     `help:"In the background, wait for an end of the turn that the agent does not announce, such as an error."`
	Expires lifetime `placeholder:"D" help:"Stop waiting after this long. Keep it at least 5s under the agent's timeout for the hook. The default is 10s under the agent's default."`
	ownerFlag
}

func (c *hookCmd) Run(dir stateDir) error {
	host := agents.Host(c.Host)
	if _, marksChanges := host.(agent.ChangeMarker); c.Changes && !marksChanges {
		return hookMisuse([]string{"hook", c.Host}, errors.New("--changes does not apply to "+c.Host))
	}
	if isTerminal(os.Stdin) {
		return fault.New(fault.InvalidArgument, "hook is run by the agent, with an event on standard input; set that "+
			"up with proceed-mcp connect %s --hook --write", c.Host)
	}
	// Listening for signals starts two threads. Until the hook waits for the broker, it has no question to withdraw.
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	listenForSignals := func() { context.AfterFunc(untilInterrupted(), interrupt) }

	deadline := time.Now().Add(cmp.Or(time.Duration(c.Expires), hook.DefaultLifetime(host)))
	var client *link.Client
	defer func() { closeBy(client, deadline.Add(hook.Overrun)) }()
	openLink := sync.OnceValues(func() (_ *link.Client, err error) {
		client, err = c.client(dir)
		return client, err
	})
	return answerHook(ctx, hook.Hook{
		Host: host, Guard: c.Guard, Changes: c.Changes, Follow: c.Follow, Watch: c.Watch,
		StateDir: string(dir), Deadline: deadline, BeforeWait: listenForSignals,
		Installed: sync.OnceValues(func() (hooked, guard bool) { return installedHooks(c.Host, dir) }),
		ServerDigest: func(project, server string) string {
			// without a home folder, the project's file is still known
			client, _ := connect.LocateIn(agents.Named(c.Host), project)
			return client.ServerDigest(server)
		},
		Connect: func() (hook.Broker, error) { return openLink() },
		Checkin: checkin.New(string(dir), openLink),
	})
}

func installedHooks(host string, dir stateDir) (hooked, guard bool) {
	program, _ := os.Executable() // It only helps to recognise entries.
	client, err := connect.Locate(agents.Named(host))
	if err != nil {
		return false, false
	}
	return connect.Setup{Program: program, StateDir: string(dir)}.InstalledHooks(client)
}

// closeBy stops waiting for a broker that reads nothing, since a host takes the verdict only when the hook has exited.
func closeBy(client *link.Client, latest time.Time) {
	if client == nil {
		return
	}
	if time.Since(latest) > hook.Overrun {
		latest = time.Now().Add(hook.Overrun) // The hook has waited for longer, beside an open prompt.
	}
	ctx, cancel := context.WithDeadline(context.Background(), latest)
	defer cancel()
	_, _ = blocking.Call(ctx, func() (none struct{}, _ error) {
		client.Close()
		return none, nil
	})
}

// hookMisuse answers a hook whose command line is wrong, since not every host stops at a usage error.
// It still reads the event, which decides what is safe to answer.
func hookMisuse(args []string, cause error) error {
	cause = fault.New(fault.InvalidArgument, "the hook's command line is wrong: %v; see proceed-mcp hook --help", cause)
	afterCommand := args[slices.Index(args, "hook")+1:]
	at := slices.IndexFunc(afterCommand, func(arg string) bool { return agents.Host(arg) != nil })
	if at < 0 || isTerminal(os.Stdin) {
		return cause // Exit 2 with a message, which keeps the tool from running unasked on every host.
	}
	const eventTimeout = 5 * time.Second
	return answerHook(context.Background(), hook.Hook{
		Host: agents.Host(afterCommand[at]), Deadline: time.Now().Add(eventTimeout),
		Connect: func() (hook.Broker, error) { return nil, cause },
		Checkin: checkin.New("", func() (*link.Client, error) { return nil, cause }),
	})
}

// answerHook exits 0 after a fault too: hosts read the verdict only then.
func answerHook(ctx context.Context, h hook.Hook) error {
	h.Streams = agent.Streams{In: os.Stdin, Out: os.Stdout, Err: &diagnostics}
	switch err := h.Answer(ctx); {
	case errors.Is(err, hook.ErrWake):
		return exitWake
	case err != nil:
		warn("%v", err)
	}
	return nil
}
