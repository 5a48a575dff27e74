package telegram_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/mask"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// FuzzCard checks that Telegram takes every card unchanged, open and closed, and that a person
// can read back all but the masked runs from the card or from its file.
func FuzzCard(f *testing.F) {
	f.Add("Deploy v2?", "Tests pass.", "", "agent", "later", uint16(0), uint8(0))
	f.Add("😀", "🚀", "a\tb\r\n", "\u200b", "👍", uint16(999), uint8(0xff))
	f.Add("\U000E0041", "\x00", "\n", "\U000E0041", "\x01", uint16(999), uint8(0x7e))
	f.Add(" ", "\n", `\u{41}\`, "a\nb", " ", uint16(0), uint8(1))
	f.Add("x ", "y\n", "z", "l", "r", uint16(870), uint8(0xfd))
	f.Add(`curl -H "Authorization: Bearer made-up-1" a://b:c@d`, "\n== Action (1 line) ==\n", telegramtest.OtherToken+" ", "▒▒▒▒", "sk-abcdefghij0123456789 ", uint16(200), uint8(0x91))
	f.Fuzz(func(t *testing.T, action, context, details, label, response string, repeats uint16, shape uint8) {
		// Bits of shape pick the texts that are repeated, to reach the limits from short inputs.
		grow := func(text string, bit, limit int) string {
			if shape&(1<<bit) != 0 {
				text = strings.Repeat(text, 1+min(int(repeats), limit/(len(text)/4+1)))
			}
			runes := []rune(text)
			return string(runes[:min(len(runes), limit)])
		}
		r := request(approval.Question{Action: grow(action, 2, approval.MaxAction), Context: grow(context, 3, approval.MaxContext), Details: grow(details, 4, 8000)})
		r.Label, r.Owner.ID = grow(label, 5, approval.MaxLabel), strings.Repeat("o", 64)
		if shape&1 != 0 {
			covers, _ := mask.Hide(grow(label, 6, 2000))
			r.Terms, r.Format = offering(covers), approval.Command
		} else if shape&2 != 0 {
			for i := range approval.MaxChoices {
				r.Choices = append(r.Choices, strconv.Itoa(i)+grow(label, 6, approval.MaxChoice-1))
			}
		}
		if r.Validate() != nil || r.Label == r.Owner.ID {
			t.Skip()
		}

		laidOut := card.New(r)
		open := accept(t, laidOut.Open(start), r)
		covers := ""
		if r.Offers(approval.Allow) {
			if covers = r.Effect.Scopes[0].Words; strings.Contains(covers, mask.Mark) {
				t.Skip() // a question with a secret offers no grant
			}
		}
		want := slices.Concat([]string{r.Action, r.Context, r.Details}, r.Choices, []string{covers, r.Owner.ID, r.Label, r.ID.String()})
		got := open.Literals()
		if laidOut.NeedsFile() {
			accept(t, laidOut.File().Caption, r)
			want = slices.Concat([]string{r.Label, covers}, r.Choices, []string{r.Action, r.Context, r.Details})
			got = fileTexts(t, string(laidOut.File().Content))
		}
		want = slices.DeleteFunc(want, func(text string) bool { return text == "" })
		if len(got) != len(want) {
			t.Fatalf("%d texts show as %q", len(want), got)
		}
		masked := 0
		for i := range want {
			masked += readBack(t, got[i], want[i])
		}
		if masked > 0 && !strings.Contains(open.Text, fmt.Sprintf("▒▒▒▒: %d character", masked)) {
			t.Fatalf("%d characters are masked, and the card says:\n%s", masked, open.Text)
		}

		accept(t, card.Prompt(r), r)
		if !decide(r, approval.Answer{Verb: approval.Respond, Channel: "terminal", Text: grow(response, 7, 5000)}) {
			r.Cancel("", start)
		}
		lastLine := strings.LastIndex(open.Text, "\n")
		body, sender := open.Text[:lastLine], open.Text[lastLine:strings.LastIndex(open.Text, " · ⏳")]
		if closed := accept(t, card.New(r).Closed(), r); !strings.HasPrefix(closed.Text, body) || !strings.Contains(closed.Text, sender) {
			t.Fatalf("closing changed the question:\n%s", closed.Text)
		}
	})
}

func TestCardsAtTheEdgeOfTheLimitCanStillBeClosed(t *testing.T) {
	t.Parallel()
	const key = "sk-abcdefghij0123456789 "
	response := approval.Answer{Verb: approval.Respond, Channel: "terminal", Text: strings.Repeat(key+"😀", 1000)}
	check := func(r *approval.Request) (needsFile bool) {
		r.Owner.ID = strings.Repeat("o", 64)
		accept(t, card.New(r).Open(start), r)
		decide(r, response)
		accept(t, card.New(r).Closed(), r)
		return card.New(r).NeedsFile()
	}
	size := 3250
	for !check(request(approval.Question{Action: key, Details: strings.Repeat("x", size)})) {
		size++
	}
	if size == 3250 {
		t.Error("the search started past the edge")
	}

	tags := func(count int) string { return strings.Repeat("\U000E0041", count) }
	worst := request(approval.Question{Action: tags(1000), Context: tags(1000), Details: strings.Repeat(key, 40000)})
	worst.Label, worst.Choices = tags(128), slices.Repeat([]string{tags(64)}, approval.MaxChoices)
	check(worst)
}

func accept(t *testing.T, message card.Message, r *approval.Request) telegramtest.Message {
	t.Helper()
	var entities []telegramtest.Entity
	for _, span := range message.Spans {
		entities = append(entities, telegramtest.Entity{Type: string(span.Style), Offset: span.Offset, Length: span.Length, Language: span.Language})
	}
	seen, err := telegramtest.AcceptText(message.Text, entities)
	must(t, err)
	if seen.Text != message.Text || len(utf16.Encode([]rune(seen.Text))) > 4096 {
		t.Fatalf("Telegram may refuse or rewrite %+q", message.Text)
	}
	if id, ok := card.Subject(seen.Text); !ok || id != r.ID {
		t.Fatalf("a reply to %q goes to %v", seen.Text, id)
	}
	return seen
}

// fileTexts splits a file by the line counts in its titles.
func fileTexts(t *testing.T, file string) (texts []string) {
	t.Helper()
	_, sections, _ := strings.Cut(file, "\n\n")
	for lines := strings.Split(sections, "\n"); len(lines) > 0; {
		title, size, _ := strings.Cut(lines[0], " (")
		var count int
		_, err := fmt.Sscanf(size, "%d", &count)
		must(t, err)
		body := lines[1 : 1+count]
		if title == "== Choices" {
			for _, line := range body {
				texts = append(texts, line[len("1. "):])
			}
		} else {
			texts = append(texts, strings.Join(body, "\n"))
		}
		lines = lines[count+2:]
	}
	return texts
}

var sign = regexp.MustCompile(`\\u\{[0-9A-F]+\}|[⇥␍↵]`)

// readBack undoes the escapes as docs/chat.md explains them, and returns how many characters were masked.
func readBack(t *testing.T, shown, original string) (masked int) {
	t.Helper()
	masked = utf8.RuneCountInString(original)
	var pattern []string
	for piece := range strings.SplitSeq(shown, "▒▒▒▒") {
		piece = sign.ReplaceAllStringFunc(piece, func(s string) string {
			if code, err := strconv.ParseInt(strings.Trim(s, `\u{}`), 16, 32); err == nil {
				return string(rune(code))
			}
			return map[string]string{"⇥": "\t", "␍": "\r", "↵": "\n"}[s]
		})
		masked -= utf8.RuneCountInString(piece)
		pattern = append(pattern, regexp.QuoteMeta(piece))
	}
	if len(pattern) == 1 && pattern[0] == regexp.QuoteMeta(original) {
		return 0
	}
	if !regexp.MustCompile(`\A` + strings.Join(pattern, `[^\n]+`) + `\z`).MatchString(original) {
		t.Fatalf("%+q shows as %+q", original, shown)
	}
	return masked
}
