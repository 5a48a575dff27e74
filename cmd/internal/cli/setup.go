package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"proceed-mcp/cmd/internal/program"
	"proceed-mcp/cmd/internal/setup"
	"proceed-mcp/wire/agent/agents"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/chat/slack"
)

type setupCmd struct {
	TokenStdin bool `help:"Read a new token from standard input; with --slack, both tokens."`
	Yes        bool `help:"Accept every offer, which connects each agent that is found."`
	Slack      bool `help:"Set up Slack, alone or beside Telegram."`
	NoKeychain bool `help:"Keep tokens in a private file, for a broker that must run before you log in."`
}

func (*setupCmd) Help() string {
	return "It stores your bot's token, installs the service, pairs your account, " +
		"connects your agents and sends a test question. Run again, it changes only what is missing."
}

func (c *setupCmd) Run(ctx context.Context, dir stateDir) error {
	path, err := program.Path()
	if err != nil {
		return err
	}
	steps := setup.Setup{
		Options:  setup.Options{TokenStdin: c.TokenStdin, Yes: c.Yes, NoKeychain: c.NoKeychain},
		StateDir: string(dir), Program: path, Version: fullVersion(),
		PrintInvitation: func(ctx context.Context, person, chat string) error {
			return pairingOffer{person: person, chat: chat}.print(ctx, dir, os.Stdout)
		},
		Agents:      foundClients,
		OpenBrowser: openBrowser,
		Connect:     func(agent connect.Status, follow bool) error { return connectClient(dir, agent, follow) },
	}
	if c.Slack {
		steps.Chat = slack.Name
	}
	if err = steps.Run(ctx); err != nil && (ctx.Err() != nil || errors.Is(err, setup.ErrInterrupted)) {
		warn("interrupted; run proceed-mcp setup again to go on from here")
		return exitNotApproved
	}
	return err
}

// foundClients lists the clients that are on this machine.
func foundClients() []connect.Status {
	path, _ := program.Path() // It only helps to recognise entries.
	statuses := connect.Setup{Program: path}.Survey(agents.Clients())
	return slices.DeleteFunc(statuses, func(status connect.Status) bool { return !status.Found })
}

// connectClient writes a client's files. A new client gets its hooks, and a connected one keeps its options.
func connectClient(dir stateDir, client connect.Status, follow bool) error {
	command := connectCmd{Client: client.Name, Write: true, Follow: follow, Hook: client.Hookable && !client.Connected}
	if slices.Contains(client.StateDirs, string(dir)) {
		command.Owner = client.Owner
	}
	if client.Hooked {
		command.Hook, command.NoGuard = true, !client.Guard
	}
	return command.Run(dir)
}
