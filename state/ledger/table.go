package ledger

import (
	"hash/maphash"

	"proceed-mcp/state/approval"
)

// place is a record's offset and kind in one word.
type place uint64

const nowhere place = 0

func placeOf(offset int64, kind byte) place { return place(offset)<<8 | place(kind) }

func (p place) offset() int64 { return int64(p >> 8) }

func (p place) kind() byte { return byte(p) }

// entry is all that memory holds of a request.
type entry struct {
	id approval.ID
	// origin is the record with the question or the message, or else the reserved one.
	origin place
	status place
}

func (e *entry) asked() bool { return e.origin.kind() == kindAsked || e.origin.kind() == kindMessage }

func (e *entry) finished() bool {
	return e.status.kind() == kindFinished || e.status.kind() == kindSettled
}

// row numbers the entries from 1, in the order of their arrival.
type row uint32

const chunkRows = 4096

// table finds entries by id. It takes about half the memory of a map, and growing it copies no entry.
type table struct {
	seed   maphash.Seed
	chunks []*[chunkRows]entry
	last   row
	// slots is an open-addressed hash table, at most half full, whose length is a power of two.
	slots []row
}

func newTable() table {
	t := table{seed: maphash.MakeSeed()}
	t.resize(64)
	return t
}

func (t *table) at(r row) *entry { return &t.chunks[(r-1)/chunkRows][(r-1)%chunkRows] }

// find returns 0 for an unknown id.
func (t *table) find(id approval.ID) row { return *t.slotOf(id) }

func (t *table) findOrAdd(id approval.ID) row {
	slot := t.slotOf(id)
	if *slot != 0 {
		return *slot
	}
	if t.last%chunkRows == 0 {
		t.chunks = append(t.chunks, new([chunkRows]entry))
	}
	t.last++
	t.at(t.last).id, *slot = id, t.last
	if 2*int(t.last) > len(t.slots) {
		t.resize(2 * len(t.slots))
	}
	return t.last
}

func (t *table) resize(slots int) {
	t.slots = make([]row, slots)
	for r := row(1); r <= t.last; r++ {
		*t.slotOf(t.at(r).id) = r
	}
}

// slotOf returns the slot that holds id, or the free one where it belongs.
func (t *table) slotOf(id approval.ID) *row {
	mask := uint64(len(t.slots) - 1)
	slot := maphash.Comparable(t.seed, id) & mask
	for t.slots[slot] != 0 && t.at(t.slots[slot]).id != id {
		slot = (slot + 1) & mask
	}
	return &t.slots[slot]
}
