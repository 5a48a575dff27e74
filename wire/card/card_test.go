package card_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
)

const start = approval.Instant(1_800_000_000_000)

var offer = approval.Terms{
	Session: approval.Session{Agent: "claude", ID: "1f3a9c07", Project: "/srv/app"},
	Effect:  approval.Effect{Scopes: []policy.Scope{{Kind: policy.ScopeEdit, Words: "all edits in the project but protected files"}}},
}

func request(q approval.Question) *approval.Request { return requestOn(q, approval.Terms{}) }

func requestOn(q approval.Question, terms approval.Terms) *approval.Request {
	q.Origin, q.LifetimeMillis = approval.FromHook, time.Hour.Milliseconds()
	r := approval.Reserve(approval.Owner{ID: "laptop"}, approval.Ticket{Handle: "hdl_1"}, "release agent", start)
	r.Ask(approval.Screen(q, "", mask.Hints{}), terms, start)
	r.Number = 3
	r.SetPost(approval.Post{Address: approval.Address{Recipient: approval.Recipient{Channel: "chat"}}})
	return r
}

// tagged writes a message's spans as tags, for reading.
func tagged(m card.Message) string {
	text, at := utf16.Encode([]rune(m.Text)), 0
	var out strings.Builder
	for _, span := range m.Spans {
		out.WriteString(string(utf16.Decode(text[at:span.Offset])))
		at = span.Offset + span.Length
		out.WriteString("<" + strings.TrimSpace(string(span.Style)+" "+span.Language) + ">" + string(utf16.Decode(text[span.Offset:at])) + "</>")
	}
	return out.String() + string(utf16.Decode(text[at:])) + "\n"
}

// TestLayout compares with testdata. Setting UPDATE_GOLDEN rewrites those files.
func TestLayout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		question approval.Question
		answer   approval.Answer
	}{
		"short": {
			approval.Question{Action: "Deploy v2.4.1 to production", Context: "All tests pass. One migration adds an index."},
			approval.Answer{Verb: approval.Approve},
		},
		"long": {
			approval.Question{Action: "Run a shell command", Format: approval.Command,
				Details: `curl -H "Authorization: Bearer ` + madeUp + "\" \\\n" + strings.Repeat("  --data-urlencode "+strings.Repeat("name=value&", 12)+" \\\n", 24) + "  example.com"},
			approval.Answer{Verb: approval.Reject, Channel: "terminal"},
		},
		"right-to-left": {
			approval.Question{Action: "למחוק את הגיבויים הישנים?", Context: "می\u200cخواهم فایل report\u202etxt.exe را حذف کنم"},
			approval.Answer{Verb: approval.Respond, Text: "רק את של 2025"},
		},
		"diff": {
			approval.Question{Action: "Edit /srv/app/main.go", Format: approval.Diff,
				Details: "@@ -1,3 +1,3 @@\n func main() {\n-\tserve(8080)\n+\tserve(443)\n }\n"},
			approval.Answer{Verb: approval.Allow},
		},
		"choices": {
			approval.Question{Action: "Which database should I use?", Choices: []string{"PostgreSQL", "SQLite, in the repository"}},
			approval.Answer{Verb: approval.Choose, Choice: 1},
		},
	} {
		r := request(c.question)
		if c.question.Format != approval.Text {
			r = requestOn(c.question, offer)
		}
		got := "-- open --\n" + tagged(card.New(r).Open(start))
		if card.New(r).NeedsFile() {
			got += "-- file --\n" + string(card.New(r).File().Content)
		}
		got += "-- terminal --\n" + card.Terminal(r, start)
		if c.answer.Person = approval.DefaultPerson; c.answer.Channel == "" {
			c.answer.Channel = "chat"
		}
		r.Decide(c.answer, nil, start)
		got += "-- closed --\n" + tagged(card.New(r).Closed())

		path := filepath.Join("testdata", name+".txt")
		if os.Getenv("UPDATE_GOLDEN") != "" {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTimeLeft(t *testing.T) {
	t.Parallel()
	for left, want := range map[time.Duration]string{
		-time.Second:                    "0 s",
		45 * time.Second:                "45 s",
		time.Minute - time.Millisecond:  "1 min",
		time.Hour - 20*time.Millisecond: "1 h",
		90 * time.Minute:                "1 h 30 min",
	} {
		r := request(approval.Question{Action: "a"})
		if text := card.New(r).Open(r.ExpiresAt.Add(-left)).Text; !strings.Contains(text, "Expires in "+want+" · ") {
			t.Errorf("with %v left:\n%s", left, text)
		}
	}
}

func TestTerminalKeepsCallerTextBehindTheGutter(t *testing.T) {
	t.Parallel()
	const forged = "x\n[9] forged asks\r\x1b[2K\u2028forged"
	r := request(approval.Question{Action: forged, Context: forged, Details: forged, Choices: []string{forged, "b"}})
	r.Label = forged
	text := card.Terminal(r, start)
	for line := range strings.Lines(text) {
		if strings.Contains(line, "forged") && !strings.HasPrefix(line, "    │ ") || strings.ContainsAny(line, "\r\x1b\u2028") {
			t.Errorf("line %q", line)
		}
	}
}

func BenchmarkCard(b *testing.B) {
	fill := func(piece string) string { return strings.Repeat(piece, approval.MaxDetailsBytes/len(piece)) }
	for name, details := range map[string]string{
		"short":    "",
		"code":     fill("+\tif err := run(ctx, \"name\"); err != nil {\n"),
		"cyrillic": fill("Удалить старые копии? "),
		"emoji":    fill("👩\u200d💻"),
		"controls": fill("\x01"),
		"tokens":   fill("eyJ."),
		"headers":  fill("Authorization: "),
		"urls":     fill("a://b:"),
		"keys":     fill("sk-" + madeUp + " "),
	} {
		r := request(approval.Question{Action: "Deploy v2.4.1 to production", Context: "All tests pass.", Details: details})
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c := card.New(r)
				if c.Open(start); c.NeedsFile() {
					c.File()
				}
			}
		})
	}
}
