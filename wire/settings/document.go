// Package settings edits other programs' JSON and TOML files in place: comments, order and layout stay as they are.
//
// Parse or Read gives a Table, which is the same for both formats. Change it, and Pack gives the new text.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// Document is a JSON or TOML file. Edits leave the rest of its text as it is.
type Document interface {
	Root() Table
	pack() ([]byte, error)
	// canonical is the same for documents that hold the same values, however they are laid out.
	canonical() []byte
	Comments() []string
}

// Format parses UTF-8 text. newline ends the lines that edits add. It is JSON or TOML.
type Format func(text []byte, newline string) (Document, error)

// Parse reads the bytes of a file, in any encoding that Decode knows.
func Parse(saved []byte, format Format) (Document, error) {
	text, err := Decode(saved)
	if err != nil {
		return nil, err
	}
	return format(text, Newline(text))
}

// Read takes a missing file for an empty one. With an error the table is empty too.
func Read(path string, format Format) (Table, error) {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return JSONNode{}, nil
	}
	var parsed Document
	if err == nil {
		parsed, err = Parse(saved, format)
	}
	if err != nil {
		return JSONNode{}, err
	}
	return parsed.Root(), nil
}

// Pack parses its own result, so that a wrong edit never breaks the person's file.
func Pack(edited Document, format Format) ([]byte, error) {
	text, err := edited.pack()
	if err != nil {
		return nil, err
	}
	if _, err := format(text, "\n"); err != nil {
		return nil, fmt.Errorf("the result would not be valid (%w)", err)
	}
	return text, nil
}

// Same reports whether two documents hold the same values and comments, whatever their layout.
func Same(a, b Document) bool {
	comments := func(d Document) []string { return slices.Sorted(slices.Values(d.Comments())) }
	return bytes.Equal(a.canonical(), b.canonical()) && slices.Equal(comments(a), comments(b))
}
