package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// MaxCommits is the most that a list of commits holds.
const MaxCommits = 1000

// Commit is what a person needs to recognise one.
type Commit struct{ ID, Author, Email, Subject string }

// Resolve returns the id of the commit that a revision names, or "" if there is none.
func (r *Repository) Resolve(ctx context.Context, revision string) (string, error) {
	if strings.HasPrefix(revision, "-") {
		return "", nil
	}
	id, err := r.line(ctx, "rev-parse", "--quiet", "--verify", revision+"^{commit}")
	if saysNo(err) {
		return "", nil
	}
	return id, err
}

// Contains reports whether a commit is known to be tip, or one of its ancestors. Both are ids.
func (r *Repository) Contains(ctx context.Context, tip, commit string) bool {
	_, err := r.output(ctx, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// Orphans lists the commits of tip that nothing would hold if the leaving refs went, newest first.
// Staying are revisions that will be held too. For `git reset --hard HEAD~2` on main, tip is "HEAD",
// leaving is "refs/heads/main" and staying is "HEAD~2". A stash holds nothing, since it is soon dropped.
func (r *Repository) Orphans(ctx context.Context, tip string, leaving []string, staying ...string) ([]Commit, error) {
	args := []string{"--not", "--exclude=refs/stash"}
	for _, ref := range leaving {
		args = append(args, "--exclude="+ref)
	}
	args = append(args, "--glob=refs/*", "--not", "--end-of-options", tip)
	for _, revision := range staying {
		args = append(args, "^"+revision)
	}
	return r.commits(ctx, args...)
}

// Dropped lists the commits that a remote's branch, as it was last seen, would lose if it were set to newTip.
// It fails if that branch was never seen.
func (r *Repository) Dropped(ctx context.Context, remote, branch, newTip string) ([]Commit, error) {
	return r.commits(ctx, "--end-of-options", "refs/remotes/"+remote+"/"+branch, "^"+newTip)
}

// Stashes lists the stashes. The first is stash@{0}.
func (r *Repository) Stashes(ctx context.Context) ([]Commit, error) {
	if top, err := r.Resolve(ctx, "refs/stash"); top == "" {
		return nil, err
	}
	return r.commits(ctx, "--walk-reflogs", "refs/stash")
}

func (r *Repository) commits(ctx context.Context, selection ...string) (commits []Commit, _ error) {
	args := []string{
		"rev-list", fmt.Sprint("--max-count=", MaxCommits), "--encoding=UTF-8", "--format=%H%x00%an%x00%ae%x00%s",
	}
	out, err := r.output(ctx, append(append(args, selection...), "--")...)
	if err != nil {
		return nil, err
	}
	for _, line := range records(out, "\n") {
		// Each commit also has a heading, which has no such fields.
		if fields := strings.Split(line, "\x00"); len(fields) == 4 {
			commits = append(commits, Commit{ID: fields[0], Author: fields[1], Email: fields[2], Subject: fields[3]})
		}
	}
	return commits, nil
}

// Added lists the files that one revision has and another, earlier one has not.
func (r *Repository) Added(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames",
		"--diff-filter=A", "--end-of-options", from, to, "--")
	return records(out, "\x00"), err
}

// Branches lists the full names of the local branches.
func (r *Repository) Branches(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, "for-each-ref", "--format=%(refname)", "refs/heads/")
	return records(out, "\n"), err
}

// Touched lists the files that some commits change. The selection is revisions, and options such as --no-walk.
func (r *Repository) Touched(ctx context.Context, selection, pathspecs []string) ([]string, error) {
	args := []string{
		"log", "--no-show-signature", "--no-follow", "--format=", "-z", "--name-only", "--no-renames", "--root", "-m",
	}
	out, err := r.output(ctx, slices.Concat(args, selection, []string{"--"}, pathspecs)...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 || c == '\n' }), err
}

// Listed lists the files in the index that match pathspecs, and with untracked those that `git add` would add too.
func (r *Repository) Listed(ctx context.Context, untracked bool, pathspecs []string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached"}
	if untracked {
		args = append(args, "--others", "--exclude-standard")
	}
	out, err := r.output(ctx, slices.Concat(args, []string{"--"}, pathspecs)...)
	return records(out, "\x00"), err
}

// CommitsSince lists the commits of tip that an earlier commit has not, newest first. Without one it lists all.
func (r *Repository) CommitsSince(ctx context.Context, earlier, tip string) ([]Commit, error) {
	if earlier == "" {
		return r.commits(ctx, "--end-of-options", tip)
	}
	return r.commits(ctx, "--end-of-options", tip, "^"+earlier)
}
