package agent

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"os"
)

// tailBytes is enough to hold the largest call that a card can show.
const tailBytes = 16 << 20

// Tail reads a log as it grows. A log that cannot be read has no lines.
type Tail struct {
	Path   string
	offset int64
}

func (t *Tail) Size() int64 {
	if info, err := os.Stat(t.Path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// NewLines leaves an unfinished line for next time.
func (t *Tail) NewLines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		size := t.Size()
		if size <= t.offset {
			return
		}
		file, err := os.Open(t.Path)
		if err != nil {
			return
		}
		defer file.Close()
		t.offset = max(t.offset, size-tailBytes)
		for lines := bufio.NewReader(io.NewSectionReader(file, t.offset, size-t.offset)); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			if t.offset += int64(len(line)); !yield(line) {
				return
			}
		}
	}
}

// Finds reads on, and reports whether a new line holds sign.
func (t *Tail) Finds(sign string) bool {
	for line := range t.NewLines() {
		if bytes.Contains(line, []byte(sign)) {
			return true
		}
	}
	return false
}

// WatchLog is an event's WatchDesk, for a host that logs a line with sign when the person acts.
func WatchLog(path, sign string) func() DeskCheck {
	return func() DeskCheck {
		log := Tail{Path: path}
		log.offset = log.Size()
		return func() bool { return log.Finds(sign) }
	}
}
