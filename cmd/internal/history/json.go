package history

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
)

// jsonPrinter has one request a line. An error leaves it unclosed, so it cannot pass for whole.
type jsonPrinter struct{}

func (jsonPrinter) begin(output *bufio.Writer) io.Writer {
	_, _ = output.WriteString(`{"schema_version":1,"requests":[`)
	return &withoutFirstComma{output: output}
}

func (jsonPrinter) entry(text *bytes.Buffer, entry *Entry) error {
	text.WriteString(",\n")
	return WriteVisibleJSON(text, entry)
}

func (jsonPrinter) end(output *bufio.Writer, changes Changes) error {
	text := bytes.NewBufferString("\n],\"team_changes\":")
	if err := WriteVisibleJSON(text, changes.Team); err != nil {
		return err
	}
	if len(changes.Events) > 0 {
		text.WriteString(`,"events":`)
		if err := WriteVisibleJSON(text, changes.Events); err != nil {
			return err
		}
	}
	_, err := output.Write(append(text.Bytes(), "}\n"...))
	return err
}

// withoutFirstComma exists because no entry knows, as it is written, whether it will be the first.
type withoutFirstComma struct {
	output  io.Writer
	dropped bool
}

func (w *withoutFirstComma) Write(text []byte) (int, error) {
	if w.dropped || len(text) == 0 {
		return w.output.Write(text)
	}
	w.dropped = true
	n, err := w.output.Write(text[1:])
	return n + 1, err
}

// WriteVisibleJSON appends a value to text.
// It also escapes the controls and invisible characters that JSON allows, which a terminal would obey.
func WriteVisibleJSON(text *bytes.Buffer, value any) error {
	start := text.Len()
	if err := json.MarshalWrite(text, value); err != nil {
		return err
	}
	plain := slices.IndexFunc(text.Bytes()[start:], func(c byte) bool { return c > '~' })
	if plain < 0 {
		return nil
	}
	rest := string(text.Bytes()[start+plain:])
	text.Truncate(start + plain)
	for _, r := range rest {
		if unicode.IsPrint(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(text, `\u%04x`, unit)
		}
	}
	return nil
}
