package telegram_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const start = approval.Instant(1_800_000_000_000)

// fakeChat is a client and the fake that it talks to.
type fakeChat struct {
	*telegramtest.Server
	t      *testing.T
	client *telegram.Client
	offset int64
}

func newChat(t *testing.T) *fakeChat {
	t.Helper()
	fake := telegramtest.Start(telegramtest.Config{})
	t.Cleanup(fake.Close)
	return &fakeChat{Server: fake, t: t, client: newClient(t, fake.Token, fake.URL)}
}

func newClient(t *testing.T, token, url string) *telegram.Client {
	t.Helper()
	client, err := telegram.New(token, url)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const person = "7000000001"

func request(q approval.Question) *approval.Request { return requestOn(q, approval.Terms{}) }

func requestOn(q approval.Question, terms approval.Terms) *approval.Request {
	q.Origin, q.ClientRequestID, q.LifetimeMillis = approval.FromGate, "id", time.Hour.Milliseconds()
	r := approval.Reserve(approval.Owner{ID: "laptop"}, approval.NewTicket(), "agent", start)
	r.Ask(approval.Screened{Question: q}, terms, start)
	return r
}

func offering(covers string) approval.Terms {
	return approval.Terms{Session: approval.Session{ID: "1"}, Effect: approval.Effect{Scopes: []policy.Scope{{Kind: policy.ScopeCommand, Words: covers}}}}
}

func decide(r *approval.Request, answer approval.Answer) bool {
	answer.Person = approval.DefaultPerson
	return r.Decide(answer, nil, start)
}

func (c *fakeChat) post(message card.Message, file string) telegramtest.Message {
	c.t.Helper()
	_, err := c.client.Post(c.t.Context(), person, message, file)
	must(c.t, err)
	return c.last()
}

func (c *fakeChat) ask(r *approval.Request) telegramtest.Message {
	c.t.Helper()
	laidOut, file := card.New(r), ""
	if laidOut.NeedsFile() {
		var err error
		file, err = c.client.Upload(c.t.Context(), person, laidOut.File())
		must(c.t, err)
	}
	return c.post(laidOut.Open(start), file)
}

func (c *fakeChat) close(shown telegramtest.Message, r *approval.Request) error {
	return c.client.Edit(c.t.Context(), person, strconv.Itoa(shown.ID), card.New(r).Closed())
}

func (c *fakeChat) listGrants(grants ...approval.Grant) {
	c.t.Helper()
	for first := 0; ; {
		c.post(card.GrantPage(grants, first, nil, start), "")
		next, more := c.last().Button("Next page")
		if !more {
			return
		}
		press, _ := card.ParsePress(next.Data)
		first = press.GrantsFrom
	}
}

func (c *fakeChat) last() telegramtest.Message {
	messages := c.Messages()
	return messages[len(messages)-1]
}

func TestActionIsShownFirstAndLiterally(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	for action, want := range map[string]string{
		"echo `id` a_b *[x]( </pre> &amp;": "echo `id` a_b *[x]( </pre> &amp;",
		"  /approve @someone deploy.sh":    "  /approve @someone deploy.sh",
		"a\u200bb\u202ec\x1bd\te":          `a\u{200B}b\u{202E}c\u{001B}d\u{0009}e`,
		`curl -H "Authorization: Bearer made-up-key-1" https://example.com; echo X`: `curl -H "Authorization: Bearer ▒▒▒▒" https://example.com; echo X`,
		"use " + telegramtest.OtherToken:                                            "use 8100000002:▒▒▒▒",
	} {
		card := c.ask(request(approval.Question{Action: action}))
		if !strings.HasPrefix(card.Text, want) || card.Literals()[0] != want || !card.NoPreview {
			t.Errorf("%q shows as %+v", action, card)
		}
	}
}

func TestLongTextArrivesWholeBeforeTheButtons(t *testing.T) {
	t.Parallel()
	for name, q := range map[string]approval.Question{
		"emoji":   {Action: strings.Repeat("😀", 1000), Context: strings.Repeat("🚀", 1000)},
		"command": {Action: "Run", Details: strings.Repeat("x", 9991) + "TAIL_MARK", Format: approval.Command},
		"largest": {Action: "Run", Details: strings.Repeat("0123456\n", approval.MaxDetailsBytes/8)},
	} {
		c := newChat(t)
		card := c.ask(request(q))
		file := c.Messages()[0]
		if file.Document == nil || file.IsCard() || card.ReplyTo != file.ID || !strings.Contains(card.Text, "in the file above") {
			t.Fatalf("%s: the card does not follow its file:\n%s", name, card.Text)
		}
		for _, text := range []string{q.Action, q.Context, q.Details} {
			if !strings.Contains(string(file.Document.Content), text) {
				t.Errorf("%s: the file lacks a text of %d bytes", name, len(text))
			}
		}
		if _, ok := card.Button("Approve"); !ok {
			t.Errorf("%s: no Approve button", name)
		}
	}
}

func TestLongestPlainQuestionNeedsNoFile(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	r := request(approval.Question{Action: strings.Repeat("я", 1000), Context: strings.Repeat("文", 1000), Details: strings.Repeat("d", 1200)})
	if c.ask(r); len(c.Messages()) != 1 {
		t.Errorf("%d messages", len(c.Messages()))
	}
}

func TestClosedCardKeepsTheQuestionAndShowsTheOutcome(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	for want, end := range map[string]func(*approval.Request){
		"Approved\n": func(r *approval.Request) { decide(r, approval.Answer{Verb: approval.Approve}) },
		"Approved by a grant\n": func(r *approval.Request) {
			r.UseGrants([]approval.ID{{1}}, start)
		},
		"Rejected\n": func(r *approval.Request) { decide(r, approval.Answer{Verb: approval.Reject}) },
		"Responded\nnot *today*\n": func(r *approval.Request) {
			decide(r, approval.Answer{Verb: approval.Respond, Text: "not *today*"})
		},
		"Expired\n":   func(r *approval.Request) { r.Expire(r.ExpiresAt) },
		"Cancelled\n": func(r *approval.Request) { r.Cancel("", start) },
	} {
		r := request(approval.Question{Action: "Deploy"})
		card := c.ask(r)
		end(r)
		must(t, c.close(card, r))
		must(t, c.close(card, r)) // Telegram calls the second edit an error
		if closed := c.Message(card.ID); closed.IsCard() || !closed.NoPreview || !strings.HasPrefix(closed.Text, "Deploy\n") || !strings.Contains(closed.Text, want) {
			t.Errorf("want %q in %+v", want, closed)
		}
	}
}

func TestEveryGrantIsListedWithItsButton(t *testing.T) {
	t.Parallel()
	for _, count := range []int{0, 1, 45} {
		for _, covers := range []string{"git status", strings.Repeat("😀", 300), strings.Repeat("\u200b", 300)} {
			c := newChat(t)
			var grants []approval.Grant
			var want, got []string
			for i := range count {
				r := requestOn(approval.Question{Action: "a"}, offering(covers))
				r.Owner.ID, r.Session.Project = strings.Repeat("o", 64), strings.Repeat("🚀", 1000)
				decide(r, approval.Answer{Verb: approval.Allow})
				grants, want = append(grants, r.MadeGrant(nil)), append(want, fmt.Sprintf("Revoke %d revoke:%s", i+1, r.ID))
			}
			c.listGrants(grants...)
			for _, page := range c.Messages() {
				for _, button := range slices.Concat(page.Buttons...) {
					if button.Label != "Next page" && button.Label != "Revoke all" {
						got = append(got, button.Label+" "+button.Data)
					}
				}
				if all, _ := page.Button("Revoke all"); (all.Data == "revoke:all") != (count > 1) {
					t.Errorf("%d grants: a page has %v", count, page.Buttons)
				}
			}
			if len(c.Messages()) == 0 || !slices.Equal(got, want) {
				t.Errorf("%d grants: buttons %q", count, got)
			}
		}
	}
}

func TestBotDetailsAndMenu(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	if name, err := c.client.Me(t.Context()); name != c.Username || c.client.Bot() != c.BotID {
		t.Errorf("bot %d, %q, %v", c.client.Bot(), name, err)
	}
	for _, url := range []string{"", "https://example.com/hook"} {
		c.SetWebhook(url)
		if set, err := c.client.Webhook(t.Context()); err != nil || set != (url != "") {
			t.Errorf("webhook %q: %v, %v", url, set, err)
		}
	}
	must(t, c.client.SetCommands(t.Context()))
	var menu []string
	for _, command := range c.Commands() {
		menu = append(menu, command.Command)
	}
	if !slices.Equal(menu, []string{"pending", "status", "stop", "diff", "grants", "here", "away", "help"}) {
		t.Errorf("menu %q", menu)
	}
}
