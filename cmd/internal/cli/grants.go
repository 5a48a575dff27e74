package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
)

type grantsCmd struct {
	List   grantsListCmd   `cmd:"" default:"1" help:"List what each grant covers, who made it and how often it was used."`
	Revoke grantsRevokeCmd `cmd:"" help:"End one grant, or all."`
}

type grantsListCmd struct{}

func (*grantsListCmd) Run(ctx context.Context, dir stateDir) error {
	grants, people, err := readGrants(ctx, dir)
	if err != nil {
		return err
	}
	if len(grants) == 0 {
		fmt.Println("No grants are active.")
	}
	output, now := bufio.NewWriter(os.Stdout), approval.At(time.Now())
	for i := range grants {
		grant := &grants[i]
		_, _ = fmt.Fprintf(output, "%s  %s\n  | %s\n  | %s\n", grant.ID, card.GrantTerms(grant, people, now),
			card.Line(policy.Describe(grant.Scopes), math.MaxInt), card.Line(card.GrantPlace(grant), math.MaxInt))
	}
	return output.Flush()
}

// readGrants works with the broker up or down.
func readGrants(ctx context.Context, dir stateDir) ([]approval.Grant, approval.People, error) {
	client, err := runningBroker(dir)
	if err != nil {
		return nil, nil, err
	}
	if client == nil {
		stored, err := ledger.Verify(journal.OSFolder(dir))
		if err != nil {
			return nil, nil, err
		}
		grants, err := stillHolding(dir, stored.Grants, stored.Team.People)
		return grants, stored.Team.People, err
	}
	defer client.Close()
	health, err := client.Health(ctx)
	if err != nil {
		return nil, nil, err
	}
	grants, err := client.Grants(ctx)
	return grants, health.People, err
}

// stillHolding drops the stored grants that a broker would end as it starts.
func stillHolding(dir stateDir, stored []approval.Grant, people approval.People) ([]approval.Grant, error) {
	owners, err := (&home.Home{Dir: string(dir)}).Listed()
	now := approval.At(time.Now())
	return slices.DeleteFunc(stored, func(grant approval.Grant) bool {
		owns := func(owner home.Owner) bool {
			return owner.Identity() == grant.Owner || owner.Damage != nil && owner.ID == grant.Owner.ID
		}
		return !grant.Holds(people, now) || !slices.ContainsFunc(owners, owns)
	}), err
}

// grantID is the id of the request on which a grant was made.
type grantID approval.ID

func (id *grantID) UnmarshalText(text []byte) error {
	if (*approval.ID)(id).UnmarshalText(text) != nil {
		return errors.New("that is no grant's id; give the whole of one that proceed-mcp grants lists")
	}
	return nil
}

type grantsRevokeCmd struct {
	ID  *grantID `arg:"" optional:"" help:"The grant, as grants lists it."`
	All bool     `help:"End every grant."`
}

func (c *grantsRevokeCmd) Run(ctx context.Context, dir stateDir) error {
	if c.All == (c.ID != nil) {
		return fault.New(fault.InvalidArgument, "give a grant's id or --all; proceed-mcp grants lists the ids")
	}
	count, err := c.revoke(ctx, dir)
	switch {
	case err != nil:
		return err
	case count == 0 && !c.All:
		return fault.New(fault.NotFound,
			"there is no grant %s, or it has ended; proceed-mcp grants lists those that hold", approval.ID(*c.ID))
	}
	fmt.Printf("Revoked %s.\n", card.Count(count, "grant"))
	return nil
}

func (c *grantsRevokeCmd) revoke(ctx context.Context, dir stateDir) (int, error) {
	client, err := runningBroker(dir)
	if err != nil {
		return 0, err
	}
	if client != nil {
		defer client.Close()
		return client.Revoke(ctx, (*approval.ID)(c.ID))
	}
	var records []journal.Record
	count, isOther := 0, func(grant approval.Grant) bool { return !c.All && grant.ID != approval.ID(*c.ID) }
	err = withStoppedBroker(dir, func(history *ledger.Ledger, recovered ledger.Recovered) error {
		holding, err := stillHolding(dir, slices.Clone(recovered.Grants), recovered.Team.People)
		if err != nil {
			return err
		}
		count = len(slices.DeleteFunc(holding, isOther))
		// A lapsed grant is not counted, but is revoked too: a clock that is set right could bring it back.
		for _, grant := range slices.DeleteFunc(recovered.Grants, isOther) {
			records = append(records, ledger.Revoked(grant.ID, approval.At(time.Now())))
		}
		return history.Append(records)
	})
	return count, err
}
