package connect

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonNode is an object or an array in a JSON file. Any other value, or a missing one, has neither, and reading it gives nothing.
// It holds the container itself and not its slot in the parent, which moves when a neighbour is added or removed.
type jsonNode struct {
	document *jsonDocument
	object   *hujson.Object
	array    *hujson.Array
	// indent is that of the node's own line.
	indent string
}

// open makes the node for a value, and parses it if it is an object or an array that is still a literal.
func (d *jsonDocument) open(value *hujson.Value, indent string) jsonNode {
	if text, ok := value.Value.(hujson.Literal); ok && text.Kind() == 0 {
		level, err := parseLevel(text)
		if d.err = cmp.Or(d.err, err); err == nil {
			value.Value = level.Value
		}
	}
	n := jsonNode{document: d, indent: indent}
	n.object, _ = value.Value.(*hujson.Object)
	n.array, _ = value.Value.(*hujson.Array)
	return n
}

// indentOf is the indentation of a key or an element of n.
func (n jsonNode) indentOf(inner *hujson.Value) string {
	if at := bytes.LastIndexByte(inner.BeforeExtra, '\n'); at >= 0 {
		line := string(inner.BeforeExtra[at+1:])
		return strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
	}
	return n.indent + n.document.step
}

func (n jsonNode) keys() (keys []string) {
	if n.object == nil {
		return nil
	}
	for _, member := range n.object.Members {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

func (n jsonNode) index(name string) (at int, found bool) {
	if n.object == nil || len(n.object.Members) == 0 {
		return 0, false
	}
	places := n.document.places[n.object]
	if places == nil {
		places = map[string]int{}
		for at, key := range n.keys() {
			places[key] = at
		}
		n.document.places[n.object] = places
	}
	at, found = places[name]
	return at, found
}

// slot is nil for a missing member. It is valid only until the object gains or loses a member.
func (n jsonNode) slot(name string) *hujson.ObjectMember {
	if at, found := n.index(name); found {
		return &n.object.Members[at]
	}
	return nil
}

func (n jsonNode) member(name string) jsonNode {
	if member := n.slot(name); member != nil {
		return n.document.open(&member.Value, n.indentOf(&member.Name))
	}
	return jsonNode{}
}

func (n jsonNode) elements() (elements []jsonNode) {
	if n.array == nil {
		return nil
	}
	for i := range n.array.Elements {
		element := &n.array.Elements[i]
		elements = append(elements, n.document.open(element, n.indentOf(element)))
	}
	return elements
}

func (n jsonNode) has(name string) bool { return n.slot(name) != nil }

func (n jsonNode) spelling(name string) spelled {
	if member := n.slot(name); member != nil {
		return spelled(hujson.Value{Value: member.Value.Value}.Pack())
	}
	return ""
}

func (n jsonNode) table(name string) table { return n.member(name) }

func (n jsonNode) spell(words []string) spelled {
	line, _ := spellJSON(words) // Words that cannot be written fail in apply.
	return spelled(line)
}

// spellJSON writes a value on one line, like the arguments of a command.
func spellJSON(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true), json.Deterministic(true))
}

func (n jsonNode) value(name string) (value any) {
	// The document is valid, so only a missing member fails.
	_ = json.Unmarshal(standardJSON([]byte(n.spelling(name))), &value, jsontext.AllowInvalidUTF8(true))
	return value
}
