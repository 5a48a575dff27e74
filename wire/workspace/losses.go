package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/undo"
)

// surveyTime bounds what one call may spend on finding out whether it would lose something.
const surveyTime = 2 * time.Second

var errNoRepository = errors.New("git's files are not where the command runs")

// WouldLose implements judge.Disk.
func (d *disk) WouldLose(losses []policy.Loss) bool {
	if d.surveyEnds.IsZero() {
		d.surveyEnds = time.Now().Add(surveyTime)
	}
	ctx, cancel := context.WithDeadline(context.Background(), d.surveyEnds)
	defer cancel()
	for _, loss := range losses {
		if git.Find(loss.Path) == nil {
			return true
		}
	}
	targets, err := d.targets(ctx, losses)
	if err != nil {
		return true
	}
	found, err := undo.Survey(ctx, d.project, d.stateDir, targets)
	if err != nil || found.Unsaved > 0 {
		return true
	}
	commits, err := droppedCommits(ctx, losses)
	return err != nil || len(commits) > 0
}

// targets says in which files the snapshot store must look for some losses.
func (d *disk) targets(ctx context.Context, losses []policy.Loss) (targets []undo.Target, _ error) {
	for _, loss := range losses {
		if loss.Path == "" && d.project != "" {
			loss.Path = d.roots[0]
		}
		if loss.Ref != "" || loss.Path == "" {
			continue
		}
		target := undo.Target{
			Path: filepath.FromSlash(loss.Path), Only: gitStates(loss.Only), Deletes: loss.Kind == policy.Deletes,
		}
		var narrowed []undo.Target
		var err error
		switch {
		case loss.FromFolder != "":
			narrowed, err = replacedByCopy(ctx, filepath.FromSlash(loss.FromFolder), target.Path)
		case loss.FromTop:
			narrowed = []undo.Target{{Path: topUntracked(ctx, target.Path), Only: target.Only}}
		case loss.Only == policy.OnlyInIndex:
			narrowed, err = onlyInIndex(ctx, target.Path)
		case loss.FromRevision != "" && loss.FromRevision != "HEAD":
			narrowed, err = replacedByCheckout(ctx, loss.FromRevision, target.Path)
			narrowed = append(narrowed, target)
		default:
			narrowed = []undo.Target{target}
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, narrowed...)
	}
	return targets, nil
}

// byName narrows the losses whose targets are known by their names, as in "find . -name '*.pyc' -delete".
func (d *disk) byName(ctx context.Context, losses []policy.Loss) (narrowed []policy.Loss, _ error) {
	for _, loss := range losses {
		if loss.Name == "" || d.project == "" {
			narrowed = append(narrowed, loss)
			continue
		}
		top := cmp.Or(loss.Path, d.roots[0])
		err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil // What cannot be read is not found either.
			}
			if named, _ := path.Match(strings.ToLower(loss.Name), strings.ToLower(entry.Name())); named {
				narrowed = append(narrowed, policy.Loss{Kind: loss.Kind, Path: filepath.ToSlash(name)})
			}
			if entry.IsDir() && match.Listed("node_modules .venv __pycache__", entry.Name()) {
				return fs.SkipDir
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return narrowed, nil
}

func gitStates(states policy.FileStates) (same git.State) {
	for ours, theirs := range map[policy.FileStates]git.State{
		policy.Modified: git.Modified, policy.Staged: git.Staged, policy.Untracked: git.Untracked,
		policy.Ignored: git.Ignored, policy.Repositories: git.Nested,
	} {
		if states&ours != 0 {
			same |= theirs
		}
	}
	return same
}

// replacedByCopy lists the files in one folder that have a namesake in another.
func replacedByCopy(ctx context.Context, from, to string) (targets []undo.Target, _ error) {
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // What cannot be read is not copied either.
		}
		namesake := filepath.Join(to, name)
		switch info, err := os.Stat(namesake); {
		case err != nil && entry.IsDir():
			return fs.SkipDir
		case err == nil && !info.IsDir():
			targets = append(targets, undo.Target{Path: namesake})
		}
		return ctx.Err()
	})
	return targets, err
}

