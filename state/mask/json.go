package mask

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/secretfile"
)

// member is a string in JSON, with the names of its member and of the member around that.
type member struct {
	Range
	name, parent string
}

// object is what is known of a JSON object or array while it is read.
type object struct {
	name string
	// first is the index of its first string among all of them.
	first int
	// With isFile it names a secret file, and with isManifest it is a Kubernetes Secret.
	isFile, isManifest bool
}

// findInJSON returns what a tool's arguments put into a secret file or a secret store.
func findInJSON(text, tool string) (found []Range) {
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	toStore := isStore(strings.FieldsFunc(tool, func(c rune) bool { return strings.ContainsRune("-_/. ", c) }))
	var open []object
	var members []member
	for name := ""; ; {
		container, length := decoder.StackIndex(decoder.StackDepth())
		if decoder.PeekKind() == '"' {
			quoted, err := decoder.ReadValue()
			if err != nil || len(open) == 0 {
				return found
			}
			end := int(decoder.InputOffset()) - 1
			content := Range{end + 2 - len(quoted), end}
			if container == '{' && length%2 == 0 {
				name = content.in(text)
				continue
			}
			m := member{content, name, open[len(open)-1].name}
			members = append(members, m)
			open[len(open)-1].note(m, text)
			found = append(found, m.find(text, toStore)...)
			continue
		}
		switch next, err := decoder.ReadToken(); {
		case err != nil:
			return found
		case next.Kind() == '{' || next.Kind() == '[':
			open = append(open, object{name: name, first: len(members)})
		case next.Kind() == '}' || next.Kind() == ']':
			closed := open[len(open)-1]
			open, name = open[:len(open)-1], closed.name
			if closed.isFile || closed.isManifest {
				found = append(found, closed.find(members[closed.first:], text)...)
				members = members[:closed.first]
			}
		}
	}
}

func (o *object) note(m member, text string) {
	isPath := isListed(lastPart(m.name), "path file filename destination target uri")
	o.isFile = o.isFile || isPath && secretfile.HoldsOnlySecrets(m.in(text))
	o.isManifest = o.isManifest || m.name == "kind" && m.in(text) == "Secret"
}

func (o *object) find(members []member, text string) (found []Range) {
	for _, m := range members {
		switch {
		case o.isFile && m.isContent():
			found = append(found, within(text, m.Range, findInSecretFile)...)
		case o.isManifest && (m.parent == "data" || m.parent == "stringData"):
			found = append(found, m.Range)
		}
	}
	return found
}

func (m member) isContent() bool {
	return isListed(lastPart(m.name), "content contents text string str data body lines edit diff patch manifest yaml")
}

func (m member) find(text string, toStore bool) []Range {
	switch {
	case toStore && slices.ContainsFunc([]string{lastPart(m.name), m.parent}, holdsStoredValue):
		return literalIn(text, m.Range, passwordName)
	case m.isContent():
		return within(text, m.Range, func(content string) []Range { return findInDocument(content, "") })
	}
	return nil
}

func holdsStoredValue(name string) bool {
	return isListed(name, "value values data string plaintext payload")
}
