package connect

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// replace gives a member another value. Comments inside the old one move above its key.
func (n jsonNode) replace(name string, value hujson.ValueTrimmed) {
	at, _ := n.index(name)
	member := &n.object().Members[at]
	indent := n.inner(&member.Name).indent
	for _, comment := range jsonComments([]byte(n.spelling(name))) {
		member.Name.BeforeExtra = slices.Concat(member.Name.BeforeExtra, []byte(comment+n.document.newline+indent))
	}
	member.Value.Value = value
}

func (n jsonNode) rename(old, name string) {
	if at, found := n.index(old); found {
		n.object().Members[at].Name.Value = hujson.String(name)
		delete(n.document.places, n.object())
	}
}

func (n jsonNode) remove(name string) {
	at, found := n.index(name)
	if !found {
		return
	}
	object := n.object()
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

// removeElement is remove for an array.
func (n jsonNode) removeElement(element jsonNode) {
	array := n.array()
	at := slices.IndexFunc(n.elements(), func(other jsonNode) bool { return other.json == element.json })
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
func (n jsonNode) keepComments(following *hujson.Extra, gone ...hujson.Value) {
	newline, indent := n.document.newline, n.inner(&gone[0]).indent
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
