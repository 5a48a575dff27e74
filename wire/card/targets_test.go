package card_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

func TestALockScreenShowsAToolsPathOrURLWhereverItStands(t *testing.T) {
	t.Parallel()
	filler := `{"content": "` + strings.Repeat("x", 9000) + `", `
	for arguments, want := range map[string]string{
		`"path": "/code/shop/src/a.go"}`:                                   "path: src/a.go\n",
		`"filePath": "/code/shopping/a.go"}`:                               "filePath: /code/shopping/a.go\n",
		`"source": "a", "n": 1, "destination": "b", "dir": "c"}`:           "source: a\ndestination: b\n{",
		`"path": "/home/` + strings.Repeat("d/", 90) + `authorized_keys"}`: "d/authorized_keys",
		`"url": "https://example.org/` + strings.Repeat("p", 900) + `"}`:   "url: https://example.org/p",
		`"url": "https://me:hunter2@example.org"}`:                         "url: https://me:▒▒▒▒@example.org\n",
		`"path": "a\u202e\nFrom me"}`:                                      `path: a\u{202E}↵From me`,
		`"profile": "a", "path": 1, "inner": {"path": "b"}}`:               "on files\n{",
	} {
		question := approval.Question{Action: "Run write on files", Format: approval.JSON, Details: filler + arguments}
		terms := approval.Terms{Session: approval.Session{Agent: "gate", Project: "/code/shop"}}
		text := card.New(requestOn(question, terms)).Open(start).Text
		if first := string([]rune(text)[:100]); !strings.Contains(first, want) {
			t.Errorf("%.60s shows %q", arguments, first)
		}
	}
}
