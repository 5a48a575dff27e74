// Package undo finds what an act would destroy, keeps it in a snapshot, and puts it back.
//
// Survey gives the facts, and Keep takes the snapshot. Later a Comparison says what differs from a snapshot now,
// as a Plan, and Plan.Apply restores that. Session does what a turn needs at its start and its end.
package undo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/state/home"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// Target is a file or a folder in which an act may destroy something.
type Target struct {
	// Path is absolute. A link at its end is not followed.
	Path string
	// Only narrows the act to files in some states: Modified|Staged for `git reset --hard`, Untracked for `git clean`,
	// or Unsaved if it is not known which files it touches. With Nested it deletes untracked repositories too.
	// Zero means all that is there, as for rm.
	Only git.State
	// Deletes says that the act removes all that is at the path, and does not write over it.
	Deletes bool
}

// whole reports whether all at the path goes.
func (t Target) whole() bool { return t.Only == 0 }

// anyFile reports whether the act is not one of git's, and so may touch committed files and nested repositories.
func (t Target) anyFile() bool {
	return t.whole() || t.Only&git.Modified != 0 && t.Only&git.Untracked != 0
}

func (t Target) takes(state git.State) bool { return t.whole() || t.Only&state != 0 }

// Losses is what an act would destroy, without caches.
type Losses struct {
	// Files counts files and links, and Unsaved those that git cannot bring back.
	Files, Unsaved int
	// Example is the path of an unsaved one.
	Example string

	sources []snapshot.Source
}

// survey is one look at the disk.
type survey struct {
	Losses
	ctx               context.Context
	project, stateDir string
	targets           []Target
	caches            map[string]bool
	entered           map[Target]bool
	added             map[string]bool
}

// Survey only reads. Project is the project's root, if there is one, which is never a cache.
func Survey(ctx context.Context, project, stateDir string, targets []Target) (Losses, error) {
	s := &survey{
		ctx: ctx, project: filepath.Clean(project), stateDir: followLinks(stateDir),
		caches: map[string]bool{}, added: map[string]bool{}, entered: map[Target]bool{},
	}
	// A glob can give thousands of targets in one folder.
	parents, repositories := map[string]string{}, map[string]git.Repository{}
	groups := map[git.Repository][]Target{}
	for _, target := range targets {
		parent, name := filepath.Split(filepath.Clean(target.Path))
		target.Path = filepath.Join(remember(parents, parent, func() string { return followLinks(parent) }), name)
		if target.whole() && within(target.Path, home.SnapshotsDir(s.stateDir)) {
			return Losses{}, errors.New("the act would delete the snapshots too")
		}
		info, err := os.Lstat(target.Path)
		// Most redirections make a new file, or name a device.
		if target.whole() && !errors.Is(err, fs.ErrPermission) && (err != nil || !keepable(info)) {
			continue
		}
		folder := target.Path
		if err != nil || !info.IsDir() {
			folder = filepath.Dir(folder)
		}
		repository := remember(repositories, folder, func() git.Repository {
			return *cmp.Or(git.Find(folder), &git.Repository{})
		})
		s.targets, groups[repository] = append(s.targets, target), append(groups[repository], target)
	}
	byRoot := func(a, b git.Repository) int { return strings.Compare(a.Root, b.Root) }
	for _, repository := range slices.SortedFunc(maps.Keys(groups), byRoot) {
		if err := s.look(repository, groups[repository]...); err != nil {
			return Losses{}, err
		}
	}
	return s.Losses, nil
}

// look surveys targets that lie in one repository, or in none.
func (s *survey) look(repository git.Repository, targets ...Target) error {
	c := checkout{Repository: repository}
	if c.Root != "" && !destroys(slices.Concat(s.targets, targets), repository) {
		var paths []string
		for _, target := range targets {
			paths = append(paths, relative(c.Root, target.Path))
		}
		files, err := repository.Files(s.ctx, paths...)
		// Without git's word every file is unsaved. But which of them one of git's own acts would touch is unknown.
		needsGit := slices.ContainsFunc(targets, func(t Target) bool { return !t.anyFile() })
		if err != nil && (s.ctx.Err() != nil || needsGit) {
			return err
		}
		slices.SortFunc(files, func(a, b git.File) int { return strings.Compare(a.Path, b.Path) })
		c.files, c.vouches = files, err == nil
	}
	for _, target := range targets {
		if err := s.lookAt(c, target); err != nil {
			return err
		}
	}
	return nil
}

// destroys reports whether some target is a repository's own folder, holds it, or is a part of it.
func destroys(targets []Target, repository git.Repository) bool {
	common := followLinks(repository.Common)
	return slices.ContainsFunc(targets, func(t Target) bool {
		return t.whole() && (within(t.Path, common) || within(common, t.Path))
	})
}

func (s *survey) lookAt(c checkout, target Target) error {
	if c.vouches && target.anyFile() && !target.whole() {
		if err := s.rememberCommit(c, target); err != nil {
			return err
		}
	}
	for _, file := range c.below(target.Path) {
		if err := s.addListed(c, target, file); err != nil {
			return err
		}
	}
	if c.vouches && !target.takes(git.Ignored) || !c.vouches && !target.anyFile() {
		return nil
	}
	if c.vouches && target.whole() && target.Path == c.Root && c.Dir != c.Common {
		// `git worktree remove` also deletes the worktree's HEAD and index, which lie in the repository.
		if err := s.walk(checkout{}, Target{Path: c.Dir}, c.Dir, snapshot.Saved); err != nil {
			return err
		}
	}
	return s.walk(c, target, target.Path, snapshot.Unsaved)
}

