package connect

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"proceed-mcp/wire/hook"
)

type jsonEdit func(root node) error

var errRemote = errors.New("it already has a remote server named " + hook.ServerName)

// jsonFile is a file of JSON, perhaps with comments and trailing commas.
func jsonFile(path string, edits ...jsonEdit) File {
	return File{Path: path, merge: func(text []byte, newline string) ([]byte, error) {
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}" + newline)
		}
		// The parser wants a line break after a closing comment.
		document, err := hujson.Parse(append(bytes.Clone(text), '\n'))
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
		root := rootOf(&document, newline)
		if document.Value.Kind() != '{' {
			return nil, errors.New("it is not a JSON object")
		}
		// Clients disagree on which of two equal keys counts.
		plain := root.plain()
		if bad, ok := errors.AsType[*jsontext.SyntacticError](plain.Format(jsontext.AllowInvalidUTF8(true))); ok {
			return nil, fmt.Errorf("%w at %s", bad.Err, bad.JSONPointer)
		}
		for _, edit := range edits {
			if err := edit(root); err != nil {
				return nil, err
			}
		}
		return bytes.TrimSuffix(document.Pack(), []byte("\n")), nil
	}}
}

// server sets our entry in the object at path.
func server(entry []setting, path ...string) jsonEdit {
	return func(root node) error {
		ours, err := root.descend(append(path, hook.ServerName)...)
		if err != nil {
			return err
		}
		if ours.text("url") != "" || ours.text("httpUrl") != "" {
			return errRemote
		}
		return ours.apply(entry...)
	}
}
