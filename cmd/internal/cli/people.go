package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
)

// approverNames is the value of --approvers.
type approverNames []string

// distinct refuses an empty list, as from a variable that is not set, which would hand the question to somebody else.
func (names approverNames) distinct() (distinct []string, _ error) {
	if names != nil && len(names) == 0 {
		return nil, fault.New(fault.InvalidArgument, "--approvers is empty; name people, or leave it out")
	}
	seen := map[string]bool{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !seen[name] {
			distinct, seen[name] = append(distinct, name), true
		}
	}
	return distinct, nil
}

type peopleCmd struct{}

func (*peopleCmd) Run(ctx context.Context, dir stateDir) error {
	people, err := readPeople(ctx, dir)
	if err != nil {
		return err
	}
	if len(people) == 0 {
		fmt.Println("Nobody is paired.")
	}
	const nameWidth = 128
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, person := range people {
		for _, account := range person.Accounts {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", person.Name, account.Channel,
				card.Line(account.ID, nameWidth), card.Line(account.Name, nameWidth))
		}
	}
	return table.Flush()
}

// readPeople works with the broker up or down.
func readPeople(ctx context.Context, dir stateDir) (approval.People, error) {
	client, err := runningBroker(dir)
	if err != nil {
		return nil, err
	}
	if client == nil {
		stored, err := ledger.Verify(journal.OSFolder(dir))
		return stored.Team.People, err
	}
	defer client.Close()
	health, err := client.Health(ctx)
	if err != nil {
		return nil, err
	}
	return health.People, nil
}
