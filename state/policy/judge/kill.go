package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// kills judges the ending of processes by name.
// A pattern that holds a file or a port picks few, as in "pkill -f ./server.js".
func (r *programRun) kills(parsed arguments) {
	name := joined(parsed.operands)
	switch {
	case r.base == "kill", name == "$ITEM":
		line := r.Text
		if r.outer != nil {
			line = cmp.Or(r.outer.Input.Pipeline, line)
		}
		listing := processListing(line)
		if listing != "" && !parsed.hasExactly("-0") && !isNarrow(listing) {
			r.markSensitive(policy.KillsByName, listing)
		}
	case r.base == "taskkill":
		at := slices.IndexFunc(r.args, func(w shell.Word) bool {
			return match.Any("*/im -im */fi", strings.ToLower(w.Text))
		})
		if at >= 0 {
			r.markSensitive(policy.KillsByName, joined(r.args[at+1:min(at+2, len(r.args))]))
		}
	default:
		name = cmp.Or(name, joined(parsed.values("-u -U --user")))
		picksFew := parsed.has("-f --full") && isNarrow(name) || parsed.hasExactly("-P --parent -F --pidfile")
		if name != "" && !picksFew && !parsed.hasExactly("-0 -l --list") {
			r.markSensitive(policy.KillsByName, name)
		}
	}
}

// processListing is the part of a line that finds processes by name: "pgrep node" in "kill $(pgrep node)".
func processListing(line string) string {
	line = strings.ToLower(line)
	for _, start := range []string{"pgrep ", "pidof ", "get-process ", "ps "} {
		if at := strings.Index(line, start); at >= 0 {
			listing, _, _ := strings.Cut(strings.ReplaceAll(line[at:], "/dev/null", ""), "xargs")
			return strings.TrimRight(listing, ")`| ")
		}
	}
	return ""
}

func isNarrow(pattern string) bool {
	isFile := func(word string) bool { return match.Listed(fileExtensions, path.Ext(strings.Trim(word, `"')`))) }
	return strings.Contains(pattern, "/") || strings.Contains(pattern, " -id ") ||
		slices.ContainsFunc(strings.Fields(pattern), isFile) ||
		slices.ContainsFunc(tokens(pattern), func(word string) bool { return len(word) >= 4 && match.IsNumber(word) })
}
