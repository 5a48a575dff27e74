package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/card"
)

type pruneCmd struct {
	OlderThan age `required:"" help:"Remove requests that finished longer ago than this, such as 90d or 12h." placeholder:"D"`
}

func (*pruneCmd) Help() string {
	return "Stop the broker first. Pending requests, the people and active grants stay. " +
		"Secrets in delivered replies are masked. The journal is replaced in one step, " +
		"so an interruption loses nothing."
}

func (c *pruneCmd) Run(ctx context.Context, dir stateDir) error {
	now := approval.At(time.Now())
	cutoff := now.Add(-time.Duration(c.OlderThan))
	var pruned ledger.Pruned
	err := withStoppedBroker(dir, func(history *ledger.Ledger, _ ledger.Recovered) (err error) {
		meter := percentMeter{on: isTerminal(os.Stderr)}
		defer meter.erase()
		pruned, err = history.Prune(ctx, cutoff, now, meter.show)
		return err
	})
	if errors.Is(err, context.Canceled) {
		return fault.New(fault.BrokerUnavailable, "prune was interrupted and removed nothing; run it again")
	}
	if err != nil {
		return err
	}
	fmt.Printf("Removed %s that finished before %s, and kept %d.\n",
		card.Count(pruned.Removed, "request"), cutoff, pruned.Kept)
	if pruned.Lapsed > 0 {
		fmt.Printf("Removed %s.\n", card.Count(pruned.Lapsed, "lapsed handle"))
	}
	return nil
}

// percentMeter keeps one line of a terminal up to date.
type percentMeter struct {
	on    bool
	shown int64
}

const meterFormat = "\rproceed-mcp: pruning, %2d%%"

func (m *percentMeter) show(done, total int64) {
	if percent := 100 * done / total; m.on && percent > m.shown {
		m.shown = percent
		fmt.Fprintf(&diagnostics, meterFormat, percent)
	}
}

func (m *percentMeter) erase() {
	if m.shown > 0 {
		fmt.Fprintf(&diagnostics, "\r%*s\r", len(meterFormat), "")
	}
}
