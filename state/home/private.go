package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/textfile"
)

// MakePrivateDir makes a folder, and any missing parent, that only this account can reach.
func MakePrivateDir(dir string) error { return failure(makePrivateDir(dir)) }

func makePrivateDir(dir string) error {
	if parent := filepath.Dir(dir); !exists(parent) && parent != dir {
		if err := makePrivateDir(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := protect(dir); err != nil {
		return err
	}
	// A parent that may be entered but not listed cannot be synced.
	if err := journal.OSFolder(filepath.Dir(dir)).Sync(); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// ReadPrivate returns the text of a file, and refuses one that other accounts can reach.
// The error for a missing file is fs.ErrNotExist.
func ReadPrivate(path string) ([]byte, error) {
	if err := checkPrivate(path); err != nil {
		return nil, err
	}
	saved, err := robustio.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(saved)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot read %s: %v", path, err)
	}
	return text, nil
}

func tooOpen(path, fix string) error {
	return fault.New(fault.StorageFailure,
		"%s is open to other accounts; a person must make it private with: %s", path, fix)
}
