//go:build unix

package home

import (
	"os"
	"strings"
	"syscall"

	"proceed-mcp/state/fault"
)

// protect closes a folder to other accounts.
func protect(dir string) error { return os.Chmod(dir, 0o700) }

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	quoted := "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	if info.IsDir() {
		return tooOpen(path, "chmod -R go-rwx "+quoted)
	}
	return tooOpen(path, "chmod 600 "+quoted)
}

// checkMine keeps a command run with sudo from leaving files that the folder's owner cannot read.
func checkMine(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fault.New(fault.StorageFailure,
			"%s belongs to another account (uid %d); run this command as that account", dir, stat.Uid)
	}
	return nil
}
