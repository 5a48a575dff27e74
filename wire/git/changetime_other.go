//go:build !linux && !darwin

package git

import (
	"io/fs"
	"time"
)

func changeTime(fs.FileInfo) (_ time.Time, known bool) { return time.Time{}, false }
