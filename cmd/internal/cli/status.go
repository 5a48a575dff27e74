package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"os"

	"proceed-mcp/cmd/internal/history"
	"proceed-mcp/state/approval"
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
	each := func(visit func(*approval.View) error) error { return client.History(ctx, visit) }
	if c.Request != nil {
		// Fetched first, so that an unknown id prints nothing but its error.
		only, err := client.Show(ctx, *c.Request)
		if err != nil {
			return err
		}
		each = func(visit func(*approval.View) error) error { return visit(only) }
	}

	// A failed write sticks to the buffer, so Flush reports it.
	output := bufio.NewWriterSize(os.Stdout, 64<<10)
	if c.JSON {
		err = writeStatusJSON(output, health, each)
	} else {
		err = c.writeText(ctx, client, newStatusText(output, dir, health), each)
	}
	return cmp.Or(err, output.Flush())
}

// viewSource visits the requests that were chosen.
type viewSource func(visit func(*approval.View) error) error

func (c *statusCmd) writeText(ctx context.Context, client *link.Client, text *statusText, each viewSource) error {
	if c.Request != nil {
		return each(text.full)
	}
	text.health()
	if c.All {
		text.heading("All requests")
		return each(text.brief)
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

// writeStatusJSON streams, one request a line. An error leaves the JSON unclosed, so it cannot pass for whole.
func writeStatusJSON(output *bufio.Writer, health *link.Health, each viewSource) error {
	var line bytes.Buffer
	write := func(before string, value any) error {
		line.WriteString(before)
		err := history.WriteVisibleJSON(&line, value)
		if err == nil {
			_, err = line.WriteTo(output)
		}
		return err
	}
	if err := write(`{"schema_version":1,"broker":`, health); err != nil {
		return err
	}
	_, _ = output.WriteString(`,"requests":[`)
	separator := "\n"
	err := each(func(view *approval.View) error {
		view.Whereabouts = nil
		err := write(separator, view)
		separator = ",\n"
		return err
	})
	if err == nil {
		_, err = output.WriteString("\n]}\n")
	}
	return err
}
