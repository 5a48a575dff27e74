package snapshot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
)

// ErrDamaged is for stored bytes that are not as they were written, or are gone.
var ErrDamaged = errors.New("the stored copy is damaged")

// ErrNotFound is for an id that names no snapshot.
var ErrNotFound = errors.New("there is no such snapshot")

// Store is the folder of snapshots. Any number of processes may use it: writers take turns, and readers need no lock.
type Store struct {
	Limits home.SnapshotLimits
	folder journal.Folder
	lock   func(wait time.Duration) (release func(), _ error)
	now    func() time.Time
}

// Open makes nothing until a snapshot is taken.
func Open(stateDir string) (*Store, error) {
	limits, err := home.ReadSnapshotLimits(stateDir)
	if err != nil {
		return nil, err
	}
	folder := journal.OSFolder(home.SnapshotsDir(stateDir))
	return &Store{Limits: limits, folder: folder, now: time.Now, lock: func(wait time.Duration) (func(), error) {
		if err := home.EnsurePrivateDir(string(folder)); err != nil {
			return nil, err
		}
		lock, err := home.LockFile(folder.Path("lock"), wait)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("another process kept the snapshots busy: %w", err)
		}
		if err != nil {
			return nil, err
		}
		return lock.Release, nil
	}}, nil
}

// Dir is the store's folder.
func (s *Store) Dir() string { return s.folder.Path("") }
