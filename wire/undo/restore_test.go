package undo

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"proceed-mcp/state/journal/journaltest"
	"proceed-mcp/state/symlinktest"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

func TestAnUndoCanBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "committed"))
	f.Write("a", "mine")
	kept := f.keep(f.act(git.Modified|git.Staged, "."))
	f.Git("checkout", "a")
	same(t, f.plan(kept.ID).Changes[0].Difference, Discarded)
	f.Write("a", "later", "new", "stays")
	same(t, f.plan(kept.ID).Changes[0].Difference, Changed)

	result := f.undo(kept.ID)
	same(t, []string{f.Read("a"), f.Read("new")}, []string{"mine", "stays"})
	same(t, f.plan(kept.ID).Differs(), false)
	f.undo(result.Replaced)
	same(t, f.Read("a"), "later")
}

func TestNothingChangesUnlessWhatIsReplacedIsKept(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.Write("a", "1", "b", "1")
	kept := f.keep(f.act(0, "a", "b"))
	f.Remove("a")
	f.Write("b", strings.Repeat("x", 2<<20))
	f.configure(`"snapshot_mib": 1`)
	before := f.Picture()
	if _, err := f.plan(kept.ID).Apply(t.Context()); err == nil {
		t.Error("no error")
	}
	same(t, f.Picture(), before)
}

func TestStagedContentComesBackBesideItsFile(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "committed"))
	f.Write("a", "staged")
	f.Git("add", "a")
	id := f.Git("rev-parse", "--short=7", ":a")
	f.Write("a", "edited")
	kept := f.keep(f.act(git.Modified|git.Staged, "."))
	same(t, []any{kept.Unsaved, f.plan(kept.ID).Differs()}, []any{1, false})

	f.Remove(".git", "a")
	f.undo(kept.ID)
	same(t, []string{f.Read("a"), f.Read("a.staged-" + id)}, []string{"edited", "staged"})
}

func TestAnIntentToAddIsNoStagedContent(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "1"))
	f.Write("new", "mine")
	f.Git("add", "--intent-to-add", "new")
	kept := f.keep(f.act(git.Modified|git.Staged, "."))
	f.Git("reset", "--hard")
	plan := f.plan(kept.ID)
	same(t, plan.Names(plan.Changes), []string{"new"})
}

func TestUnsavedFilesComeBackWithoutTheRepository(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "src/committed", "1"))
	f.Write("src/mine", "2")
	kept := f.keep(f.act(0, "src"))
	f.Remove(".git", "src")
	result, err := f.plan(kept.ID).Apply(t.Context())
	same(t, fmt.Sprint(err, result.Failures), "<nil> [src/committed: only git had it, and the repository is gone]")
	same(t, f.Read("src/mine"), "2")
}

func TestUnknownTargetsBringBackCommittedFilesToo(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, ".gitattributes", "*.bat eol=crlf\n", "a.bat", "x\r\n", "b", "1", "deleted", "1", "removed", "1"))
	f.Remove("deleted")
	f.Git("rm", "removed")
	kept := f.keep(f.act(git.Unsaved, "."))
	f.Remove("a.bat")
	f.Commit("Later", "b", "2")
	f.undo(kept.ID)
	same(t, []string{f.Read("a.bat"), f.Read("b"), f.Read("deleted"), f.Read("removed")}, []string{"x\r\n", "1", "(missing)", "(missing)"})
}

func TestNoLinkIsFollowedAndNothingIsDeleted(t *testing.T) {
	t.Parallel()
	f, outside := newFixture(gittest.Plain(t)), gittest.Plain(t)
	outside.Write("a", "theirs")
	f.Write("folder/a", "1", "folder/deep/b", "1", "file", "1", "became-folder", "1")
	kept := f.keep(f.act(0, "."))
	f.Remove("folder", "file", "became-folder")
	f.Write("became-folder/new", "2")
	symlinktest.Make(t, outside.Root, f.Path("folder"))
	symlinktest.Make(t, outside.Path("a"), f.Path("file"))
	before := outside.Picture()

	result, err := f.plan(kept.ID).Apply(t.Context())
	same(t, []any{err, len(result.Restored), len(result.Failures)}, []any{nil, 1, 5})
	same(t, outside.Picture(), before)
	same(t, []string{f.Read("file"), f.Read("became-folder/new")}, []string{"1", "2"})
}

