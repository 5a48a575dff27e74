package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonDocument is JSON, perhaps with comments and trailing commas.
type jsonDocument struct {
	top hujson.Value
	// step is one level of indentation.
	step, newline string
	// places finds a key of an object without a search. An object is added when it is first read.
	places map[*hujson.Object]map[string]int
	// err is from parsing an inner level.
	err error
}

func JSON(text []byte, newline string) (Document, error) {
	for _, comment := range jsonComments(text) {
		// It would swallow the lines after it.
		if strings.HasPrefix(comment, "//") && strings.Contains(comment, "\r") {
			return nil, errors.New("a line ends in a carriage return alone; save it with LF or CRLF line endings")
		}
	}
	if len(bytes.TrimSpace(StandardJSON(text))) == 0 {
		text = bytes.TrimRight(text, " \t\r\n")
		if len(text) > 0 {
			text = slices.Concat(text, []byte(newline))
		}
		text = slices.Concat(text, []byte("{}"+newline))
	}
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	d := &jsonDocument{step: "  ", newline: newline, places: map[*hujson.Object]map[string]int{}}
	if d.top, d.err = parseLevel(text); d.err != nil {
		return nil, d.err
	}
	root := d.open(&d.top, "")
	if root.object == nil {
		return nil, errors.New("it is not a JSON object")
	}
	if members := root.object.Members; len(members) > 0 {
		if step := root.indentOf(&members[0].Name); step != "" {
			d.step = step
		}
	}
	return d, nil
}

// checkJSON also refuses a key that an object has twice, since clients disagree on which one counts.
func checkJSON(text []byte) error {
	standard := StandardJSON(text)
	// A client that cuts a string short may leave half of a surrogate pair in it.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(standard), jsontext.AllowInvalidUTF8(true))
	_, err := decoder.ReadValue()
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return errorAt(text, int(bad.ByteOffset), fmt.Sprintf("%v %q", bad.Err, bad.JSONPointer.LastToken()))
		}
		return errorAt(text, int(bad.ByteOffset), bad.Err.Error())
	}
	if rest := bytes.TrimLeft(standard[decoder.InputOffset():], " \t\r\n"); err == nil && len(rest) > 0 {
		return errorAt(text, len(text)-len(rest), "there is more text after the closing brace")
	}
	return err
}

func errorAt(text []byte, offset int, problem string) error {
	before := text[:min(offset, len(text))]
	return fmt.Errorf("line %d, column %d: %s", 1+bytes.Count(before, []byte("\n")),
		len(before)-bytes.LastIndexByte(before, '\n'), problem)
}

func (d *jsonDocument) Root() Table { return d.open(&d.top, "") }

func (d *jsonDocument) pack() ([]byte, error) { return d.top.Pack(), d.err }

func (d *jsonDocument) canonical() []byte { return canonicalJSON(d.top.Pack()) }

func (d *jsonDocument) Comments() []string { return jsonComments(d.top.Pack()) }

// canonicalJSON takes over text, which must be valid. Numbers keep their digits.
func canonicalJSON(text []byte) []byte {
	value := jsontext.Value(StandardJSON(text))
	_ = value.Format(jsontext.AllowInvalidUTF8(true), jsontext.ReorderRawObjects(true))
	return value
}
