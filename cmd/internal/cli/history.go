package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"time"

	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

type historyCmd struct {
	List historyListCmd `cmd:"" default:"withargs" help:"List the latest requests, or all that match. This is the default."`
	Show historyShowCmd `cmd:"" help:"Show one request in full."`
}

func (*historyCmd) Help() string {
	return "It works with the broker up or down, and masks secrets in every form. " +
		"Alone it shows the latest requests. " +
		"With --all, --json, --csv, --html or a filter (--since D, --until D, --owner O, --person P, --resolution R, " +
		"--grep TEXT) it gives every one that matches, oldest first. " +
		"See proceed-mcp history list --help."
}

type historyListCmd struct {
	history.Filter
	All  bool `help:"List every request."`
	JSON bool `xor:"form" help:"Export every request that matches as JSON."`
	CSV  bool `xor:"form" help:"Export every request that matches as CSV, for a spreadsheet."`
	HTML bool `xor:"form" help:"Write one page that sums up every request that matches, and needs nothing else."`
}

func (c *historyListCmd) Run(ctx context.Context, dir stateDir) error {
	search, err := c.Search(string(dir), time.Now())
	if err != nil {
		return err
	}
	listing := history.Listing{Search: search, All: c.All}
	switch {
	case c.JSON:
		listing.Format = history.JSON
	case c.CSV:
		listing.Format = history.CSV
	case c.HTML:
		listing.Format = history.HTML
	}
	// The index is most of the heap and has no pointers, so collecting early costs little and saves half its size.
	debug.SetGCPercent(30)
	return withDurableJournal(ctx, dir, func(file *journal.Reader) error { return listing.Write(ctx, file, os.Stdout) })
}

type historyShowCmd struct {
	ID   approval.ID `arg:"" name:"request_id" help:"The request, as history lists it."`
	JSON bool        `help:"Print it as JSON."`
}

func (c *historyShowCmd) Run(ctx context.Context, dir stateDir) error {
	var output io.Writer = screen{}
	if c.JSON {
		output = os.Stdout
	}
	return withDurableJournal(ctx, dir, func(file *journal.Reader) error {
		return history.Show(ctx, file, c.ID, c.JSON, output)
	})
}

// withDurableJournal calls read with the part of the journal that is known to be on disk.
func withDurableJournal(ctx context.Context, dir stateDir, read func(*journal.Reader) error) error {
	flushJournal(ctx, dir)
	file, err := journal.OpenReader(journal.OSFolder(dir))
	// The broker is looked for after the file is opened, so all that the reader holds is from this
	// broker or from one that has ended.
	running, folderErr := brokerRuns(dir)
	if err != nil {
		return cmp.Or(folderErr, err)
	}
	defer file.Close()
	if folderErr != nil {
		return folderErr
	}
	const sealTimeout = 5 * time.Second
	bounded, cancel := context.WithTimeout(ctx, sealTimeout)
	defer cancel()
	withheld, err := file.KeepDurable(bounded, running)
	if err == nil {
		err = cmp.Or(ctx.Err(), read(file))
	}
	switch {
	case errors.Is(err, context.Canceled):
		return fault.New(fault.BrokerUnavailable, "history was interrupted, so what it printed is not complete")
	case err == nil && withheld:
		warn("the broker's last write is left out, because it is not known to be on disk; " +
			"start or restart the broker, and run this again")
	}
	return err
}

// flushJournal has a running broker write what it still holds back, such as that a caller has just received an outcome.
// Any call of the control credential does that. Without an answer, the history is at most a moment behind.
func flushJournal(ctx context.Context, dir stateDir) {
	client, err := controlClient(dir)
	if err != nil {
		return
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = client.Health(ctx)
}
