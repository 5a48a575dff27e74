package undo

import (
	"errors"
	"strings"
	"testing"

	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

func TestWhatAnActWouldLose(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, ".gitignore", "dist/\n*.db\n", "src/a", "1", "src/b", "1", "build/script", "1", "docs/a", "1"))
	f.In("vendor/lib").Init("a", "1").Write("new", "1")
	f.Write("src/b", "2", "notes/a", "1", "dev.db", "1", "build/local.db", "1", "target/mine", "1",
		"dist/app.js", "1", "node_modules/x/index.js", "1", "src/__pycache__/a.pyc", "1", "out/CACHEDIR.TAG", "", "out/a", "1")
	for _, c := range []struct {
		name           string
		only           git.State
		files, unsaved int
	}{
		{"src", 0, 2, 1}, {"src/a", 0, 1, 0}, {"docs", 0, 1, 0}, {"notes", 0, 1, 1}, {"dev.db", 0, 1, 1}, {"absent", 0, 0, 0},
		{"dist", 0, 0, 0}, {"dist/app.js", 0, 0, 0}, {"node_modules", 0, 0, 0}, {"node_modules/x/index.js", 0, 0, 0},
		{"out", 0, 0, 0}, {"build", 0, 2, 1}, {"target", 0, 1, 1}, {".git/HEAD", 0, 1, 1}, {"vendor/lib/a", 0, 1, 0},
		{".", git.Modified | git.Staged, 1, 1}, {"docs", git.Modified | git.Staged, 0, 0},
		{".", git.Untracked, 2, 2}, {".", git.Untracked | git.Ignored, 4, 4}, {".", git.Unsaved, 6, 6},
	} {
		losses, err := Survey(t.Context(), f.Root, f.stateDir, f.act(c.only, c.name).Targets)
		if err != nil || losses.Files != c.files || losses.Unsaved != c.unsaved {
			t.Errorf("%s, only %b: %d files, %d unsaved, %v; want %d, %d", c.name, c.only, losses.Files, losses.Unsaved, err, c.files, c.unsaved)
		}
	}
	if all := f.keep(f.act(0, "vendor")); all.Files != all.Unsaved || all.Files < 5 {
		t.Errorf("a deleted repository has %d files, %d unsaved", all.Files, all.Unsaved)
	}
}

func TestACleanWorktreeHasNothingUnsaved(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "a", "1"))
	f.Git("worktree", "add", "linked")
	same(t, f.keep(f.act(0, "linked")).Unsaved, 0)
	f.Write("linked/new", "1")
	same(t, f.keep(f.act(git.Untracked, ".")).Unsaved, 0)
	same(t, f.keep(f.act(git.Untracked|git.Nested, ".")).Unsaved, 1)
}

func TestAProjectMayLieInACache(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.Plain(t).In("node_modules/mine"))
	f.Write("notes/a", "1")
	same(t, f.keep(f.act(0, "notes")).Unsaved, 1)
	same(t, f.keep(f.act(0, "..")).Unsaved, 1)
}

func TestWhyNoSnapshotIsTaken(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "committed", "1"))
	f.Write("large", strings.Repeat("x", 2<<20))
	refused := func(act Act, want string) {
		t.Helper()
		if kept, err := Keep(t.Context(), f.stateDir, act); err == nil || !strings.Contains(err.Error(), want) || kept.ID != "" {
			t.Errorf("got %q, %v; want %q", kept.ID, err, want)
		}
	}
	refused(Act{Targets: []Target{{Path: f.stateDir}}}, "delete the snapshots too")
	f.configure(`"snapshot_mib": 1`)
	refused(f.act(0, "large"), "have 2 MiB, and a snapshot holds 1 MiB at most")
	f.configure(`"days": 0`)
	refused(f.act(0, "large"), "snapshots.days must be 1 to")
	f.configure(`"enabled": false`)
	if _, err := Keep(t.Context(), f.stateDir, f.act(0, "large")); !errors.Is(err, ErrOff) {
		t.Errorf("got %v", err)
	}
	same(t, f.keep(f.act(0, "committed")).ID, "")
}

func TestFilesAreKeptWhenGitFails(t *testing.T) {
	t.Parallel()
	f := newFixture(gittest.New(t, "src/a", "1"))
	f.Write(".git/index", "damaged")
	same(t, f.keep(f.act(0, "src")).Unsaved, 1)
	if _, err := Keep(t.Context(), f.stateDir, f.act(git.Modified, "src")); err == nil {
		t.Error("a discard passed, although git could not say what it would touch")
	}
}
