// Package cli holds the commands. Start at commands.go, which lists them: each is a struct of flags with a Run method.
package cli

import (
	"errors"
	"log"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/agent/agents"
)

type globalFlags struct {
	StateDir *string          `help:"State folder; else PROCEED_STATE_DIR, else ~/.proceed-mcp." placeholder:"DIR"`
	Version  kong.VersionFlag `help:"Print the version."`
}

// Main runs a command line and returns its exit code. Only a release build gives a version.
func Main(args []string, releasedVersion string) int {
	version = releasedVersion
	log.SetOutput(&diagnostics) // net/http complains there
	defer diagnostics.flush()
	return report(run(args))
}

func run(args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	var global globalFlags
	chosen, err := newParser(&global, args[0]).Parse(args)
	if failure, ok := errors.AsType[*kong.ParseError](err); ok {
		return misuse(args, failure.Context, err)
	} else if err != nil {
		return err
	}
	dir, err := locateState(global.StateDir)
	if err != nil && chosen.Command() != "demo" {
		return misuse(args, chosen, err)
	}
	return chosen.Run(dir)
}

func newParser(global *globalFlags, first string) *kong.Kong {
	clients, hosts := agents.Names()
	return kong.Must(global, append(commands(first),
		kong.Name("proceed-mcp"),
		kong.Description("Lets an AI agent ask you before it acts. You answer in Telegram, in Slack or in a terminal."),
		kong.Vars{"version": "proceed-mcp " + fullVersion()},
		kong.Vars{"clients": strings.Join(clients, ", "), "hosts": strings.Join(hosts, ", ")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindToProvider(untilInterrupted),
	)...)
}

// misuse points to the help of the command that was meant.
func misuse(args []string, parsed *kong.Context, cause error) error {
	command := parsed.Selected()
	help := "proceed-mcp"
	switch {
	// A mistake in front of the command hides it from the parser.
	case command == nil && slices.Contains(args, "hook"), command != nil && command.Name == "hook":
		return hookMisuse(args, cause)
	case command != nil:
		help = command.FullPath()
	}
	return fault.New(fault.InvalidArgument, "%s; see %s --help", strings.TrimSuffix(cause.Error(), "?"), help)
}
