package jsonrpc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
)

// MaxDepth is how deep one message may nest.
const MaxDepth = 1000

// Lenient accepts repeated names and broken Unicode, which are the recipient's business.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var errNotObject = errors.New("it is not a JSON object")

// Each visits the members of an object, or the elements of an array with no name, without copying them.
func Each(value []byte, visit func(name string, value jsontext.Value)) error {
	kind := jsontext.Value(value).Kind()
	if kind != '{' && kind != '[' {
		return errNotObject
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), Lenient)
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var name string
		if kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		start := decoder.InputOffset()
		if err := skipMember(decoder); err != nil {
			return err
		}
		visit(name, slices.Clip(bytes.TrimLeft(value[start:decoder.InputOffset()], ",:"+space)))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimLeft(value[decoder.InputOffset():], space)) > 0 {
		return errors.New("more text follows it on the same line")
	}
	return nil
}

const space = " \t\r\n"

func skipMember(decoder *jsontext.Decoder) error {
	for {
		_, err := decoder.ReadToken()
		switch depth := decoder.StackDepth(); {
		case err != nil || depth == 1:
			return err
		case depth > MaxDepth:
			return ErrTooDeep()
		}
	}
}

// ErrTooDeep is the refusal of a value nested past MaxDepth.
func ErrTooDeep() error {
	return fault.New(fault.LimitExceeded, "it is nested more than %d deep", MaxDepth)
}

// Pick returns an object's members with these names, nil where absent. It fails if another parser
// could pick differently: when a name comes twice, or in another spelling. What it found is returned even then.
func Pick(object []byte, names ...string) ([]jsontext.Value, error) {
	values := make([]jsontext.Value, len(names))
	if jsontext.Value(object).Kind() != '{' {
		return values, errNotObject
	}
	var ambiguity error
	skeletons := sync.OnceValue(func() (all []string) {
		for _, name := range names {
			all = append(all, skeleton(name))
		}
		return all
	})
	err := Each(object, func(name string, value jsontext.Value) {
		switch i := slices.Index(names, name); {
		case i >= 0 && values[i] == nil:
			values[i] = value
		case ambiguity != nil:
		case i >= 0:
			ambiguity = fmt.Errorf("the key %q comes twice", name)
		case slices.Contains(skeletons(), skeleton(name)):
			ambiguity = fmt.Errorf("the key %.40q is another spelling of a reserved key", name)
		}
	})
	if err != nil {
		return values, err
	}
	return values, ambiguity
}

// Member returns the last member with this name, or nil.
func Member(object []byte, name string) (found jsontext.Value) {
	_ = Each(object, func(key string, value jsontext.Value) { // what is not an object has no members
		if key == name {
			found = value
		}
	})
	return found
}

// MemberText returns the text of the last member with this name, or "" if that is not a string.
func MemberText(object []byte, name string) string {
	text, _ := Text(Member(object, name))
	return text
}

// Field is one member of an object.
type Field struct {
	Name  string
	Value jsontext.Value
}

// Object joins fields, and leaves out those with no value.
func Object(fields ...Field) jsontext.Value {
	object := []byte{'{'}
	for _, field := range fields {
		if field.Value == nil {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = append(append(append(object, Quote(field.Name)...), ':'), field.Value...)
	}
	return append(object, '}')
}

// Array joins values.
func Array(values [][]byte) jsontext.Value {
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}

// Replace returns a copy of an object in which a member has this value. Nil removes the member.
func Replace(object []byte, name string, value jsontext.Value) jsontext.Value {
	var fields []Field
	_ = Each(object, func(key string, old jsontext.Value) { // what is not an object has no members
		if key == name {
			old, value = value, nil
		}
		fields = append(fields, Field{key, old})
	})
	return Object(append(fields, Field{name, value})...)
}

// Text returns the text of a JSON string, and false for any other value or for broken Unicode.
func Text(value jsontext.Value) (string, bool) {
	if value.Kind() != '"' {
		return "", false
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err == nil
}

// Quote makes a JSON string.
func Quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // broken Unicode comes out as U+FFFD
	return quoted
}

// Resembles reports whether a forgiving program could take two names for one.
// Real ones ignore case, skip dashes and underscores, trim spaces or stop at NUL.
func Resembles(a, b string) bool { return skeleton(a) == skeleton(b) }

func skeleton(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return FoldCase(r)
		}
		return -1
	}, name)
}

// FoldCase maps all cases of a letter to one.
func FoldCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
