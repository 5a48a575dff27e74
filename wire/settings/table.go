package settings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Table is a JSON object or a TOML table. Reading a missing table, or a value of another kind, gives nothing.
type Table interface {
	Keys() []string
	Has(name string) bool
	Table(name string) Table
	// Value decodes a member into the types that encoding/json uses. TOML's integers are int64.
	Value(name string) any
	// Raw is a member's value as written. It is empty for a TOML table that is not inline.
	Raw(name string) Raw
	// FormatList is how Set would write a list of words.
	FormatList(words []string) Raw

	// MakeTable returns the table under name, and makes it if there is none.
	MakeTable(name string) (Table, error)
	// Set changes or adds members. One that already has its value stays as it is written.
	Set(settings ...Setting) error
	// Rename gives a member another key and keeps its place. The caller must then set its value.
	Rename(old, name string)
	// Remove deletes a member if there is one, and leaves its comments where it stood.
	Remove(name string)
}

// Setting is one key of a table. Keys that no setting names are left alone.
type Setting struct {
	Name  string
	Value any
	// Suggested means that a value which the person has set stays.
	Suggested bool
}

// Raw is a value in the file's own syntax, comments included. It is written as it is.
type Raw string

// TableAt follows a path of keys.
func TableAt(t Table, path ...string) Table {
	for _, name := range path {
		t = t.Table(name)
	}
	return t
}

// MakeTableAt is TableAt, but makes the tables that are missing.
func MakeTableAt(t Table, path ...string) (_ Table, err error) {
	for _, name := range path {
		if t, err = t.MakeTable(name); err != nil {
			break
		}
	}
	return t, err
}

// Text is empty for anything but a string.
func Text(t Table, name string) string {
	text, _ := t.Value(name).(string)
	return text
}

func Number(t Table, name string) float64 {
	number, _ := strconv.ParseFloat(fmt.Sprint(t.Value(name)), 64) // Anything else counts as not set.
	return number
}

// List reads a list of strings. A missing one is empty, and ok is false for any other value.
func List(t Table, name string) (texts []string, ok bool) {
	value := t.Value(name)
	list, ok := value.([]any)
	for _, element := range list {
		text, isText := element.(string)
		texts, ok = append(texts, text), ok && isText
	}
	return texts, ok || value == nil
}

// Texts is List for a table of strings.
func Texts(t Table, name string) (texts map[string]string, ok bool) {
	value := t.Value(name)
	members, ok := value.(map[string]any)
	texts = map[string]string{}
	for key, member := range members {
		text, isText := member.(string)
		texts[key], ok = text, ok && isText
	}
	return texts, ok || value == nil
}

// Restore gives members the values that they have in the original, and removes those that it lacks.
func Restore(t, original Table, names ...string) (err error) {
	for _, name := range names {
		if original.Has(name) {
			err = cmp.Or(err, t.Set(Setting{Name: name, Value: original.Value(name)}), KeepFormat(t, original, name))
		} else {
			t.Remove(name)
		}
	}
	return err
}

// KeepFormat writes a member as the original does, if both have the same value.
// It skips a value with comments inside, since Set has moved those above the key.
func KeepFormat(t, original Table, name string) error {
	text := original.Raw(name)
	if text == "" || text.hasComment() || !t.Has(name) || !reflect.DeepEqual(t.Value(name), original.Value(name)) {
		return nil
	}
	return t.Set(Setting{Name: name, Value: text})
}

// Prune removes a member that an edit has left empty, unless the original had it empty too.
func Prune(t, original Table, name string) error {
	if !t.Has(name) || len(t.Table(name).Keys()) > 0 || !IsEmpty(t.Value(name)) || !IsEmpty(original.Value(name)) {
		return nil
	}
	return Restore(t, original, name)
}

// PruneAt prunes each table on the path, the innermost first.
func PruneAt(root, original Table, path ...string) error {
	for at, name := range slices.Backward(path) {
		if err := Prune(TableAt(root, path[:at]...), TableAt(original, path[:at]...), name); err != nil {
			return err
		}
	}
	return nil
}

// IsEmpty is true of nil, and of a list or table with nothing in it.
func IsEmpty(value any) bool {
	list, isList := value.([]any)
	members, isTable := value.(map[string]any)
	return value == nil || (isList || isTable) && len(list)+len(members) == 0
}

// hasComment takes the text for JSON or for TOML, since neither's comments are valid in the other.
func (s Raw) hasComment() bool {
	return strings.ContainsAny(string(s), "/#") &&
		(len(jsonComments([]byte(s))) > 0 || len(tomlComments([]byte("key = "+s))) > 0)
}
