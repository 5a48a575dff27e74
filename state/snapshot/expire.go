package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	expiryInterval = time.Hour
	// forgetWait is how long a person's command waits for the hooks.
	forgetWait = 30 * time.Second
)

// Expire drops the snapshots that are too old. From a full store it then drops turns' snapshots, and then the oldest.
// It has work once an hour, or when the store is full. If ctx ends, the next call goes on.
func (s *Store) Expire(ctx context.Context) error {
	header := s.readIndexHeader()
	since := s.now().Sub(header.expired)
	if since >= 0 && since < expiryInterval && header.size <= s.Limits.StoreBytes {
		return nil
	}
	return s.drop(ctx, s.Limits.Time, func(string) bool { return false })
}

// Forget drops the chosen snapshots, and removes all content that no other needs.
func (s *Store) Forget(ctx context.Context, chosen func(id string) bool) error {
	return s.drop(ctx, forgetWait, chosen)
}

// drop works in two steps, so that a crash leaves no listed snapshot without its content.
// Renaming takes snapshots off the list. Only when that is durable is content removed.
func (s *Store) drop(ctx context.Context, wait time.Duration, chosen func(id string) bool) error {
	release, err := s.lock(wait)
	if err != nil {
		return err
	}
	defer release()
	if err := s.folder.Remove(draftName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	all, err := s.inventory()
	if err != nil {
		return err
	}
	needs, err := s.readNeeds(ctx, all)
	if err != nil {
		return err
	}
	full := all.size() > s.Limits.StoreBytes
	for _, id := range s.choose(all, needs, full, chosen) {
		if err := s.folder.Rename(id+snapshotSuffix, id+contentSuffix); err != nil {
			return err
		}
		all.packs[id].name = id + contentSuffix
	}
	if err := s.folder.Sync(); err != nil {
		return err
	}

	header := indexHeader{expired: s.now(), newest: s.readIndexHeader().newest}
	for _, p := range all.damaged {
		if !full && !p.dropped() && !chosen(p.id) {
			header.size += p.size
		} else if err := s.folder.Remove(p.name); err != nil {
			return err
		}
	}
	if err := s.compact(ctx, all, needs); err != nil {
		return err
	}
	return s.addToIndex(os.O_TRUNC, header, slices.Collect(maps.Values(all.packs))...)
}

// needs says which snapshots need which content.
type needs struct {
	// lists has the contents of each list, and the list itself.
	lists map[Hash][]Hash
	users map[Hash]int
}

func (s *Store) readNeeds(ctx context.Context, all *inventory) (needs, error) {
	n, reader := needs{map[Hash][]Hash{}, map[Hash]int{}}, s.reader(all.hints(), true)
	for _, snapshot := range all.snapshots {
		if n.lists[snapshot.List] == nil {
			files, err := reader.Files(ctx, snapshot)
			if err != nil && !errors.Is(err, ErrDamaged) {
				return needs{}, err
			}
			contents := []Hash{snapshot.List}
			for _, file := range files {
				if !file.Content.IsZero() {
					contents = append(contents, file.Content)
				}
			}
			n.lists[snapshot.List] = contents
		}
		for _, hash := range n.lists[snapshot.List] {
			n.users[hash]++
		}
	}
	return n, nil
}

// choose returns the ids to drop, and takes their needs away.
func (s *Store) choose(all *inventory, n needs, full bool, chosen func(id string) bool) (ids []string) {
	sizes, size := map[Hash]int64{}, int64(0)
	for _, p := range all.packs {
		if !p.dropped() {
			size += int64(len(p.record) + trailerSize)
		}
		for _, content := range p.table {
			if n.users[content.hash] > 0 {
				sizes[content.hash] += content.size + rowSize
				size += content.size + rowSize
			}
		}
	}
	left := slices.Clone(all.snapshots)
	slices.Reverse(left)
	dropIf := func(test func(Snapshot) bool) {
		left = slices.DeleteFunc(left, func(snapshot Snapshot) bool {
			if !test(snapshot) {
				return false
			}
			ids = append(ids, snapshot.ID)
			size -= int64(len(all.packs[snapshot.ID].record) + trailerSize)
			for _, hash := range n.lists[snapshot.List] {
				n.users[hash]--
				if n.users[hash] == 0 {
					size -= sizes[hash]
				}
			}
			return true
		})
	}
	// Room is made for more than the next snapshot, or each would pay for an expiry.
	needsRoom := func() bool { return full && size > s.Limits.StoreBytes/10*9 }
	dropIf(func(snapshot Snapshot) bool { return chosen(snapshot.ID) || s.now().Sub(snapshot.Time) > s.Limits.Age })
	dropIf(func(snapshot Snapshot) bool { return snapshot.Kind == BeforeTurn && needsRoom() })
	if len(left) > 0 {
		// The newest one's act may be about to run.
		newest := left[len(left)-1].ID
		dropIf(func(snapshot Snapshot) bool { return snapshot.ID != newest && needsRoom() })
	}
	return ids
}

// compact leaves in the dropped packs only what is needed. Removals go first, since the disk may be full.
func (s *Store) compact(ctx context.Context, all *inventory, n needs) error {
	needed := func(content span) bool { return n.users[content.hash] > 0 }
	var mixed []*pack
	for _, id := range slices.Sorted(maps.Keys(all.packs)) {
		switch p := all.packs[id]; {
		case !p.dropped():
		case !slices.ContainsFunc(p.table, needed):
			if err := s.folder.Remove(p.name); err != nil {
				return err
			}
			delete(all.packs, id)
		case len(p.record) > 0 || slices.ContainsFunc(p.table, func(content span) bool { return !needed(content) }):
			mixed = append(mixed, p)
		}
	}
	for _, p := range mixed {
		smaller, err := s.rewrite(ctx, p, needed)
		if err != nil {
			return err
		}
		all.packs[p.id] = smaller
	}
	return nil
}

func (s *Store) rewrite(ctx context.Context, p *pack, needed func(span) bool) (*pack, error) {
	return s.writePack(p.id, contentSuffix, func(d *draft) error {
		file, err := s.folder.Open(p.name, os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()
		for _, content := range p.table {
			if !needed(content) {
				continue
			}
			d.table = append(d.table, span{content.hash, d.size, content.size})
			if err := content.in(file)(ctx, d); err != nil {
				return err
			}
		}
		return nil
	})
}
