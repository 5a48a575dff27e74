package snapshot

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Source is a file that a snapshot is to have. Read is nil if no copy is to be made.
type Source struct {
	File
	Read ReadFunc
}

// FromDisk is the file, link or folder at a path.
func FromDisk(role Role, path string, info fs.FileInfo) Source {
	source := Source{File: File{Role: role, Path: path, Mode: ModeOf(info)}}
	if !info.IsDir() {
		source.Size, source.Modified = info.Size(), info.ModTime()
		source.Read = func(ctx context.Context, to io.Writer) error { return CopyFile(ctx, to, path, info.Mode()) }
	}
	return source
}

// ModeOf is the mode that a snapshot keeps.
// A restored program belongs to whoever restores it, so it must not run as its owner.
func ModeOf(info fs.FileInfo) fs.FileMode {
	if info.IsDir() {
		return info.Mode()
	}
	return info.Mode() &^ (fs.ModeSetuid | fs.ModeSetgid)
}

// CheckSize refuses more content than one snapshot may have.
func (s *Store) CheckSize(sources []Source) error {
	var size int64
	for _, source := range sources {
		if source.Read != nil {
			size += source.Size
		}
	}
	if size > s.Limits.Bytes {
		const mib = 1 << 20
		return fmt.Errorf("the files have %d MiB, and a snapshot holds %d MiB at most", (size+mib-1)/mib,
			s.Limits.Bytes/mib)
	}
	return nil
}

// Take makes a snapshot durable, and returns it with its id and time. It leaves out a file that has just gone.
// Budget bounds its own work. It waits twice as long for other processes, so that many hooks at once all succeed.
func (s *Store) Take(ctx context.Context, budget time.Duration, snapshot Snapshot, sources []Source) (Snapshot, error) {
	if err := s.CheckSize(sources); err != nil {
		return Snapshot{}, err
	}
	started := time.Now()
	sources, err := hashSources(ctx, budget, sources)
	if err != nil {
		return Snapshot{}, err
	}
	// Only now are the sizes of staged content and of growing files known.
	if err := s.CheckSize(sources); err != nil {
		return Snapshot{}, err
	}
	left := budget - time.Since(started)

	wait := 2 * budget
	if deadline, bounded := ctx.Deadline(); bounded {
		wait = min(wait, time.Until(deadline))
	}
	release, err := s.lock(wait)
	if err != nil {
		return Snapshot{}, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	if snapshot.ID, err = s.newID(); err != nil {
		return Snapshot{}, err
	}
	snapshot.Time, snapshot.Key = s.now(), rand.Text()
	snapshot.Machine, _ = os.Hostname() // Without a name, no broker takes it for its own.
	header := s.readIndexHeader()
	newest, _ := s.Get(header.newest) // There may be none.
	written, err := s.writePack(snapshot.ID, snapshotSuffix, func(d *draft) (err error) {
		if snapshot.List, err = s.fill(ctx, d, sources); err != nil {
			return err
		}
		if len(d.table) == 0 && snapshot.repeats(newest) {
			return errRepeated
		}
		return d.setRecord(snapshot)
	})
	if errors.Is(err, errRepeated) {
		return newest, nil
	}
	if err != nil {
		return Snapshot{}, err
	}
	header.newest = snapshot.ID
	_ = s.addToIndex(0, header, written) // The snapshot is whole without it.
	return snapshot, nil
}

var errRepeated = errors.New("the snapshot is there already")

// repeats reports whether one act has come twice, as it does to the guard and then to the agent's prompt.
func (s Snapshot) repeats(earlier Snapshot) bool {
	return s.List == earlier.List && s.Kind == earlier.Kind && s.Act == earlier.Act &&
		s.Project == earlier.Project && s.Agent == earlier.Agent && s.Session == earlier.Session &&
		slices.Equal(s.Refs, earlier.Refs) && s.Time.Sub(earlier.Time) < time.Hour
}

// hashSources needs no lock, and most content turns out to be stored already.
func hashSources(ctx context.Context, budget time.Duration, sources []Source) ([]Source, error) {
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	hashed := make([]Source, 0, len(sources))
	for _, source := range sources {
		var err error
		if source.Read != nil {
			source.Content, source.Size, err = Measure(ctx, io.Discard, source.Read)
		}
		if err == nil {
			hashed = append(hashed, source)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return hashed, nil
}

// fill adds the files' content and then their list, whose hash it returns.
func (s *Store) fill(ctx context.Context, d *draft, sources []Source) (Hash, error) {
	files, err := s.addNew(ctx, d, sources)
	if err != nil {
		return Hash{}, err
	}
	list := encodeList(files)
	hash := Hash(sha256.Sum256(list))
	_, err = s.addNew(ctx, d, []Source{{File{Content: hash}, func(_ context.Context, to io.Writer) error {
		_, err := to.Write(list)
		return err
	}}})
	return hash, err
}

// addNew copies the content of which the store has no sound copy. A file may have changed since it was hashed,
// so it returns the files as they were copied.
func (s *Store) addNew(ctx context.Context, d *draft, sources []Source) (files []File, _ error) {
	wanted := map[hashStart]bool{}
	for _, source := range sources {
		wanted[source.Content.start()] = true
	}
	stored := s.reader(s.readHints(func(start hashStart) bool { return wanted[start] }), true)
	has := map[Hash]bool{}
	for _, source := range sources {
		if source.Read != nil && !has[source.Content] && stored.verify(ctx, source.Content) != nil {
			offset := d.size
			hash, size, err := Measure(ctx, d, source.Read)
			if errors.Is(err, fs.ErrNotExist) && size == 0 {
				continue
			}
			if err != nil {
				return nil, err
			}
			source.Content, source.Size = hash, size
			d.table = append(d.table, span{hash, offset, size})
		}
		has[source.Content] = true
		files = append(files, source.File)
	}
	return files, nil
}

func (s *Store) newID() (string, error) {
	for {
		var random [idSize]byte
		_, _ = rand.Read(random[:]) // It never fails.
		id := hex.EncodeToString(random[:])
		file, _, err := s.openPack(id)
		if errors.Is(err, fs.ErrNotExist) {
			return id, nil
		}
		if err != nil {
			return "", err
		}
		_ = file.Close()
	}
}
