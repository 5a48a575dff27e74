package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

type askCmd struct {
	Action  string   `arg:"" help:"What is to be approved, in up to 1,000 characters."`
	Context string   `placeholder:"TEXT" help:"Why, in up to 1,000 characters."`
	Details *string  `placeholder:"FILE" help:"Show this text too, up to 1 MiB; - reads standard input."`
	Choice  []string `placeholder:"LABEL" sep:"none" help:"Offer this in place of Approve; give 2 to 8. A choice is printed, and exits 1."`
	Expires lifetime `placeholder:"D" default:"1h" help:"Give up after this long (default ${default})."`
	JSON    bool     `name:"json" help:"Print the whole request as JSON."`
	ownerFlag
}

func (c *askCmd) Run(ctx context.Context, dir stateDir) error {
	view, err := c.ask(ctx, dir)
	switch {
	case err != nil && ctx.Err() != nil:
		warn("interrupted; nothing is approved")
		return exitNotApproved
	case err != nil:
		return c.fail(err)
	case c.JSON:
		err = printJSONLine(view)
	case view.ResponseText == nil:
		_, err = fmt.Println(view.Resolution)
	case isTerminal(os.Stdout):
		_, err = fmt.Println(card.Escape(*view.ResponseText))
	default:
		_, err = fmt.Println(*view.ResponseText)
	}
	if err == nil && view.Resolution != approval.Approved {
		return exitNotApproved
	}
	return err
}

// errLongDetails is bad input, unlike a limit of the broker's, which passes with time.
var errLongDetails = fault.New(fault.LimitExceeded, "the details are larger than the 1 MiB that a question can show; split the action into smaller ones")

func (c *askCmd) fail(err error) error {
	if c.JSON {
		err = errors.Join(err, printJSONLine(fault.From(err, fault.BrokerUnavailable).Report()))
	}
	if errors.Is(err, errLongDetails) {
		warn("%v", err)
		return exitUsage
	}
	return err
}

func (c *askCmd) ask(ctx context.Context, dir stateDir) (approval.View, error) {
	client, err := c.client(dir)
	if err != nil {
		return approval.View{}, err
	}
	defer client.Close()
	prompt := link.Prompt{Question: approval.Question{
		Origin: approval.FromAsk, Action: c.Action, Context: c.Context, Choices: c.Choice,
		LifetimeMillis: time.Duration(c.Expires).Milliseconds(),
	}}
	if c.Details != nil {
		// A read cannot be cancelled, and a pipe may never close.
		read := make(chan error, 1)
		go func() { read <- readDetails(*c.Details, &prompt.Question) }()
		select {
		case err = <-read:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return approval.View{}, err
		}
	}
	var told string
	prompt.Progress = func(note string) {
		if note != told {
			told = note
			warn("%s", note)
		}
	}
	return client.Ask(ctx, prompt)
}

func readDetails(path string, question *approval.Question) (err error) {
	source, name := os.Stdin, "standard input"
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return fault.New(fault.InvalidArgument, "cannot read the details: %v; --details takes a file, or - for standard input", err)
		}
		defer source.Close()
		name = path
	}
	// UTF-16 takes up to twice the bytes, and two for its mark.
	const mostSaved = 2*approval.MaxDetailsBytes + 2
	text, err := io.ReadAll(io.LimitReader(source, mostSaved+1))
	if len(text) > mostSaved {
		return errLongDetails
	}
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot show %s: %v", name, err)
	}
	question.Details = string(text)
	// Where every line ends in CRLF, that is how the file was saved. A mix may be the very change in question.
	if strings.Count(question.Details, "\r\n") == strings.Count(question.Details, "\n") {
		question.Details = strings.ReplaceAll(question.Details, "\r\n", "\n")
	}
	if len(question.Details) > approval.MaxDetailsBytes {
		return errLongDetails
	}
	switch filepath.Ext(path) {
	case ".diff", ".patch":
		question.Format = approval.Diff
	case ".json":
		question.Format = approval.JSON
	}
	return nil
}

// printJSONLine takes text that is not UTF-8, as a path in a message may be.
func printJSONLine(value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(os.Stdout, jsontext.AllowInvalidUTF8(true)), value)
}
