package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/gate"
	"proceed-mcp/wire/mcp/permit"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/process"
)

type gateCmd struct {
	ownerFlag
	Label           string    `help:"The server's name on cards. With --servers, the server_label to use." placeholder:"L"`
	Servers         string    `help:"Take the server and its policy from this file." type:"path" placeholder:"FILE"`
	Remote          bool      `help:"Take a remote server from PROCEED_GATE_URL, and its headers from PROCEED_GATE_HEADER_1 and so on, as connect --gate writes them."`
	RequireApproval *string   `help:"Which calls ask: always (the default), never, or JSON such as {\"never\":[\"search\"]}." placeholder:"V"`
	PassReadOnly    bool      `help:"Ask about all but the tools that the server calls read-only. Short for --require-approval {\"never\":{\"read_only\":true}}."`
	AllowedTools    *string   `help:"List and allow only these tools." placeholder:"A,B"`
	MaxWait         waitLimit `help:"Answer \"still waiting, repeat this call\" after this long, for clients with a fixed timeout (50s suits most)." placeholder:"D"`
	Expires         lifetime  `help:"How long a question stays open, 1s to 24h." default:"1h"`
	listenFlags

	Command []string `arg:"" optional:"" help:"The server's command and its arguments, after --."`
}

func (c *gateCmd) Run(ctx context.Context, dir stateDir) error {
	if c.listenFlags != (listenFlags{}) {
		return c.listen(ctx, dir)
	}
	target, err := c.target()
	if err != nil {
		return err
	}
	broker, err := c.lateClient(dir)
	if err != nil {
		return err
	}
	defer broker.Close()
	defer useLogins(dir, c.Servers, target).standingIn().Close()
	surviveClosedOutput()
	relay, err := c.openGate(target, broker)
	if err != nil {
		return err
	}
	if err := relay.Serve(ctx, os.Stdin, os.Stdout); err != nil {
		return fmt.Errorf("%w, so the gate stops too; anything that it wrote to stderr is above", err)
	}
	return nil
}

func (c *gateCmd) openGate(target *servers.Target, broker *lateClient) (gate.Gate, error) {
	server, err := permit.Open(target, warn, &diagnostics)
	caller := broker.caller(approval.FromGate)
	if c.listenFlags == (listenFlags{}) {
		caller.Ancestors = sync.OnceValue(process.Ancestors)
	}
	return gate.Gate{
		Server: server, Caller: caller, Broker: broker,
		Lifetime: time.Duration(c.Expires), MaxWait: time.Duration(c.MaxWait), Warn: warn,
	}, err
}

func (c *gateCmd) serversFile() (*servers.File, error) {
	if len(c.Command) > 0 || c.RequireApproval != nil || c.PassReadOnly || c.AllowedTools != nil || c.Remote {
		return nil, fault.New(fault.InvalidArgument,
			"--servers takes no command, --remote, --require-approval, --pass-read-only or --allowed-tools; "+
				"set those in the file")
	}
	return servers.Load(c.Servers)
}

func (c *gateCmd) target() (*servers.Target, error) {
	if c.PassReadOnly {
		if c.RequireApproval != nil {
			return nil, fault.New(fault.InvalidArgument,
				"--pass-read-only is short for a --require-approval; give only one of them")
		}
		c.RequireApproval = new(`{"never":{"read_only":true}}`)
	}
	switch {
	case c.Servers == "" && len(c.Command) == 0 && !c.Remote:
		return nil, fault.New(fault.InvalidArgument,
			"the gate needs a server; put its command after --, or give --servers")
	case approval.ValidateLabel(c.Label) != nil:
		return nil, fault.New(fault.InvalidArgument, "--label must be 1 to %d characters of text", approval.MaxLabel)
	case c.Remote:
		return c.remoteTarget()
	case c.Servers == "":
		policy, err := servers.PolicyFromFlags(c.RequireApproval, c.AllowedTools)
		return servers.CommandTarget(cmp.Or(c.Label, labelOf(c.Command)), c.Command, policy), err
	}
	file, err := c.serversFile()
	if err != nil {
		return nil, err
	}
	server, err := file.Choose(c.Label)
	if err != nil {
		return nil, err
	}
	return file.Resolve(server)
}

// labelOf names a server after its program, or after the package that a launcher runs.
func labelOf(command []string) string {
	name := filepath.Base(command[0])
	if slices.Contains([]string{"npx", "bunx", "uvx"}, name) {
		rest := slices.DeleteFunc(slices.Clone(command[1:]), func(word string) bool {
			return word == "-y" || word == "--yes"
		})
		if len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
			name = filepath.Base(rest[0])
		}
	}
	return fmt.Sprintf("%.*s", approval.MaxLabel, name)
}

// remoteTarget is the server of an entry that connect --gate wrote.
func (c *gateCmd) remoteTarget() (*servers.Target, error) {
	if c.Servers != "" || len(c.Command) > 0 || c.Label == "" {
		return nil, fault.New(fault.InvalidArgument, "--remote needs --label, and takes no command or --servers")
	}
	policy, err := servers.PolicyFromFlags(c.RequireApproval, c.AllowedTools)
	if err != nil {
		return nil, err
	}
	return servers.RemoteTarget(c.Label, policy)
}
