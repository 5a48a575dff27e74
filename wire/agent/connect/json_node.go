package connect

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonNode is a value in a JSON file, with what it takes to add to it in the file's own layout.
// Reading a missing node, or one of another kind, gives nothing.
type jsonNode struct {
	document *jsonDocument
	json     *hujson.Value
	// indent is that of the node's own line.
	indent string
}

// kind parses an object or an array that is still a literal.
func (n jsonNode) kind() hujson.Kind {
	if n.json == nil {
		return 0
	}
	if text, ok := n.json.Value.(hujson.Literal); ok && text.Kind() == 0 {
		level, err := parseLevel(text)
		if n.document.err = cmp.Or(n.document.err, err); err == nil {
			n.json.Value = level.Value
		}
	}
	return n.json.Value.Kind()
}

func (n jsonNode) object() *hujson.Object {
	if n.kind() == '{' {
		return n.json.Value.(*hujson.Object)
	}
	return &hujson.Object{}
}

func (n jsonNode) array() *hujson.Array {
	if n.kind() == '[' {
		return n.json.Value.(*hujson.Array)
	}
	return &hujson.Array{}
}

// inner is a value inside n.
func (n jsonNode) inner(value *hujson.Value) jsonNode {
	n.json, n.indent = value, n.indent+n.document.step
	if at := bytes.LastIndexByte(value.BeforeExtra, '\n'); at >= 0 {
		line := string(value.BeforeExtra[at+1:])
		n.indent = strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
	}
	return n
}

func (n jsonNode) keys() (keys []string) {
	for _, member := range n.object().Members {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

func (n jsonNode) index(name string) (at int, found bool) {
	object := n.object()
	if len(object.Members) == 0 {
		return 0, false
	}
	places := n.document.places[object]
	if places == nil {
		places = map[string]int{}
		for at, key := range n.keys() {
			places[key] = at
		}
		n.document.places[object] = places
	}
	at, found = places[name]
	return at, found
}

func (n jsonNode) member(name string) jsonNode {
	at, found := n.index(name)
	if !found {
		return jsonNode{}
	}
	member := &n.object().Members[at]
	inner := n.inner(&member.Name)
	inner.json = &member.Value
	return inner
}

func (n jsonNode) elements() (elements []jsonNode) {
	for i := range n.array().Elements {
		elements = append(elements, n.inner(&n.array().Elements[i]))
	}
	return elements
}

func (n jsonNode) has(name string) bool { return n.member(name).json != nil }

func (n jsonNode) table(name string) table { return n.member(name) }

func (n jsonNode) spelling(name string) spelled {
	if member := n.member(name); member.json != nil {
		return spelled(hujson.Value{Value: member.json.Value}.Pack())
	}
	return ""
}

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

func (n jsonNode) makeTable(name string) (table, error) { return n.child(name, '{') }

// child returns the object ('{') or array ('[') under name, and makes it if there is none.
func (n jsonNode) child(name string, kind hujson.Kind) (jsonNode, error) {
	empty, noun := spelled("{}"), "an object"
	if kind == '[' {
		empty, noun = "[]", "an array"
	}
	if !n.has(name) || n.member(name).kind() == 'n' {
		if err := n.apply(setting{name: name, value: empty}); err != nil {
			return jsonNode{}, err
		}
	}
	if found := n.member(name); found.kind() == kind {
		return found, nil
	}
	return jsonNode{}, fmt.Errorf("its %q is not %s", name, noun)
}

func (n jsonNode) apply(settings ...setting) error {
	for _, setting := range settings {
		text, asItIs := setting.value.(spelled)
		if !asItIs {
			line, err := spellJSON(setting.value)
			if err != nil {
				return err
			}
			text = spelled(line)
		}
		fresh, err := hujson.Parse([]byte(text))
		if err != nil {
			return err
		}
		switch old := n.member(setting.name); {
		case old.json == nil:
			n.add(setting.name, fresh)
		case asItIs:
			old.json.Value = fresh.Value
		case !setting.suggested && !bytes.Equal(canonicalJSON([]byte(n.spelling(setting.name))), canonicalJSON([]byte(text))):
			n.replace(setting.name, fresh.Value)
		}
	}
	return nil
}

// merge sets each member that a struct has.
func (n jsonNode) merge(fields any) error {
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	fresh, err := parseJSON(text, "\n")
	if err != nil {
		return err
	}
	for _, name := range fresh.root().keys() {
		err = cmp.Or(err, n.apply(setting{name: name, value: fresh.root().value(name)}))
	}
	return err
}

func (n jsonNode) add(name string, value hujson.Value) {
	object := n.object()
	var previous *hujson.Value
	if count := len(object.Members); count > 0 {
		last := &object.Members[count-1]
		previous, value.AfterExtra = &last.Name, trailingComma(&last.Value)
	}
	value.BeforeExtra = hujson.Extra(" ")
	key := hujson.Value{Value: hujson.String(name), BeforeExtra: n.makeRoom(previous, &object.AfterExtra)}
	object.Members = append(object.Members, hujson.ObjectMember{Name: key, Value: value})
	delete(n.document.places, object)
}

// push appends to an array.
func (n jsonNode) push(element any) error {
	array := n.array()
	var value hujson.Value
	var previous *hujson.Value
	if count := len(array.Elements); count > 0 {
		previous = &array.Elements[count-1]
		value.AfterExtra = trailingComma(previous)
	}
	value.BeforeExtra = n.makeRoom(previous, &array.AfterExtra)
	text, err := json.Marshal(element, jsontext.WithIndentPrefix(n.inner(&value).indent), jsontext.WithIndent(n.document.step))
	if err != nil {
		return err
	}
	value.Value = hujson.Literal(bytes.ReplaceAll(text, []byte("\n"), []byte(n.document.newline)))
	array.Elements = append(array.Elements, value)
	return nil
}

// makeRoom returns what goes between the previous element, if there is one, and a new last one.
// The new one gets a line of its own, below any comments, unless the container is on one line.
func (n jsonNode) makeRoom(previous *hujson.Value, closing *hujson.Extra) hujson.Extra {
	indent := n.indent + n.document.step
	if previous != nil {
		if !bytes.ContainsRune(previous.BeforeExtra, '\n') && !bytes.ContainsRune(*closing, '\n') {
			return hujson.Extra(" ")
		}
		indent = n.inner(previous).indent
	}
	comments := bytes.TrimRight(*closing, " \t\r\n")
	if space := (*closing)[len(comments):]; bytes.ContainsRune(space, '\n') {
		*closing = space
	} else {
		*closing = hujson.Extra(n.document.newline + n.indent)
	}
	return slices.Concat(comments, []byte(n.document.newline+indent))
}

// trailingComma gives a new last value a trailing comma if the old one had one. The library writes it if this is not nil.
func trailingComma(last *hujson.Value) hujson.Extra {
	if last.AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}
