package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/robustio"
)

// Folder is all that storage asks of a file system, so that tests can break each call.
type Folder interface {
	// Path is how messages name a file.
	Path(name string) string
	// Open takes the flags of os.OpenFile. A new file is private to its owner.
	Open(name string, flag int) (File, error)
	// Subfolder makes a private folder, or returns the one that is there.
	Subfolder(name string) (Folder, error)
	// List returns the names in the folder, in order.
	List() ([]string, error)
	Rename(from, to string) error
	Remove(name string) error
	// Sync makes the folder's list of names durable.
	Sync() error
}

// File is an open file. ReadAt is safe beside every other call.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
}

// OSFolder is a real folder, by its path.
type OSFolder string

// Path implements Folder.
func (f OSFolder) Path(name string) string { return filepath.Join(string(f), name) }

// Open implements Folder.
func (f OSFolder) Open(name string, flag int) (File, error) {
	file, err := os.OpenFile(f.Path(name), flag, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{file}, nil
}

// Subfolder implements Folder.
func (f OSFolder) Subfolder(name string) (Folder, error) {
	if err := os.Mkdir(f.Path(name), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return OSFolder(f.Path(name)), nil
}

// List implements Folder.
func (f OSFolder) List() (names []string, _ error) {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Rename implements Folder. On Windows it waits for readers of the file that it replaces.
func (f OSFolder) Rename(from, to string) error { return robustio.Rename(f.Path(from), f.Path(to)) }

// Remove implements Folder.
func (f OSFolder) Remove(name string) error { return os.Remove(f.Path(name)) }

// Sync implements Folder.
func (f OSFolder) Sync() error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder; NTFS logs names itself.
	}
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Put makes a file and its name durable. A crash before it returns can leave part of the content.
func Put(folder Folder, name string, write func(io.Writer) error) error {
	file, err := folder.Open(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	err = write(io.NewOffsetWriter(file, 0))
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return folder.Sync()
}

// Replace is Put with no state in between: a crash or a reader finds the old content or the new.
func Replace(folder Folder, name string, write func(io.Writer) error) error {
	if err := Put(folder, draftName(name), write); err != nil {
		_ = folder.Remove(draftName(name)) // only frees the space
		return err
	}
	if err := folder.Rename(draftName(name), name); err != nil {
		return err
	}
	return folder.Sync()
}

// Bytes is the content for Put or Replace when it is all at hand.
func Bytes(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

func draftName(name string) string { return name + ".new" }
