package policy

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical gives equal JSON values the same text. Numbers stay as they are, since rounding would make two calls one.
func Canonical(value jsontext.Value) string {
	if len(value) == 0 || value.Kind() == 'n' {
		return "{}"
	}
	formatted := slices.Clone(value)
	if formatted.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) != nil {
		return string(value)
	}
	return string(formatted)
}
