package hook

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"os"
)

// tailBytes is enough to hold the largest call that a card can show.
const tailBytes = 16 << 20

// tail reads a log as it grows. A log that cannot be read has no lines.
type tail struct {
	path   string
	offset int64
}

func (t *tail) size() int64 {
	if info, err := os.Stat(t.path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// newLines leaves an unfinished line for next time.
func (t *tail) newLines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		size := t.size()
		if size <= t.offset {
			return
		}
		file, err := os.Open(t.path)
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

// finds reads on, and reports whether a new line holds sign.
func (t *tail) finds(sign string) bool {
	for line := range t.newLines() {
		if bytes.Contains(line, []byte(sign)) {
			return true
		}
	}
	return false
}

// watchLog is an event's watchDesk, for a host that logs a line with sign when the person acts.
func watchLog(path, sign string) func() deskCheck {
	return func() deskCheck {
		log := tail{path: path}
		log.offset = log.size()
		return func() bool { return log.finds(sign) }
	}
}
