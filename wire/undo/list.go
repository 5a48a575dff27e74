package undo

import (
	"os"
	"path/filepath"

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
