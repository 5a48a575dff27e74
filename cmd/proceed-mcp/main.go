// Command proceed-mcp lets an AI agent ask a person before it acts.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	_ "proceed-mcp/cmd/internal/startstack" // for a quicker start
	"proceed-mcp/state/fault"
)

type globalFlags struct {
	StateDir *string          `help:"State folder; else PROCEED_STATE_DIR, else ~/.proceed-mcp." placeholder:"DIR"`
	Version  kong.VersionFlag `help:"Print the version."`
}

func main() {
	log.SetOutput(&diagnostics) // net/http complains there
	code := report(run(os.Args[1:]))
	diagnostics.flush()
	os.Exit(code)
}

func run(args []string) error {
	if line, ok := parseHookShortcut(args); ok {
		return line.run(args)
	}
	// Listening for signals starts two threads, which takes as long as reading the command line.
	interruptible := sync.OnceValue(untilInterrupted)
	go interruptible()
	if len(args) == 0 {
		args = []string{"--help"}
	}
	var global globalFlags
	chosen, err := newParser(&global, args[0], interruptible).Parse(args)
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

func newParser(global *globalFlags, first string, interruptible func() context.Context) *kong.Kong {
	return kong.Must(global, append(commands(first),
		kong.Name("proceed-mcp"),
		kong.Description("Lets an AI agent ask you before it acts. You answer in Telegram, in Slack or in a terminal."),
		kong.Vars{"version": "proceed-mcp " + fullVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindToProvider(interruptible),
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

// version is set by the release build.
var version = "dev"
