package settings

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlNode is a table or a value of a TOML file. The zero value is a missing table.
type tomlNode struct {
	document *tomlDocument
	parent   *tomlNode
	name     string
	children []*tomlNode
	// places finds a child without a search. Only a large table has it, since a map takes more room than a small one.
	places map[string]int
	// pair is set for a value and for an inline table.
	pair *tomlPair
	// section takes the table's new keys, each after prefix. It is nil while only longer headers name the table.
	section *tomlSection
	prefix  string
	// earlier is the previous element of an array of tables.
	earlier *tomlNode
}

// index is -1 for a missing child.
func (n *tomlNode) index(name string) int {
	const large = 16
	if len(n.children) < large {
		return slices.IndexFunc(n.children, func(child *tomlNode) bool { return child.name == name })
	}
	if n.places == nil {
		n.places = map[string]int{}
	}
	for at := len(n.places); at < len(n.children); at++ {
		n.places[n.children[at].name] = at
	}
	if at, found := n.places[name]; found {
		return at
	}
	return -1
}

func (n *tomlNode) child(name string) *tomlNode {
	if at := n.index(name); at >= 0 {
		return n.children[at]
	}
	return nil
}

// adopt adds a child, in place of any that has the name.
func (n *tomlNode) adopt(name string, child *tomlNode) *tomlNode {
	child.document, child.parent, child.name = n.document, n, name
	if at := n.index(name); at >= 0 {
		n.children[at] = child
	} else {
		n.children = append(n.children, child)
	}
	return child
}

// path is the node's dotted key from the top.
func (n *tomlNode) path() string {
	if n.parent.parent == nil {
		return tomlName(n.name)
	}
	return n.parent.path() + "." + tomlName(n.name)
}

func tomlName(name string) string {
	if name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		return name
	}
	quoted, _ := formatTOML(name)
	return quoted
}

func formatTOML(value any) (string, error) {
	var line bytes.Buffer
	err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"key": value})
	return strings.TrimSpace(strings.TrimPrefix(line.String(), "key =")), err
}

func decodeTOML(raw string) any {
	var pair map[string]any
	_ = toml.Unmarshal([]byte("key = "+raw), &pair) // A value that the client cannot read is no value.
	return pair["key"]
}

func (n *tomlNode) isValue() bool { return n.pair != nil && n.pair.inner == nil }

func (n *tomlNode) decode() any {
	if n.isValue() {
		return decodeTOML(n.pair.value)
	}
	members := map[string]any{}
	for _, child := range n.children {
		members[child.name] = child.decode()
	}
	if n.earlier != nil {
		return []any{n.earlier.decode(), members}
	}
	return members
}

func (n *tomlNode) Keys() (keys []string) {
	for _, child := range n.children {
		keys = append(keys, child.name)
	}
	return keys
}

func (n *tomlNode) Has(name string) bool { return n.child(name) != nil }

func (n *tomlNode) Table(name string) Table {
	if !n.Has(name) {
		return &tomlNode{}
	}
	return n.child(name)
}

func (n *tomlNode) Value(name string) any {
	if !n.Has(name) {
		return nil
	}
	return n.child(name).decode()
}

func (n *tomlNode) Raw(name string) Raw {
	if child := n.child(name); child != nil && child.pair != nil {
		return Raw(child.pair.raw())
	}
	return ""
}

func (n *tomlNode) FormatList(words []string) Raw {
	line, _ := formatTOML(words) // Any list of strings can be written.
	return Raw(line)
}

func (n *tomlNode) MakeTable(name string) (Table, error) {
	switch child := n.child(name); {
	case child != nil && (child.isValue() || child.earlier != nil):
		return nil, fmt.Errorf("its %q is not a table", name)
	case child != nil:
		return child, nil
	case n.section != nil && (n.section.inline || n.prefix != ""):
		// No header may add to an inline table.
		child = n.add(name, "")
		child.section = &tomlSection{inline: true, closing: " }"}
		child.pair.inner = child.section
		return child, nil
	default:
		return n.adopt(name, &tomlNode{}), nil
	}
}

