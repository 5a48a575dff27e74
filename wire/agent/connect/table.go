package connect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// document is a JSON or TOML file. Edits leave the rest of its text as it is.
type document interface {
	root() table
	pack() ([]byte, error)
	// canonical is the same for documents that hold the same values, however they are laid out.
	canonical() []byte
	comments() []string
}

type format func(text []byte, newline string) (document, error)

// table is a JSON object or a TOML table. Reading a missing table, or a value of another kind, gives nothing.
type table interface {
	keys() []string
	has(name string) bool
	table(name string) table
	// value decodes a member into the types that encoding/json uses. TOML's integers are int64.
	value(name string) any
	// spelling is a member's value as written. It is empty for a TOML table that is not inline.
	spelling(name string) spelled
	// spell is how apply would write a list of words.
	spell(words []string) spelled

	// makeTable returns the table under name, and makes it if there is none.
	makeTable(name string) (table, error)
	// apply sets members. One that already has its value keeps its spelling.
	apply(settings ...setting) error
	// rename gives a member another key and keeps its place. The caller must then set its value.
	rename(old, name string)
	// remove deletes a member if there is one, and leaves its comments where it stood.
	remove(name string)
}

// setting is one key of a table. Keys that connect does not name are left alone.
type setting struct {
	name  string
	value any
	// suggested means that a value which the person has set stays.
	suggested bool
}

// spelled is a value in the file's own syntax, comments included. It is written as it is.
type spelled string

// notes tell the person what an edit did to their entries.
type notes []string

func (n *notes) add(text string) {
	addOnce((*[]string)(n), text)
}

type edit func(root table, notes *notes) error

func tableAt(t table, path ...string) table {
	for _, name := range path {
		t = t.table(name)
	}
	return t
}

func makeTableAt(t table, path ...string) (_ table, err error) {
	for _, name := range path {
		if t, err = t.makeTable(name); err != nil {
			break
		}
	}
	return t, err
}

func textOf(t table, name string) string {
	text, _ := t.value(name).(string)
	return text
}

func numberOf(t table, name string) float64 {
	number, _ := strconv.ParseFloat(fmt.Sprint(t.value(name)), 64) // Anything else counts as not set.
	return number
}

// listOf reads a list of strings. A missing one is empty, and ok is false for any other value.
func listOf(t table, name string) (texts []string, ok bool) {
	value := t.value(name)
	list, ok := value.([]any)
	for _, element := range list {
		text, isText := element.(string)
		texts, ok = append(texts, text), ok && isText
	}
	return texts, ok || value == nil
}

// textsOf is listOf for a table of strings.
func textsOf(t table, name string) (texts map[string]string, ok bool) {
	value := t.value(name)
	members, ok := value.(map[string]any)
	texts = map[string]string{}
	for key, member := range members {
		text, isText := member.(string)
		texts[key], ok = text, ok && isText
	}
	return texts, ok || value == nil
}

// wordsOf lists the command of a server or a hook, and its arguments.
func wordsOf(entry table) []string {
	for _, name := range []string{"command", "exec", "bash", "powershell"} {
		words, _ := listOf(entry, name)
		if command := textOf(entry, name); command != "" {
			args, _ := listOf(entry, "args")
			words = append([]string{command}, args...)
		}
		if words != nil {
			return words
		}
	}
	return nil
}

// restore gives members the values that they have in the original, and removes those that it lacks.
func restore(t, original table, names ...string) (err error) {
	for _, name := range names {
		if original.has(name) {
			err = cmp.Or(err, t.apply(setting{name: name, value: original.value(name)}), respell(t, original, name))
		} else {
			t.remove(name)
		}
	}
	return err
}

// respell writes a member as the original does, if both have the same value.
// It skips a value with comments inside, since connect has moved those above the key.
func respell(t, original table, name string) error {
	text := original.spelling(name)
	if text == "" || text.hasComment() || !t.has(name) || !reflect.DeepEqual(t.value(name), original.value(name)) {
		return nil
	}
	return t.apply(setting{name: name, value: text})
}

// prune removes a member that connect has left empty, unless the original had it empty too.
func prune(t, original table, name string) error {
	if !t.has(name) || len(t.table(name).keys()) > 0 || !isEmpty(t.value(name)) || !isEmpty(original.value(name)) {
		return nil
	}
	return restore(t, original, name)
}

// pruneAt prunes each table on the path, the innermost first.
func pruneAt(root, original table, path ...string) error {
	for at, name := range slices.Backward(path) {
		if err := prune(tableAt(root, path[:at]...), tableAt(original, path[:at]...), name); err != nil {
			return err
		}
	}
	return nil
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	members, isTable := value.(map[string]any)
	return value == nil || (isList || isTable) && len(list)+len(members) == 0
}

// hasComment takes the text for JSON or for TOML, since neither's comments are valid in the other.
func (s spelled) hasComment() bool {
	return strings.ContainsAny(string(s), "/#") && (len(jsonComments([]byte(s))) > 0 || len(tomlComments([]byte("key = "+s))) > 0)
}

// addOnce only looks at the last few, which keeps a file with thousands of servers linear.
func addOnce(list *[]string, text string) {
	if !slices.Contains((*list)[max(0, len(*list)-100):], text) {
		*list = append(*list, text)
	}
}
