//go:build unix

package connect

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives file the user and group of model. Only root can give a file away, so anyone else is refused.
func copyOwner(file *os.File, model fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	has, want := info.Sys().(*syscall.Stat_t), model.Sys().(*syscall.Stat_t)
	if has.Uid == want.Uid && has.Gid == want.Gid {
		return nil
	}
	if err := file.Chown(int(want.Uid), int(want.Gid)); err != nil {
		return fmt.Errorf("its owner, %d:%d, cannot be kept: %w", want.Uid, want.Gid, err)
	}
	return nil
}
