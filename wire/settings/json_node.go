package settings

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// JSONNode is an object or an array in a JSON file.
// Any other value, or a missing one, has neither, and reading it gives nothing.
// It holds the container itself and not its slot in the parent, which moves when a neighbour is added or removed.
type JSONNode struct {
	document *jsonDocument
	object   *hujson.Object
	array    *hujson.Array
	// indent is that of the node's own line.
	indent string
}

// open makes the node for a value, and parses it if it is an object or an array that is still a literal.
func (d *jsonDocument) open(value *hujson.Value, indent string) JSONNode {
	if text, ok := value.Value.(hujson.Literal); ok && text.Kind() == 0 {
		level, err := parseLevel(text)
		d.err = cmp.Or(d.err, err)
		if err == nil {
			value.Value = level.Value
		}
	}
	n := JSONNode{document: d, indent: indent}
	n.object, _ = value.Value.(*hujson.Object)
	n.array, _ = value.Value.(*hujson.Array)
	return n
}

// indentOf is the indentation of a key or an element of n.
func (n JSONNode) indentOf(inner *hujson.Value) string {
	if at := bytes.LastIndexByte(inner.BeforeExtra, '\n'); at >= 0 {
		line := string(inner.BeforeExtra[at+1:])
		return strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
	}
	return n.indent + n.document.step
}

func (n JSONNode) Keys() (keys []string) {
	if n.object == nil {
		return nil
	}
	for _, member := range n.object.Members {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

func (n JSONNode) index(name string) (at int, found bool) {
	if n.object == nil || len(n.object.Members) == 0 {
		return 0, false
	}
	places := n.document.places[n.object]
	if places == nil {
		places = map[string]int{}
		for at, key := range n.Keys() {
			places[key] = at
		}
		n.document.places[n.object] = places
	}
	at, found = places[name]
	return at, found
}

// slot is nil for a missing member. It is valid only until the object gains or loses a member.
func (n JSONNode) slot(name string) *hujson.ObjectMember {
	if at, found := n.index(name); found {
		return &n.object.Members[at]
	}
	return nil
}

func (n JSONNode) Member(name string) JSONNode {
	if member := n.slot(name); member != nil {
		return n.document.open(&member.Value, n.indentOf(&member.Name))
	}
	return JSONNode{}
}

func (n JSONNode) Elements() (elements []JSONNode) {
	if n.array == nil {
		return nil
	}
	for i := range n.array.Elements {
		element := &n.array.Elements[i]
		elements = append(elements, n.document.open(element, n.indentOf(element)))
	}
	return elements
}

func (n JSONNode) Has(name string) bool { return n.slot(name) != nil }

func (n JSONNode) Raw(name string) Raw {
	if member := n.slot(name); member != nil {
		return Raw(hujson.Value{Value: member.Value.Value}.Pack())
	}
	return ""
}

func (n JSONNode) Table(name string) Table { return n.Member(name) }

func (n JSONNode) FormatList(words []string) Raw {
	line, _ := formatJSON(words) // Words that cannot be written fail in Set.
	return Raw(line)
}

// formatJSON writes a value on one line, like the arguments of a command.
func formatJSON(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true), json.Deterministic(true))
}

func (n JSONNode) Value(name string) (value any) {
	// The document is valid, so only a missing member fails.
	_ = json.Unmarshal(StandardJSON([]byte(n.Raw(name))), &value, jsontext.AllowInvalidUTF8(true))
	return value
}

// IsObject reports whether the node is an object.
func (n JSONNode) IsObject() bool { return n.object != nil }

// Is reports whether two nodes are the same object of one document.
func (n JSONNode) Is(other JSONNode) bool { return n.object == other.object }
