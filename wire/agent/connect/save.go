package connect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Saved is a change that was made, and the path of its backup if it has one.
type Saved struct {
	Change
	Backup string
}

// Save makes the changes that are needed, each in one step. It first writes every new text and backup under a
// temporary name, so a full disk changes no file. With an error it returns the changes that were made.
func Save(changes []Change) (saved []Saved, err error) {
	staged := make([]stagedChange, len(changes))
	defer func() {
		for _, change := range staged {
			change.discard()
		}
	}()
	for i, change := range changes {
		staged[i].Change = change
		if err := staged[i].write(); err != nil {
			return nil, fmt.Errorf("no file is changed, because %s cannot be saved: %w", change.Path, err)
		}
	}
	for _, change := range staged {
		backup, err := change.commit()
		if err != nil {
			return saved, fmt.Errorf("%s is unchanged: %w", change.Path, err)
		}
		saved = append(saved, Saved{change.Change, backup})
	}
	return saved, nil
}

// stagedChange is a change whose new text and backup are on disk under temporary names.
type stagedChange struct {
	Change
	replacement, backup string
}

func (c *stagedChange) write() error {
	if !c.Needed {
		return nil
	}
	mode := fs.FileMode(0o600)
	model, err := os.Stat(c.target)
	if err == nil {
		mode = model.Mode()
	} else if model, err = makeFolder(filepath.Dir(c.target)); err != nil {
		return err
	}
	if !c.Deletes {
		c.replacement, err = writeBeside(c.target, c.after, model, mode)
	}
	switch {
	case err != nil:
	case c.blank != nil:
		c.backup, err = writeBeside(c.Path, c.blank, model, backupMode)
	case c.existed && !c.skipBackup:
		c.backup, err = writeBeside(c.Path, c.before, model, backupMode)
	}
	return err
}

func (c stagedChange) commit() (backup string, err error) {
	if !c.Needed {
		return "", nil
	}
	// A running client rewrites its own file.
	if now, _ := os.ReadFile(c.target); !bytes.Equal(now, c.before) {
		return "", errors.New("another program has just changed it")
	}
	if c.backup != "" {
		backup = nextBackup(c.Path)
		err = os.Rename(c.backup, backup)
	}
	switch {
	case err != nil:
	case c.Deletes:
		err = os.Remove(c.Path)
	default:
		err = atomic.ReplaceFile(c.replacement, c.target)
	}
	if err != nil {
		return "", err
	}
	for _, path := range c.usedBackups {
		removeBackup(path)
	}
	if c.blank != nil {
		return "", nil
	}
	return backup, nil
}

func (c stagedChange) discard() {
	for _, path := range []string{c.replacement, c.backup} {
		_ = os.Remove(path) // It is gone if it was renamed, or never made.
	}
}

// temporaryMark follows a file's name in the names of its temporary copies.
const temporaryMark = ".proceed-tmp-"

// RemoveTemporaries deletes the copies that a run of connect left when it was killed.
func (p Plan) RemoveTemporaries() {
	for _, file := range p.Files {
		target, _ := filepath.EvalSymlinks(file.Path)
		for _, path := range []string{file.Path, cmp.Or(target, file.Path)} {
			entries, _ := os.ReadDir(filepath.Dir(path)) // A missing folder holds none.
			for _, entry := range entries {
				if strings.HasPrefix(entry.Name(), filepath.Base(path)+temporaryMark) {
					_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name())) // The next run tries again.
				}
			}
		}
	}
}

// writeBeside makes a temporary file, which gets the owner of model if there is one.
// It returns its path even on an error.
func writeBeside(path string, text []byte, model fs.FileInfo, mode fs.FileMode) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+temporaryMark)
	if err != nil {
		return "", err
	}
	if _, err = file.Write(text); err == nil && model != nil {
		err = copyOwner(file, model)
	}
	return file.Name(), cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close())
}

// makeFolder makes a folder, and returns the nearest existing one, whose owner new files are to get.
// Only root needs that: a private file of root's in a person's home would be closed to their client.
func makeFolder(path string) (model fs.FileInfo, err error) {
	if os.Geteuid() != 0 {
		return nil, os.MkdirAll(path, 0o700)
	}
	if model, err = os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return model, err
	}
	if model, err = makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return model, cmp.Or(copyOwner(folder, model), folder.Close())
}
