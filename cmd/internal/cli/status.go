package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"os"

	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

type statusCmd struct {
	Request *approval.ID `help:"Show only this request, in full." placeholder:"ID"`
	All     bool         `help:"List every request, oldest first."`
	JSON    bool         `help:"Print the broker's health and the whole history as JSON."`
}

func (c *statusCmd) Run(ctx context.Context, dir stateDir) error {
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	health, err := client.Health(ctx)
	if err != nil {
		return err
	}
	var only *approval.View
	if c.Request != nil {
		// Fetched first, so that an unknown id prints nothing but its error.
		if only, err = client.Show(ctx, *c.Request); err != nil {
			return err
		}
	}

	// A failed write sticks to the buffer, so Flush reports it.
	output := bufio.NewWriterSize(os.Stdout, 64<<10)
	switch {
	case c.JSON && only != nil:
		err = writeOneJSON(output, health, only)
	case c.JSON:
		err = writeAllJSON(ctx, output, dir, client, health)
	case only != nil:
		newStatusText(output, dir, health).full(only)
	default:
		err = c.writeText(ctx, client, newStatusText(output, dir, health))
	}
	return cmp.Or(err, output.Flush())
}

func (c *statusCmd) writeText(ctx context.Context, client *link.Client, text *statusText) error {
	text.health()
	if c.All {
		text.heading("All requests")
		return client.History(ctx, text.brief)
	}
	overview, err := client.Overview(ctx)
	if err != nil {
		return err
	}
	if len(overview.Pending) == 0 {
		text.heading("Nothing is pending.")
	} else {
		text.heading("Pending")
	}
	if err := client.Inspect(ctx, overview.Pending, text.brief); err != nil || len(overview.Latest) == 0 {
		return err
	}
	text.heading("Latest")
	return client.Inspect(ctx, overview.Latest, text.brief)
}

// writeAllJSON reads the requests from the journal itself, which is several times as fast as having
// the broker send them.
func writeAllJSON(
	ctx context.Context, output *bufio.Writer, dir stateDir, client *link.Client, health *link.Health,
) error {
	file, err := journal.OpenReader(journal.OSFolder(dir))
	if err != nil {
		return err
	}
	defer file.Close()
	// The broker answers only once its writes so far are on disk, and those are all that the reader holds.
	if _, err := client.Health(ctx); err != nil {
		return err
	}
	all, err := ledger.ReadHistory(ctx, file)
	if err != nil {
		return err
	}
	return history.WriteStatus(output, health, func(requests io.Writer) error {
		return all.Render(ctx, requests, func(text *bytes.Buffer, request *approval.Request) error {
			write := func(view *approval.View) error { return history.WriteView(text, view) }
			if request.Pending() { // only the broker knows how its chats fare
				return client.Inspect(ctx, []approval.ID{request.ID}, write)
			}
			return write(new(request.MaskedView(&approval.Audience{})))
		})
	})
}

func writeOneJSON(output *bufio.Writer, health *link.Health, view *approval.View) error {
	return history.WriteStatus(output, health, func(requests io.Writer) error {
		var text bytes.Buffer
		if err := history.WriteView(&text, view); err != nil {
			return err
		}
		_, err := text.WriteTo(requests)
		return err
	})
}
