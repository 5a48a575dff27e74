package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// maxSought is how much of a search's pattern the action shows. The notes have all of it.
const maxSought = 60

// reading reads or searches files.
type reading struct {
	verb  string
	paths []string
	// within are file patterns, which may reach further than the paths.
	within []string
	// pattern is set for a search that prints the lines that match it.
	pattern string
	rest    fields
}

func readFile(input fields, member string) act {
	path, ok := input.takeText(member)
	if !ok {
		return nil
	}
	return reading{verb: "Read", paths: []string{path}, rest: input}
}

// readSearch takes the members that name where to look, the agent's folder by default, and which files.
func readSearch(input fields, where, which string) act {
	if input == nil {
		return nil
	}
	search := reading{verb: "Search"}
	var ok bool
	if search.paths, ok = texts(input.take(where)); !ok {
		return nil
	}
	if search.paths == nil {
		search.paths = []string{"."}
	}
	search.rest = input
	if search.within, ok = texts(input.take(which)); !ok {
		return nil
	}
	// Input is now a copy, so the card still shows these members.
	if mode, _ := input.takeText("output_mode"); mode != "files_with_matches" && mode != "count" {
		search.pattern, _ = input.takeText("pattern")
	}
	return search
}

// texts reads a member that may be missing, a string or a list of strings.
func texts(value jsontext.Value) (list []string, ok bool) {
	if text, isText := jsonrpc.Text(value); isText {
		list = []string{text}
	} else if value != nil && json.Unmarshal(value, &list) != nil {
		return nil, false
	}
	if list = slices.DeleteFunc(list, func(text string) bool { return text == "" }); len(list) == 0 {
		return nil, true
	}
	return list, true
}

func (r reading) calls(at place) []*policy.Call {
	paths := slices.Clone(r.paths)
	for _, pattern := range r.within {
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "~") {
			pattern = filepath.Join(r.paths[0], pattern)
		}
		paths = append(paths, pattern)
	}
	if r.pattern != "" {
		return []*policy.Call{at.Search(r.pattern, r.within, paths...)}
	}
	return []*policy.Call{at.Read(paths...)}
}

func (r reading) draft(at place, _ string) (d draft) {
	var shown []string
	for _, path := range r.paths {
		shown = append(shown, at.show(path, &d))
	}
	d.setAction(r.verb, strings.Join(shown, ", "))
	d.notes = append(d.notes, r.rest.lines()...)
	if sought, _ := r.rest.takeText("pattern"); sought != "" {
		d.action += " for " + heading(sought, maxSought)
	}
	return d
}
