package hook

import (
	"strings"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/agent"
)

// maxHeading is about what a phone's notification shows.
const maxHeading = 200

// draft is the prose of a question.
type draft struct {
	action  string
	notes   []string
	details string
	format  approval.Format
}

// question moves notes that are too long for the context to the top of the details.
func (d draft) question() approval.Question {
	question := approval.Question{Action: d.action, Context: strings.Join(d.notes, "\n"), Details: d.details,
		Format: d.format}
	if utf8.RuneCountInString(question.Context) > approval.MaxContext {
		question.Details, question.Context, question.Format = question.Context, "", approval.Text
		if d.details != "" {
			question.Details += "\n\n" + d.details
		}
	}
	return question
}

// setAction starts the action with a verb and its object. An object that is too long for that is also noted whole.
func (d *draft) setAction(verb, object string) {
	object = agent.OneLine(object)
	short := heading(object, maxHeading)
	d.action = verb + " " + short
	if short != object {
		d.notes = append([]string{object}, d.notes...)
	}
}

// heading is the start of a text that is shown whole elsewhere. It masks before it cuts,
// since half a secret no longer has the shape by which cards mask it.
func heading(text string, most int) string {
	if !strings.Contains(text, "\n") && utf8.RuneCountInString(text) <= most {
		return text
	}
	first, _, more := strings.Cut(mask.Text(text), "\n")
	first = agent.Cut(first, most)
	if more && !strings.HasSuffix(first, "…") {
		first += "…"
	}
	return first
}
