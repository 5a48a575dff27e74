package undo

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"proceed-mcp/state/policy/shell"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// RefChange is a branch, a tag or a stash that has lost its commit.
type RefChange struct {
	snapshot.Ref
	// Create is the ref that gets the commit. A branch that has newer work stays, and another is made beside it.
	Create string
	// Command finishes the job, where that is for the person to decide.
	Command string
	// behind is the commit that HEAD has now, if it only needs to move forward.
	behind string
}

// String names the ref as it was, such as "branch topic".
func (r RefChange) String() string {
	if r.Name == stashRef {
		return fmt.Sprintf("stash %q", r.Subject)
	}
	return describeRef(r.Name)
}

// Restored says what comes back, such as "what branch main had, as branch main-was-1a2b3c4".
func (r RefChange) Restored() string {
	if r.Create == r.Name {
		return r.String()
	}
	return fmt.Sprintf("what %v had, as %s", r, describeRef(r.Create))
}

func quote(word string) string { return shell.Quote(word, runtime.GOOS == "windows") }

// describeRef turns refs/heads/topic into "branch topic".
func describeRef(name string) string {
	kinds := map[string]string{"refs/heads/": "branch ", "refs/tags/": "tag ", "refs/remotes/": "remote branch "}
	for prefix, kind := range kinds {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return kind + short
		}
	}
	return name
}

// compareRefs counts a ref as lost if git cannot say, so that restoring it reports why.
func compareRefs(ctx context.Context, refs []snapshot.Ref) (changes []RefChange) {
	for _, ref := range refs {
		change := RefChange{Ref: ref, Create: ref.Name}
		if repository := git.At(ref.Repository); repository == nil || change.compare(ctx, repository) {
			changes = append(changes, change)
		}
	}
	return changes
}

func (r *RefChange) compare(ctx context.Context, repository *git.Repository) (lost bool) {
	if r.Name == stashRef {
		stashes, _ := repository.Stashes(ctx)
		return !slices.ContainsFunc(stashes, func(stash git.Commit) bool { return stash.ID == r.Commit })
	}
	now, _ := repository.Resolve(ctx, r.Name)
	if remoteBranch, pushed := strings.CutPrefix(r.Name, "refs/remotes/"); pushed {
		remote, branch, _ := strings.Cut(remoteBranch, "/")
		r.Create = ""
		r.Command = "git push --force-with-lease " + quote(remote) + " " + quote(r.Commit+":refs/heads/"+branch)
		return !repository.Contains(ctx, now, r.Commit)
	}
	if now == "" {
		return true
	}
	if r.Name == headName(repository) && now != r.Commit && repository.Contains(ctx, r.Commit, now) {
		r.behind = now
		return true
	}
	r.Create = r.beside()
	orphans, err := repository.Orphans(ctx, r.Commit, nil, now)
	return err != nil || len(orphans) > 0
}

// headName is the branch that is checked out, or else HEAD.
func headName(repository *git.Repository) string {
	if branch := repository.Branch(); branch != "" {
		return "refs/heads/" + branch
	}
	return "HEAD"
}

func (r RefChange) beside() string {
	name := strings.TrimPrefix(strings.TrimPrefix(r.Name, "refs/heads/"), "refs/tags/")
	return "refs/heads/" + name + "-was-" + r.Commit[:7]
}

func (r *RefChange) restore(ctx context.Context) error {
	repository := git.At(r.Repository)
	switch {
	case repository == nil:
		return errNoRepository
	case r.Name == stashRef:
		return repository.PushStash(ctx, r.Commit, r.Subject)
	case r.behind != "" && repository.FastForward(ctx, r.behind, r.Commit) == nil:
		return nil
	case r.behind != "":
		r.Create = r.beside()
		return repository.CreateRef(ctx, r.Create, r.Commit)
	case r.Create != "":
		return repository.CreateRef(ctx, r.Create, r.Commit)
	default:
		return nil
	}
}