func (n *tomlNode) Set(settings ...Setting) (err error) {
	for _, setting := range settings {
		raw, asItIs := setting.Value.(Raw)
		text := string(raw)
		if !asItIs {
			if text, err = formatTOML(setting.Value); err != nil {
				return err
			}
		}
		switch old := n.child(setting.Name); {
		case old != nil && !asItIs && (setting.Suggested || reflect.DeepEqual(old.decode(), decodeTOML(text))):
		case old == nil || old.pair == nil:
			n.Remove(setting.Name)
			n.add(setting.Name, text)
		default:
			if !asItIs {
				old.pair.before += n.commentLines(old.pair)
			}
			old.pair.value, old.pair.inner = text, nil
			n.adopt(setting.Name, &tomlNode{pair: old.pair})
		}
	}
	return nil
}

// commentLines lays out the comments inside a value, to stand above its key.
func (n *tomlNode) commentLines(pair *tomlPair) (lines string) {
	for _, comment := range tomlComments([]byte("key = " + pair.raw())) {
		lines += comment + n.document.newline + pair.indent()
	}
	return lines
}

func (p *tomlPair) indent() string { return p.before[strings.LastIndexByte(p.before, '\n')+1:] }

func (n *tomlNode) add(name, value string) *tomlNode {
	d := n.document
	if n.section == nil {
		if d.tail != "" && !strings.HasSuffix(d.tail, "\n") {
			d.tail += d.newline
		}
		if len(d.sections) > 1 || len(d.sections[0].pairs) > 0 || d.tail != "" {
			d.tail += d.newline
		}
		n.section = &tomlSection{before: d.tail, header: "[" + n.path() + "]" + d.newline}
		d.sections, d.tail = append(d.sections, n.section), ""
	}
	pair := &tomlPair{before: " ", prefix: n.prefix, key: tomlName(name), equals: " = ", value: value}
	if pairs := n.section.pairs; !n.section.inline {
		pair.before, pair.after = "", d.newline
		if len(pairs) > 0 {
			pair.before = pairs[len(pairs)-1].indent()
		}
	}
	n.section.pairs = append(n.section.pairs, pair)
	return n.adopt(name, &tomlNode{pair: pair})
}

func (n *tomlNode) Rename(old, name string) {
	child := n.child(old)
	if child == nil || child.pair == nil {
		n.Remove(old)
		return
	}
	n.forget(old)
	n.adopt(name, child).pair.key = tomlName(name)
}

func (n *tomlNode) Remove(name string) {
	if n.Has(name) {
		n.child(name).erase()
		n.forget(name)
	}
}

func (n *tomlNode) forget(name string) {
	n.children, n.places = slices.DeleteFunc(n.children, func(child *tomlNode) bool { return child.name == name }), nil
}

// erase takes the node out of the text, but for its comments.
func (n *tomlNode) erase() {
	newline := n.document.newline
	if pair := n.pair; pair != nil {
		kept := pair.before + n.commentLines(pair)
		if strings.Contains(pair.after, "#") {
			kept += strings.TrimLeft(pair.after, " \t")
		}
		*pair = tomlPair{before: strings.TrimRight(kept, " \t")}
		return
	}
	for _, child := range n.children {
		child.erase()
	}
	if n.earlier != nil {
		n.earlier.erase()
	}
	if section := n.section; section != nil && n.prefix == "" {
		// The empty line above a header goes with it.
		above, cut := strings.CutSuffix(section.before, newline)
		if cut && (above == "" || strings.HasSuffix(above, "\n")) {
			section.before = above
		}
		for _, comment := range tomlComments([]byte(section.header)) {
			section.before += comment + newline
		}
		section.header = ""
	}
}
