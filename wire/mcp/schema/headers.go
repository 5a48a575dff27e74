package schema

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

const headerKeyword = "x-mcp-header"

// Header is an argument that a call over HTTP repeats in the header Mcp-Param-<Name>.
type Header struct {
	Name string
	// Path leads from the arguments to the value.
	Path []string
}

// Headers lists what a tool's input schema marks with x-mcp-header.
// An error means that protocol version 2026-07-28 counts the whole tool as invalid.
func Headers(input jsontext.Value) ([]Header, error) {
	if !bytes.Contains(input, []byte(headerKeyword)) {
		return nil, nil
	}
	search := headerSearch{taken: map[string]bool{}}
	search.walk(input, nil, true, 0)
	if search.err != nil {
		return nil, search.err
	}
	return search.found, nil
}

type headerSearch struct {
	found []Header
	taken map[string]bool
	err   error
}

// walk visits a schema. Direct means that only "properties" keywords lead to it.
func (s *headerSearch) walk(schema jsontext.Value, path []string, direct bool, depth int) {
	if depth > maxDepth {
		s.err = fmt.Errorf("its schema is nested more than %d deep", maxDepth)
	}
	members := parseObject(schema)
	if mark := members.get(headerKeyword); mark != nil && s.err == nil {
		s.err = s.add(mark, members.get("type"), path, direct)
	}
	for _, member := range members {
		switch shape := shapeOf(member.Name); {
		case s.err != nil:
			return
		case shape == holdsByName:
			for _, inner := range parseObject(member.Value) {
				s.walk(inner.Value, append(slices.Clip(path), inner.Name),
					direct && member.Name == "properties", depth+1)
			}
		case shape != holdsNone:
			for _, inner := range elements(member.Value) {
				s.walk(inner, path, false, depth+1)
			}
		}
	}
}

func (s *headerSearch) add(mark, typeName jsontext.Value, path []string, direct bool) error {
	const tokenCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"
	name, _ := jsonrpc.Text(mark)
	kind, _ := jsonrpc.Text(typeName)
	switch {
	case !direct || len(path) == 0:
		return errors.New(`an x-mcp-header is not on a property that "properties" alone lead to`)
	case name == "" || strings.Trim(name, tokenCharacters) != "":
		return fmt.Errorf("the x-mcp-header %.40s is no name for a header", mark)
	case kind != "string" && kind != "integer" && kind != "boolean":
		return fmt.Errorf("the x-mcp-header %.40s is not on a string, an integer or a boolean", mark)
	case s.taken[strings.ToLower(name)]:
		return fmt.Errorf("the x-mcp-header %.40s comes twice", mark)
	}
	s.found, s.taken[strings.ToLower(name)] = append(s.found, Header{Name: name, Path: path}), true
	return nil
}
