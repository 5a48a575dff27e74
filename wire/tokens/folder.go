package tokens

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// DefaultName is the Name of the store for ~/.proceed-mcp.
const DefaultName = "default"

const lockName = "setup.lock"

// Store is what setup keeps for one state folder.
// Another folder's broker does not see it, and so does not poll the same bot.
type Store struct {
	// Name is short, and differs between state folders.
	Name string
	// Folder is private, and outside the state folder. It may not exist yet.
	Folder string

	stateDir string
}

// For locates the store of a state folder, given by its absolute path. It reads and makes nothing.
func For(stateDir string) (*Store, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot find the stored tokens, because %v; set it", err)
	}
	s := &Store{Name: DefaultName, stateDir: resolve(stateDir)}
	if s.stateDir != resolve(filepath.Join(userHome, home.DefaultDirName)) {
		s.Name = fmt.Sprintf("%.6x", sha256.Sum256([]byte(s.stateDir)))
	}
	// XDG_DATA_HOME is ignored, because a service does not have the variables of the shell that ran setup.
	s.Folder = filepath.Join(userHome, ".local", "share", "proceed-mcp-setup", s.Name)
	return s, nil
}

// resolve follows the links in the part of a path that exists, so that a folder has one name before
// and after it is made.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}

func (s *Store) insideStateFolder() bool {
	relative, err := filepath.Rel(s.stateDir, resolve(s.Folder))
	return err == nil && filepath.IsLocal(relative)
}

// LockForSetup keeps a second setup away, which would restart this one's broker and replace its pairing code.
func (s *Store) LockForSetup() (release func(), err error) {
	var made []string
	for dir := s.Folder; isMissing(dir); dir = filepath.Dir(dir) {
		made = append(made, dir)
	}
	if err := s.makeFolder(); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.Folder, lockName), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fault.From(err, fault.StorageFailure)
	}
	if !locked {
		return nil, fault.New(fault.BrokerUnavailable, "another proceed-mcp setup is running for %s; "+
			"finish or interrupt that one", s.stateDir)
	}
	return func() {
		_ = lock.Unlock()
		s.RemoveIfEmpty()
		for _, dir := range made {
			_ = os.Remove(dir) // it stays if something was stored
		}
	}, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path)
}

func (s *Store) makeFolder() error {
	if s.insideStateFolder() {
		return fault.New(fault.InvalidArgument, "tokens are kept in %s, which is inside this state folder; "+
			"choose another with --state-dir", s.Folder)
	}
	return home.MakePrivateDir(s.Folder)
}
