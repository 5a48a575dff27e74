// Package ledger gives the journal's records their meaning. Memory holds only an index; requests are read from disk.
package ledger

import (
	"sync"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// Ledger takes one writer, which calls Append, Seal and Close, and any number of readers.
type Ledger struct {
	journal *journal.Journal
	// mu guards the index, and is never held during I/O.
	mu    sync.RWMutex
	index *index
}

// Open recovers the ledger, after upgrading a journal of an earlier version. The caller holds the state folder's lock.
func Open(folder journal.Folder) (*Ledger, Recovered, error) {
	x := newIndex()
	var recovered Recovered
	file, err := journal.Open(folder, func(file *journal.Reader) (tail journal.Tail, err error) {
		tail, recovered, err = x.recover(file)
		return tail, err
	})
	if err != nil {
		return nil, Recovered{}, err
	}
	ledger := &Ledger{journal: file, index: x}
	if file.Version() < journal.Version {
		if err := x.upgrade(file); err != nil {
			return nil, Recovered{}, err
		}
		ledger, recovered, err = Open(folder)
	}
	recovered.SetAside = file.SetAside
	return ledger, recovered, err
}

// Append makes all the records durable, or none, and only then shows them to readers.
func (l *Ledger) Append(records []journal.Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := l.index.admit(records); err != nil {
		return fault.New(fault.StorageFailure, "refused to write to the journal: %v; "+
			"nothing is lost, so start the broker again, and report this as a bug", err)
	}
	offsets, err := l.journal.Append(records)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, record := range records {
		if err := l.index.add(offsets[i], record); err != nil {
			return l.journal.Damaged(offsets[i], err.Error())
		}
	}
	return nil
}

// Seal lets a later start tell damage to the last batch from a torn write. It does nothing if that is so already.
func (l *Ledger) Seal() error { return l.journal.Seal() }

// Close seals the ledger and releases its file.
func (l *Ledger) Close() error { return l.journal.Close() }

// Load returns a request as it is on disk, or nil if it is unknown.
func (l *Ledger) Load(id approval.ID) (*approval.Request, error) {
	l.mu.RLock()
	e, known := l.index.lookup(id)
	l.mu.RUnlock()
	if !known {
		return nil, nil
	}
	request, _, err := load(l.journal.Reader, e)
	return request, err
}

// Latest returns the n requests that finished last, newest first, and never more than MaxLatest.
func (l *Ledger) Latest(n int) []approval.ID {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var ids []approval.ID
	for age := range min(n, MaxLatest, l.index.finished) {
		ids = append(ids, l.index.latest[(l.index.finished-1-age)%MaxLatest])
	}
	return ids
}

const (
	pageRequests = 200
	pageBytes    = 2 << 20
)

// History returns a page of asked requests, oldest first. Cursor 0 starts, and next is 0 after the last page.
func (l *Ledger) History(cursor int64) (page []*approval.Request, next int64, err error) {
	entries, total := l.questions(cursor)
	// After questions, so that the reader reaches every record that the entries name.
	file, size := l.journal.Buffered(), 0
	for _, e := range entries {
		request, stored, err := load(file, e)
		if err != nil {
			return nil, 0, err
		}
		page, size = append(page, request), size+stored
		if size >= pageBytes {
			break
		}
	}
	next = cursor + int64(len(page))
	if len(page) == 0 || next == total {
		next = 0
	}
	return page, next, nil
}

// questions copies the entries of one page, and counts those of all pages.
func (l *Ledger) questions(from int64) (entries []entry, total int64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	total = int64(len(l.index.questions))
	for at := from; at >= 0 && at < min(from+pageRequests, total); at++ {
		entries = append(entries, *l.index.at(l.index.questions[at]))
	}
	return entries, total
}
