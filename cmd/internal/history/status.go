package history

import (
	"bufio"
	"bytes"
	"io"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// WriteStatus prints what status --json does. writeViews passes on what WriteView gave for each request.
// An error leaves the JSON unclosed, so it cannot pass for whole.
func WriteStatus(output *bufio.Writer, health *link.Health, writeViews func(io.Writer) error) error {
	head := bytes.NewBufferString(`{"schema_version":1,"broker":`)
	if err := WriteVisibleJSON(head, health); err != nil {
		return err
	}
	_, _ = output.WriteString(head.String() + `,"requests":[`)
	if err := writeViews(&withoutFirstComma{output: output}); err != nil {
		return err
	}
	_, err := output.WriteString("\n]}\n")
	return err
}

// WriteView appends one request to text, on a line of its own.
func WriteView(text *bytes.Buffer, view *approval.View) error {
	view.Whereabouts = nil
	text.WriteString(",\n")
	return WriteVisibleJSON(text, view)
}
