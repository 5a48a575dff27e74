package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	// maxTextBytes is twice what a card shows, since an edit's old and new texts may share most lines.
	// The rest is for names and paths.
	maxTextBytes = 2*approval.MaxDetailsBytes + 64<<10
	// padding may surround an event. On Windows each program that passes it on may add a byte order mark.
	padding = " \t\r\n\uFEFF"
)

// errMalformed stands in for the parser's own message, which quotes the input and so may hold a secret.
var errMalformed = errors.New("it is not one well-formed JSON event")

// Read fills in as much as it can even with an error, since the kind of event decides the form of the denial.
func (e *Event) Read(host Host, in io.Reader) error {
	raw, readErr := readValue(in)
	var splitErr error
	e.source, e.Unattended = in, func() bool { return false }
	e.Process, e.LastWords = func() int { return 0 }, func() string { return "" }
	e.members, splitErr = splitFields(raw)
	host.Identify(e)
	if e.Kind == ForeignEvent {
		return nil
	}
	if splitErr != nil && !fault.Is(splitErr, fault.LimitExceeded) {
		splitErr = errMalformed
	}
	if err := cmp.Or(readErr, splitErr, e.problem, e.check()); err != nil {
		return fmt.Errorf("cannot read the event from %s: %w", host.Name(), err)
	}
	return nil
}

// readValue stops at the end of the event, since a host may leave the input open. With an error it returns what it has.
func readValue(in io.Reader) (jsontext.Value, error) {
	text := bufio.NewReader(textfile.NewReader(in))
	for {
		next, _, err := text.ReadRune()
		if err != nil || !strings.ContainsRune(padding, next) {
			_ = text.UnreadRune() // After an error there is nothing to put back.
			break
		}
	}
	limited := &io.LimitedReader{R: text, N: jsonrpc.MaxBytes}
	decoder := jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	raw, err := decoder.ReadValue()
	switch {
	case err != nil && limited.N == 0:
		return decoder.UnreadBuffer(), jsonrpc.ErrTooLarge()
	case err != nil:
		return decoder.UnreadBuffer(), errMalformed
	case !utf8.Valid(raw):
		return raw, errors.New("it is not UTF-8 text")
	case len(bytes.TrimLeft(decoder.UnreadBuffer(), padding)) > 0:
		return raw, errMalformed
	}
	return fixSurrogates(raw), nil
}

// fixSurrogates replaces half of an emoji, which a host leaves when it cuts a text.
// The host does the same when it runs the tool.
func fixSurrogates(raw jsontext.Value) jsontext.Value {
	if bytes.Contains(raw, []byte(`\ud`)) || bytes.Contains(raw, []byte(`\uD`)) {
		raw = raw.Clone()
		_ = raw.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // It has been parsed.
	}
	return raw
}

func (e *Event) check() error {
	switch {
	case e.Kind == UnknownEvent:
		return fmt.Errorf("%q is not an event that the hook answers", Cut(e.Name, 40))
	case !e.IsToolCall():
		return nil
	case e.Tool == "" || len(e.Input) == 0:
		return errors.New("it lacks the tool's name or input")
	}
	e.Oversized = !mayFit(e.Input)
	if !e.Oversized && !e.Input.IsValid() {
		return errMalformed
	}
	return nil
}

// IsToolCall reports whether the event wants a verdict.
func (e *Event) IsToolCall() bool {
	return e.Kind == BeforeTool || e.Kind == AtPrompt || e.Kind == CallDenied
}

// UnwrapInput opens an input that came as JSON inside a string.
func (e *Event) UnwrapInput() {
	if len(e.Input) > approval.MaxDetailsJSONBytes {
		return
	}
	text, _ := jsonrpc.Text(e.Input)
	inner := jsontext.Value(text)
	if err := jsonrpc.Each(inner, func(string, jsontext.Value) {}); fault.Is(err, fault.LimitExceeded) {
		e.Fail(err)
	} else if err == nil {
		e.Input = fixSurrogates(inner)
	}
}

// mayFit is false for a value that no question could show.
// It is checked first, since taking a huge value apart is costly.
func mayFit(value jsontext.Value) bool {
	switch {
	case len(value) <= maxTextBytes/2:
		return true
	case len(value) > approval.MaxDetailsJSONBytes:
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	for size := 0; size <= maxTextBytes; {
		token, err := tokens.ReadToken()
		if err != nil {
			return true
		}
		size += len(token.String()) + 1
	}
	return false
}
