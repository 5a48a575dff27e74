package home

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"time"
)

const snapshotsName = "snapshots"

// snapshotSettings is the part of config.json. A setting that is left out has its default.
type snapshotSettings struct {
	Enabled     *bool `json:"enabled,omitzero"`
	Days        *int  `json:"days,omitzero"`
	StoreMiB    *int  `json:"store_mib,omitzero"`
	SnapshotMiB *int  `json:"snapshot_mib,omitzero"`
	Seconds     *int  `json:"seconds,omitzero"`
}

func (s snapshotSettings) validate() error {
	within := func(value *int, most int) bool { return value == nil || *value >= 1 && *value <= most }
	switch {
	case !within(s.Days, 3650):
		return errors.New("snapshots.days must be 1 to 3650")
	case !within(s.StoreMiB, 10_000_000) || !within(s.SnapshotMiB, 10_000_000):
		return errors.New("snapshots.store_mib and snapshots.snapshot_mib must be 1 to 10000000")
	case !within(s.Seconds, 10):
		// An agent goes on without a hook that takes too long.
		return errors.New("snapshots.seconds must be 1 to 10")
	}
	return nil
}

// SnapshotLimits bound what is kept.
type SnapshotLimits struct {
	// Off says that the guard takes no snapshots.
	Off bool
	Age time.Duration
	// StoreBytes is for all snapshots together. Bytes and Time are for one.
	StoreBytes, Bytes int64
	Time              time.Duration
}

// ReadSnapshotLimits also works where there is no state yet, since the guard needs none.
func ReadSnapshotLimits(dir string) (SnapshotLimits, error) {
	var settings snapshotSettings
	if h := (&Home{Dir: dir}); exists(h.path(ConfigName)) {
		c, err := h.readConfig()
		if err != nil {
			return SnapshotLimits{}, err
		}
		settings = c.Snapshots
	}
	storeBytes := int64(*cmp.Or(settings.StoreMiB, new(2048))) << 20
	return SnapshotLimits{
		Off:        !*cmp.Or(settings.Enabled, new(true)),
		Age:        time.Duration(*cmp.Or(settings.Days, new(14))) * 24 * time.Hour,
		StoreBytes: storeBytes,
		Bytes:      min(int64(*cmp.Or(settings.SnapshotMiB, new(256)))<<20, storeBytes),
		Time:       time.Duration(*cmp.Or(settings.Seconds, new(2))) * time.Second,
	}, nil
}

// SnapshotsDir is where a state folder's snapshots are.
func SnapshotsDir(dir string) string { return filepath.Join(dir, snapshotsName) }

// EnsurePrivateDir makes a folder that is missing, and refuses one that other accounts can reach.
func EnsurePrivateDir(dir string) error {
	err := checkPrivate(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = makePrivateDir(dir)
	}
	return failure(err)
}
