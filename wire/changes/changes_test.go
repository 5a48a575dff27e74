package changes_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/wire/changes"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/undo"
)

func sessionIn(t *testing.T, project gittest.Folder) undo.Session {
	return undo.Session{StateDir: filepath.Join(t.TempDir(), "state"), Agent: "claude", ID: "s", Project: project.Root, Folder: project.Root}
}

func begin(t *testing.T, project gittest.Folder) undo.Session {
	t.Helper()
	session := sessionIn(t, project)
	session.BeginTurn(t.Context(), "tidy up")
	if err := session.BeforeChange(t.Context()); err != nil {
		t.Fatal(err)
	}
	return session
}

func draw(t *testing.T, session undo.Session) (summary, page string) {
	t.Helper()
	found, err := changes.Since(t.Context(), session)
	if err != nil {
		t.Fatal(err)
	}
	html, err := found.Page(t.Context(), "claude · shop · main")
	if err != nil {
		t.Fatal(err)
	}
	return found.Summary(), string(html)
}

func want(t *testing.T, text string, present bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != present {
			t.Errorf("want %q present: %t, in:\n%.3000s", part, present, text[max(0, strings.Index(text, "</style>")):])
		}
	}
}

func TestOnlyWhatTheSessionChangedIsShown(t *testing.T) {
	t.Parallel()
	project := gittest.New(t, ".gitignore", "*.log\n", "app.go", "one\ntwo\n", "mine.go", "old\n", "gone.go", "bye\n", "back.go", "same\n")
	project.Write("mine.go", "my own edit\n", "draft.txt", "my draft\n", "notes.txt", "a\nb\n")
	session := begin(t, project)
	if summary, _ := draw(t, session); summary != "Nothing changed" {
		t.Errorf("at the start: %s", summary)
	}

	project.Write("app.go", "one\n2\n", "back.go", "other\n")
	project.Git("commit", "-m", "Use a digit", "app.go", "back.go")
	project.Write("notes.txt", "a\nc\n", "new.go", "hello", "out.log", "noise", "back.go", "same\n")
	project.Remove("gone.go")
	summary, page := draw(t, session)
	if summary != "4 files changed, 1 commit" {
		t.Error(summary)
	}
	want(t, page, true, "Use a digit", "<span> one</span>\n<del>-two</del>\n<ins>+2</ins>", "<del>-b</del>\n<ins>+c</ins>",
		"<ins>+hello</ins>", "<del>-bye</del>")
	want(t, page, false, "mine.go", "draft.txt", "out.log", "back.go")
}

func TestWithoutAStartItShowsWhatIsUncommitted(t *testing.T) {
	t.Parallel()
	project := gittest.New(t, "app.go", "one\n")
	project.Write("app.go", "two\n")
	if summary, _ := draw(t, sessionIn(t, project)); summary != "1 file changed since the last commit" {
		t.Error(summary)
	}
	if _, err := changes.Since(t.Context(), sessionIn(t, gittest.Plain(t))); !errors.Is(err, changes.ErrNoRepository) {
		t.Error(err)
	}
}

func TestNoLinkLeadsOutOfTheProject(t *testing.T) {
	t.Parallel()
	project, outside := gittest.New(t, "app.go", "one\n"), gittest.Plain(t)
	project.Write("notes/a", "mine\n")
	outside.Write("a", "private\n")
	session := begin(t, project)
	project.Remove("notes")
	if errors.Join(os.Symlink(outside.Root, project.Path("notes")), os.Symlink(outside.Path("a"), project.Path("b"))) != nil {
		t.Skip("this account cannot make links")
	}
	_, page := draw(t, session)
	want(t, page, true, "<del>-mine</del>")
	want(t, page, false, "+private")
}

// awkward is a session that changed files with markup, secrets, binary data and 50,000 lines. Each secret has "hush".
func awkward(t *testing.T) undo.Session {
	var before, after strings.Builder
	for i := range 25_000 {
		fmt.Fprintf(&before, "row %d\n", i)
		fmt.Fprintf(&after, "line %d\n", i)
	}
	const manifest = "kind: Secret\ndata:\n  a: hush1\n  b: hush2\n  c: hush3\n  d: hush4\n  e: "
	project := gittest.New(t, "big.csv", before.String(), "k8s.yaml", manifest+"hush5\n",
		"app.go", "func total(items []Item) int {\n\tsum := 0\n\tfor _, item := range items {\n\t\tsum += item.Price\n\t}\n\treturn sum\n}\n")
	session := begin(t, project)
	project.Commit("Add <b>bold</b> with PASSWORD=hush", "index.html", `</div><script>alert(1)</script><img src="/x"><a href="/y">y</a>`)
	project.Write("big.csv", after.String(), "k8s.yaml", manifest+"hush6\n", ".env", "VENDOR=hush9Qm2Lp7Rt4\n",
		"logo.png", "\x89PNG\x00\x01", "min.js", strings.Repeat("a();", 100_000), "db.py", "use('hush9Qm2Lp7Rt4')\n# \u202Eevil\n",
		"app.go", "func total(items []Item) int {\n\tsum := 0\n\tfor _, item := range items {\n\t\tsum += item.Price * item.Count\n\t}\n\treturn sum\n}\n")
	return session
}

func TestAwkwardFilesGiveASmallPageWithoutSecrets(t *testing.T) {
	t.Parallel()
	summary, page := draw(t, awkward(t))
	if summary != "8 files changed, 1 commit" || len(page) > 100<<10 {
		t.Errorf("%s, in %d bytes", summary, len(page))
	}
	want(t, page, true, "&lt;script&gt;", "a secret file", "it is not text", "+25000", "48001 more lines", "e: ▒▒▒▒", `\u{202E}`)
	want(t, page, false, "hush", "<script", "<b>", "VENDOR")
}
