// Package changes finds what has changed in a project since an agent's session began, and draws it as a page.
package changes

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/undo"
)

// ErrNoRepository is for a project in which only git could tell what is new.
var ErrNoRepository = errors.New("the project is not a git repository")

// Changes are the files and commits that differ from a session's start. Ignored files are left out.
type Changes struct {
	Files []File
	// Commits are the new ones, newest first.
	Commits []git.Commit
	// SinceLastCommit says that the start is not known, as when snapshots are off. All that is uncommitted is listed.
	SinceLastCommit bool

	root string
}

// File is a file that was added, changed or deleted.
type File struct {
	// Path is from the project's root, with forward slashes.
	Path string

	// before and after are nil where the file is not there.
	before, after snapshot.ReadFunc
}

var errNotKept = errors.New("no copy of it was kept")

// Since compares a session's project with what it was. It reads no more than it must to tell which files differ.
func Since(ctx context.Context, session undo.Session) (*Changes, error) {
	start, err := session.Start(ctx)
	unknown := errors.Is(err, snapshot.ErrNotFound)
	if unknown {
		start.Root = session.Root()
	} else if err != nil {
		return nil, err
	}
	repository := git.Find(start.Root)
	if repository == nil {
		return nil, ErrNoRepository
	}
	head, err := repository.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if unknown {
		start.Commit = head
	}
	c := &Changes{SinceLastCommit: unknown, root: repository.Root}
	if head != start.Commit && head != "" {
		if c.Commits, err = repository.CommitsSince(ctx, start.Commit, head); err != nil {
			return nil, err
		}
	}
	c.Files, err = changedFiles(ctx, repository, start)
	return c, err
}

// comparison has what is known of each path: in the start's commit, in its snapshot, and now.
type comparison struct {
	repository *git.Repository
	reader     *snapshot.Reader
	committed  map[string]git.Blob
	unsaved    map[string]snapshot.File
	now        map[string]git.File
}

func changedFiles(ctx context.Context, repository *git.Repository, start undo.Start) (changed []File, _ error) {
	c := comparison{repository: repository, reader: start.Reader, unsaved: map[string]snapshot.File{},
		now: map[string]git.File{}}
	files, err := repository.Files(ctx)
	if err == nil && start.Commit != "" {
		c.committed, err = repository.Tree(ctx, start.Commit)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		c.now[file.Path] = file
	}
	for path, file := range start.Files {
		if name, err := filepath.Rel(repository.Root, path); err == nil && !file.Mode.IsDir() {
			c.unsaved[filepath.ToSlash(name)] = file
		}
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(c.now)), maps.Keys(c.committed))
	paths = slices.AppendSeq(paths, maps.Keys(c.unsaved))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if file, differs := c.compare(ctx, path); differs {
			changed = append(changed, file)
		}
	}
	return changed, ctx.Err()
}

func (c *comparison) compare(ctx context.Context, path string) (file File, differs bool) {
	now, listed := c.now[path]
	// A commit can name any path, such as ../x.
	if now.Sparse || now.State&git.Nested != 0 || !filepath.IsLocal(path) || c.isInNested(path) {
		return File{}, false
	}
	file.Path = path
	name, info := filepath.Join(c.repository.Root, path), now.Info
	if !listed {
		info = lstatWithoutLinks(name)
	}
	if info != nil && (info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink) {
		file.after = func(ctx context.Context, to io.Writer) error {
			return snapshot.CopyFile(ctx, to, name, info.Mode())
		}
	}
	kept, wasUnsaved := c.unsaved[path]
	blob, wasCommitted := c.committed[path]
	switch {
	case wasUnsaved && kept.Role == snapshot.Absent && kept.Size > 0:
		file.before = func(context.Context, io.Writer) error { return errNotKept }
		return file, file.after == nil || info.Size() != kept.Size || !info.ModTime().Equal(kept.Modified)
	case wasUnsaved && kept.Role != snapshot.Absent:
		file.before = func(ctx context.Context, to io.Writer) error { return c.reader.Copy(ctx, to, kept.Content) }
		if file.after == nil || info.Size() != kept.Size {
			return file, true
		}
		hash, _, _ := snapshot.Measure(ctx, io.Discard, file.after) // A file that cannot be read counts as changed.
		return file, hash != kept.Content
	case wasCommitted && !wasUnsaved:
		file.before = func(ctx context.Context, to io.Writer) error { return c.repository.CopyBlob(ctx, to, blob.ID) }
		unchanged := now.State == git.Committed && now.Head == blob.ID ||
			file.after != nil && git.Holds(ctx, name, info, blob.ID)
		return file, !unchanged
	}
	return file, file.after != nil
}

// isInNested reports whether a path is in another repository, whose files a snapshot has and git does not list.
func (c *comparison) isInNested(path string) bool {
	for at := range len(path) {
		if path[at] == '/' && c.now[path[:at]].State&git.Nested != 0 {
			return true
		}
	}
	return false
}

// lstatWithoutLinks returns nil if a link has taken a folder's place, since the file would then be another one.
func lstatWithoutLinks(name string) fs.FileInfo {
	if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err != nil || folder != filepath.Dir(name) {
		return nil
	}
	info, _ := os.Lstat(name) // It is nil for a file that is gone.
	return info
}

// Summary counts the files and commits, in our own words: "3 files changed, 1 commit".
func (c *Changes) Summary() string {
	var parts []string
	if len(c.Files) > 0 {
		parts = append(parts, card.Count(len(c.Files), "file")+" changed")
	}
	if len(c.Commits) > 0 {
		parts = append(parts, card.Count(len(c.Commits), "commit"))
	}
	if len(c.Commits) == git.MaxCommits {
		parts[len(parts)-1] += " or more"
	}
	if parts == nil {
		parts = []string{"Nothing changed"}
	}
	if c.SinceLastCommit {
		return strings.Join(parts, ", ") + " since the last commit"
	}
	return strings.Join(parts, ", ")
}
