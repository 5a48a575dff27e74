// Package history prints what was asked and who decided it, as text, JSON, CSV or a page. Every format masks secrets.
package history

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
)

// Latest is how many requests a plain listing shows.
const Latest = 20

// Format is how a listing is printed.
type Format int

// The formats.
const (
	Text Format = iota
	JSON
	CSV
	HTML
)

// Listing is one run of the list command. Text with no filter and without All has only the latest requests.
type Listing struct {
	Search *Search
	Format Format
	All    bool
}

// printer writes one Format.
type printer interface {
	// begin writes what precedes the entries, and returns where they go.
	begin(output *bufio.Writer) io.Writer
	// entry is called from several goroutines.
	entry(text *bytes.Buffer, entry *Entry) error
	end(output *bufio.Writer, changes Changes) error
}

// Write prints the requests that match, oldest first.
func (l Listing) Write(ctx context.Context, file *journal.Reader, to io.Writer) error {
	history, err := l.read(ctx, file)
	if err != nil {
		return err
	}
	changes, err := history.Changes()
	if err != nil {
		return err
	}
	if err := l.Search.findPerson(history, changes); err != nil {
		return err
	}
	// A failed write sticks to the buffer, so Flush reports it. After an error nothing is flushed or closed.
	printer, output := l.printer(history), bufio.NewWriterSize(to, 64<<10)
	err = history.Render(ctx, printer.begin(output), func(text *bytes.Buffer, request *approval.Request) error {
		entry := l.Search.match(request)
		if entry == nil {
			return nil
		}
		if err := entry.addGrantEnd(history); err != nil {
			return err
		}
		return printer.entry(text, entry)
	})
	if err := cmp.Or(err, l.Search.checkOwner(changes)); err != nil {
		return err
	}
	return cmp.Or(printer.end(output, l.Search.matchChanges(changes)), output.Flush())
}

func (l Listing) filtered() bool { return l.Search.Filter != Filter{} }

func (l Listing) read(ctx context.Context, file *journal.Reader) (*ledger.History, error) {
	if l.All || l.Format != Text || l.filtered() {
		return ledger.ReadHistory(ctx, file)
	}
	return ledger.ReadLatest(ctx, file, Latest)
}

func (l Listing) printer(history *ledger.History) printer {
	switch l.Format {
	case JSON:
		return jsonPrinter{}
	case CSV:
		return csvPrinter{}
	case HTML:
		return newHTMLPrinter(approval.At(time.Now()))
	default:
		return &textPrinter{now: approval.At(time.Now()), earlier: history.Earlier, filtered: l.filtered()}
	}
}
