package hook

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// edit changes, makes or removes one file.
type edit struct {
	verb, path string
	// diff is made only for a card, and of the tool's input alone.
	// Reading the file would send the chat text that the agent never asked about.
	diff func() string
	// repeated means that the diff shows one match, and the tool changes every one.
	repeated bool
	options
}

const writeVerb = "Write"

// editTools names the members of a host's tools for files.
type editTools struct {
	path, oldText, newText, content string
	// everyMatch names the switch that replaces a text wherever it is found.
	everyMatch string
	inert      []string
}

// read completes a change with its path and the rest of the input.
func (t editTools) read(input fields, change edit) act {
	path, ok := input.takeText(t.path)
	if !ok {
		return nil
	}
	change.path, change.options = path, input.options(t.inert...)
	return change
}

// replace reads a tool that replaces one text, or each in a list of edits.
func (t editTools) replace(input fields) act {
	list := input.take("edits")
	if list == nil {
		change, ok := t.takeReplacement(&input)
		if !ok {
			return nil
		}
		return t.read(input, edit{verb: "Edit", diff: change.diff, repeated: change.everyMatch})
	}
	var edits []jsontext.Value
	if json.Unmarshal(list, &edits) != nil {
		return nil
	}
	changes, headers := make([]replacement, len(edits)), make([]string, len(edits))
	for i, raw := range edits {
		rest := fieldsOf(raw)
		var ok bool
		if changes[i], ok = t.takeReplacement(&rest); !ok {
			return nil
		}
		if headers[i] = fmt.Sprint("edit ", i+1); changes[i].everyMatch {
			headers[i] += ", at every match"
		}
		for _, member := range rest {
			headers[i] += ", " + memberLine(member)
		}
	}
	repeated := slices.ContainsFunc(changes, func(r replacement) bool { return r.everyMatch })
	return t.read(input, edit{verb: "Edit", repeated: repeated, diff: func() string {
		var diff strings.Builder
		for i, change := range changes {
			fmt.Fprintf(&diff, "@@ %s @@\n%s", headers[i], change.diff())
		}
		return diff.String()
	}})
}

// write reads a tool that gives a whole content.
func (t editTools) write(input fields, verb string) act {
	content, ok := input.takeText(t.content)
	if !ok {
		return nil
	}
	return t.read(input, edit{verb: verb, diff: func() string {
		var diff strings.Builder
		if content != "" {
			mark(&diff, '+', strings.Split(strings.TrimSuffix(content, "\n"), "\n"))
		}
		return diff.String()
	}})
}

func (e edit) calls(at place) []*policy.Call { return []*policy.Call{e.distinguish(at.Edit(e.path))} }

func (e edit) draft(at place, _ string) draft {
	d := draft{details: strings.TrimSuffix(e.diff(), "\n"), format: approval.Diff}
	if old, err := os.Stat(at.absolute(e.path)); e.verb == writeVerb && err == nil {
		e.verb, d.notes = "Overwrite", []string{fmt.Sprintf("Replaces all %d bytes that it holds now", old.Size())}
	}
	d.setAction(e.verb, at.show(e.path, &d))
	if d.action += countChanges(d.details); e.repeated {
		d.action += ", at every match"
	}
	d.notes = append(d.notes, e.lines()...)
	return d
}

// countChanges words how many lines a diff adds and removes.
func countChanges(diff string) string {
	added, removed := strings.Count("\n"+diff, "\n+"), strings.Count("\n"+diff, "\n-")
	switch {
	case added+removed == 0:
		return ""
	case removed == 0:
		return " (+" + countLines(added) + ")"
	case added == 0:
		return " (-" + countLines(removed) + ")"
	default:
		return fmt.Sprintf(" (+%d -%d lines)", added, removed)
	}
}

type replacement struct {
	oldText, newText string
	everyMatch       bool
}

func (t editTools) takeReplacement(input *fields) (replacement, bool) {
	oldText, hasOld := input.takeText(t.oldText)
	newText, hasNew := input.takeText(t.newText)
	return replacement{oldText, newText, t.everyMatch != "" && input.takeSwitch(t.everyMatch)}, hasOld && hasNew
}

// diff keeps every unchanged line, because the whole of the old text decides where an edit lands.
func (r replacement) diff() string {
	before, after := splitLines(r.oldText), splitLines(r.newText)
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

func countLines(count int) string {
	if count == 1 {
		return "1 line"
	}
	return fmt.Sprint(count, " lines")
}
