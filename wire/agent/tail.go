package agent

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// tailBytes is enough to hold the largest call that a card can show.
const tailBytes = 16 << 20

// recentBytes holds the last few steps of a turn.
const recentBytes = 512 << 10

// Tail reads a log as it grows. A log that cannot be read has no lines.
type Tail struct {
	Path   string
	offset int64
}

// Recent starts near the end of a log. Its first line may be the rest of one.
func Recent(path string) *Tail {
	t := &Tail{Path: path}
	t.offset = max(0, t.Size()-recentBytes)
	return t
}

// Await reads on until a line satisfies found. It reports false if ctx ends first,
// or the log stays silent for too long.
func (t *Tail) Await(ctx context.Context, silence time.Duration, found func(line []byte) bool) bool {
	grewAt := time.Now()
	for pause := 10 * time.Millisecond; time.Since(grewAt) < silence; pause = min(2*pause, time.Second) {
		for line := range t.NewLines() {
			if found(line) {
				return true
			}
			grewAt = time.Now()
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return false
}

// LongestSilence is how long a turn may log nothing before nobody waits for its end any more.
const LongestSilence = 12 * time.Hour

// ReadRecord decodes a line of a log, if it holds sign. That spares most lines the work.
func ReadRecord[Record any](line []byte, sign string) (record Record, ok bool) {
	ok = bytes.Contains(line, []byte(sign)) && json.Unmarshal(line, &record, jsontext.AllowInvalidUTF8(true)) == nil
	return record, ok
}

// Size is 0 for a log that cannot be read.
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
			t.offset += int64(len(line))
			if !yield(line) {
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
