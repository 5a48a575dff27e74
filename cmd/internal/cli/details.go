package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/blocking"
)

// errLongDetails exits as bad input.
// The broker's limits have the same code, but exit as unavailable, since they pass with time.
var errLongDetails = fault.New(fault.LimitExceeded,
	"the details are larger than the 1 MiB that a question can show; split the action into smaller ones")

// readDetailsFlag puts the file that --details names, if it names one, into a question.
func readDetailsFlag(ctx context.Context, path *string, question *approval.Question) error {
	if path == nil {
		return nil
	}
	details, err := blocking.Call(ctx, func() (string, error) { return readShownText("details", *path) })
	question.Details = details
	switch filepath.Ext(*path) {
	case ".diff", ".patch":
		question.Format = approval.Diff
	case ".json":
		question.Format = approval.JSON
	}
	return err
}

func readShownText(flag, path string) (details string, err error) {
	source, name := os.Stdin, "standard input"
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return "", fault.New(fault.InvalidArgument,
				"cannot read the %s: %v; --%[1]s takes a file, or - for standard input", flag, err)
		}
		defer source.Close()
		name = path
	}
	// UTF-16 takes up to twice the bytes, and two for its mark.
	const mostSaved = 2*approval.MaxDetailsBytes + 2
	text, err := io.ReadAll(io.LimitReader(source, mostSaved+1))
	if len(text) > mostSaved {
		return "", errLongDetails
	}
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "cannot show %s: %v", name, err)
	}
	details = string(text)
	// Where every line ends in CRLF, that is how the file was saved. A mix may be the very change in question.
	if strings.Count(details, "\r\n") == strings.Count(details, "\n") {
		details = strings.ReplaceAll(details, "\r\n", "\n")
	}
	if len(details) > approval.MaxDetailsBytes {
		return "", errLongDetails
	}
	return details, nil
}
