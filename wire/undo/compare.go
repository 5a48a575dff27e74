package undo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// Difference is how a file differs from a snapshot.
type Difference string

const (
	// Missing is a file that is gone.
	Missing Difference = "missing"
	// Discarded is a file that had unsaved changes, and is back to what was committed then.
	Discarded Difference = "discarded"
	// Replaced is an unsaved file that is empty now, or was deleted and made anew, as a database is by a reset.
	Replaced Difference = "replaced"
	// Changed is a file with any other content or mode.
	Changed Difference = "changed"
)

// Change is a file that differs from a snapshot.
type Change struct {
	snapshot.File
	Difference Difference
	// Obstacle says why the file cannot be put back.
	Obstacle error

	// found is what is at the path. It is nil if nothing is.
	found fs.FileInfo
	// fromCommit marks a file of which only git's form is known, and not the bytes that were on the disk.
	fromCommit bool
}

// Lost reports whether unsaved content is gone, and not just edited further.
func (c Change) Lost() bool { return c.Role != snapshot.Saved && c.Difference != Changed }

func (c Change) holdsAny(files []Change) bool {
	return slices.ContainsFunc(files, func(file Change) bool { return within(c.Path, file.Path) })
}

// Plan is all that differs from a snapshot.
type Plan struct {
	Snapshot snapshot.Snapshot
	// Changes has the files and links, and Folders the folders that are missing.
	Changes, Folders []Change
	Refs             []RefChange
	// Problems say what could not be compared.
	Problems []error

	comparison *Comparison
	files      []snapshot.File
}

// Covers reports whether the snapshot knows of anything at or below an absolute path.
func (p *Plan) Covers(path string) bool {
	path = withRealParent(path)
	return slices.ContainsFunc(p.files, func(file snapshot.File) bool {
		return within(path, file.Path) || file.Role == snapshot.Commit && within(file.Path, path)
	})
}

// Differs reports whether there is anything to put back.
func (p *Plan) Differs() bool { return len(p.Changes)+len(p.Refs) > 0 }

// Only narrows the plan to what is at or below some absolute paths.
func (p *Plan) Only(paths []string) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = withRealParent(path)
	}
	named := func(c Change) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return within(path, c.Path) })
	}
	p.Refs = nil
	p.Changes = slices.DeleteFunc(p.Changes, func(c Change) bool { return !named(c) })
	p.Folders = slices.DeleteFunc(p.Folders, func(folder Change) bool {
		return !named(folder) && !folder.holdsAny(p.Changes)
	})
}

// Comparison holds snapshots against the disk. It reads each file once, so it serves one moment.
type Comparison struct {
	store  *snapshot.Store
	reader *snapshot.Reader

	obstacles map[string]error
	hashes    map[string]snapshot.Hash
	holds     map[[2]string]bool
	states    map[string]map[string]git.File
	commits   map[snapshot.File][]snapshot.File
}

// Compare starts a comparison.
func Compare(store *snapshot.Store) *Comparison {
	return &Comparison{
		store: store, reader: store.Reader(),
		obstacles: map[string]error{}, hashes: map[string]snapshot.Hash{}, holds: map[[2]string]bool{},
		states: map[string]map[string]git.File{}, commits: map[snapshot.File][]snapshot.File{},
	}
}

// remember fills a map as it is asked.
func remember[Key comparable, Value any](known map[Key]Value, key Key, find func() Value) Value {
	value, ok := known[key]
	if !ok {
		value = find()
		known[key] = value
	}
	return value
}

// Plan says what differs from a snapshot.
func (c *Comparison) Plan(ctx context.Context, taken snapshot.Snapshot) (*Plan, error) {
	files, err := c.reader.Files(ctx, taken)
	if err != nil {
		return nil, err
	}
	return c.plan(ctx, taken, files)
}

func (c *Comparison) plan(ctx context.Context, taken snapshot.Snapshot, files []snapshot.File) (*Plan, error) {
	plan := &Plan{Snapshot: taken, comparison: c, files: files}
	listed := map[string]bool{}
	for _, file := range files {
		if file.Role != snapshot.Commit && file.Role != snapshot.Staged {
			listed[file.Path] = true
		}
	}
	for _, file := range files {
		switch file.Role {
		case snapshot.Absent:
		case snapshot.Commit:
			committed, err := c.departedFrom(ctx, file)
			if err != nil {
				plan.Problems = append(plan.Problems,
					fmt.Errorf("the committed files of %s are unknown: %w", file.Repository, err))
			}
			for _, file := range committed {
				if !listed[file.Path] {
					listed[file.Path] = true
					plan.add(c.compare(ctx, Change{File: file, fromCommit: true}))
				}
			}
		case snapshot.Staged:
			now := c.stateOf(ctx, file.Repository)[file.Path]
			// After `git add -N` the index has an empty file, which is nobody's work.
			if file.Size > 0 && now.Index != file.Object && now.Head != file.Object {
				// It goes beside the file, since writing the index could lose what is staged now.
				file.Path += ".staged-" + file.Object[:7]
				plan.add(c.compare(ctx, Change{File: file}))
			}
		default:
			plan.add(c.compare(ctx, Change{File: file}))
		}
	}
	plan.Refs = compareRefs(ctx, taken.Refs)
	return plan, ctx.Err()
}

