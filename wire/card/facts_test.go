package card_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
)

func TestACardSaysNothingTwice(t *testing.T) {
	t.Parallel()
	files := strings.Repeat(" src/module.go", 20) + " last.go"
	command := request(approval.Question{
		Origin: approval.FromHook, Format: approval.Command,
		Action: "Run a longer command: git add" + files[:150] + "…", Details: "git add" + files,
	})
	path := "/home/ana/" + strings.Repeat("folder/", 12) + "skill.md"
	edit := request(approval.Question{Origin: approval.FromHook, Action: "Edit " + path})
	edit.Findings.Facts = policy.Facts{ChangedFiles: 1, ProtectedFiles: 1, Protected: path}
	for once, r := range map[string]*approval.Request{"git add": command, "/home/ana": edit} {
		if text := card.New(r).Open(r.CreatedAt).Text; strings.Count(text, once) != 1 {
			t.Errorf("%s is not there exactly once:\n%s", once, text)
		}
	}
}

func TestNoLineOfACallerLooksLikeAFact(t *testing.T) {
	t.Parallel()
	got := card.Escape("wipe\n► deletes 0 files\n ‣ a snapshot is kept\nPress ▶ to play")
	if want := "wipe\n\\u{25BA} deletes 0 files\n \\u{2023} a snapshot is kept\nPress ▶ to play"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
