package home

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

const (
	loginsName = "logins"
	// loginLockWait outlasts several processes that each wait in vain for a new token.
	loginLockWait = 2 * time.Minute
)

// LoginFile holds the tokens for one remote server. It needs no other state, since a gate may run before any broker.
type LoginFile struct {
	stateDir, name string
}

// Login names the file for a server. The key must be fit for a file's name.
func Login(stateDir, key string) LoginFile { return LoginFile{stateDir, key + ".token"} }

func (f LoginFile) folder() string { return filepath.Join(f.stateDir, loginsName) }

// Path is where the file is, or would be.
func (f LoginFile) Path() string { return filepath.Join(f.folder(), f.name) }

// Read returns nil if there is no login.
func (f LoginFile) Read() ([]byte, error) {
	text, err := ReadPrivate(f.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, failure(cmp.Or(err, checkPrivate(f.folder())))
}

// Lock takes the sole right to Write or Remove the file, and makes its folder if need be.
func (f LoginFile) Lock() (*Lock, error) {
	if err := f.makeFolder(); err != nil {
		return nil, failure(err)
	}
	lock, err := LockFile(f.Path()+".lock", loginLockWait)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.StorageFailure,
			"another process has kept %s locked for 2 minutes; a person must end it", f.Path())
	}
	return lock, failure(err)
}

func (f LoginFile) makeFolder() error {
	if exists(f.folder()) {
		return cmp.Or(checkMine(f.folder()), checkPrivate(f.folder()))
	}
	var err error
	if Vacant(f.stateDir) {
		err = makePrivateDir(f.stateDir)
	} else {
		_, err = Open(f.stateDir)
	}
	if err := cmp.Or(err, checkMine(f.stateDir)); err != nil {
		return err
	}
	return makePrivateDir(f.folder())
}

// Write replaces the content at one stroke.
func (f LoginFile) Write(text []byte) error {
	return failure(journal.Replace(journal.OSFolder(f.folder()), f.name, journal.Bytes(text)))
}

// Remove deletes the file.
func (f LoginFile) Remove() error {
	folder := journal.OSFolder(f.folder())
	return failure(errors.Join(folder.Remove(f.name), folder.Sync()))
}
