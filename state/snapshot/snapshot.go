// Package snapshot keeps copies of files that an act is about to destroy. It knows neither git nor agents:
// package undo chooses the files, and puts them back.
//
// A snapshot is one file, a pack, so that it costs two syncs however many files it has. A pack holds only the
// content that no other pack has. Start with Store.Take; pack.go has the format, and expire.go says how packs go.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// Kind says why a snapshot was taken.
type Kind string

// The kinds.
const (
	BeforeAct  Kind = "act"
	BeforeTurn Kind = "turn"
	BeforeUndo Kind = "undo"
	// OfLosses gathers from other snapshots what a turn has lost, so that one id brings it all back.
	OfLosses Kind = "losses"
)

// Snapshot is all that is known of one, but its files.
type Snapshot struct {
	ID      string    `json:"-"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Project string    `json:"project,omitzero"`
	Agent   string    `json:"agent,omitzero"`
	Session string    `json:"session,omitzero"`
	// Act says what was about to happen.
	Act  string `json:"act,omitzero"`
	Refs []Ref  `json:"refs,omitzero"`
	// List is the list of files, which is content like any other. So a turn that changed nothing adds next to nothing.
	List Hash `json:"list"`
	// Key is random. With it a caller shows the broker that the snapshot is its own, since ids are no secret.
	Key string `json:"key"`
	// Machine is the host's name. In a container that shares the folder, the same paths mean other files.
	Machine string `json:"machine,omitzero"`
}

// Ref is a branch, a tag or a stash, and the commit that it had.
type Ref struct {
	Repository string `json:"repository"`
	Name       string `json:"name"`
	Commit     string `json:"commit"`
	Subject    string `json:"subject,omitzero"`
}

// Role says what an entry of the list stands for.
type Role string

const (
	// Unsaved is a file, a link or a folder that git could not bring back. Object is what HEAD had in its place.
	Unsaved Role = "unsaved"
	// Staged is what the index had for a path, where that differed from the file. Object is its id.
	Staged Role = "staged"
	// Saved is a file whose loss was no loss. If it has no Content, git has it as Object.
	Saved Role = "saved"
	// Commit stands for all other files below a folder, as the commit Object has them.
	Commit Role = "commit"
	// Absent is a file of that commit that was not on the disk.
	Absent Role = "absent"
)

// File is an entry of a snapshot's list.
type File struct {
	Role Role
	// Path is absolute, with no link before its last part.
	Path     string
	Mode     fs.FileMode
	Size     int64
	Modified time.Time
	// Content is zero if the store has no copy. A link's content is its target.
	Content Hash
	// Repository is the top of the checkout that knows Object.
	Repository, Object string
	// Deleted says that the act deletes the file. Whatever is at its path afterwards is no later version of it.
	Deleted bool
}

// Hash is the SHA-256 of some content.
type Hash [sha256.Size]byte

// IsZero reports whether there is no content.
func (h Hash) IsZero() bool { return h == Hash{} }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return ErrDamaged
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// encodeList ends each field with a zero byte. JSON cannot hold a name that is not UTF-8.
func encodeList(files []File) (list []byte) {
	for _, f := range files {
		list = fmt.Appendf(list, "%s\x00%s\x00%d\x00%d\x00%d\x00%x\x00%s\x00%s\x00%t\x00", f.Role, f.Path,
			uint32(f.Mode), f.Size, f.Modified.UnixMilli(), f.Content[:], f.Repository, f.Object, f.Deleted)
	}
	return list
}

// decodeList takes a list whose hash has been checked.
func decodeList(list string) (files []File) {
	const perFile = 9
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	for fields := strings.Split(list, "\x00"); len(fields) > perFile; fields = fields[perFile:] {
		file := File{
			Role: Role(fields[0]), Path: fields[1], Mode: fs.FileMode(number(fields[2])), Size: number(fields[3]),
			Modified: time.UnixMilli(number(fields[4])), Repository: fields[6], Object: fields[7],
			Deleted: fields[8] == "true",
		}
		_ = file.Content.UnmarshalText([]byte(fields[5]))
		files = append(files, file)
	}
	return files
}
