package ask_test

import (
	"slices"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestACardShowsTheActionLiterally(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	for _, test := range []struct{ name, action, shown string }{
		{"markup", "echo `id` a_b *[x]( </pre> &amp;", "echo `id` a_b *[x]( </pre> &amp;"},
		{"links and commands", "/approve @someone https://example.com #tag", "/approve @someone https://example.com #tag"},
		{"other scripts", "מחק את הקובץ 文件 👩‍💻", "מחק את הקובץ 文件 👩‍💻"},
		{"invisible characters", "a\u200bb\u202ec\x1b[2Kd\te\nf", `a\u{200B}b\u{202E}c\u{001B}[2Kd\u{0009}e` + "\nf"},
		{
			"a secret",
			`curl -H "Authorization: Bearer madeUp0123456789abcdefKEY" https://api.example.com/v1; echo X`,
			`curl -H "Authorization: Bearer ▒▒▒▒" https://api.example.com/v1; echo X`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := r.For(t)
			q := e2etest.PutOnThePhone(r, test.action)
			r.Tap(q.Card, "Approve")
			if answer := q.Call.Resolved(approval.Approved); answer.Action != test.action {
				t.Errorf("the caller's own text came back as %q", answer.Action)
			}
			for _, card := range []telegramtest.Message{q.Card, r.Closed(q.Card)} {
				if !slices.Contains(card.Literals(), test.shown) || !card.NoPreview {
					t.Errorf("want %q as a literal with previews off, got %+v", test.shown, card)
				}
				if test.name == "a secret" && (strings.Contains(card.Text, "madeUp") || !strings.Contains(card.Text, "25 characters")) {
					t.Errorf("want the key hidden and its 25 characters counted:\n%s", card.Text)
				}
			}
		})
	}
}

func TestTheLongestQuestionArrivesWholeBeforeItsButtons(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	question := rig.Question{ClientRequestID: "long", Action: strings.Repeat("😀", 1000), Context: strings.Repeat("🚀", 1000)}
	call := r.MCP().Ask(question)
	card := r.Card("😀")

	var seen strings.Builder
	for _, m := range r.Fake.Messages() {
		if m.ID <= card.ID {
			seen.WriteString(m.Text)
			if m.Document != nil {
				seen.Write(m.Document.Content)
			}
		}
	}
	if !strings.Contains(seen.String(), question.Action) || !strings.Contains(seen.String(), question.Context) {
		t.Errorf("up to the buttons, the chat holds:\n%s", &seen)
	}
	words := strings.Repeat("🙂", 4096)
	r.Respond(card, words)
	if answer := call.Resolved(approval.Responded); *answer.ResponseText != words {
		t.Errorf("the response came back as %q", *answer.ResponseText)
	}
	r.Closed(card)
	if refused := r.Fake.Refusals(); len(refused) > 0 {
		t.Errorf("Telegram refused %+v", refused)
	}
}
