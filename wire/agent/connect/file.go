package connect

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"proceed-mcp/wire/settings"
)

// File is one of a client's files, and our part of it.
type File struct {
	Path string
	// Optional means that a missing file stays missing, and that a broken one without entries of ours is passed over.
	Optional bool

	// A file has merge to add our part, or undo to take it out.
	merge func(text []byte, newline string) ([]byte, Notes, error)
	undo  func(change *Change) error
	// allOurs reports whether a text needs no backup. It may be nil.
	allOurs func(text []byte) bool
	// format is nil for a file that is all ours.
	format settings.Format
}

func editedFile(path string, format settings.Format, edits ...Edit) File {
	return File{Path: path, format: format, merge: func(text []byte, newline string) (_ []byte, notes Notes, _ error) {
		parsed, err := format(text, newline)
		if err != nil {
			return nil, nil, err
		}
		for _, edit := range edits {
			if err := edit(parsed.Root(), &notes); err != nil {
				return nil, nil, err
			}
		}
		merged, err := settings.Pack(parsed, format)
		return merged, notes, err
	}}
}

// Snippet is the file as it would be with nothing else in it. An optional file has none.
func (f File) Snippet() (string, error) {
	if f.Optional {
		return "", nil
	}
	text, _, err := f.merge(nil, "\n")
	return string(text), err
}

// Change is a merge that is not saved yet.
type Change struct {
	Path string
	// Needed is false if the file is as it should be, and Deletes means that nothing would be left in it.
	Needed, Deletes bool
	// Notes tell the person what becomes of their entries.
	Notes Notes

	// target is where Path leads, so that a link into a dotfiles folder stays a link.
	target        string
	existed       bool
	before, after []byte
	// skipBackup is set if the file holds nothing of the person's that the change loses.
	skipBackup bool
	// usedBackups go once the change is made.
	usedBackups []string
	// blank is the file with nothing in it. It stands in as the backup of a missing file that has older backups,
	// since --remove would take the newest of those for connect's own, and delete it.
	blank []byte
}

// Merge reads the file, which may be missing, and writes nothing. Its error says what is wrong with the file.
func (f File) Merge() (change Change, err error) {
	change = Change{Path: f.Path, target: f.Path}
	if info, err := os.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) {
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			change.target, err = filepath.EvalSymlinks(f.Path)
		}
		if err == nil {
			change.before, err = os.ReadFile(change.target)
		}
		change.existed = true
		if err != nil {
			return change, err
		}
	}
	if !change.existed && f.format != nil && len(backupsOf(f.Path)) > 0 {
		empty, _ := settings.Parse(nil, f.format) // Nothing is valid in every format.
		text, _ := settings.Pack(empty, f.format)
		change.blank = append([]byte{}, text...) // It is not nil even if it is empty.
	}
	change.skipBackup = f.allOurs != nil && f.allOurs(change.before)
	switch {
	case f.Optional && len(change.before) == 0:
		return change, nil
	case f.undo != nil:
		err = f.undo(&change)
	default:
		err = f.add(&change)
	}
	if err != nil && f.Optional && !mentionsUs(change.before) {
		return Change{Path: f.Path, Notes: Notes{"It cannot be read: " + err.Error()}}, nil
	}
	// A rename would replace a read-only file too, although the person has protected it.
	if info, missing := os.Stat(change.target); change.Needed && missing == nil && info.Mode()&0o200 == 0 {
		return change, errors.New("it is read-only")
	}
	return change, err
}

func (f File) add(change *Change) error {
	text, err := settings.Decode(change.before)
	if err != nil {
		return err
	}
	merged, notes, err := f.merge(text, settings.Newline(text))
	if err == nil {
		change.after, change.Notes = settings.KeepMark(change.before, merged), notes
		change.Needed = !bytes.Equal(merged, text)
	}
	return err
}

func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// mentionsUs guesses whether a file that cannot be parsed has an entry of ours.
// Dropping zero bytes makes UTF-16 searchable.
func mentionsUs(saved []byte) bool {
	return bytes.Contains(bytes.ReplaceAll(saved, []byte{0}, nil), []byte("--state-dir"))
}
