package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/workspace"
)

type ownerCmd struct {
	Add    ownerAddCmd    `cmd:"" help:"Add an owner, with a credential of its own."`
	List   ownerListCmd   `cmd:"" help:"List the owners and their labels."`
	Remove ownerRemoveCmd `cmd:"" help:"Remove an owner, end its connections and grants, and cancel its pending requests."`
	Token  ownerTokenCmd  `cmd:"" help:"Print a new token, with which an agent or a job asks as this owner over a network."`
	Export ownerExportCmd `cmd:"" help:"Write a folder with which an agent elsewhere can ask as this owner, and do nothing else."`
}

type ownerAddCmd struct {
	ID        string        `arg:"" help:"1 to 64 of a-z, 0-9, _ and -."`
	Label     *string       `help:"Shown on cards when the caller gives no label. The default is the id." placeholder:"L"`
	Approvers approverNames `help:"Send its questions to these people. The default is the first person." placeholder:"A,B"`
}

func (c *ownerAddCmd) Run(ctx context.Context, dir stateDir) error {
	label := c.ID
	if c.Label != nil {
		if label = *c.Label; label == "" {
			return fault.New(fault.InvalidArgument, "--label is empty; give it text, or leave it out to use the id")
		}
	}
	approvers, err := c.Approvers.distinct()
	if err != nil {
		return err
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	if err := state.AddOwner(c.ID, label, approvers...); err != nil {
		return err
	}
	fmt.Printf("Added owner %s. Ask as it with --owner %[1]s.\n", c.ID)
	if len(approvers) > 0 {
		warnOfUnpaired(ctx, dir, approvers)
	}
	return nil
}

// warnOfUnpaired is no error, because an owner may be added before its people pair.
func warnOfUnpaired(ctx context.Context, dir stateDir, approvers []string) {
	people, err := readPeople(ctx, dir)
	if err != nil {
		warn("could not check that its approvers are paired: %v", err)
	} else if unpaired := slices.DeleteFunc(approvers, people.Has); len(unpaired) > 0 {
		warn("not paired, and so not asked: %s; run proceed-mcp pair --name for each, or remove the owner and add it with other names", strings.Join(unpaired, ", "))
	}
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
		_, _ = fmt.Fprintf(table, "%s\t%s%s\n", owner.ID, card.Line(owner.Label, width), approversColumn(owner.Approvers))
		if owner.Damage != nil {
			warn("%v", owner.Damage)
		}
	}
	return table.Flush()
}

func approversColumn(approvers []string) string {
	if len(approvers) == 0 {
		return ""
	}
	return "\tasks " + strings.Join(approvers, ", ")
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
	// Looked at after the removal: a broker that starts from now on never knows the owner.
	_, running, err := state.Holder()
	if err == nil && running {
		err = announceOwners(ctx, dir)
	}
	switch {
	case err != nil:
		return fault.New(fault.BrokerUnavailable, "owner %s is removed, but the broker was not told (%v); restart proceed-mcp serve to end that owner's connections", c.ID, err)
	case running:
		fmt.Printf("Removed owner %s, ended its connections and cancelled its pending requests.\n", c.ID)
	default:
		fmt.Printf("Removed owner %s. The broker cancels its pending requests when it next starts.\n", c.ID)
	}
	return nil
}

func announceOwners(ctx context.Context, dir stateDir) error {
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.OwnersChanged(ctx)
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