// rememberCommit stands for thousands of committed files, of which the act will touch few.
func (s *survey) rememberCommit(c checkout, target Target) error {
	head, err := c.Resolve(s.ctx, "HEAD")
	if head != "" {
		s.note(snapshot.File{Role: snapshot.Commit, Path: target.Path, Repository: c.Root, Object: head})
	}
	return err
}

// addListed adds a file that is tracked or untracked.
func (s *survey) addListed(c checkout, target Target, file git.File) error {
	path := filepath.Join(c.Root, file.Path)
	if file.State == git.Nested {
		return s.enter(c, target, path)
	}
	if within(s.stateDir, path) {
		return nil
	}
	unsaved := file.State&git.Unsaved != 0 && target.takes(file.State)
	switch {
	case file.Info == nil || !keepable(file.Info):
		if target.anyFile() && !target.whole() && !file.Sparse {
			s.note(snapshot.File{Role: snapshot.Absent, Path: path})
		}
	case unsaved:
		if file.Index != "" || !s.inCache(c, filepath.Dir(path)) {
			source := snapshot.FromDisk(snapshot.Unsaved, path, file.Info)
			source.Repository, source.Object = c.Root, file.Head
			s.add(target, source)
		}
	case target.whole():
		// A file with converted line ends, or from Git LFS, is committed although git has other bytes.
		source := snapshot.FromDisk(snapshot.Saved, path, file.Info)
		if git.Holds(s.ctx, path, file.Info, file.Head) {
			source.Repository, source.Object, source.Read = c.Root, file.Head, nil
		}
		s.add(target, source)
	}
	if file.State&git.Staged != 0 && file.State != git.Staged && target.takes(git.Staged) {
		s.add(target, staged(&c.Repository, path, file))
	}
	return s.ctx.Err()
}

func staged(repository *git.Repository, path string, file git.File) snapshot.Source {
	source := snapshot.Source{
		File: snapshot.File{Role: snapshot.Staged, Path: path, Mode: 0o600, Repository: repository.Root,
			Object: file.Index},
		Read: func(ctx context.Context, to io.Writer) error { return repository.CopyBlob(ctx, to, file.Index) },
	}
	if file.Info != nil {
		source.Modified = file.Info.ModTime()
	}
	return source
}

// enter surveys a repository that lies within a target.
func (s *survey) enter(c checkout, target Target, root string) error {
	repository, inner := git.At(root), Target{Path: root, Only: target.Only}
	if target.Only&git.Nested != 0 && !c.hasSubmodule(root) {
		inner.Only = 0
	}
	if repository == nil || !inner.anyFile() || s.entered[inner] {
		return nil
	}
	s.entered[inner] = true
	return s.look(*repository, inner)
}

// walk adds what git has not listed: ignored files, and empty folders.
func (s *survey) walk(c checkout, target Target, path string, role snapshot.Role) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		if keepable(info) && !c.lists(path) && !s.inCache(c, filepath.Dir(path)) {
			s.add(target, snapshot.FromDisk(role, path, info))
		}
		return nil
	}
	if path != target.Path && git.At(path) != nil {
		return s.enter(c, target, path)
	}
	if path == s.stateDir || s.inCache(c, path) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		s.addFolder(target, path)
	}
	for _, entry := range entries {
		inner, innerRole := filepath.Join(path, entry.Name()), role
		if entry.Name() == ".git" && c.vouches {
			innerRole = snapshot.Saved
		}
		if entry.Name() == ".git" && !target.whole() || !entry.IsDir() && c.lists(inner) {
			continue
		}
		if err := s.walk(c, target, inner, innerRole); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

// add takes each path once, and before it the folders that hold it, for their modes.
func (s *survey) add(target Target, source snapshot.Source) {
	key := source.Path
	if source.Role == snapshot.Staged {
		key += "\x00"
	}
	if s.added[key] {
		return
	}
	s.addFolder(target, filepath.Dir(source.Path))
	source.Deleted = target.Deletes && target.whole()
	s.sources = append(s.sources, source)
	// A file and its staged content count as one.
	if !s.added[source.Path] {
		s.Files++
		if source.Role != snapshot.Saved {
			s.Unsaved++
			if s.Example == "" || inGitFolder(s.Example) {
				s.Example = source.Path
			}
		}
	}
	s.added[key] = true
}

func (s *survey) addFolder(target Target, folder string) {
	if s.added[folder+"/"] || !within(target.Path, folder) {
		return
	}
	s.added[folder+"/"] = true
	s.addFolder(target, filepath.Dir(folder))
	if info, err := os.Lstat(folder); err == nil && info.IsDir() {
		s.sources = append(s.sources, snapshot.FromDisk(snapshot.Saved, folder, info))
	}
}

func (s *survey) note(file snapshot.File) { s.sources = append(s.sources, snapshot.Source{File: file}) }

// keepable is false for sockets, pipes and devices, which hold nothing.
func keepable(info fs.FileInfo) bool { return info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 }
