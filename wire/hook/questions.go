package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
)

// cardSpacing makes cards that are asked together arrive in their order.
const cardSpacing = 30 * time.Millisecond

// maxQuestions is twice what Claude Code sends at most.
const maxQuestions = 8

var errQuestions = errors.New("the input of AskUserQuestion has an unknown shape")

// relayQuestions puts each of Claude Code's questions on a card. The first that gets no answer withdraws the rest.
func (h Hook) relayQuestions(ctx context.Context, e *event) (verdict, error) {
	input := fieldsOf(e.Input)
	input.take("answers") // Only the person gives these.
	others := input
	var asked []jsontext.Value
	if json.Unmarshal(others.take("questions"), &asked) != nil || len(asked) == 0 || len(asked) > maxQuestions {
		return verdict{}, errQuestions
	}
	answers, cards := make(fields, len(asked)), make([]approval.Question, len(asked))
	for i, raw := range asked {
		text, card, ok := questionCard(raw, fmt.Sprintf("Question %d of %d", i+1, len(asked)), others.lines())
		if !ok || slices.ContainsFunc(answers[:i], func(earlier field) bool { return earlier.name == text }) {
			return verdict{}, errQuestions
		}
		answers[i].name, cards[i] = text, card
	}

	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	ended := make(chan error)
	for i, card := range cards {
		time.AfterFunc(time.Duration(i)*cardSpacing, func() {
			ended <- guard(func() (err error) {
				answers[i].value, err = h.answerTo(ctx, e, card)
				return err
			})
		})
	}
	var first error
	for range cards {
		if err := <-ended; err != nil && first == nil {
			first = err
			withdraw()
		}
	}
	if reason, ok := errors.AsType[unanswered](first); ok {
		return verdict{reason: string(reason)}, nil
	}
	if first != nil {
		return verdict{}, first
	}
	input = append(input, field{"answers", answers.object()})
	return verdict{allow: true, input: input.object()}, nil
}

// unanswered tells the model why a question ended without an answer.
type unanswered string

func (u unanswered) Error() string { return string(u) }

func (h Hook) answerTo(ctx context.Context, e *event, card approval.Question) (jsontext.Value, error) {
	view, err := h.ask(ctx, e, card)
	switch {
	case err != nil:
		return nil, err
	case view.Resolution == approval.Responded:
		return quote(*view.ResponseText), nil
	case view.Resolution == approval.Approved:
		return nil, unanswered("The person pressed Approve, which picks none of the options. Ask again, as one choice among short labels.")
	case view.Resolution == approval.Rejected:
		return nil, unanswered("The person declined to answer.")
	default:
		return nil, unanswered("Nobody answered the question.")
	}
}

func questionCard(raw jsontext.Value, position string, shared []string) (text string, card approval.Question, ok bool) {
	asked := fieldsOf(raw)
	text, _ = asked.takeText("question")
	var options []jsontext.Value
	if list := asked.take("options"); text == "" || list != nil && json.Unmarshal(list, &options) != nil {
		return "", card, false
	}
	if header, _ := asked.takeText("header"); header != "" {
		position += " · " + oneLine(header)
	}
	several := asked.take("multiSelect").Kind() == 't'
	page := draft{action: clip(text, approval.MaxAction-1), notes: []string{position}}
	if page.action != text {
		page.details = text
	}
	var labels []string
	for _, raw := range options {
		option := fieldsOf(raw)
		label, ok := option.takeText("label")
		if !ok {
			return "", card, false
		}
		line := "• " + oneLine(label)
		if description, _ := option.takeText("description"); description != "" {
			line += ": " + oneLine(description)
		}
		labels, page.notes = append(labels, label), append(append(page.notes, line), option.lines()...)
	}
	page.notes = slices.Concat(page.notes, asked.lines(), shared)
	switch {
	case several:
		labels, page.notes = nil, append(page.notes, "Use Respond to name one or more of these.")
	case !fitButtons(labels):
		labels, page.notes = nil, append(page.notes, "Use Respond to answer.")
	}
	card = page.question()
	card.Choices = labels
	return text, card, true
}

func fitButtons(labels []string) bool {
	if len(labels) < approval.MinChoices || len(labels) > approval.MaxChoices {
		return false
	}
	for i, label := range labels {
		if label == "" || utf8.RuneCountInString(label) > approval.MaxChoice || slices.Contains(labels[:i], label) {
			return false
		}
	}
	return true
}
