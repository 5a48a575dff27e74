package tokens

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// DefaultName is the Name of the store for ~/.proceed-mcp.
const DefaultName = "default"

// Store is what setup keeps for one state folder. Another folder's broker does not see it, and so does not poll the same bot.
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

// resolve follows the links in the part of a path that exists, so that a folder has one name before and after it is made.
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