func TestAFileThatChangesDuringTheRestoreIsLeft(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.Write("a", "1")
	kept := f.keep(f.act(0, "a"))
	f.Remove("a")
	plan := f.plan(kept.ID)
	f.Write("a", "just written")
	result, _ := plan.Apply(t.Context())
	same(t, []string{f.Read("a"), fmt.Sprint(result.Failures)}, []string{"just written", "[a: it has changed just now; try again]"})
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.Write("a", "first content", "b", "second content")
	kept := f.keep(f.act(0, "a", "b"))
	f.Remove("a", "b")
	store := gittest.Folder{T: t, Root: filepath.Join(f.stateDir, "snapshots")}
	store.Write(kept.ID+".snapshot", strings.Replace(store.Read(kept.ID+".snapshot"), "first", "First", 1))

	result, _ := f.plan(kept.ID).Apply(t.Context())
	same(t, fmt.Sprint(result.Failures), "[a: the stored copy is damaged]")
	same(t, slices.Sorted(maps.Keys(f.Picture())), []string{"", "/b"})
}

func TestARestoreThatStopsAtAnyCallLeavesWholeFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t))
	f.Write("folder/gone", "1", "changed", "1")
	symlinktest.Make(t, "changed", f.Path("link"))
	original, kept := f.Picture(), f.keep(f.act(0, "."))
	for _, killed := range []bool{false, true} {
		for failing, reached := int64(1), true; reached; failing++ {
			f.Remove("folder", "link")
			f.Write("changed", "2")
			destroyed := f.Picture()
			var calls atomic.Int64
			result, err := f.plan(kept.ID).apply(t.Context(), func() error {
				if call := calls.Add(1); call == failing || killed && call > failing {
					return journaltest.ErrStopped
				}
				return nil
			})
			f.ok(err)
			reached = calls.Load() >= failing
			now := f.Picture()
			for name, got := range now {
				leftDraft := killed && strings.Contains(name, ".proceed-undo-")
				if got != original[name] && got != destroyed[name] && !leftDraft {
					t.Fatalf("call %d, killed %v: %s is %s", failing, killed, name, got)
				}
			}
			if !maps.Equal(now, original) && !errors.Is(errors.Join(result.Failures...), journaltest.ErrStopped) {
				t.Fatalf("call %d, killed %v: the failure was not reported", failing, killed)
			}
			f.undo(kept.ID)
			same(t, f.Picture(), original)
		}
	}
}

func TestBranchesAndStashesComeBack(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "1"))
	f.Git("switch", "--create", "topic")
	topic := f.Commit("On topic")
	f.Git("switch", "main")
	main := f.Commit("On main")
	f.Git("update-ref", "refs/remotes/origin/main", main)
	for _, name := range []string{"older", "newer"} {
		f.Write("a", name)
		f.Git("stash", "--message", name)
	}
	stashes, act := f.Git("stash", "list"), f.act(0)
	for _, name := range []string{"refs/heads/topic", "HEAD", "refs/stash", "refs/remotes/origin/main", "refs/heads/absent"} {
		act.Refs = append(act.Refs, Ref{f.Root, name})
	}
	kept := f.keep(act)
	same(t, f.plan(kept.ID).Differs(), false)
	f.Git("branch", "-D", "topic")
	f.Git("stash", "clear")
	f.Git("reset", "--hard", "HEAD~1")
	newer := f.Commit("Newer work")
	f.Git("update-ref", "refs/remotes/origin/main", newer)
	f.ok(os.MkdirAll(f.Path(".git/hooks"), 0o755))
	f.ok(os.WriteFile(f.Path(".git/hooks/reference-transaction"), []byte("#!/bin/sh\nexit 1\n"), 0o755))

	result := f.undo(kept.ID)
	same(t, strings.Fields(f.Git("rev-parse", "topic", "main", "main-was-"+main[:7])), []string{topic, newer, main})
	same(t, f.Git("stash", "list"), stashes)
	same(t, result.Refs[0].Command, "git push --force-with-lease origin "+main+":refs/heads/main")
	same(t, len(f.plan(kept.ID).Refs), 1)
}

func TestAHardResetIsUndoneWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "1", "b", "1", "c", "1"))
	head := f.Commit("Dropped", "a", "2", "b", "2", "new", "2")
	f.Write("a", "mine")
	act := f.act(git.Modified|git.Staged, ".")
	act.Refs = []Ref{{f.Root, "HEAD"}}
	kept := f.keep(act)
	f.Git("reset", "--hard", "HEAD~1")
	f.Write("later", "staged since")
	f.Git("add", "later")

	f.undo(kept.ID)
	same(t, []string{f.Git("rev-parse", "main"), f.Git("status", "--short"), f.Read("a")}, []string{head, "M a\nA  later", "mine"})
	same(t, f.plan(kept.ID).Differs(), false)
}
