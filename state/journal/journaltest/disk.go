// Package journaltest is a file system in memory that keeps synced and unsynced data apart,
// and whose every call can be failed or held.
package journaltest

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"proceed-mcp/state/journal"
)

// Op names a kind of call.
type Op string

// The calls of journal.Folder and journal.File.
const (
	Open       Op = "open"
	Mkdir      Op = "mkdir"
	List       Op = "list"
	Rename     Op = "rename"
	Remove     Op = "remove"
	SyncFolder Op = "sync folder"
	Read       Op = "read"
	Write      Op = "write"
	Size       Op = "size"
	Truncate   Op = "truncate"
	Sync       Op = "sync"
	Close      Op = "close"
)

// Disk is a journal.Folder. It is safe for concurrent use.
type Disk struct {
	*device
	root *node
	name string
}

// device is what a folder shares with its subfolders.
type device struct {
	mu        sync.Mutex
	intercept func(Op) error
}

// node is a file or a folder.
type node struct {
	data, syncedData   []byte
	names, syncedNames map[string]*node
	unsynced           []change
}

// change is one atomic step in a folder: a name goes, a name comes, or both.
type change struct {
	gone, name string
	node       *node
}

func (c change) apply(names map[string]*node) {
	delete(names, c.gone)
	if c.node != nil {
		names[c.name] = c.node
	}
}

func (n *node) change(c change) {
	c.apply(n.names)
	n.unsynced = append(n.unsynced, c)
}

func newFolder() *node { return &node{names: map[string]*node{}, syncedNames: map[string]*node{}} }

// New returns an empty folder.
func New() *Disk { return &Disk{device: &device{}, root: newFolder(), name: "disk"} }

// Holding returns a folder with one file, which is synced.
func Holding(name string, content []byte) *Disk {
	d := New()
	file := &node{data: bytes.Clone(content), syncedData: bytes.Clone(content)}
	d.root.names[name], d.root.syncedNames[name] = file, file
	return d
}

// Content returns a file as a reader sees it, or nil if it is missing.
func (d *Disk) Content(name string) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if file := d.root.names[name]; file != nil {
		return bytes.Clone(file.data)
	}
	return nil
}

// Names lists the folder, in order.
func (d *Disk) Names() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.root.names))
}

// call runs action under the lock, unless the call is intercepted.
func (d *device) call(op Op, action func() error) error {
	d.mu.Lock()
	intercept := d.intercept
	d.mu.Unlock()
	if intercept != nil {
		if err := intercept(op); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return action()
}

// Path implements journal.Folder.
func (d *Disk) Path(name string) string { return path.Join(d.name, name) }

// Open implements journal.Folder.
func (d *Disk) Open(name string, flag int) (opened journal.File, err error) {
	err = d.call(Open, func() error {
		if d.root.names[name] == nil {
			if flag&os.O_CREATE == 0 {
				return fs.ErrNotExist
			}
			d.root.change(change{name: name, node: &node{}})
		}
		if flag&os.O_TRUNC != 0 {
			d.root.names[name].data = nil
		}
		opened = &file{device: d.device, node: d.root.names[name], readOnly: flag == os.O_RDONLY}
		return nil
	})
	return opened, err
}

// Subfolder implements journal.Folder. The result is a *Disk.
func (d *Disk) Subfolder(name string) (sub journal.Folder, err error) {
	err = d.call(Mkdir, func() error {
		if d.root.names[name] == nil {
			d.root.change(change{name: name, node: newFolder()})
		}
		sub = &Disk{device: d.device, root: d.root.names[name], name: d.Path(name)}
		return nil
	})
	return sub, err
}

// List implements journal.Folder.
func (d *Disk) List() ([]string, error) {
	if err := d.call(List, func() error { return nil }); err != nil {
		return nil, err
	}
	return d.Names(), nil
}

// Rename implements journal.Folder.
func (d *Disk) Rename(from, to string) error {
	return d.call(Rename, func() error {
		if d.root.names[from] == nil {
			return fs.ErrNotExist
		}
		d.root.change(change{gone: from, name: to, node: d.root.names[from]})
		return nil
	})
}

// Remove implements journal.Folder.
func (d *Disk) Remove(name string) error {
	return d.call(Remove, func() error {
		if d.root.names[name] == nil {
			return fs.ErrNotExist
		}
		d.root.change(change{gone: name})
		return nil
	})
}

// Sync implements journal.Folder.
func (d *Disk) Sync() error {
	return d.call(SyncFolder, func() error {
		d.root.syncedNames, d.root.unsynced = maps.Clone(d.root.names), nil
		return nil
	})
}
