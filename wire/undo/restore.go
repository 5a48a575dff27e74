package undo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/snapshot"
)

const (
	// restoreWorkers lets the syncs of many small files share the disk's time.
	restoreWorkers = 8
	restoreWait    = time.Minute
)

// Result is what a restore did.
type Result struct {
	// Replaced is the id of the snapshot of the files that were overwritten, if any were.
	Replaced string
	Restored []Change
	Refs     []RefChange
	// Failures name what was not restored, and why. Each such file is as it was found.
	Failures []error
}

// restore is one run of Apply.
type restore struct {
	*Plan
	ctx context.Context
	// before is called before each step that writes, so that tests can fail it.
	before       func() error
	repositories map[string]*committedFiles

	mu     sync.Mutex
	result Result
	// touched has the folders whose names have changed.
	touched map[string]bool
}

// Preview is what Apply would give, as far as that is known beforehand.
func (p *Plan) Preview() Result {
	r := p.start(context.Background(), nil)
	for _, change := range p.Changes {
		r.report(change, change.Obstacle)
	}
	r.result.Refs = p.Refs
	return r.result
}

func (p *Plan) start(ctx context.Context, before func() error) *restore {
	result := Result{Failures: slices.Clone(p.Problems)}
	return &restore{Plan: p, ctx: ctx, before: before, touched: map[string]bool{}, result: result}
}

// Apply puts back all that the plan has. Each file is replaced whole or not at all, and one that fails stops no other.
// An error means that nothing was changed.
func (p *Plan) Apply(ctx context.Context) (Result, error) {
	return p.apply(ctx, func() error { return nil })
}

func (p *Plan) apply(ctx context.Context, before func() error) (Result, error) {
	// Two restores of one file would share its draft.
	lock, err := home.LockFile(filepath.Join(p.comparison.store.Dir(), "restore.lock"), restoreWait)
	if err != nil {
		return Result{}, fmt.Errorf("nothing was changed, because another restore may be running: %w", err)
	}
	defer lock.Release()
	r := p.start(ctx, before)
	if err := r.keepReplaced(); err != nil {
		return Result{}, fmt.Errorf("nothing was changed, because the files that would be replaced cannot be kept "+
			"first: %w", err)
	}
	for _, folder := range p.Folders {
		r.report(folder, r.makeFolder(folder))
	}
	// What the store has goes first, since it may include the repository that has the rest.
	r.putAll(func(c Change) bool { return !c.Content.IsZero() })
	r.repositories = openRepositories(ctx, p.Changes)
	r.putAll(func(c Change) bool { return c.Content.IsZero() })
	for _, repository := range r.repositories {
		repository.close()
	}
	for _, folder := range slices.Backward(p.Folders) {
		if folder.Mode.Perm()&ownerAccess != ownerAccess && r.touched[folder.Path] {
			r.report(folder, r.step(func() error { return os.Chmod(folder.Path, folder.Mode) }))
		}
	}
	for folder := range r.touched {
		if err := r.step(journal.OSFolder(folder).Sync); err != nil && !errors.Is(err, fs.ErrPermission) {
			r.result.Failures = append(r.result.Failures, err)
		}
	}
	// The oldest stash goes first, so that the order is as it was.
	for _, ref := range slices.Backward(p.Refs) {
		if err := ref.restore(ctx); err != nil {
			r.result.Failures = append(r.result.Failures, fmt.Errorf("%v: %w", ref, err))
		} else {
			r.result.Refs = append(r.result.Refs, ref)
		}
	}
	slices.SortFunc(r.result.Restored, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return r.result, nil
}

func (r *restore) keepReplaced() error {
	var replaced []snapshot.Source
	for _, change := range r.Changes {
		if change.found == nil || change.Obstacle != nil {
			continue
		}
		role := snapshot.Unsaved
		if change.Difference == Discarded {
			role = snapshot.Saved
		}
		replaced = append(replaced, snapshot.FromDisk(role, change.Path, change.found))
	}
	if len(replaced) == 0 {
		return nil
	}
	// Nothing expires here, since that could take the snapshot that is being restored.
	record := snapshot.Snapshot{Kind: snapshot.BeforeUndo, Project: r.Snapshot.Project, Act: "undo " + r.Snapshot.ID}
	taken, err := r.comparison.store.Take(r.ctx, time.Minute, record, replaced)
	r.result.Replaced = taken.ID
	return err
}

// step runs one call that writes.
func (r *restore) step(call func() error) error {
	if err := errors.Join(r.ctx.Err(), r.before()); err != nil {
		return err
	}
	return call()
}

func (r *restore) report(change Change, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil:
		// The system's error would name the draft.
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		r.result.Failures = append(r.result.Failures,
			fmt.Errorf("%s: %w", Display(r.Snapshot.Project, change.Path), err))
	case !change.Mode.IsDir():
		r.result.Restored = append(r.result.Restored, change)
		r.touched[filepath.Dir(change.Path)] = true
	}
}

