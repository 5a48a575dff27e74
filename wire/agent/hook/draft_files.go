package hook

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
)

// maxSought is how much of a search's pattern the action shows. The notes have all of it.
const maxSought = 60

func editDraft(e agent.Edit, at place) draft {
	d := draft{details: strings.TrimSuffix(e.Diff(), "\n"), format: approval.Diff}
	if _, err := os.Stat(at.absolute(e.Path)); e.Verb == agent.WriteVerb && err == nil {
		e.Verb = "Overwrite"
	}
	d.setAction(e.Verb, at.show(e.Path, &d))
	d.action += countChanges(d.details)
	if e.Repeated {
		d.action += ", at every match"
	}
	d.notes = append(d.notes, e.Lines()...)
	return d
}

// patchDraft puts a protected file first, and then deletions, since the end of a long list is cut off.
func patchDraft(p agent.Patch, at place, headline string) draft {
	d := draft{details: p.Text, format: approval.Diff}
	var first, deletions, changes []string
	for _, step := range p.Steps {
		words := strings.TrimSuffix(step.Directive, " File") + " " + at.in(p.Folder).show(step.Path, &d)
		switch {
		case step.Path == headline && at.in(p.Folder).Edit(headline).Facts.ProtectedFiles > 0:
			first = append(first, words)
		case step.Directive == "Delete File":
			deletions = append(deletions, words)
		default:
			changes = append(changes, words)
		}
	}
	d.action = heading(strings.Join(slices.Concat(first, deletions, changes), ", "), maxHeading) + countChanges(p.Text)
	d.notes = append(slices.Compact(d.notes), p.Lines()...)
	return d
}

func readingDraft(r agent.Reading, at place) (d draft) {
	var shown []string
	for _, path := range r.Paths {
		shown = append(shown, at.show(path, &d))
	}
	d.setAction(r.Verb, strings.Join(shown, ", "))
	d.notes = append(d.notes, r.Rest.Lines()...)
	if sought, _ := r.Rest.TakeText("pattern"); sought != "" {
		d.action += " for " + heading(sought, maxSought)
	}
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

func countLines(count int) string {
	if count == 1 {
		return "1 line"
	}
	return fmt.Sprint(count, " lines")
}
