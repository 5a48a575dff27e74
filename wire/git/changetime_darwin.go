package git

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when a file was last written or renamed. Unlike the time of modification, no program can set it.
func changeTime(info fs.FileInfo) (_ time.Time, known bool) {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix()), true
}
