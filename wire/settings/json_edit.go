package settings

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

func (n JSONNode) MakeTable(name string) (Table, error) { return n.Child(name, '{') }

// Child returns the object ('{') or array ('[') under name, and makes it if there is none.
func (n JSONNode) Child(name string, kind hujson.Kind) (JSONNode, error) {
	empty, noun := Raw("{}"), "an object"
	if kind == '[' {
		empty, noun = "[]", "an array"
	}
	if old := n.slot(name); old == nil || old.Value.Value.Kind() == 'n' {
		if err := n.Set(Setting{Name: name, Value: empty}); err != nil {
			return JSONNode{}, err
		}
	}
	if found := n.Member(name); kind == '{' && found.object != nil || kind == '[' && found.array != nil {
		return found, nil
	}
	return JSONNode{}, fmt.Errorf("its %q is not %s", name, noun)
}

func (n JSONNode) Set(settings ...Setting) error {
	for _, setting := range settings {
		text, asItIs := setting.Value.(Raw)
		if !asItIs {
			line, err := formatJSON(setting.Value)
			if err != nil {
				return err
			}
			text = Raw(line)
		}
		fresh, err := hujson.Parse([]byte(text))
		if err != nil {
			return err
		}
		switch old := n.slot(setting.Name); {
		case old == nil:
			n.add(setting.Name, fresh)
		case asItIs:
			old.Value.Value = fresh.Value
		case setting.Suggested:
		case !bytes.Equal(canonicalJSON([]byte(n.Raw(setting.Name))), canonicalJSON([]byte(text))):
			n.replace(setting.Name, fresh.Value)
		}
	}
	return nil
}

// Merge sets each member that a struct has.
func (n JSONNode) Merge(fields any) error {
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	fresh, err := JSON(text, "\n")
	if err != nil {
		return err
	}
	for _, name := range fresh.Root().Keys() {
		err = cmp.Or(err, n.Set(Setting{Name: name, Value: fresh.Root().Value(name)}))
	}
	return err
}

func (n JSONNode) add(name string, value hujson.Value) {
	object := n.object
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

// Push appends to an array.
func (n JSONNode) Push(element any) error {
	array := n.array
	var value hujson.Value
	var previous *hujson.Value
	if count := len(array.Elements); count > 0 {
		previous = &array.Elements[count-1]
		value.AfterExtra = trailingComma(previous)
	}
	value.BeforeExtra = n.makeRoom(previous, &array.AfterExtra)
	text, err := json.Marshal(element, jsontext.WithIndentPrefix(n.indentOf(&value)),
		jsontext.WithIndent(n.document.step))
	if err != nil {
		return err
	}
	value.Value = hujson.Literal(bytes.ReplaceAll(text, []byte("\n"), []byte(n.document.newline)))
	array.Elements = append(array.Elements, value)
	return nil
}

// makeRoom returns what goes between the previous element, if there is one, and a new last one.
// The new one gets a line of its own, below any comments, unless the container is on one line.
func (n JSONNode) makeRoom(previous *hujson.Value, closing *hujson.Extra) hujson.Extra {
	indent := n.indent + n.document.step
	if previous != nil {
		if !bytes.ContainsRune(previous.BeforeExtra, '\n') && !bytes.ContainsRune(*closing, '\n') {
			return hujson.Extra(" ")
		}
		indent = n.indentOf(previous)
	}
	comments := bytes.TrimRight(*closing, " \t\r\n")
	if space := (*closing)[len(comments):]; bytes.ContainsRune(space, '\n') {
		*closing = space
	} else {
		*closing = hujson.Extra(n.document.newline + n.indent)
	}
	return slices.Concat(comments, []byte(n.document.newline+indent))
}

// trailingComma gives a new last value a trailing comma if the old one had one.
// The library writes it if this is not nil.
func trailingComma(last *hujson.Value) hujson.Extra {
	if last.AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}

// replace gives a member another value. Comments inside the old one move above its key.
func (n JSONNode) replace(name string, value hujson.ValueTrimmed) {
	member := n.slot(name)
	indent := n.indentOf(&member.Name)
	for _, comment := range jsonComments([]byte(n.Raw(name))) {
		member.Name.BeforeExtra = slices.Concat(member.Name.BeforeExtra, []byte(comment+n.document.newline+indent))
	}
	member.Value.Value = value
}

func (n JSONNode) Rename(old, name string) {
	if member := n.slot(old); member != nil {
		member.Name.Value = hujson.String(name)
		delete(n.document.places, n.object)
	}
}

func (n JSONNode) Remove(name string) {
	at, found := n.index(name)
	if !found {
		return
	}
	object := n.object
	gone := object.Members[at]
	object.Members = slices.Delete(object.Members, at, at+1)
	delete(n.document.places, object)
	following := &object.AfterExtra
	if at < len(object.Members) {
		following = &object.Members[at].Name.BeforeExtra
	} else if at > 0 {
		endAt(&object.Members[at-1].Value, &gone.Value, following)
	}
	n.keepComments(following, gone.Name, gone.Value)
}

// RemoveElement is Remove for an object in an array.
func (n JSONNode) RemoveElement(element JSONNode) {
	array := n.array
	at := slices.IndexFunc(n.Elements(), element.Is)
	gone := array.Elements[at]
	array.Elements = slices.Delete(array.Elements, at, at+1)
	following := &array.AfterExtra
	if at < len(array.Elements) {
		following = &array.Elements[at].BeforeExtra
	} else if at > 0 {
		endAt(&array.Elements[at-1], &gone, following)
	}
	n.keepComments(following, gone)
}

// endAt makes last the final value in place of gone.
func endAt(last, gone *hujson.Value, closing *hujson.Extra) {
	*closing, last.AfterExtra = slices.Concat(last.AfterExtra, *closing), trailingComma(gone)
}

// keepComments puts the comments of what is gone before the space that followed it.
// Those that stood before it keep their layout, since they may belong to the line above.
func (n JSONNode) keepComments(following *hujson.Extra, gone ...hujson.Value) {
	newline, indent := n.document.newline, n.indentOf(&gone[0])
	kept := bytes.TrimRight(gone[0].BeforeExtra, " \t\r\n")
	gone[0].BeforeExtra = nil
	for _, part := range gone {
		for _, comment := range jsonComments(part.Pack()) {
			kept = slices.Concat(kept, []byte(newline+indent+comment))
		}
	}
	if len(kept) > 0 && !bytes.HasPrefix(*following, []byte(newline)) {
		kept = slices.Concat(kept, []byte(newline))
	}
	*following = slices.Concat(kept, *following)
}