func (p *Plan) add(change Change) {
	switch {
	case change.Difference == "":
	case change.Mode.IsDir():
		p.Folders = append(p.Folders, change)
	default:
		p.Changes = append(p.Changes, change)
	}
}

// compare leaves Difference empty for a file that is as it was.
func (c *Comparison) compare(ctx context.Context, change Change) Change {
	parent := filepath.Dir(change.Path)
	change.Obstacle = remember(c.obstacles, parent, func() error { return checkFolder(parent) })
	if change.Obstacle != nil {
		change.Difference = Missing
		return change
	}
	found, err := os.Lstat(change.Path)
	if err != nil {
		change.Difference = Missing
		if !errors.Is(err, fs.ErrNotExist) {
			change.Obstacle = err
		}
		return change
	}
	change.found = found
	if change.fromCommit && found.Mode().Type() == change.Mode.Type() {
		change.Mode = snapshot.ModeOf(found)
	}
	switch {
	case found.IsDir() && change.Mode.IsDir():
	case found.IsDir() || change.Mode.IsDir() || !keepable(found):
		change.Difference = Missing
		change.Obstacle = errors.New("something else is in its place now; move that away first")
	case snapshot.ModeOf(found) == change.Mode && c.hasContent(ctx, change):
	case change.Role == snapshot.Unsaved && c.isDiscarded(ctx, change):
		change.Difference = Discarded
	case change.Role == snapshot.Unsaved && change.Size > 0 && (change.Deleted || found.Size() == 0):
		change.Difference = Replaced
	default:
		change.Difference = Changed
	}
	return change
}

// checkFolder fails if a link or a file has appeared on the way to a folder, which need not exist.
func checkFolder(folder string) error {
	if parent := filepath.Dir(folder); parent != folder {
		if err := checkFolder(parent); err != nil {
			return err
		}
	}
	info, err := os.Lstat(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a link or a file now; move that away first", folder)
	}
	return err
}

func (c *Comparison) hasContent(ctx context.Context, change Change) bool {
	if change.Content.IsZero() {
		return c.holdsObject(ctx, change)
	}
	return change.found.Size() == change.Size && c.hashOf(ctx, change.Path, change.found.Mode()) == change.Content
}

// hashOf is zero for a file that cannot be read.
func (c *Comparison) hashOf(ctx context.Context, path string, mode fs.FileMode) snapshot.Hash {
	return remember(c.hashes, path, func() snapshot.Hash {
		hash, _, err := snapshot.Measure(ctx, io.Discard, func(ctx context.Context, to io.Writer) error {
			return snapshot.CopyFile(ctx, to, path, mode)
		})
		if err != nil {
			return snapshot.Hash{}
		}
		return hash
	})
}

func (c *Comparison) holdsObject(ctx context.Context, change Change) bool {
	return remember(c.holds, [2]string{change.Path, change.Object}, func() bool {
		return git.Holds(ctx, change.Path, change.found, change.Object)
	})
}

func (c *Comparison) isDiscarded(ctx context.Context, change Change) bool {
	if change.Object == "" {
		return false
	}
	now := c.stateOf(ctx, change.Repository)[change.Path]
	return now.State == git.Committed && now.Head == change.Object || c.holdsObject(ctx, change)
}

// stateOf has what git says of a checkout's files now, by absolute path. It is empty if git cannot say.
func (c *Comparison) stateOf(ctx context.Context, root string) map[string]git.File {
	return remember(c.states, root, func() map[string]git.File {
		state := map[string]git.File{}
		if repository := git.At(root); repository != nil {
			files, _ := repository.Files(ctx)
			for _, file := range files {
				state[filepath.Join(root, file.Path)] = file
			}
		}
		return state
	})
}

var errNoRepository = errors.New("the repository is gone")

// departedFrom lists the files of a remembered commit that git does not know to be unchanged.
func (c *Comparison) departedFrom(ctx context.Context, commit snapshot.File) (files []snapshot.File, _ error) {
	if files, known := c.commits[commit]; known {
		return files, nil
	}
	repository := git.At(commit.Repository)
	if repository == nil {
		return nil, errNoRepository
	}
	tree, err := repository.Tree(ctx, commit.Object)
	if err != nil {
		return nil, err
	}
	state := c.stateOf(ctx, commit.Repository)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		path, blob := filepath.Join(commit.Repository, name), tree[name]
		now := state[path]
		unchanged := now.Sparse || now.State == git.Committed && now.Head == blob.ID
		// A commit can name any path, such as ../x or .git/config. Git would refuse to check those out.
		if !unchanged && within(commit.Path, path) && filepath.IsLocal(name) && !inGitFolder(name) {
			files = append(files, snapshot.File{
				Role: snapshot.Saved, Path: path, Mode: blob.Mode, Repository: commit.Repository, Object: blob.ID,
			})
		}
	}
	c.commits[commit] = files
	return files, nil
}
