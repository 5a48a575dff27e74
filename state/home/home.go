// Package home is the protected state folder: its configuration, credentials and locks.
package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// DefaultPort is where a new broker listens.
const DefaultPort = 43189

// DefaultDirName is the state folder in the account's home folder, unless another is named.
const DefaultDirName = ".proceed-mcp"

// ConfigName is the file that makes a folder a state folder.
const ConfigName = "config.json"

// Package checkin keeps these two folders. An asker that has only the broker's address makes them too.
const (
	SessionsName     = "sessions"
	FetchedRulesName = "fetched-rules"
)

const (
	credentialsName = "credentials"
	controlName     = "control.token"
	brokerLockName  = "broker.lock"
	editLockName    = "config.lock"
)

// Home is a state folder. Its methods read the files anew each time, and are safe for concurrent use.
type Home struct {
	Dir  string
	Port int
}

// Open checks a state folder's protection and configuration. It also opens an exported folder.
func Open(dir string) (*Home, error) {
	h := &Home{Dir: dir}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fault.New(fault.InvalidArgument,
			"%s is a file, not a state folder; choose another with --state-dir", dir)
	}
	if _, err := os.Stat(h.path(ConfigName)); errors.Is(err, fs.ErrNotExist) {
		return nil, h.noState()
	}
	for _, name := range []string{"", credentialsName, journal.Name} {
		if err := checkPrivate(h.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, failure(err)
		}
	}
	settings, err := h.readConfig()
	if err != nil {
		return nil, err
	}
	h.Port = settings.Broker.Port
	return h, nil
}

func (h *Home) noState() error {
	switch {
	case Vacant(h.Dir):
		return fault.New(fault.BrokerUnavailable, "there is no state in %s yet; "+
			"a person must run `proceed-mcp setup` or `proceed-mcp serve` first (an agent should ask the person to)",
			h.Dir)
	case exists(h.path(journal.Name)):
		return fault.New(fault.StorageFailure, "%s is missing; "+
			"a person must put it back, or move the folder aside and set up a new one", h.path(ConfigName))
	default:
		return fault.New(fault.InvalidArgument,
			"%s holds other files and is not a state folder; choose another with --state-dir", h.Dir)
	}
}

// Folder is where the journal lives.
func (h *Home) Folder() journal.Folder { return journal.OSFolder(h.Dir) }

// Exported reports whether the folder came from Export, and so can ask but administer nothing.
func (h *Home) Exported() bool {
	return !exists(h.path(journal.Name)) && !exists(h.path(credentialsName, controlName))
}

// RefuseExported fails for an exported folder.
func (h *Home) RefuseExported() error {
	if h.Exported() {
		return fault.New(fault.InvalidArgument, "%s is an exported folder, which can only ask; "+
			"a person must run this command with the broker's own state folder", h.Dir)
	}
	return nil
}

func (h *Home) path(names ...string) string {
	return filepath.Join(h.Dir, filepath.Join(names...))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// failure gives an error from the system its code and next step.
func failure(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	return fault.New(fault.StorageFailure,
		"%v; a person must check that this account may use the path, and that the disk has space", err)
}
