package hosted

import (
	"strings"
	"unicode"

	"proceed-mcp/state/approval"
)

// A function's name is <label>__<tool>, within what the Responses API allows.
const (
	separator       = "__"
	maxFunctionName = 64
	digestLength    = 8
	maxLocalLabel   = 48
)

// functionName adds a digest to a name that had to be changed or cut, which keeps it unique.
func functionName(label, tool string) string {
	plain := label + separator + tool
	name := nameSafe(plain)
	if name == plain && len(name) <= maxFunctionName {
		return name
	}
	return name[:min(len(name), maxFunctionName-digestLength-1)] + "_" + approval.Digest(tool)[:digestLength]
}

// nameSafe replaces each character that the API refuses in a name with an underscore.
func nameSafe(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, text)
}
