package hook

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// fields are the members of a tool's input, in order. A card takes the ones that it has a better
// form for and lists the rest, so a member that a host adds later still reaches the person.
type fields []field

type field struct {
	name  string
	value jsontext.Value
}

// fieldsOf returns nil for anything but an object.
func fieldsOf(object jsontext.Value) (members fields) {
	reader := jsontext.NewDecoder(bytes.NewBuffer(object))
	if open, err := reader.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for reader.PeekKind() == '"' {
		token, _ := reader.ReadToken() // The event was checked as a whole.
		name := token.String()
		value, _ := reader.ReadValue()
		members = append(members, field{name, value.Clone()})
	}
	return members
}

// take removes a member, and returns nil if there is none.
func (f *fields) take(name string) jsontext.Value {
	at := slices.IndexFunc(*f, func(member field) bool { return member.name == name })
	if at < 0 {
		return nil
	}
	value := (*f)[at].value
	*f = slices.Concat((*f)[:at], (*f)[at+1:])
	return value
}

// takeText removes a member only if it is a string.
func (f *fields) takeText(name string) (string, bool) {
	rest := *f
	text, ok := asText(rest.take(name))
	if ok {
		*f = rest
	}
	return text, ok
}

// lines keeps values as JSON, so that none can pass for another line.
func (f *fields) lines() (lines []string) {
	for _, member := range *f {
		value := member.value.Clone()
		_ = value.Format() // Valid JSON always formats.
		lines = append(lines, oneLine(member.name)+": "+string(value))
	}
	return lines
}

func (f *fields) object() jsontext.Value {
	object := []byte{'{'}
	for i, member := range *f {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, quote(member.name)...), ':'), member.value...)
	}
	return append(object, '}')
}

func asText(value jsontext.Value) (string, bool) {
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err == nil
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // Text from JSON is valid UTF-8.
	return quoted
}

// oneLine quotes a name or path only if it has a line break.
func oneLine(text string) string {
	if strings.Contains(text, "\n") {
		return string(quote(text))
	}
	return text
}

// clip shortens a heading whose whole text is shown elsewhere. It drops a word that it would have to cut,
// since half a secret no longer has the shape by which cards mask it.
func clip(text string, most int) string {
	count := 0
	for at := range text {
		if count++; count > most {
			return strings.TrimRightFunc(text[:at], func(r rune) bool { return !unicode.IsSpace(r) }) + "…"
		}
	}
	return text
}
