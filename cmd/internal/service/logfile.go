package service

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/backoff"
)

const (
	logName    = "service.log"
	oldLogName = "service.log.1"
	// maxLogBytes is the size past which a start begins a new log.
	maxLogBytes    = 4 << 20
	followInterval = 250 * time.Millisecond
)

func (t target) openLog() (*os.File, error) {
	if info, err := os.Stat(t.path(logName)); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(t.path(logName), t.path(oldLogName)) // Windows refuses while somebody reads it
	}
	return os.OpenFile(t.path(logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// logs prints the file that AdoptProcess writes.
func (t target) logs(ctx context.Context, output io.Writer, lines int, follow bool) error {
	text, offset, err := t.readLog(0)
	all := slices.Collect(bytes.Lines(text))
	text = bytes.Join(all[max(0, len(all)-lines):], nil)
	for err == nil {
		if _, err := output.Write(text); err != nil || !follow {
			return err
		}
		if backoff.Sleep(ctx, followInterval) != nil {
			return nil // an interrupt is how following ends
		}
		text, offset, err = t.readLog(offset)
	}
	return fault.From(err, fault.StorageFailure)
}

// readLog returns what follows offset, up to maxLogBytes from the end. A log that has shrunk is a new one.
func (t target) readLog(offset int64) (text []byte, end int64, err error) {
	file, err := os.Open(t.path(logName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	if end, err = file.Seek(0, io.SeekEnd); err != nil {
		return nil, 0, err
	}
	if end < offset {
		offset = 0
	}
	offset = max(offset, end-maxLogBytes)
	text, err = io.ReadAll(io.NewSectionReader(file, offset, end-offset))
	return text, end, err
}
