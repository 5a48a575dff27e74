package undo

import (
	"context"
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

const (
	mostScraps  = 2
	recentTurns = 3
)

// Highlighter picks, from a day's hundreds of snapshots, the few that somebody may be looking for.
// It must be given them newest first.
type Highlighter struct {
	turns int
	// lostIn has the paths of the losses so far, each with the id of its turn's snapshot.
	lostIn map[string]string
}

// Matters reports whether commits are gone, or unsaved work that no newer snapshot has. A file or two that one turn
// has both written and destroyed are taken for the agent's own scraps, unless it has only just discarded them.
// Older are the snapshots before the plan's.
func (h *Highlighter) Matters(ctx context.Context, plan *Plan, older []snapshot.Snapshot) bool {
	taken := plan.Snapshot
	if taken.Kind == snapshot.BeforeTurn {
		h.turns++
	}
	// The session's first turn and this act's own. Both are zero for an agent that announces no turns.
	var first, turn snapshot.Snapshot
	for _, earlier := range slices.Backward(older) {
		if earlier.Kind == snapshot.BeforeTurn && earlier.Session == taken.Session {
			turn = earlier
			if first.ID == "" {
				first = earlier
			}
		}
	}
	// Each snapshot of the whole project has a file that lay there for days.
	ofAll := taken.Kind == snapshot.BeforeTurn ||
		slices.ContainsFunc(plan.files, func(f snapshot.File) bool { return f.Role == snapshot.Commit })
	lost := slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool {
		newerTurn, seen := h.lostIn[c.Path]
		// A log or a test's database is made anew all day.
		routine := c.Difference == Replaced && first.ID != "" && c.Modified.After(first.Time)
		return !c.Lost() || routine || seen && (ofAll || newerTurn == turn.ID)
	})
	if h.lostIn == nil {
		h.lostIn = map[string]string{}
	}
	for _, change := range lost {
		h.lostIn[change.Path] = turn.ID
	}
	if len(lost) == 0 || len(plan.Refs) > 0 {
		return len(plan.Refs) > 0
	}
	if len(lost) > mostScraps || taken.Kind != snapshot.BeforeAct || turn.ID == "" {
		return true
	}
	atTurnStart, _ := plan.comparison.reader.Files(ctx, turn) // Without them, the files' own times decide.
	return slices.ContainsFunc(lost, func(c Change) bool {
		wasUnsaved := func(f snapshot.File) bool { return f.Path == c.Path && f.Role == snapshot.Unsaved }
		justDiscarded := c.Object != "" && h.turns < recentTurns
		return justDiscarded || c.Modified.Before(turn.Time) || slices.ContainsFunc(atTurnStart, wasUnsaved)
	})
}
