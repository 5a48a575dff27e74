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
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// cardSpacing makes cards that are asked together arrive in their order.
const cardSpacing = 30 * time.Millisecond

// maxQuestions is twice what Claude Code sends at most.
const maxQuestions = 8

var errQuestions = errors.New("the input of AskUserQuestion has an unknown shape")

// askChoices puts each question on a card. The first that gets no answer withdraws the rest.
func (t *toolCall) askChoices(ctx context.Context, c agent.Choices) (agent.Verdict, error) {
	input := agent.FieldsOf(c.Input)
	input.Take("answers") // Only the person gives these.
	others := input
	var asked []jsontext.Value
	if json.Unmarshal(others.Take("questions"), &asked) != nil || len(asked) == 0 || len(asked) > maxQuestions {
		return agent.Verdict{}, errQuestions
	}
	answers, cards := make(agent.Fields, len(asked)), make([]choiceCard, len(asked))
	for i, raw := range asked {
		text, card, ok := questionCard(raw, fmt.Sprintf("Question %d of %d", i+1, len(asked)), others.Lines())
		if !ok || slices.ContainsFunc(answers[:i], func(earlier jsonrpc.Field) bool { return earlier.Name == text }) {
			return agent.Verdict{}, errQuestions
		}
		answers[i].Name, cards[i] = text, card
	}

	t.outlastOpenPrompt()
	err := t.wait(ctx, t.event, func(ctx context.Context, broker Broker) error {
		return t.askAll(ctx, broker, cards, answers)
	})
	if ended, ok := errors.AsType[*unanswered](err); ok {
		return t.notApproved(ended.view, ended.Error()), nil
	}
	if err != nil {
		return agent.Verdict{}, err
	}
	input = append(input, jsonrpc.Field{Name: "answers", Value: jsonrpc.Object(answers...)})
	return agent.Verdict{Decision: agent.Allow, Input: jsonrpc.Object(input...)}, nil
}

func (t *toolCall) askAll(ctx context.Context, broker Broker, cards []choiceCard, answers agent.Fields) (first error) {
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	ended := make(chan error)
	for i, card := range cards {
		time.AfterFunc(time.Duration(i)*cardSpacing, func() {
			ended <- catchPanic(func() error {
				view, err := broker.Ask(ctx, t.prompt(card.Question))
				if err == nil {
					answers[i].Value, err = card.answer(view)
				}
				return err
			})
		})
	}
	for range cards {
		if err := <-ended; err != nil && first == nil {
			first = err
			withdraw()
		}
	}
	return first
}

// unanswered tells the model why a question ended without an answer.
type unanswered struct{ view approval.View }

func (u *unanswered) Error() string {
	if u.view.Resolution == approval.Rejected {
		return "The person declined to answer."
	}
	return "Nobody answered the question."
}

func (c choiceCard) answer(view approval.View) (jsontext.Value, error) {
	switch {
	case view.Choice != nil:
		return jsonrpc.Quote(c.labels[slices.Index(c.Choices, *view.Choice)]), nil
	case view.Resolution == approval.Responded:
		return jsonrpc.Quote(*view.ResponseText), nil
	case view.Resolution == approval.Approved:
		return jsonrpc.Quote(c.labels[0]), nil
	default:
		return nil, &unanswered{view}
	}
}

// choiceCard is the card for one question. Every button but Reject gives an answer.
type choiceCard struct {
	approval.Question
	// labels are the answers that the choices stand for. Without choices, the first is what Approve stands for.
	labels []string
}

func questionCard(raw jsontext.Value, position string, shared []string) (text string, card choiceCard, ok bool) {
	asked := agent.FieldsOf(raw)
	text, _ = asked.TakeText("question")
	var options []jsontext.Value
	if list := asked.Take("options"); text == "" || list != nil && json.Unmarshal(list, &options) != nil {
		return "", card, false
	}
	if header, _ := asked.TakeText("header"); header != "" {
		position += " · " + agent.OneLine(header)
	}
	several := asked.Take("multiSelect").Kind() == 't'
	page := draft{action: text, notes: []string{position}}
	if utf8.RuneCountInString(text) > approval.MaxAction {
		page.action, page.details = heading(text, maxHeading), text
	}
	var labels, listed []string
	described := false
	for _, raw := range options {
		option := agent.FieldsOf(raw)
		label, ok := option.TakeText("label")
		if !ok {
			return "", card, false
		}
		line := fmt.Sprintf("%d. %s", len(labels)+1, agent.OneLine(label))
		described = described || len(option) > 0
		if description, _ := option.TakeText("description"); description != "" {
			line += ": " + agent.OneLine(description)
		}
		labels, listed = append(labels, label), append(append(listed, line), option.Lines()...)
	}
	buttons := buttonsFor(labels)
	if !described && slices.Equal(buttons, labels) {
		listed = nil // The card lists its buttons anyway.
	}
	page.notes = slices.Concat(page.notes, listed, asked.Lines(), shared)
	var hint string
	switch {
	case len(labels) == 0:
		labels, hint = []string{"Yes"}, "Use Respond to answer. Approve answers “Yes”."
	case len(labels) < approval.MinChoices:
		hint = "Approve picks this option. Use Respond for another answer."
	case several:
		hint = "A button picks that option alone. To pick several, use Respond and name them."
	case len(labels) > approval.MaxChoices:
		hint = "To pick an option that has no button, use Respond and name it."
	}
	if hint != "" {
		page.notes = append(page.notes, hint)
	}
	card = choiceCard{page.question(), labels}
	card.Choices = buttons
	return text, card, true
}

// buttonsFor falls back on the options' numbers if a label does not suit a button.
func buttonsFor(labels []string) []string {
	if len(labels) < approval.MinChoices {
		return nil
	}
	buttons := slices.Clone(labels[:min(len(labels), approval.MaxChoices)])
	if !fitButtons(buttons) {
		for i := range buttons {
			buttons[i] = fmt.Sprint("Option ", i+1)
		}
	}
	return buttons
}

func fitButtons(labels []string) bool {
	for i, label := range labels {
		if label == "" || utf8.RuneCountInString(label) > approval.MaxChoice || slices.Contains(labels[:i], label) {
			return false
		}
	}
	return true
}
