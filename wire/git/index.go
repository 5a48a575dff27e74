package git

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// The modes that git gives to what is not a regular file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// indexEntry is a file in the index, or an untracked one, which has no id.
type indexEntry struct {
	path, id                             string
	nested, inConflict, skipped, removed bool
	// changed, modified and size are what git saw when it last read the file. They are zero if unknown.
	changed, modified time.Time
	size              int64
}

// describes reports whether a file is still as git saw it. A file that is no older than the index
// may have been written again within the same tick of the clock.
func (e indexEntry) describes(info fs.FileInfo, indexWritten time.Time) bool {
	changed, known := changeTime(info)
	return e.size == info.Size() && e.modified.Equal(info.ModTime()) && e.modified.Before(indexWritten) &&
		(!known || e.changed.Equal(changed))
}

// index reads records like these, in which \0 ends the path:
//
//	? notes.txt\0
//	H 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0	main.go\0  ctime: 1700000000:5
//	  mtime: 1700000000:5
//	  dev: 2049	ino: 12
//	  uid: 1000	gid: 1000
//	  size: 0	flags: 0
//
// Git does not promise the indented lines. Without them every file is read and compared, which is only slower.
func (r *Repository) index(ctx context.Context, paths []string) (entries []indexEntry, _ error) {
	out, err := r.output(ctx,
		withPaths(paths, "ls-files", "-z", "-t", "--stage", "--debug", "--others", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	for out != "" {
		var record string
		record, out, _ = strings.Cut(out, "\x00")
		if path, untracked := strings.CutPrefix(record, "? "); untracked {
			path, nested := strings.CutSuffix(path, "/")
			entries = append(entries, indexEntry{path: path, nested: nested})
			continue
		}
		facts, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(facts)
		if len(fields) != 4 {
			return nil, errors.New("git listed its index in an unknown format")
		}
		entry := indexEntry{
			path: path, id: fields[2],
			skipped: fields[0] == "S", nested: fields[1] == submoduleMode, inConflict: fields[3] != "0",
		}
		for strings.HasPrefix(out, "  ") {
			var line string
			line, out, _ = strings.Cut(out, "\n")
			entry.note(line)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (e *indexEntry) note(line string) {
	first, _, _ := strings.Cut(line, "\t")
	switch name, value, _ := strings.Cut(first, ": "); name {
	case "  ctime":
		e.changed = parseTime(value)
	case "  mtime":
		e.modified = parseTime(value)
	case "  size":
		e.size = parseNumber(value)
	}
}

func parseTime(text string) time.Time {
	seconds, nanoseconds, _ := strings.Cut(text, ":")
	return time.Unix(parseNumber(seconds), parseNumber(nanoseconds))
}

// parseNumber gives 0 for anything else, which describes no file.
func parseNumber(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}
