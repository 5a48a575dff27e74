package undo

import (
	"os"
	"path/filepath"
	"slices"

	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// BelongsTo makes a test for the snapshots that a person in a folder, which is in a project, expects to see.
func BelongsTo(project, folder string) func(snapshot.Snapshot) bool {
	folder = followLinks(folder)
	inRepository := git.Find(folder) != nil
	return func(taken snapshot.Snapshot) bool {
		root := filepath.FromSlash(taken.Project)
		switch {
		case taken.Project == project:
			return true
		case within(root, folder):
			// Without git, nothing marks the top of a project.
			return !inRepository
		default:
			// A project that was deleted is found from a folder above it.
			_, err := os.Lstat(root)
			return err != nil && within(folder, root)
		}
	}
}

// Highlighter picks, from a day's hundreds of snapshots, the few that somebody may be looking for.
// It must be given them newest first, and holds the paths of the lost files so far.
type Highlighter map[string]bool

// Matters reports whether commits are gone, or unsaved work that no newer snapshot has. A file or two that a turn
// has both written and deleted are taken for the agent's own scraps. Older are the snapshots before the plan's.
func (h Highlighter) Matters(plan *Plan, older []snapshot.Snapshot) bool {
	const mostScraps = 2
	taken := plan.Snapshot
	turn := slices.IndexFunc(older, func(s snapshot.Snapshot) bool {
		return s.Kind == snapshot.BeforeTurn && s.Session == taken.Session
	})
	// Each snapshot of the whole project has a file that lay there for days.
	ofAll := taken.Kind == snapshot.BeforeTurn ||
		slices.ContainsFunc(plan.files, func(f snapshot.File) bool { return f.Role == snapshot.Commit })
	lost := slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool { return !c.Lost() || ofAll && h[c.Path] })
	for _, change := range lost {
		h[change.Path] = true
	}
	return len(plan.Refs) > 0 || len(lost) > mostScraps || slices.ContainsFunc(lost, func(c Change) bool {
		return taken.Kind != snapshot.BeforeAct || turn < 0 || c.Object != "" || c.Modified.Before(older[turn].Time)
	})
}
