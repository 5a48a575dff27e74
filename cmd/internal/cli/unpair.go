package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
)

type unpairCmd struct {
	Name string `arg:"" optional:"" help:"The person to remove. With the broker stopped and one person paired, it may be left out."`
}

func (*unpairCmd) Help() string {
	return "Their votes and grants go too. A stopped broker removes them at once; " +
		"a running one first asks the people who are paired. With nobody left, " +
		"pending questions go to whoever pairs next."
}

func (c *unpairCmd) Run(ctx context.Context, dir stateDir) error {
	running, err := brokerRuns(dir)
	if err != nil {
		return err
	}
	if running && c.Name != "" {
		return c.askPeople(ctx, dir)
	}
	var before, after approval.Team
	err = withStoppedBroker(dir, func(history *ledger.Ledger, recovered ledger.Recovered) error {
		before = recovered.Team
		change, err := c.change(before.People)
		after = before.Apply(change)
		if err != nil || len(before.People) == 0 && before.Invitation == after.Invitation {
			return err
		}
		records := []journal.Record{ledger.Changed(change)}
		for _, grant := range recovered.Grants {
			if grant.MadeBy == change.Leave {
				records = append(records, ledger.Revoked(grant.ID, change.At))
			}
		}
		return history.Append(records)
	})
	switch {
	case running && fault.Is(err, fault.BrokerUnavailable):
		return fmt.Errorf("%w, or name the person to remove", err)
	case err != nil:
		return err
	case len(before.People) == 0:
		fmt.Println("Nobody is paired.")
	case len(after.People) == 0:
		fmt.Println("Unpaired. To pair again, start proceed-mcp serve and run proceed-mcp pair.")
	default:
		c.reportRemoval()
	}
	return nil
}

// change also ends an unused pairing code.
func (c *unpairCmd) change(people approval.People) (approval.Change, error) {
	change := approval.Change{Invite: &approval.Invitation{}, Leave: c.Name, At: approval.At(time.Now())}
	switch {
	case c.Name == "" && len(people) > 1:
		return change, fault.New(fault.InvalidArgument, "several people are paired (%s); name the one to remove",
			strings.Join(people.Names(), ", "))
	case c.Name == "":
		change.Leave = people.First()
	case len(people.Accounts(c.Name)) == 0:
		return change, fault.New(fault.InvalidArgument,
			"nobody of that name is paired; proceed-mcp people lists those who are")
	}
	return change, nil
}

func (c *unpairCmd) askPeople(ctx context.Context, dir stateDir) error {
	if err := approval.ValidateNames(c.Name); err != nil {
		return err
	}
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	switch view, err := client.Unpair(ctx, c.Name, announceQuestion); {
	case err != nil && ctx.Err() != nil:
		warn("interrupted; the question stays open, and removes %s if it is approved", c.Name)
	case err != nil:
		return err
	// The question is cancelled if the person is removed in another way meanwhile.
	case view.Resolution == approval.Approved, view.Resolution == approval.Cancelled && c.isRemoved(ctx, dir):
		c.reportRemoval()
		return nil
	default:
		warn("%s stays, because the question was %s", c.Name, view.Resolution)
		explainEnding(&view)
	}
	return exitNotApproved
}

func (c *unpairCmd) isRemoved(ctx context.Context, dir stateDir) bool {
	people, err := readPeople(ctx, dir)
	return err == nil && len(people.Accounts(c.Name)) == 0
}

func (c *unpairCmd) reportRemoval() { fmt.Printf("Removed %s, with their votes and grants.\n", c.Name) }
