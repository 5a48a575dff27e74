//go:build unix

package connect

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"proceed-mcp/wire/settings"
)

func TestRootTakesNothingOver(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	const user, group = 1234, 5678
	home := t.TempDir()
	old := filepath.Join(home, "old.json")
	if err := cmp.Or(os.WriteFile(old, []byte("{}"), 0o600), os.Chown(old, user, group), os.Chown(home, user, group)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{old, filepath.Join(home, "a", "b", "new.json")} {
		change, err := editedFile(path, settings.JSON, SetTools(entry(), "s")).Merge()
		if err == nil {
			_, err = Save([]Change{change})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var paths []string
	err := filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if paths = append(paths, path); err != nil {
			return err
		}
		if owner := info.Sys().(*syscall.Stat_t); owner.Uid != user || owner.Gid != group {
			t.Errorf("%s belongs to %d:%d", path, owner.Uid, owner.Gid)
		}
		return nil
	})
	// Three folders, two files and a backup.
	if err != nil || len(paths) != 6 {
		t.Error(paths, err)
	}
}
