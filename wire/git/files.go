package git

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// State says what git has of a file. A file can be Staged and also Modified or Missing.
type State uint8

const (
	// Committed is a file that is as HEAD has it.
	Committed State = 1 << iota
	// Modified is a file that differs from the index, whatever git has been told to assume.
	Modified
	// Staged is a file whose entry in the index differs from HEAD's.
	Staged
	// Untracked is a file that is neither in the index nor ignored.
	Untracked
	// Ignored is any other file on the disk. Files lists it only if HEAD has it, since a cache can hold a million.
	Ignored
	// Missing is a file that is in the index or in HEAD, and not on the disk.
	Missing
	// Nested is another repository: a submodule, or an untracked one.
	Nested

	// Unsaved is all that git cannot bring back.
	Unsaved = Modified | Staged | Untracked | Ignored
)

// File is a file that is tracked or untracked.
type File struct {
	// Path is from the root, with forward slashes.
	Path  string
	State State
	// Head and Index are the ids of its content there, or "".
	Head, Index string
	// Info is what is on the disk. It is nil if nothing is.
	Info fs.FileInfo
	// Sparse marks a file that the checkout leaves out on purpose.
	Sparse bool
}

// Files lists what is at or below some paths, or in the whole checkout.
// The paths are from the root, and are no patterns.
func (r *Repository) Files(ctx context.Context, paths ...string) ([]File, error) {
	// Git may write the index meanwhile. The earlier time trusts fewer entries.
	var indexWritten time.Time
	if info, err := os.Stat(filepath.Join(r.Dir, "index")); err == nil {
		indexWritten = info.ModTime()
	}
	entries, err := r.index(ctx, paths)
	if err != nil {
		return nil, err
	}
	if tooMany(paths) {
		entries = slices.DeleteFunc(entries, outside(paths))
	}
	head := map[string]Blob{}
	if slices.ContainsFunc(entries, func(e indexEntry) bool { return e.id != "" }) {
		if head, err = r.headTree(ctx, paths); err != nil {
			return nil, err
		}
	}
	entries = append(entries, removedFromIndex(head, entries, paths)...)
	files := make([]File, 0, len(entries))
	folders := realFolders{".": true}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// A file in conflict has up to three entries.
		if len(files) > 0 && files[len(files)-1].Path == entry.path {
			continue
		}
		file := File{Path: entry.path, Head: head[entry.path].ID, Index: entry.id}
		if folders.has(r.Root, filepath.Dir(entry.path)) {
			file.Info, err = os.Lstat(filepath.Join(r.Root, entry.path))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		file.Sparse = entry.skipped && file.Info == nil
		file.State = r.stateOf(ctx, &file, entry, indexWritten)
		files = append(files, file)
	}
	return files, nil
}

// removedFromIndex lists the files that only HEAD has, as after `git rm`.
func removedFromIndex(head map[string]Blob, entries []indexEntry, paths []string) (removed []indexEntry) {
	left := maps.Clone(head)
	for _, entry := range entries {
		delete(left, entry.path)
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		removed = append(removed, indexEntry{path: name, removed: true})
	}
	if tooMany(paths) {
		return slices.DeleteFunc(removed, outside(paths))
	}
	return removed
}

func (r *Repository) stateOf(ctx context.Context, file *File, entry indexEntry, indexWritten time.Time) (state State) {
	switch {
	case entry.nested:
		return Nested
	case entry.removed && file.Info == nil:
		return Missing
	case entry.removed:
		return Ignored
	case entry.id == "":
		return Untracked
	case file.Info == nil || file.Info.IsDir():
		file.Info, state = nil, Missing
	case entry.inConflict:
		return Modified
	case !entry.describes(file.Info, indexWritten) &&
		!Holds(ctx, filepath.Join(r.Root, file.Path), file.Info, entry.id):
		state = Modified
	}
	if file.Index != file.Head && !entry.inConflict {
		state |= Staged
	}
	if state == 0 {
		return Committed
	}
	return state
}

// realFolders remembers which paths are folders with no link on the way. Git does not look through a link either.
type realFolders map[string]bool

func (known realFolders) has(root, folder string) bool {
	isReal, seen := known[folder]
	if !seen && known.has(root, filepath.Dir(folder)) {
		info, err := os.Lstat(filepath.Join(root, folder))
		isReal = err == nil && info.IsDir()
	}
	known[folder] = isReal
	return isReal
}

// Ignores reports whether a folder is ignored.
func (r *Repository) Ignores(ctx context.Context, folder string) bool {
	_, err := r.output(ctx, "check-ignore", "--quiet", "--", "./"+folder+"/")
	return err == nil
}

// Blob is a file in a commit.
type Blob struct {
	ID string
	// Mode is that of a link, of a program or of a plain file.
	Mode fs.FileMode
}

// Tree lists a commit's files, by path.
func (r *Repository) Tree(ctx context.Context, commit string) (map[string]Blob, error) {
	return r.tree(ctx, commit, nil)
}

func (r *Repository) tree(ctx context.Context, commit string, paths []string) (map[string]Blob, error) {
	out, err := r.output(ctx, withPaths(paths, "ls-tree", "-r", "-z", commit)...)
	if err != nil {
		return nil, err
	}
	lines := records(out, "\x00")
	tree := make(map[string]Blob, len(lines))
	for _, line := range lines {
		facts, name, _ := strings.Cut(line, "\t")
		mode, id, isBlob := strings.Cut(facts, " blob ")
		bits, _ := strconv.ParseUint(mode, 8, 32) // Git prints only octal numbers here.
		switch {
		case mode == linkMode:
			tree[name] = Blob{id, fs.ModeSymlink}
		case isBlob:
			tree[name] = Blob{id, fs.FileMode(bits).Perm()}
		}
	}
	return tree, nil
}

// headTree is empty before the first commit.
func (r *Repository) headTree(ctx context.Context, paths []string) (map[string]Blob, error) {
	tree, err := r.tree(ctx, "HEAD", paths)
	if err != nil {
		if head, resolveErr := r.Resolve(ctx, "HEAD"); head == "" && resolveErr == nil {
			return nil, nil
		}
	}
	return tree, err
}

// tooMany reports whether paths may not fit on a command line. Git is then asked about the whole checkout.
func tooMany(paths []string) bool { return len(strings.Join(paths, " ")) > 16<<10 }

func withPaths(paths []string, args ...string) []string {
	if tooMany(paths) {
		paths = nil
	}
	return slices.Concat([]string{"--literal-pathspecs"}, args, []string{"--"}, paths)
}

// outside makes a test for being neither at nor below any of the paths.
func outside(paths []string) func(indexEntry) bool {
	wanted := map[string]bool{}
	for _, name := range paths {
		wanted[name] = true
	}
	return func(entry indexEntry) bool {
		name := entry.path
		for !wanted[name] && name != "." {
			name = path.Dir(name)
		}
		return !wanted[name]
	}
}
