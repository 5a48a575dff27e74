package agent

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// Reading reads or searches files.
type Reading struct {
	Verb  string
	Paths []string
	// Within are file patterns, which may reach further than the paths.
	Within []string
	// Pattern is set for a search that prints the lines that match it.
	Pattern string
	// SentBy names the tool, if it sends the files somewhere. No grant for reading covers that.
	SentBy string
	Rest   Fields
}

// ReadSending reads a tool that is not known, if one of these members names files. It may well send them somewhere.
func ReadSending(e *Event, members ...string) Act {
	input := FieldsOf(e.Input)
	sending := Reading{Verb: "Use " + OneLine(e.Tool) + " on", SentBy: e.Tool}
	for _, member := range members {
		paths, ok := texts(input.Take(member))
		if !ok {
			return nil
		}
		sending.Paths = append(sending.Paths, paths...)
	}
	if len(sending.Paths) == 0 {
		return nil
	}
	sending.Rest = input
	return sending
}

// ReadFile reads a tool that shows the file which a member names.
func ReadFile(input Fields, member string) Act {
	path, ok := input.TakeText(member)
	if !ok {
		return nil
	}
	return Reading{Verb: "Read", Paths: []string{path}, Rest: input}
}

// ReadSearch takes the members that name where to look, the agent's folder by default, and which files.
func ReadSearch(input Fields, where, which string) Act {
	if input == nil {
		return nil
	}
	search := Reading{Verb: "Search"}
	var ok bool
	if search.Paths, ok = texts(input.Take(where)); !ok {
		return nil
	}
	if search.Paths == nil {
		search.Paths = []string{"."}
	}
	search.Rest = input
	if search.Within, ok = texts(input.Take(which)); !ok {
		return nil
	}
	// Input is now a copy, so the card still shows these members.
	if mode, _ := input.TakeText("output_mode"); mode != "files_with_matches" && mode != "count" {
		search.Pattern, _ = input.TakeText("pattern")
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
