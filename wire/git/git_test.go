package git_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func states(t *testing.T, f gittest.Folder, paths ...string) map[string]git.State {
	found := map[string]git.State{}
	for _, file := range must(git.Find(f.Root).Files(t.Context(), paths...)) {
		found[file.Path] = file.State
	}
	return found
}

func subjects(commits []git.Commit, err error) (all []string) {
	for _, commit := range must(commits, err) {
		all = append(all, commit.Author+": "+commit.Subject)
	}
	return all
}

func TestTheStateOfEachFile(t *testing.T) {
	t.Parallel()
	f := gittest.New(t, ".gitignore", "*.log\n", "clean", "1", "touched", "1", "modified", "1", "staged", "1", "both", "1",
		"gone", "1", "assumed", "1", "skipped", "1", "backdated", "1", "src/[a].go", "1", "src/a.go", "1")
	past := time.Now().Add(-time.Hour)
	same(t, os.Chtimes(f.Path("backdated"), past, past), nil)
	f.Write("staged", "2", "both", "2", "added", "2")
	f.Git("add", ".")
	f.Git("update-index", "--assume-unchanged", "assumed")
	f.Git("update-index", "--skip-worktree", "skipped")
	f.Write("touched", "1", "modified", "2", "both", "3", "assumed", "2", "skipped", "2", "backdated", "2", "  new é", "", "a.log", "")
	same(t, os.Chtimes(f.Path("backdated"), past, past), nil)
	f.Remove("gone")
	f.In("inner").Init("a", "1")

	same(t, states(t, f), map[string]git.State{
		".gitignore": git.Committed, "clean": git.Committed, "touched": git.Committed,
		"src/[a].go": git.Committed, "src/a.go": git.Committed,
		"modified": git.Modified, "assumed": git.Modified, "skipped": git.Modified, "backdated": git.Modified,
		"staged": git.Staged, "added": git.Staged, "both": git.Staged | git.Modified,
		"gone": git.Missing, "  new é": git.Untracked, "inner": git.Nested,
	})
	same(t, states(t, f, "src/[a].go"), map[string]git.State{"src/[a].go": git.Committed})
	same(t, states(t, f, "."), states(t, f))

	many := []string{"src/a.go"}
	for i := range 50_000 {
		many = append(many, fmt.Sprint("src/a-file-that-a-glob-has-found-", i))
	}
	same(t, states(t, f, many...), map[string]git.State{"src/a.go": git.Committed})
}

func TestFilesBeforeTheFirstCommitAndWithLongIDs(t *testing.T) {
	t.Parallel()
	f := gittest.Plain(t)
	f.Git("init", "--object-format=sha256")
	f.Write("a", "1")
	f.Git("add", "a")
	same(t, states(t, f), map[string]git.State{"a": git.Staged})
	f.Commit("Start")
	f.Write("a", "1")
	same(t, states(t, f), map[string]git.State{"a": git.Committed})
}

func TestNothingOfTheProjectRunsAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	f := gittest.New(t, ".gitattributes", "a filter=x diff=x\nb filter=unset\n", "a", "1", "b", "1")
	const program = "touch ran; cat"
	for _, key := range []string{
		"filter.x.clean", "filter.x.smudge", "filter.unset.smudge", "diff.x.textconv", "core.fsmonitor", "core.pager",
	} {
		f.Git("config", key, program)
	}
	f.Write("a", "2", "b", "1")
	before := f.Picture()

	r, ctx := git.Find(f.Root), t.Context()
	files := must(r.Files(ctx))
	must(r.Orphans(ctx, "HEAD", nil))
	must(r.Stashes(ctx))
	r.Ignores(ctx, "dist")
	same(t, r.CopyBlob(ctx, io.Discard, files[1].Head), nil)
	same(t, must(r.Conversions(ctx, []string{"a", "b", "c"})), map[string]git.Conversion{"a": git.ByFilter, "b": git.ByFilter})
	same(t, f.Picture(), before)
}

