// Command proceed-mcp lets an AI agent ask a person before it acts.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"proceed-mcp/state/fault"
)

type cli struct {
	StateDir *string          `help:"State folder; else PROCEED_STATE_DIR, else ~/.proceed-mcp." placeholder:"DIR"`
	Version  kong.VersionFlag `help:"Print the version."`

	Demo    demoCmd    `cmd:"" group:"start" help:"Try one round trip in this terminal, with no account."`
	Serve   serveCmd   `cmd:"" group:"start" help:"Run the broker, which carries questions to you and answers back."`
	Pair    pairCmd    `cmd:"" group:"start" help:"Make the code that pairs your Telegram account."`
	Connect connectCmd `cmd:"" group:"start" help:"Set up a coding agent or MCP client."`

	MCP    mcpCmd    `cmd:"" group:"ask" name:"mcp" help:"Serve the five approval tools over stdio."`
	Gate   gateCmd   `cmd:"" group:"ask" help:"Hold another MCP server's tool calls until you approve."`
	Hook   hookCmd   `cmd:"" group:"ask" help:"Answer a coding agent's permission prompt."`
	Hosted hostedCmd `cmd:"" group:"ask" help:"Answer a hosted agent's approval requests."`
	Ask    askCmd    `cmd:"" group:"ask" help:"Ask from a script; exit 0 only if approved."`

	Status     statusCmd     `cmd:"" group:"keep" help:"Show the broker's health and its requests."`
	Doctor     doctorCmd     `cmd:"" group:"keep" help:"Check everything, and name each fix."`
	Retry      retryCmd      `cmd:"" group:"keep" help:"Send a pending question again."`
	Init       initCmd       `cmd:"" group:"keep" help:"Make an empty state folder."`
	Owner      ownerCmd      `cmd:"" group:"keep" help:"Add, list, remove or export the owners that may ask."`
	Unpair     unpairCmd     `cmd:"" group:"keep" help:"Forget the paired Telegram account."`
	Prune      pruneCmd      `cmd:"" group:"keep" help:"Remove old requests from the journal."`
	Completion completionCmd `cmd:"" group:"keep" help:"Print the script that completes commands in your shell."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	os.Exit(report(err))
}

func run(ctx context.Context, args []string) error {
	var commands cli
	parser := kong.Must(&commands,
		kong.Name("proceed-mcp"),
		kong.Description("Lets an AI agent ask you before it acts. You answer in Telegram or in a terminal."),
		kong.Vars{"version": "proceed-mcp " + fullVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.ExplicitGroups([]kong.Group{
			{Key: "start", Title: "Get started:"},
			{Key: "ask", Title: "Ways to ask:"},
			{Key: "keep", Title: "Upkeep:"},
		}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if failure, ok := errors.AsType[*kong.ParseError](err); ok {
		return misuse(args, failure.Context, err)
	} else if err != nil {
		return err
	}
	dir, err := locateState(commands.StateDir)
	if err != nil && chosen.Command() != "demo" {
		return misuse(args, chosen, err)
	}
	return chosen.Run(dir)
}

// misuse points to the help of the command that was meant.
func misuse(args []string, parsed *kong.Context, cause error) error {
	command := parsed.Selected()
	switch {
	// A mistake in front of the command hides it from the parser.
	case command == nil && slices.Contains(args, "hook"), command != nil && command.Name == "hook":
		return hookMisuse(args, cause)
	case command == nil:
		return fault.New(fault.InvalidArgument, "%v; see proceed-mcp --help", cause)
	default:
		return fault.New(fault.InvalidArgument, "%v; see %s --help", cause, command.FullPath())
	}
}

// version is set by the release build.
var version = "dev"
