package snapshot

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// buffers are shared, since a snapshot reads thousands of small files.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// CopyFile writes a regular file's bytes, or a link's target. It stops when ctx ends.
func CopyFile(ctx context.Context, to io.Writer, path string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err == nil {
			_, err = io.WriteString(to, target)
		}
		return err
	}
	if !mode.IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	// Opening would block if a named pipe had just taken the file's place.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return copyUntil(ctx, to, file)
}

func copyUntil(ctx context.Context, to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(to, untilDone{ctx, from}, buffer[:])
	return err
}

type untilDone struct {
	ctx    context.Context
	reader io.Reader
}

func (r untilDone) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(p)
}
