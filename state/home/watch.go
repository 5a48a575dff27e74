package home

import (
	"os"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// WatchJournal returns a check that fails once the folder's journal is no longer the file that it is now.
// A broker would otherwise go on deciding, by the old pairing, into a file that was moved or deleted.
func (h *Home) WatchJournal() (intact func() error, err error) {
	path := h.path(journal.Name)
	opened, err := os.Stat(path)
	return func() error {
		if current, err := os.Stat(path); err != nil || !os.SameFile(opened, current) {
			return fault.New(fault.StorageFailure, "%s was moved, replaced or deleted while the broker ran, "+
				"so the broker decides nothing more; start proceed-mcp serve again", path)
		}
		return nil
	}, failure(err)
}
