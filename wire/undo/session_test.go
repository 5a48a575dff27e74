package undo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

func (f fixture) session() Session {
	return Session{StateDir: f.stateDir, Agent: "claude", ID: "s", Project: f.Root, Folder: f.Root}
}

// writeOld saves files as the person did before the session.
func (f fixture) writeOld(files ...string) {
	f.Write(files...)
	for pair := range slices.Chunk(files, 2) {
		f.ok(os.Chtimes(f.Path(pair[0]), time.Time{}, time.Now().Add(-time.Hour)))
	}
}

func (f fixture) beginTurn() {
	f.session().BeginTurn(f.T.Context(), "tidy up")
	f.ok(f.session().BeforeChange(f.T.Context()))
}

func (f fixture) endTurn() (report Report, lost []string) {
	report, err := f.session().EndTurn(f.T.Context())
	f.ok(err)
	for _, change := range report.Lost {
		lost = append(lost, string(change.Difference)+" "+Display(f.Root, change.Path))
	}
	return report, lost
}

func TestATurnsLossesAreToldOnceAndComeBackTogether(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, ".gitignore", "*.db\n", "app.go", "committed", "notes/index", "committed too"))
	f.writeOld("app.go", "mine", "notes/a", "my notes", "dev.db", "my data", "unseen", "my draft")
	f.beginTurn()
	f.Write("app.go", "mine, and the agent's", "scratch", "the agent's")
	f.ok(os.Chtimes(f.Path("scratch"), time.Time{}, time.Now().Add(time.Second)))
	f.keep(f.act(git.Modified, "app.go"))
	f.Git("checkout", "app.go")
	f.keep(f.act(0, "scratch"))
	f.Remove("scratch")
	f.keep(f.act(0, "notes", "dev.db"))
	f.Remove("notes", "dev.db", "unseen")

	report, lost := f.endTurn()
	same(t, lost, []string{"missing notes/a", "missing dev.db", "discarded app.go", "missing unseen"})
	_, again := f.endTurn()
	same(t, again, nil)

	f.undo(report.Snapshot)
	for name, want := range map[string]string{
		"app.go": "mine, and the agent's", "notes/a": "my notes", "notes/index": "committed too",
		"dev.db": "my data", "unseen": "my draft", "scratch": "(missing)",
	} {
		same(t, f.Read(name), want)
	}
}

func TestWhatIsNoLossIsNotTold(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "stashed", "1", "committed", "2", "edited", "3"))
	f.writeOld("stashed", "mine", "edited", "mine too", "moved", "my notes", "spared", "my draft", "on-a-branch", "my idea")
	f.beginTurn()
	f.keep(f.act(0, "spared", "committed"))
	f.Remove("committed")
	f.Git("stash", "push", "stashed")
	f.Write("edited", "mine too, and more")
	f.ok(os.Rename(f.Path("moved"), f.Path("elsewhere")))
	f.Git("switch", "--create", "idea")
	f.Git("add", "on-a-branch")
	f.Git("commit", "--message", "Idea")
	f.Git("switch", "main")
	_, lost := f.endTurn()
	same(t, lost, nil)
}

func TestASnapshotThatFailsAtThePromptIsTakenBeforeTheFirstChange(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.Write("notes", "mine")
	inTheWay := filepath.Join(f.stateDir, "snapshots", "draft")
	f.ok(home.MakePrivateDir(filepath.Dir(inTheWay)))
	f.ok(os.Mkdir(inTheWay, 0o700))
	f.session().BeginTurn(t.Context(), "tidy up")
	f.ok(os.Remove(inTheWay))
	f.ok(f.session().BeforeChange(t.Context()))
	start, err := f.session().Start(t.Context())
	f.ok(err)
	same(t, start.Files[f.Path("notes")].Role, snapshot.Unsaved)
}

func TestATurnKeepsTheSmallestFilesThatFit(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "large", "committed"))
	f.configure(`"snapshot_mib": 1, "seconds": 10`)
	f.Write("large", strings.Repeat("x", 2<<20), "small", "1")
	f.beginTurn()
	f.Remove("small")
	f.beginTurn()

	start, err := f.session().Start(t.Context())
	f.ok(err)
	same(t, start.Commit, f.Git("rev-parse", "HEAD"))
	same(t, []snapshot.Role{start.Files[f.Path("small")].Role, start.Files[f.Path("large")].Role}, []snapshot.Role{snapshot.Unsaved, snapshot.Absent})
}

func TestTheListHighlightsLossesAndNotScraps(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "app.go", "committed"))
	f.writeOld("notes", "mine")
	f.beginTurn()
	f.Write("scrap", "the agent's")
	f.ok(os.Chtimes(f.Path("scrap"), time.Time{}, time.Now().Add(time.Second)))
	for _, name := range []string{"notes", "scrap", "app.go"} {
		f.keep(f.act(0, name))
		f.Remove(name)
	}
	same(t, f.highlights(), []bool{false, false, true, false})
}

func (f fixture) highlights() (matters []bool) {
	store, err := snapshot.Open(f.stateDir)
	f.ok(err)
	snapshots, _, err := store.List()
	f.ok(err)
	var highlighter Highlighter
	for i, taken := range snapshots {
		matters = append(matters, highlighter.Matters(f.T.Context(), f.plan(taken.ID), snapshots[i+1:]))
	}
	return matters
}

func TestATurnsDiscardOfItsOwnEditIsHighlightedOnlyForAWhile(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "mine", "1", "the agent's", "1"))
	f.writeOld("mine", "2")
	f.beginTurn()
	for _, name := range []string{"mine", "the agent's"} {
		f.Write(name, "3")
		f.ok(os.Chtimes(f.Path(name), time.Time{}, time.Now().Add(time.Second)))
		f.keep(f.act(git.Modified, name))
		f.Git("checkout", name)
	}
	same(t, f.highlights(), []bool{true, true, false})
	for turn := range recentTurns {
		f.Write("later", strings.Repeat("x", turn+1))
		f.beginTurn()
	}
	same(t, f.highlights()[recentTurns:], []bool{false, true, false})
}

func TestAFileThatIsEmptiedOrMadeAnewIsLost(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.writeOld("dev.db", "my data", "emptied", "my notes", "edited", "my draft")
	f.beginTurn()
	act := f.act(0, "dev.db", "emptied", "edited")
	act.Targets[0].Deletes = true
	f.keep(act)
	f.Write("dev.db", "a new schema", "emptied", "", "edited", "my draft, and more")
	same(t, f.highlights(), []bool{true, false})

	report, lost := f.endTurn()
	same(t, lost, []string{"replaced dev.db", "replaced emptied"})
	spared, _ := f.plan(report.Snapshot).SpareChanged("")
	same(t, len(spared), 2)
	f.undo(report.Snapshot)
	same(t, []string{f.Read("dev.db"), f.Read("emptied")}, []string{"my data", "my notes"})
}
