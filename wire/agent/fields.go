package agent

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// maxFields is far more than any event or known tool has.
const maxFields = 1000

// Fields are the members of an object, in order. A card takes the ones that it has a better
// form for and lists the rest, so a member that a host adds later still reaches the person.
type Fields []jsonrpc.Field

// splitFields returns the members before a fault along with its error.
func splitFields(object jsontext.Value) (members Fields, _ error) {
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

// FieldsOf returns nil for anything but an object of ordinary size.
func FieldsOf(object jsontext.Value) Fields {
	members, err := splitFields(object)
	if err != nil {
		return nil
	}
	return members
}

func (f *Fields) index(name string) int {
	return slices.IndexFunc(*f, func(member jsonrpc.Field) bool { return member.Name == name })
}

func (f *Fields) Has(name string) bool { return f.index(name) >= 0 }

// Take removes a member, and returns nil if there is none.
func (f *Fields) Take(name string) jsontext.Value {
	at := f.index(name)
	if at < 0 {
		return nil
	}
	value := (*f)[at].Value
	*f = slices.Concat((*f)[:at], (*f)[at+1:])
	return value
}

// TakeText removes a member only if it is a string.
func (f *Fields) TakeText(name string) (string, bool) {
	rest := *f
	text, ok := jsonrpc.Text(rest.Take(name))
	if ok {
		*f = rest
	}
	return text, ok
}

// TakeSwitch removes a member only if it is true or false, and reports whether it is true.
func (f *Fields) TakeSwitch(name string) bool {
	rest := *f
	kind := rest.Take(name).Kind()
	if kind == 't' || kind == 'f' {
		*f = rest
	}
	return kind == 't'
}

// Lines indents a text of several lines, so that none can pass for another member.
func (f *Fields) Lines() (lines []string) {
	for _, member := range *f {
		if text, _ := jsonrpc.Text(member.Value); strings.Contains(text, "\n") {
			lines = append(lines, OneLine(member.Name)+":\n    "+strings.ReplaceAll(text, "\n", "\n    "))
		} else {
			lines = append(lines, memberLine(member))
		}
	}
	return lines
}

func memberLine(member jsonrpc.Field) string {
	value := member.Value.Clone()
	_ = value.Format() // Valid JSON always formats.
	return OneLine(member.Name) + ": " + string(value)
}

// Options are the members of an input beside those that say what the tool does.
type Options struct {
	// Inert ones change nothing that the person or a grant cares about, such as a timeout.
	Inert Fields
	// Others may change anything, such as whether the sandbox applies.
	Others Fields
}

// Options counts a member that is switched off as inert too.
func (f *Fields) Options(inert ...string) (o Options) {
	for _, member := range *f {
		if kind := member.Value.Kind(); kind == 'f' || kind == 'n' || slices.Contains(inert, member.Name) {
			o.Inert = append(o.Inert, member)
		} else {
			o.Others = append(o.Others, member)
		}
	}
	return o
}

// Lines puts all the inert members on the last line.
func (o Options) Lines() []string {
	lines := o.Others.Lines()
	var inert []string
	for _, member := range o.Inert {
		inert = append(inert, memberLine(member))
	}
	if inert != nil {
		lines = append(lines, strings.Join(inert, ", "))
	}
	return lines
}
