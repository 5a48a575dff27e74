package hook

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// maxFields is far more than any event or known tool has.
const maxFields = 1000

// fields are the members of an object, in order. A card takes the ones that it has a better
// form for and lists the rest, so a member that a host adds later still reaches the person.
type fields []jsonrpc.Field

// splitFields returns the members before a fault along with its error.
func splitFields(object jsontext.Value) (members fields, _ error) {
	if object.Kind() != '{' {
		return nil, errMalformed
	}
	err := jsonrpc.Each(object, func(name string, value jsontext.Value) {
		if len(members) <= maxFields {
			members = append(members, jsonrpc.Field{Name: name, Value: value})
		}
	})
	if len(members) > maxFields {
		return members, errMalformed
	}
	return members, err
}

// fieldsOf returns nil for anything but an object of ordinary size.
func fieldsOf(object jsontext.Value) fields {
	members, err := splitFields(object)
	if err != nil {
		return nil
	}
	return members
}

func (f *fields) index(name string) int {
	return slices.IndexFunc(*f, func(member jsonrpc.Field) bool { return member.Name == name })
}

func (f *fields) has(name string) bool { return f.index(name) >= 0 }

// take removes a member, and returns nil if there is none.
func (f *fields) take(name string) jsontext.Value {
	at := f.index(name)
	if at < 0 {
		return nil
	}
	value := (*f)[at].Value
	*f = slices.Concat((*f)[:at], (*f)[at+1:])
	return value
}

// takeText removes a member only if it is a string.
func (f *fields) takeText(name string) (string, bool) {
	rest := *f
	text, ok := jsonrpc.Text(rest.take(name))
	if ok {
		*f = rest
	}
	return text, ok
}

// takeSwitch removes a member only if it is true or false, and reports whether it is true.
func (f *fields) takeSwitch(name string) bool {
	rest := *f
	kind := rest.take(name).Kind()
	if kind == 't' || kind == 'f' {
		*f = rest
	}
	return kind == 't'
}

// lines indents a text of several lines, so that none can pass for another member.
func (f *fields) lines() (lines []string) {
	for _, member := range *f {
		if text, _ := jsonrpc.Text(member.Value); strings.Contains(text, "\n") {
			lines = append(lines, oneLine(member.Name)+":\n    "+strings.ReplaceAll(text, "\n", "\n    "))
		} else {
			lines = append(lines, memberLine(member))
		}
	}
	return lines
}

func memberLine(member jsonrpc.Field) string {
	value := member.Value.Clone()
	_ = value.Format() // Valid JSON always formats.
	return oneLine(member.Name) + ": " + string(value)
}

// options are the members of an input beside those that say what the tool does.
type options struct {
	// inert ones change nothing that the person or a grant cares about, such as a timeout.
	inert fields
	// others may change anything, such as whether the sandbox applies.
	others fields
}

// options counts a member that is switched off as inert too.
func (f *fields) options(inert ...string) (o options) {
	for _, member := range *f {
		if kind := member.Value.Kind(); kind == 'f' || kind == 'n' || slices.Contains(inert, member.Name) {
			o.inert = append(o.inert, member)
		} else {
			o.others = append(o.others, member)
		}
	}
	return o
}

// distinguish keeps a grant that was made without an option from covering a call that has it.
func (o options) distinguish(call *policy.Call) *policy.Call {
	for _, member := range o.others {
		call.Distinguish(member.Name, string(sorted(member.Value)))
	}
	return call
}

// lines puts all the inert members on the last line.
func (o options) lines() []string {
	lines := o.others.lines()
	var inert []string
	for _, member := range o.inert {
		inert = append(inert, memberLine(member))
	}
	if inert != nil {
		lines = append(lines, strings.Join(inert, ", "))
	}
	return lines
}

// sorted makes equal inputs look alike. Canonicalize would also round large numbers, and so confuse different ids.
func sorted(input jsontext.Value) jsontext.Value {
	input = input.Clone()
	_ = input.Format(jsontext.ReorderRawObjects(true)) // Valid JSON always formats.
	return input
}
