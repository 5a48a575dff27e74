package undo

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"slices"
	"time"

	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// reportTime is less than agents give the hook that ends a turn.
const reportTime = 2 * time.Second

// Report says what a turn has destroyed of the person's own unsaved work.
type Report struct {
	// Snapshot brings it all back. It is "" if there is nothing to tell.
	Snapshot string
	// Act destroyed the first of the files. It is "" if no act that the guard saw did.
	Act  string
	Lost []Change
}

// EndTurn reports each loss once: the unsaved content that was there before the session,
// and is now deleted or discarded.
func (s Session) EndTurn(ctx context.Context) (Report, error) {
	log := s.readLog()
	var ids []string
	for _, line := range slices.Backward(log) {
		if line.word == endedTurn {
			break
		}
		if line.word == tookTurn || line.word == tookSnapshot {
			ids = append(ids, line.value)
		}
	}
	if len(ids) == 0 {
		return Report{}, nil
	}
	// If the hook is killed first, the next turn's end tells of this one too.
	defer s.note(endedTurn, "")
	// A reply from the chat starts the next turn of some agents without a prompt.
	s.markDue("")
	store, err := snapshot.Open(s.StateDir)
	if err != nil {
		return Report{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	start, _ := s.Start(ctx) // Without it, a file's own time says whether it is older than the session.
	finder := lossFinder{Session: s, comparison: Compare(store), start: start, began: log[0].time,
		seen: map[string]bool{}}
	for _, id := range slices.Compact(ids) {
		finder.add(ctx, id)
	}
	if len(finder.Lost) == 0 {
		return Report{}, nil
	}
	// If this fails, the person is still told, and gets back what the last act took.
	taken, err := store.Take(ctx, reportTime, s.act(finder.Act).record(snapshot.OfLosses), finder.sources)
	if err == nil {
		finder.Snapshot = taken.ID
	}
	return finder.Report, nil
}

// lossFinder goes through a turn's snapshots, newest first, so that each file is taken as it last was.
type lossFinder struct {
	Session
	Report
	comparison *Comparison
	start      Start
	began      time.Time

	sources []snapshot.Source
	seen    map[string]bool
	// present has the project's files by size. It is nil until it is needed.
	present map[int64][]snapshot.File
}

// add skips a snapshot that cannot be read, which has nothing to offer.
func (f *lossFinder) add(ctx context.Context, id string) {
	taken, _ := f.comparison.store.Get(id)
	files, _ := f.comparison.reader.Files(ctx, taken)
	files = slices.DeleteFunc(files, func(file snapshot.File) bool { return file.Role == snapshot.Commit })
	taken.Refs = nil
	plan, _ := f.comparison.plan(ctx, taken, files)
	lost := slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool {
		predates := c.Modified.Before(f.began) || f.start.Files[c.Path].Role == snapshot.Unsaved
		return !c.Lost() || c.Size == 0 || !predates || f.seen[c.Path] || f.wasMoved(ctx, c)
	})
	// All that an act removed comes back with the losses, so that a folder is whole again.
	gone := slices.DeleteFunc(plan.Changes, func(c Change) bool { return c.Difference == Changed })
	if taken.Kind == snapshot.BeforeTurn {
		lost = f.notInGit(ctx, lost)
		gone = lost
	}
	if len(lost) == 0 {
		return
	}
	f.Snapshot = cmp.Or(f.Snapshot, taken.ID)
	if f.Act == "" && taken.Kind == snapshot.BeforeAct {
		f.Act = taken.Act
	}
	f.Lost = append(f.Lost, lost...)
	holdsNone := func(folder Change) bool {
		return taken.Kind == snapshot.BeforeTurn && !folder.holdsAny(gone)
	}
	for _, change := range slices.Concat(slices.DeleteFunc(plan.Folders, holdsNone), gone) {
		if !f.seen[change.Path] {
			f.seen[change.Path] = true
			f.sources = append(f.sources, f.stored(change.File))
		}
	}
}

// stored is a file of one snapshot as a source for another.
func (f *lossFinder) stored(file snapshot.File) snapshot.Source {
	if file.Role == snapshot.Staged {
		// It has its name beside the file already.
		file.Role, file.Object = snapshot.Unsaved, ""
	}
	source := snapshot.Source{File: file}
	if !file.Content.IsZero() {
		source.Read = func(ctx context.Context, to io.Writer) error {
			return f.comparison.reader.Copy(ctx, to, file.Content)
		}
	}
	return source
}

// wasMoved reports whether some unsaved file of the project has the same content.
func (f *lossFinder) wasMoved(ctx context.Context, change Change) bool {
	if f.present == nil {
		f.present = map[int64][]snapshot.File{}
		brief, cancel := context.WithTimeout(ctx, reportTime/4)
		defer cancel()
		all := []Target{{Path: f.Root(), Only: git.Unsaved}}
		unsaved, _ := Survey(brief, f.Project, f.StateDir, all) // In doubt, the person is told.
		for _, source := range unsaved.sources {
			if source.Role == snapshot.Unsaved {
				f.present[source.Size] = append(f.present[source.Size], source.File)
			}
		}
	}
	return slices.ContainsFunc(f.present[change.Size], func(file snapshot.File) bool {
		return f.comparison.hashOf(ctx, file.Path, file.Mode) == change.Content
	})
}

// notInGit leaves out what was stashed, or committed on another branch.
func (f *lossFinder) notInGit(ctx context.Context, lost []Change) []Change {
	repository := git.At(f.Root())
	if repository == nil || len(lost) == 0 {
		return lost
	}
	ids := make([]string, len(lost))
	for i, change := range lost {
		sum := git.NewHash(f.start.Commit, change.Size)
		_ = f.comparison.reader.Copy(ctx, sum, change.Content) // Git has nothing by a wrong id.
		ids[i] = hex.EncodeToString(sum.Sum(nil))
	}
	has, _ := repository.Has(ctx, ids)
	var left []Change
	for i, change := range lost {
		if !has[ids[i]] {
			left = append(left, change)
		}
	}
	return left
}
