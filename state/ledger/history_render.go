package ledger

import (
	"bytes"
	"context"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"proceed-mcp/state/approval"
)

const (
	// A group is the questions that were asked within this many bytes of the journal, which bounds its output.
	groupBytes = 256 << 10
	// maxRenderers bounds the memory that groups of the largest questions take together.
	maxRenderers = 4
)

// Render calls render for each question, and copies what it wrote to output, oldest first.
// Several calls of render run at once, since parsing the records is most of the work.
func (h *History) Render(
	ctx context.Context, output io.Writer, render func(*bytes.Buffer, *approval.Request) error,
) error {
	renderers, ctx := errgroup.WithContext(ctx)
	renderers.SetLimit(min(2*runtime.GOMAXPROCS(0), maxRenderers))
	buffers := make(chan *bytes.Buffer, maxRenderers)
	for range maxRenderers {
		buffers <- &bytes.Buffer{}
	}
	// Each group waits until the one before it is written.
	previousWritten := make(chan struct{})
	close(previousWritten)
	for rest := h.index.questions; len(rest) > 0; {
		if ctx.Err() != nil {
			renderers.Go(ctx.Err)
			break
		}
		group, mayWrite, written := h.firstGroup(rest), previousWritten, make(chan struct{})
		rest, previousWritten = rest[len(group):], written
		renderers.Go(func() error {
			text := <-buffers
			defer func() { buffers <- text }()
			if err := h.renderGroup(group, text, render); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-mayWrite:
			}
			_, err := text.WriteTo(output)
			if err == nil {
				close(written)
			}
			return err
		})
	}
	return renderers.Wait()
}

func (h *History) firstGroup(questions []row) []row {
	end, n := h.index.at(questions[0]).origin.offset()+groupBytes, 1
	for n < len(questions) && h.index.at(questions[n]).origin.offset() < end {
		n++
	}
	return questions[:n]
}

func (h *History) renderGroup(
	group []row, text *bytes.Buffer, render func(*bytes.Buffer, *approval.Request) error,
) error {
	text.Reset()
	file := h.file.Buffered()
	for _, r := range group {
		request, _, err := load(file, *h.index.at(r))
		if err != nil {
			return err
		}
		if err := render(text, request); err != nil {
			return err
		}
	}
	return nil
}
