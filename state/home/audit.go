package home

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/state/journal"
)

// Audit checks the protection of everything of ours in a folder, where Open checks only what every client needs.
func Audit(dir string) error {
	for _, folder := range []string{dir, filepath.Join(dir, credentialsName), filepath.Join(dir, loginsName)} {
		names, err := journal.OSFolder(folder).List()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = checkPrivate(folder)
		}
		if err != nil {
			return failure(err)
		}
		for _, name := range slices.DeleteFunc(names, isForeign) {
			// Another command may have removed it since.
			if err := checkPrivate(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return failure(err)
			}
		}
	}
	return nil
}

func isForeign(name string) bool {
	return !slices.Contains([]string{ConfigName, brokerLockName, editLockName, journal.Name}, name) &&
		!strings.HasPrefix(name, journal.TornPrefix) && !strings.HasSuffix(name, ".token")
}