const ownerAccess = 0o700

// makeFolder leaves the folder open to its owner until it has been filled.
func (r *restore) makeFolder(folder Change) error {
	if folder.Obstacle != nil {
		return folder.Obstacle
	}
	if err := r.makeParents(folder.Path); err != nil {
		return err
	}
	if err := r.step(func() error { return os.Mkdir(folder.Path, folder.Mode.Perm()|ownerAccess) }); err != nil {
		return err
	}
	r.touched[folder.Path], r.touched[filepath.Dir(folder.Path)] = true, true
	return r.step(func() error { return os.Chmod(folder.Path, folder.Mode|ownerAccess) })
}

func (r *restore) makeParents(path string) error {
	if err := checkFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return r.step(func() error { return os.MkdirAll(filepath.Dir(path), 0o777) })
}

func (r *restore) putAll(chosen func(Change) bool) {
	var workers sync.WaitGroup
	free := make(chan struct{}, restoreWorkers)
	for _, change := range r.Changes {
		if chosen(change) {
			free <- struct{}{}
			workers.Go(func() {
				r.report(change, r.put(change))
				<-free
			})
		}
	}
	workers.Wait()
}

// put writes a draft beside the file and renames it, which follows no link and shows no half of a file.
// The draft's name depends only on the file's, so the next restore clears away what a killed one left.
func (r *restore) put(change Change) (err error) {
	if change.Obstacle != nil {
		return change.Obstacle
	}
	if err := r.makeParents(change.Path); err != nil {
		return err
	}
	folder, name := filepath.Split(change.Path)
	draft := filepath.Join(folder, fmt.Sprintf(".proceed-undo-%.8x", sha256.Sum256([]byte(name))))
	removeDraft := func() { _ = r.step(func() error { return os.Remove(draft) }) }
	removeDraft()

	if change.Mode&fs.ModeSymlink != 0 {
		err = r.writeLink(draft, change)
	} else {
		err = r.writeFile(draft, change)
	}
	if err == nil && !isStill(change.Path, change.found) {
		err = errors.New("it has changed just now; try again")
	}
	if err == nil {
		err = r.step(func() error { return os.Rename(draft, change.Path) })
	}
	if err != nil {
		removeDraft()
	}
	return err
}

// isStill reports whether a path has what it had. Nil means nothing.
func isStill(path string, had fs.FileInfo) bool {
	now, err := os.Lstat(path)
	if had == nil || err != nil {
		return had == nil && errors.Is(err, fs.ErrNotExist)
	}
	return os.SameFile(had, now) && had.Size() == now.Size() && had.ModTime().Equal(now.ModTime())
}

func (r *restore) writeLink(draft string, change Change) error {
	var target strings.Builder
	if err := r.copyContent(&target, change); err != nil {
		return err
	}
	return r.step(func() error { return os.Symlink(target.String(), draft) })
}

func (r *restore) writeFile(draft string, change Change) error {
	var file *os.File
	err := r.step(func() (err error) {
		file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return err
	}
	err = r.step(func() error { return r.copyContent(file, change) })
	if err == nil {
		err = r.step(func() error { return file.Chmod(change.Mode) })
	}
	if err == nil {
		err = r.step(file.Sync)
	}
	return errors.Join(err, file.Close())
}

func (r *restore) copyContent(to io.Writer, change Change) error {
	if !change.Content.IsZero() {
		return r.comparison.reader.Copy(r.ctx, to, change.Content)
	}
	return r.repositories[change.Repository].copy(r.ctx, to, change)
}
