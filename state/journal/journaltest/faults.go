package journaltest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// Intercept runs before every call, and may block. Its error fails the call, which then has no effect,
// except that a write failed with io.ErrShortWrite stores half its bytes. It replaces the last one; nil removes it.
func (d *Disk) Intercept(intercept func(Op) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.intercept = intercept
}

// HoldSync makes every sync of a file wait until release is called. held is closed when the first one waits.
func (d *Disk) HoldSync() (held <-chan struct{}, release func()) {
	waiting, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(waiting) })
	d.Intercept(func(op Op) error {
		if op == Sync {
			arrive()
			<-released
		}
		return nil
	})
	return waiting, sync.OnceFunc(func() { close(released) })
}

// ErrStopped fails a call and every later one, as if the process had died just before it.
var ErrStopped = errors.New("the process has stopped")

// Faults lists the ways in which FailCall can fail a call.
func Faults() []error { return []error{ErrStopped, syscall.EIO, syscall.ENOSPC, io.ErrShortWrite} }

// FailCall fails the nth call from now, counted from 0. reached reports whether that call has come.
func (d *Disk) FailCall(n int, err error) (reached func() bool) {
	var calls atomic.Int64
	d.Intercept(func(Op) error {
		if call := int(calls.Add(1)) - 1; call == n || call > n && errors.Is(err, ErrStopped) {
			return err
		}
		return nil
	})
	return func() bool { return int(calls.Load()) > n }
}

// Fate is what a crash does to everything unsynced.
type Fate uint64

const (
	// Killed ends only the process: unsynced data can be read, and is still unsynced.
	Killed Fate = iota
	// Lost is a power cut that keeps nothing unsynced.
	Lost
	// Kept is a power cut that came just after everything reached the disk.
	Kept
	// Torn is a power cut that keeps some pieces and not others. Torn+1, Torn+2 and so on choose other pieces.
	Torn
)

func (f Fate) String() string {
	if f >= Torn {
		return fmt.Sprintf("torn+%d", uint64(f-Torn))
	}
	return [...]string{Killed: "killed", Lost: "lost", Kept: "kept"}[f]
}

// Crash returns the folder as the next process finds it. The receiver is unchanged, and shares nothing with it.
func (d *Disk) Crash(fate Fate) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := crash{fate: fate, random: rand.New(rand.NewPCG(uint64(fate), 0)), copies: map[*node]*node{}} //nolint:gosec // seeded on purpose
	return &Disk{device: &device{}, root: c.survivor(d.root), name: d.name}
}

type crash struct {
	fate   Fate
	random *rand.Rand
	copies map[*node]*node
}

func (c *crash) survivor(old *node) *node {
	if old == nil || c.copies[old] != nil {
		return c.copies[old]
	}
	n := &node{}
	c.copies[old] = n
	if c.fate == Killed {
		n.data, n.syncedData = bytes.Clone(old.data), bytes.Clone(old.syncedData)
		n.names, n.syncedNames = c.survivors(old.names), c.survivors(old.syncedNames)
		for _, step := range old.unsynced {
			step.node = c.survivor(step.node)
			n.unsynced = append(n.unsynced, step)
		}
		return n
	}
	names := maps.Clone(old.syncedNames)
	for _, step := range old.unsynced {
		if c.keeps() {
			step.apply(names)
		}
	}
	n.data, n.names = c.content(old), c.survivors(names)
	n.syncedData, n.syncedNames = bytes.Clone(n.data), maps.Clone(n.names)
	return n
}

func (c *crash) survivors(old map[string]*node) map[string]*node {
	names := map[string]*node{}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		names[name] = c.survivor(old[name])
	}
	return names
}

func (c *crash) keeps() bool { return c.fate == Kept || c.fate >= Torn && c.random.IntN(2) == 0 }

// content mixes a file's old and new bytes, in pieces far smaller than any disk's sector.
func (c *crash) content(file *node) []byte {
	const piece = 16
	size := len(file.syncedData)
	if c.keeps() {
		size = len(file.data)
	} else if grown := len(file.data) - size; c.fate >= Torn && grown > 0 {
		size += c.random.IntN(grown)
	}
	content := resized(bytes.Clone(file.syncedData), size)
	for start := 0; start < min(size, len(file.data)); start += piece {
		if c.keeps() {
			copy(content[start:min(start+piece, size)], file.data[start:])
		}
	}
	return content
}
