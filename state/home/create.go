package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/journal"
)

// unfinishedName is the first file of a new folder, and its renaming to config.json is the last step.
// While it is there, nobody has used the folder.
const unfinishedName = "config.json.unfinished"

// Vacant reports whether dir is missing, empty, or holds only logins, snapshots and what an interrupted Init left.
func Vacant(dir string) bool {
	names, err := journal.OSFolder(dir).List()
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) && !exists(dir)
	}
	return vacant(names)
}

func vacant(names []string) bool {
	leftovers := []string{editLockName, loginsName, snapshotsName, SessionsName, FetchedRulesName}
	if slices.Contains(names, unfinishedName) {
		leftovers = append(leftovers, unfinishedName, credentialsName, journal.Name, journal.Name+".new")
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(leftovers, name) })
}

// Init makes state with no owners in a vacant folder. After a crash the folder is whole, or still vacant.
func Init(dir string, port int) error {
	return create(dir, newConfig(port), fillBroker)
}

func fillBroker(root, credentials journal.Folder) error {
	if err := newCredential().save(credentials, controlName); err != nil {
		return err
	}
	return journal.Create(root)
}

// Export makes a folder, at a vacant path, with the port, one owner's credential and the named files.
func (h *Home) Export(id, to string, copied ...string) error {
	if err := h.RefuseExported(); err != nil {
		return err
	}
	owner, err := h.Owner(id)
	if err != nil {
		return err
	}
	// What an interrupted Init left could hold a control credential.
	if exists(filepath.Join(to, unfinishedName)) {
		return occupied(to)
	}
	settings := newConfig(h.Port, listedOwner{ID: owner.ID, Label: owner.Label})
	err = create(to, settings, func(root, credentials journal.Folder) error {
		for _, name := range copied {
			content, err := os.ReadFile(h.path(name))
			if err == nil {
				err = journal.Put(root, name, journal.Bytes(content))
			}
			if err != nil {
				return err
			}
		}
		return owner.Credential.save(credentials, tokenName(owner.ID))
	})
	if err == nil {
		_ = os.Remove(filepath.Join(to, editLockName)) // nothing edits an exported folder
	}
	return err
}

func create(dir string, c *config, fill func(root, credentials journal.Folder) error) error {
	if err := c.validate(); err != nil {
		return fault.From(err, fault.InvalidArgument)
	}
	if !Vacant(dir) {
		return occupied(dir)
	}
	if err := makePrivateDir(dir); err != nil {
		return failure(err)
	}
	lock, err := lockEdits(dir)
	if err != nil {
		return err
	}
	defer lock.Release()
	if !Vacant(dir) {
		return occupied(dir)
	}
	return failure(populate(journal.OSFolder(dir), c, fill))
}

func populate(root journal.Folder, c *config, fill func(root, credentials journal.Folder) error) error {
	if err := journal.Put(root, unfinishedName, journal.Bytes(c.encode())); err != nil {
		return err
	}
	credentials, err := root.Subfolder(credentialsName)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(root, credentials), root.Sync()); err != nil {
		return err
	}
	if err := root.Rename(unfinishedName, ConfigName); err != nil {
		return err
	}
	return root.Sync()
}

func occupied(dir string) error {
	if exists(filepath.Join(dir, ConfigName)) && exists(filepath.Join(dir, credentialsName)) {
		return fault.New(fault.InvalidArgument,
			"%s already holds state, and is untouched; use it as it is, or choose an empty or missing folder", dir)
	}
	return fault.New(fault.InvalidArgument,
		"%s is not an empty folder, and is untouched; choose an empty or missing one", dir)
}
