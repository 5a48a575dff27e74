package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Edit changes, makes or removes one file.
type Edit struct {
	Verb, Path string
	// Diff is made only for a card, and of the tool's input alone.
	// Reading the file would send the chat text that the agent never asked about.
	Diff func() string
	// Repeated means that the diff shows one match, and the tool changes every one.
	Repeated bool
	Options
}

// The verbs of the edits that lose all of a file's content.
const (
	WriteVerb  = "Write"
	DeleteVerb = "Delete"
)

// EditTools names the members of a host's tools for files.
type EditTools struct {
	Path, OldText, NewText, Content string
	// EveryMatch names the switch that replaces a text wherever it is found.
	EveryMatch string
	Inert      []string
}

// Read completes a change with its path and the rest of the input.
func (t EditTools) Read(input Fields, change Edit) Act {
	path, ok := input.TakeText(t.Path)
	if !ok {
		return nil
	}
	change.Path, change.Options = path, input.Options(t.Inert...)
	return change
}

// Replace reads a tool that replaces one text, or each in a list of edits.
func (t EditTools) Replace(input Fields) Act {
	list := input.Take("edits")
	if list == nil {
		change, ok := t.takeReplacement(&input)
		if !ok {
			return nil
		}
		return t.Read(input, Edit{Verb: "Edit", Diff: change.diff, Repeated: change.everyMatch})
	}
	var edits []jsontext.Value
	if json.Unmarshal(list, &edits) != nil {
		return nil
	}
	changes, headers := make([]replacement, len(edits)), make([]string, len(edits))
	for i, raw := range edits {
		rest := FieldsOf(raw)
		var ok bool
		if changes[i], ok = t.takeReplacement(&rest); !ok {
			return nil
		}
		headers[i] = fmt.Sprint("edit ", i+1)
		if changes[i].everyMatch {
			headers[i] += ", at every match"
		}
		for _, member := range rest {
			headers[i] += ", " + memberLine(member)
		}
	}
	repeated := slices.ContainsFunc(changes, func(r replacement) bool { return r.everyMatch })
	return t.Read(input, Edit{Verb: "Edit", Repeated: repeated, Diff: func() string {
		var diff strings.Builder
		for i, change := range changes {
			fmt.Fprintf(&diff, "@@ %s @@\n%s", headers[i], change.diff())
		}
		return diff.String()
	}})
}

// Write reads a tool that gives a whole content.
func (t EditTools) Write(input Fields, verb string) Act {
	content, ok := input.TakeText(t.Content)
	if !ok {
		return nil
	}
	return t.Read(input, Edit{Verb: verb, Diff: func() string {
		var diff strings.Builder
		if content != "" {
			mark(&diff, '+', strings.Split(strings.TrimSuffix(content, "\n"), "\n"))
		}
		return diff.String()
	}})
}

type replacement struct {
	oldText, newText string
	everyMatch       bool
}

func (t EditTools) takeReplacement(input *Fields) (replacement, bool) {
	oldText, hasOld := input.TakeText(t.OldText)
	newText, hasNew := input.TakeText(t.NewText)
	return replacement{oldText, newText, t.EveryMatch != "" && input.TakeSwitch(t.EveryMatch)}, hasOld && hasNew
}

// diff keeps every unchanged line, because the whole of the old text decides where an edit lands.
func (r replacement) diff() string {
	before, after := splitLines(r.oldText), splitLines(r.newText)
	if strings.HasSuffix(r.oldText, "\n") && strings.HasSuffix(r.newText, "\n") {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var out strings.Builder
	done := 0
	// The search is bounded: past some dozens of changes it settles for a longer diff.
	for _, change := range lcs.DiffLines(before, after) {
		mark(&out, ' ', before[done:change.Start])
		mark(&out, '-', before[change.Start:change.End])
		mark(&out, '+', after[change.ReplStart:change.ReplEnd])
		done = change.End
	}
	mark(&out, ' ', before[done:])
	return out.String()
}

// splitLines gives a final line break an empty last line, so that adding or dropping one shows.
func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func mark(out *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(sign)
		out.WriteString(line)
		out.WriteByte('\n')
	}
}