// topUntracked returns the highest folder above a path that holds no tracked file, or else the path.
func topUntracked(ctx context.Context, name string) string {
	repository := git.Find(name)
	for repository != nil && len(filepath.Dir(name)) > len(repository.Root) {
		parent := filepath.Dir(name)
		if tracked, _ := repository.Listed(ctx, false, []string{":(literal)" + parent}); len(tracked) > 0 {
			break
		}
		name = parent
	}
	return name
}

// onlyInIndex lists the files whose staged content is neither committed nor on the disk.
func onlyInIndex(ctx context.Context, root string) (targets []undo.Target, _ error) {
	repository := git.Find(root)
	if repository == nil {
		return nil, nil
	}
	// Where git fails here, so does the command.
	files, _ := repository.Files(ctx)
	for _, file := range files {
		if file.State&git.Staged != 0 && file.State&(git.Modified|git.Missing) != 0 && file.Index != "" {
			targets = append(targets, undo.Target{Path: filepath.Join(repository.Root, file.Path), Only: git.Staged})
		}
	}
	return targets, ctx.Err()
}

// replacedByCheckout lists the files at or below a path that a revision has and HEAD has not.
// A revision that does not exist yet replaces nothing that could be named.
func replacedByCheckout(ctx context.Context, revision, path string) (targets []undo.Target, _ error) {
	repository := git.Find(path)
	if repository == nil {
		return nil, nil
	}
	added, _ := repository.Added(ctx, "HEAD", revision)
	for _, name := range added {
		file := filepath.Join(repository.Root, name)
		if _, within := below(filepath.ToSlash(path), filepath.ToSlash(file)); within {
			targets = append(targets, undo.Target{Path: file})
		}
	}
	return targets, ctx.Err()
}

func refsOf(ctx context.Context, losses []policy.Loss) (refs []undo.Ref) {
	for _, loss := range losses {
		names := []string{loss.Ref}
		if repository := git.Find(loss.Path); loss.Ref == policy.AnyBranch && repository != nil {
			names, _ = repository.Branches(ctx) // Where git fails here, so does the command.
		}
		for _, name := range names {
			if name != "" && loss.Path != "" {
				refs = append(refs, undo.Ref{Folder: filepath.FromSlash(loss.Path), Name: name})
			}
		}
	}
	return refs
}

// droppedCommits lists the commits that a remote's branch would lose, or that no ref would hold any more.
func droppedCommits(ctx context.Context, losses []policy.Loss) (all []git.Commit, _ error) {
	var leaving []string
	for _, loss := range losses {
		leaving = append(leaving, loss.Ref)
	}
	seen := map[string]bool{}
	for _, loss := range losses {
		if loss.Ref == "" || loss.Ref == policy.AnyBranch {
			continue
		}
		commits, err := droppedBy(ctx, loss, leaving)
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			if !seen[commit.ID] {
				seen[commit.ID], all = true, append(all, commit)
			}
		}
	}
	return all, nil
}

func droppedBy(ctx context.Context, loss policy.Loss, leaving []string) ([]git.Commit, error) {
	repository := git.Find(loss.Path)
	if repository == nil {
		return nil, errNoRepository
	}
	if loss.Ref == "refs/stash" || strings.HasPrefix(loss.Ref, "stash@") {
		stashes, err := repository.Stashes(ctx)
		number, numberErr := strconv.Atoi(strings.Trim(strings.TrimPrefix(loss.Ref, "stash@"), "{}"))
		if numberErr == nil {
			stashes = stashes[min(max(number, 0), len(stashes)):min(max(number, 0)+1, len(stashes))]
		}
		return stashes, err
	}
	if tracking, isRemote := strings.CutPrefix(loss.Ref, "refs/remotes/"); isRemote && loss.NewTip != "" {
		remote, branch, _ := strings.Cut(tracking, "/")
		return repository.Dropped(ctx, remote, branch, loss.NewTip)
	}
	leaving = slices.DeleteFunc(slices.Clone(leaving), func(ref string) bool { return ref == "" })
	if loss.Ref == "HEAD" {
		leaving = append(leaving, "refs/heads/"+repository.Branch())
	}
	return repository.Orphans(ctx, loss.Ref, leaving, strings.Fields(loss.NewTip)...)
}
