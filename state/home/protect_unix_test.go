//go:build unix

package home

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	"proceed-mcp/state/fault"
)

func TestEachLoosePathIsRefusedWithACommandThatFixesIt(t *testing.T) {
	t.Parallel()
	h := newHome(t, "a")
	start := func() error {
		_, openErr := Open(h.Dir)
		lock, lockErr := h.Lock()
		if lockErr == nil {
			lock.Release()
		}
		return cmp.Or(openErr, lockErr)
	}
	check(t, start())
	for _, name := range append(files(t, h.Dir), "", credentialsName) {
		info, err := os.Stat(h.path(name))
		check(t, err)
		for _, bit := range []os.FileMode{0o040, 0o002} {
			check(t, os.Chmod(h.path(name), info.Mode()|bit))
			err = start()
			wantFault(t, err, fault.StorageFailure, h.path(name)+" is open to other accounts")
			if t.Failed() {
				return
			}
			_, fix, _ := strings.Cut(err.Error(), "with: ")
			check(t, exec.CommandContext(t.Context(), "sh", "-c", fix).Run())
			check(t, start())
		}
	}
}

func TestInitClosesAnEmptyFolderToOthers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	check(t, Init(dir, DefaultPort))
	check(t, Audit(dir))
}
