package journaltest

import (
	"errors"
	"io"
	"io/fs"
)

type file struct {
	*device
	*node
	readOnly, closed bool
}

func (f *file) use(op Op, action func()) error {
	return f.call(op, func() error {
		switch {
		case f.closed:
			return fs.ErrClosed
		case f.readOnly && (op == Write || op == Truncate):
			return fs.ErrPermission
		}
		action()
		return nil
	})
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.use(Read, func() { n = copy(p, f.data[min(offset, int64(len(f.data))):]) })
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	write := func() {
		f.data = resized(f.data, max(len(f.data), int(offset)+len(p)))
		n = copy(f.data[offset:], p)
	}
	if err = f.use(Write, write); errors.Is(err, io.ErrShortWrite) {
		f.mu.Lock()
		defer f.mu.Unlock()
		p = p[:len(p)/2]
		write()
	}
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.use(Size, func() { size = int64(len(f.data)) })
	return size, err
}

func (f *file) Truncate(size int64) error {
	return f.use(Truncate, func() { f.data = resized(f.data, int(size)) })
}

func (f *file) Sync() error {
	return f.use(Sync, func() { f.syncedData = append(f.syncedData[:0], f.data...) })
}

func (f *file) Close() error { return f.use(Close, func() { f.closed = true }) }

func resized(data []byte, size int) []byte {
	if size <= len(data) {
		return data[:size]
	}
	return append(data, make([]byte, size-len(data))...)
}
