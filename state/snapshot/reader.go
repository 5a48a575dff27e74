package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// Get returns one snapshot.
func (s *Store) Get(id string) (Snapshot, error) {
	if !ValidID(id) {
		return Snapshot{}, ErrNotFound
	}
	p, err := s.loadPack(id)
	switch {
	case errors.Is(err, fs.ErrNotExist), p != nil && p.dropped():
		return Snapshot{}, ErrNotFound
	case err != nil:
		return Snapshot{}, err
	}
	return p.snapshot()
}

// inventory is the whole store.
type inventory struct {
	// snapshots has the newest first.
	snapshots []Snapshot
	// packs are those that can be read, by id.
	packs   map[string]*pack
	damaged []*pack
}

func (s *Store) inventory() (*inventory, error) {
	names, err := s.folder.List()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := &inventory{packs: map[string]*pack{}}
	for _, name := range names {
		suffix := path.Ext(name)
		id := strings.TrimSuffix(name, suffix)
		if !ValidID(id) || suffix != snapshotSuffix && suffix != contentSuffix {
			continue
		}
		p, err := s.loadPack(id)
		if err == nil && !p.dropped() {
			var snapshot Snapshot
			if snapshot, err = p.snapshot(); err == nil {
				all.snapshots = append(all.snapshots, snapshot)
			}
		}
		switch {
		case err == nil:
			all.packs[id] = p
		case errors.Is(err, ErrDamaged):
			all.damaged = append(all.damaged, p)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	slices.SortStableFunc(all.snapshots, func(a, b Snapshot) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// List returns every snapshot, newest first, and the ids of those whose record cannot be read.
func (s *Store) List() (snapshots []Snapshot, damaged []string, _ error) {
	all, err := s.inventory()
	if err != nil {
		return nil, nil, err
	}
	return all.snapshots, all.damagedIDs(), nil
}

func (all *inventory) damagedIDs() (ids []string) {
	for _, p := range all.damaged {
		if !p.dropped() {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// Reader reads content for one task. It is safe for concurrent use.
type Reader struct {
	store *Store
	mu    sync.Mutex
	hints map[hashStart][]string
	// searched says that hints has all there is to know.
	searched bool
	tables   map[packVersion]map[Hash]span
}

// packVersion tells a pack from the smaller one that an expiry may have put in its place.
type packVersion struct {
	id   string
	size int64
}

// Reader starts a task.
func (s *Store) Reader() *Reader {
	return s.reader(s.readHints(func(hashStart) bool { return true }), false)
}

func (s *Store) reader(hints map[hashStart][]string, searched bool) *Reader {
	return &Reader{store: s, hints: hints, searched: searched, tables: map[packVersion]map[Hash]span{}}
}

// Files returns a snapshot's list.
func (r *Reader) Files(ctx context.Context, snapshot Snapshot) ([]File, error) {
	var list strings.Builder
	if err := r.Copy(ctx, &list, snapshot.List); err != nil {
		return nil, fmt.Errorf("read the list of snapshot %s: %w", snapshot.ID, err)
	}
	return decodeList(list.String()), nil
}

// Copy writes content. After an error, what it wrote must not be used.
func (r *Reader) Copy(ctx context.Context, to io.Writer, hash Hash) error {
	return r.find(ctx, hash, func(sound ReadFunc) error { return check(ctx, to, sound, hash) })
}

func check(ctx context.Context, to io.Writer, read ReadFunc, hash Hash) error {
	got, _, err := Measure(ctx, to, read)
	if err == nil && got != hash {
		return ErrDamaged
	}
	return err
}

// find passes a sound copy to use. Content that was damaged once may have been stored again since.
func (r *Reader) find(ctx context.Context, hash Hash, use func(ReadFunc) error) error {
	for _, searchAll := range []bool{false, true} {
		ids, err := r.candidates(hash, searchAll)
		if err != nil {
			return err
		}
		for _, id := range slices.Backward(ids) {
			found, err := r.findIn(ctx, id, hash, use)
			if found || !errors.Is(err, ErrDamaged) && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return ErrDamaged
}

func (r *Reader) candidates(hash Hash, searchAll bool) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if searchAll && !r.searched {
		all, err := r.store.inventory()
		if err != nil {
			return nil, err
		}
		r.hints, r.searched = all.hints(), true
	}
	return r.hints[hash.start()], nil
}

func (all *inventory) hints() map[hashStart][]string {
	hints := map[hashStart][]string{}
	for id, p := range all.packs {
		for _, content := range p.table {
			hints[content.hash.start()] = append(hints[content.hash.start()], id)
		}
	}
	return hints
}

func (r *Reader) findIn(ctx context.Context, id string, hash Hash, use func(ReadFunc) error) (found bool, _ error) {
	file, _, err := r.store.openPack(id)
	if err != nil {
		return false, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return false, err
	}
	table, err := r.table(file, packVersion{id, size})
	if err != nil {
		return false, err
	}
	content, listed := table[hash]
	if !listed {
		return false, ErrDamaged
	}
	if err := check(ctx, io.Discard, content.in(file), hash); err != nil {
		return false, err
	}
	return true, use(content.in(file))
}

func (r *Reader) table(file io.ReaderAt, version packVersion) (map[Hash]span, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if table, known := r.tables[version]; known {
		return table, nil
	}
	p := &pack{size: version.size}
	if err := p.readEnd(file); err != nil {
		return nil, err
	}
	table := make(map[Hash]span, len(p.table))
	for _, content := range p.table {
		table[content.hash] = content
	}
	r.tables[version] = table
	return table, nil
}

// verify reads a content, and fails unless there is a sound copy.
func (r *Reader) verify(ctx context.Context, hash Hash) error {
	return r.find(ctx, hash, func(ReadFunc) error { return nil })
}

// Health is what Verify found.
type Health struct {
	Snapshots int
	Bytes     int64
	// Damaged has the ids of the snapshots that cannot be restored whole.
	Damaged []string
}

// Verify reads all content that a snapshot needs.
func (s *Store) Verify(ctx context.Context) (Health, error) {
	all, err := s.inventory()
	if err != nil {
		return Health{}, err
	}
	health := Health{Snapshots: len(all.snapshots), Bytes: all.size(), Damaged: all.damagedIDs()}
	reader, sound := s.reader(all.hints(), true), map[Hash]bool{{}: true}
	for _, snapshot := range all.snapshots {
		files, err := reader.Files(ctx, snapshot)
		for _, file := range files {
			if err == nil && !sound[file.Content] {
				err = reader.verify(ctx, file.Content)
				sound[file.Content] = err == nil
			}
		}
		if err != nil && !errors.Is(err, ErrDamaged) {
			return Health{}, err
		}
		// A snapshot that has just expired is not damaged.
		if _, getErr := s.Get(snapshot.ID); err != nil && getErr == nil {
			health.Damaged = append(health.Damaged, snapshot.ID)
		}
	}
	return health, nil
}

func (all *inventory) size() (size int64) {
	for _, p := range all.packs {
		size += p.size
	}
	for _, p := range all.damaged {
		size += p.size
	}
	return size
}
