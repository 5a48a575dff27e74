package connect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"proceed-mcp/state/textfile"
)

// File is one of a client's files, and our part of it.
type File struct {
	Path  string
	merge func(text []byte, newline string) ([]byte, error)
}

// Snippet is the file as it would be with nothing else in it.
func (f File) Snippet() (string, error) {
	text, err := f.merge(nil, "\n")
	return string(text), err
}

// Change is a merge that is not saved yet.
type Change struct {
	Path string
	// Needed is false if the file has our part already.
	Needed bool

	// target is where Path leads, so that a link into a dotfiles folder stays a link.
	target        string
	before, after []byte
}

// Merge reads the file, which may be missing, and writes nothing. Its error says what is wrong with the file.
func (f File) Merge() (change Change, err error) {
	change = Change{Path: f.Path, target: f.Path}
	if _, err := os.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) {
		if change.target, err = filepath.EvalSymlinks(f.Path); err != nil {
			return change, err
		}
		if change.before, err = os.ReadFile(change.target); err != nil {
			return change, err
		}
	}
	text, err := textfile.Decode(change.before)
	if err != nil {
		return change, err
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if change.after, err = f.merge(text, newline); err != nil {
		return change, err
	}
	change.Needed = !bytes.Equal(change.after, text)
	if mark := []byte("\uFEFF"); bytes.HasPrefix(change.before, mark) {
		change.after = append(mark, change.after...)
	}
	// Replacing a file takes only the right to write its folder, which would override the person's wish.
	if info, err := os.Stat(change.target); change.Needed && err == nil && info.Mode()&0o200 == 0 {
		return change, errors.New("it is read-only")
	}
	return change, nil
}

// Save replaces the file in one step. It returns the path of the backup, if there was anything to back up.
func (c Change) Save() (backup string, err error) {
	if len(c.before) > 0 {
		backup, err = c.backUp()
	} else {
		err = os.MkdirAll(filepath.Dir(c.target), 0o700)
	}
	if err != nil {
		return "", err
	}
	// A running client rewrites its own file.
	if now, _ := os.ReadFile(c.target); !bytes.Equal(now, c.before) {
		return "", errors.New("another program has just changed it")
	}
	return backup, atomic.WriteFile(c.target, bytes.NewReader(c.after))
}

// backUp never replaces an earlier backup. The copy is private, since these files hold other servers' keys.
func (c Change) backUp() (string, error) {
	for path, n := c.Path+".bak", 2; ; path, n = fmt.Sprintf("%s.%d.bak", c.Path, n), n+1 {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.Write(c.before)
		return path, cmp.Or(err, file.Sync(), file.Close())
	}
}
