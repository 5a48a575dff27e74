// Package schema reads the JSON Schemas of tools, as servers really write them.
package schema

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// maxDepth bounds a walk, each level of which reads all that is below it again.
const maxDepth = 64

// shape is how a keyword's value holds further schemas.
type shape int

const (
	holdsNone shape = iota
	holdsOne
	holdsList
	holdsByName
)

func shapeOf(keyword string) shape {
	switch keyword {
	case "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "contentSchema", "not", "if", "then", "else":
		return holdsOne
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return holdsList
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return holdsByName
	}
	return holdsNone
}

// object is an object's members in order. Of two with one name it keeps the last, as most parsers do.
type object []jsonrpc.Field

func parseObject(value jsontext.Value) (members object) {
	if value.Kind() != '{' {
		return nil
	}
	places := map[string]int{}
	_ = jsonrpc.Each(value, func(name string, value jsontext.Value) { // it was parsed before
		if i, repeated := places[name]; repeated {
			members[i].Value = value
			return
		}
		places[name], members = len(members), append(members, jsonrpc.Field{Name: name, Value: value})
	})
	return members
}

func (o object) get(name string) jsontext.Value {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// set with a nil value removes the member.
func (o *object) set(name string, value jsontext.Value) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
	} else {
		*o = append(*o, jsonrpc.Field{Name: name, Value: value})
	}
}

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(member jsonrpc.Field) bool { return member.Name == name })
}

// elements returns the elements of a list, and any other value as the only element.
func elements(value jsontext.Value) (all []jsontext.Value) {
	switch {
	case value.Kind() == '[':
		// It was parsed before.
		_ = jsonrpc.Each(value, func(_ string, element jsontext.Value) { all = append(all, element) })
	case value != nil:
		all = append(all, value)
	}
	return all
}
