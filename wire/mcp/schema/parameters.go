package schema

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// Parameters turns a tool's input schema into one that the Responses API takes for a function, since one
// that it refuses fails the whole request. Each change only loosens the schema; the server still checks the call.
func Parameters(input jsontext.Value) jsontext.Value {
	root := parseObject(repair(input, 0))
	// The root must be a plain object, so it takes over the properties of the schemas that it combines.
	properties := parseObject(root.get("properties"))
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range elements(root.get(keyword)) {
			properties = slices.Concat(parseObject(resolve(parseObject(part), root).get("properties")), properties)
		}
	}
	if root.get("$ref") != nil {
		named := resolve(root, root)
		properties = slices.Concat(parseObject(named.get("properties")), properties)
		if root.get("required") == nil {
			root.set("required", named.get("required"))
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "$ref", "not", "enum", "const"} {
		root.set(keyword, nil)
	}
	root.set("type", jsonrpc.Quote("object"))
	// Parsing drops repeated names.
	root.set("properties", jsonrpc.Object(parseObject(jsonrpc.Object(properties...))...))
	return jsonrpc.Object(root...)
}

// resolve follows a reference to one of the root's definitions.
func resolve(schema, root object) object {
	reference, _ := jsonrpc.Text(schema.get("$ref"))
	if steps := strings.Split(reference, "/"); len(steps) == 3 && steps[0] == "#" {
		return parseObject(jsonrpc.Member(root.get(steps[1]), steps[2]))
	}
	return schema
}

// repair drops the keywords whose values JSON Schema does not allow, and gives each array its items.
func repair(schema jsontext.Value, depth int) jsontext.Value {
	if kind := schema.Kind(); kind == 't' || kind == 'f' {
		return schema
	}
	if depth > maxDepth {
		return jsonrpc.Object()
	}
	members := parseObject(schema)
	for i, member := range members {
		members[i].Value = repairKeyword(member.Name, member.Value, depth)
	}
	// Without a key that it cannot hold, patternProperties would leave those names to additionalProperties.
	if slices.ContainsFunc(parseObject(members.get("patternProperties")),
		func(f jsonrpc.Field) bool { return !portable(f.Name) }) {
		members.set("patternProperties", nil)
		members.set("additionalProperties", nil)
	}
	isArray := slices.ContainsFunc(elements(members.get("type")),
		func(name jsontext.Value) bool { return string(name) == `"array"` })
	if isArray && members.get("items").Kind() != '{' {
		members.set("items", jsonrpc.Object())
	}
	return jsonrpc.Object(members...)
}

// repairKeyword returns nil for a value that cannot be fixed.
func repairKeyword(keyword string, value jsontext.Value, depth int) jsontext.Value {
	switch shape, kind := shapeOf(keyword), value.Kind(); {
	case keyword == "not" && losesPattern(value):
		return nil // a looser schema under "not" would forbid more
	case shape == holdsOne && kind != '[' && kind != 'n':
		return repair(value, depth+1)
	case shape == holdsList && kind == '[' && len(elements(value)) > 0:
		var repaired [][]byte
		for _, inner := range elements(value) {
			repaired = append(repaired, repair(inner, depth+1))
		}
		return jsonrpc.Array(repaired)
	case shape == holdsByName && kind == '{':
		members := parseObject(value)
		for i := range members {
			members[i].Value = repair(members[i].Value, depth+1)
		}
		return jsonrpc.Object(members...)
	case shape == holdsNone && allowed(keyword, value):
		return value
	}
	return nil
}

func allowed(keyword string, value jsontext.Value) bool {
	kind := value.Kind()
	switch keyword {
	case "type":
		return len(elements(value)) > 0 &&
			distinctTexts(value, "object", "array", "string", "integer", "number", "boolean", "null")
	case "required":
		return kind == '[' && distinctTexts(value)
	case "enum", "examples":
		return kind == '['
	case "pattern":
		pattern, isText := jsonrpc.Text(value)
		return isText && portable(pattern)
	case "title", "description", "format", "$ref", "$id", "$schema", "$comment":
		return kind == '"'
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return kind == '0'
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return kind == 't' || kind == 'f'
	}
	return true
}

// portable reports whether a pattern means the same to every engine. The API checks patterns with engines
// that lack lookarounds and backreferences, as Go's does, and also Unicode classes and JavaScript's named groups.
func portable(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl&^syntax.UnicodeGroups)
	return err == nil && !strings.Contains(pattern, "(?<")
}

func losesPattern(schema jsontext.Value) bool {
	pattern := jsonrpc.Member(schema, "pattern")
	return pattern != nil && !allowed("pattern", pattern)
}

// distinctTexts reports whether a value's elements are different strings, and among those given, if any are.
func distinctTexts(value jsontext.Value, among ...string) bool {
	seen := map[string]bool{}
	for _, element := range elements(value) {
		text, isText := jsonrpc.Text(element)
		if !isText || seen[text] || among != nil && !slices.Contains(among, text) {
			return false
		}
		seen[text] = true
	}
	return true
}
