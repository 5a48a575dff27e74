package cli

import (
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"proceed-mcp/wire/card"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// screen is stdout for questions, which it fits to the window.
type screen struct{}

func (screen) Write(text []byte) (int, error) {
	fitted := string(text)
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && columns > 0 {
		fitted = card.Wrap(fitted, columns)
	}
	if _, err := os.Stdout.WriteString(fitted); err != nil {
		return 0, err
	}
	return len(text), nil
}

// printJSONLine takes text that is not UTF-8, as a path in a message may be.
func printJSONLine(value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(os.Stdout, jsontext.AllowInvalidUTF8(true)), value)
}