func TestContentIsCheckedOutWithItsLineEnds(t *testing.T) {
	t.Parallel()
	f := gittest.New(t, ".gitattributes", "*.bat eol=crlf\n", "a.bat", "x\r\n")
	r, id := git.Find(f.Root), f.Git("rev-parse", "HEAD:a.bat")
	var out strings.Builder
	same(t, r.CopyConverted(t.Context(), &out, id, "a.bat"), nil)
	same(t, out.String(), "x\r\n")

	blobs := r.Blobs(t.Context())
	defer blobs.Close()
	if blobs.Copy(io.Discard, strings.Repeat("1", 40)) == nil {
		t.Error("content that git lacks was copied")
	}
	same(t, errors.Join(blobs.Copy(&out, id), blobs.Copy(&out, id)), nil)
	same(t, out.String(), "x\r\nx\nx\n")
}

func TestCommitsThatWouldBeLost(t *testing.T) {
	t.Parallel()
	f := gittest.New(t, "a", "1")
	r, ctx := git.Find(f.Root), t.Context()
	f.Git("update-ref", "refs/remotes/origin/main", f.Commit("Pushed"))
	f.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	f.Commit("One")
	f.Commit("Two")
	same(t, subjects(r.Stashes(ctx)), nil)
	for _, name := range []string{"older", "newer"} {
		f.Write("a", name)
		f.Git("stash", "--message", name)
	}
	main := []string{"refs/heads/main"}

	same(t, subjects(r.Orphans(ctx, "main", main)), []string{"Ana: Two", "Ana: One"})
	same(t, subjects(r.Orphans(ctx, "HEAD", main, "HEAD~1")), []string{"Ana: Two"})
	same(t, subjects(r.Orphans(ctx, "main", nil)), nil)
	same(t, subjects(r.Dropped(ctx, "origin", "main", "HEAD~3")), []string{"Ana: Pushed"})
	same(t, subjects(r.Dropped(ctx, "origin", "main", "HEAD")), nil)
	same(t, subjects(r.Stashes(ctx)), []string{"Ana: On main: newer", "Ana: On main: older"})
	same(t, must(r.Resolve(ctx, "nothing")), "")
	same(t, r.RemoteHead("origin"), "main")
	if _, err := r.Orphans(ctx, "--output=written", nil); err == nil || f.Read("written") != "(missing)" {
		t.Error("a revision was taken for an option")
	}
}

func TestWorktreesAndBranches(t *testing.T) {
	t.Parallel()
	f, linked := gittest.New(t, "src/a", "1"), gittest.Plain(t).In("linked")
	f.Git("worktree", "add", "-b", "fix/login", linked.Root)
	r := git.Find(linked.Path("src/missing"))
	same(t, *r, git.Repository{Root: linked.Root, Dir: f.Path(".git/worktrees/linked"), Common: f.Path(".git")})
	same(t, r.Branch(), "fix/login")
	linked.Git("checkout", "--detach")
	same(t, r.Branch(), "")
	same(t, git.Find(gittest.Plain(t).Root), nil)
}

func TestWhereAPushGoes(t *testing.T) {
	t.Parallel()
	f := gittest.New(t)
	f.Git("remote", "add", "my.fork", "../fork")
	f.Git("config", "branch.topic.merge", "refs/heads/main")
	for _, step := range []struct {
		key, value string
		want       git.Push
	}{
		{"push.default", "simple", git.Push{Remote: "my.fork", Branch: "topic"}},
		{"push.default", "upstream", git.Push{Remote: "my.fork", Branch: "main"}},
		{"remote.pushDefault", "other", git.Push{Remote: "other", Branch: "main"}},
		{"remote.other.push", "+refs/heads/*", git.Push{Remote: "other", Forced: true}},
	} {
		f.Git("config", step.key, step.value)
		config := must(git.Find(f.Root).Config(t.Context()))
		same(t, config.Push("", "topic"), step.want)
		same(t, slices.Contains(config.Remotes(), "my.fork"), true)
	}
}

func TestAQuestionEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := git.Find(gittest.New(t).Root).Files(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
