package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/workspace"
)

type ownerCmd struct {
	Add    ownerAddCmd    `cmd:"" help:"Add an owner, with a credential of its own."`
	Set    ownerSetCmd    `cmd:"" help:"Change an owner's person, approvers or label. Its credential stays."`
	List   ownerListCmd   `cmd:"" help:"List the owners and their labels."`
	Remove ownerRemoveCmd `cmd:"" help:"Remove an owner, end its connections and grants, and cancel its pending requests."`
	Token  ownerTokenCmd  `cmd:"" help:"Print a new token, with which an agent or a job asks as this owner over a network."`
	Export ownerExportCmd `cmd:"" help:"Write a folder with which an agent elsewhere can ask as this owner, and do nothing else."`
}

type ownerListCmd struct{}

func (*ownerListCmd) Run(dir stateDir) error {
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	owners, err := state.Listed()
	if err != nil {
		return err
	}
	if len(owners) == 0 {
		warn("there are no owners; add one with proceed-mcp owner add <id>, or let serve add %s", home.DefaultOwner)
	}
	const width = 2048 // any label, however much of it is escaped
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, owner := range owners {
		_, _ = fmt.Fprintf(table, "%s\t%s%s\n", owner.ID, card.Line(owner.Label, width),
			strings.TrimRight("\t"+owner.Describe(), "\t"))
		if owner.Damage != nil {
			warn("%v", owner.Damage)
		}
	}
	return table.Flush()
}

type ownerRemoveCmd struct {
	ID string `arg:"" help:"The owner to remove."`
}

func (c *ownerRemoveCmd) Run(ctx context.Context, dir stateDir) error {
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	if err := state.RemoveOwner(c.ID); err != nil {
		return err
	}
	switch running, err := announceOwners(ctx, dir); {
	case err != nil:
		return fault.New(fault.BrokerUnavailable, "owner %s is removed, but the broker was not told (%v); "+
			"restart proceed-mcp serve to end that owner's connections", c.ID, err)
	case running:
		fmt.Printf("Removed owner %s, ended its connections and cancelled its pending requests.\n", c.ID)
	default:
		fmt.Printf("Removed owner %s. The broker cancels its pending requests when it next starts.\n", c.ID)
	}
	return nil
}

// announceOwners tells a running broker of a change that is saved. One that starts later reads it by itself.
func announceOwners(ctx context.Context, dir stateDir) (running bool, err error) {
	client, err := runningBroker(dir)
	if client == nil {
		return false, err
	}
	defer client.Close()
	return true, client.OwnersChanged(ctx)
}

type ownerExportCmd struct {
	ID string `arg:"" help:"The owner to export."`
	To string `required:"" type:"path" help:"An empty or missing folder." placeholder:"DIR"`
}

func (c *ownerExportCmd) Run(dir stateDir) error {
	if c.ID == "" || c.To == "" {
		return fault.New(fault.InvalidArgument, "the owner's id or --to is empty; give both")
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	// The guard judges calls where the agent runs, so it needs a copy of the rules.
	rules, err := workspace.LoadRules(string(dir))
	if err != nil {
		return fault.From(err, fault.InvalidArgument)
	}
	var copied []string
	if rules != nil {
		copied = append(copied, workspace.RulesFile)
	}
	if err := state.Export(c.ID, c.To, copied...); err != nil {
		return err
	}
	fmt.Printf(`Exported owner %s to %s. The folder holds a credential, so keep it private.
Give it to the agent as its --state-dir. From another machine, forward the port:
  ssh -N -R 127.0.0.1:%[3]d:127.0.0.1:%[3]d <that machine>
`, c.ID, c.To, state.Port)
	return nil
}
