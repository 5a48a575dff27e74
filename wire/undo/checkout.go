package undo

import (
	"slices"
	"strings"

	"proceed-mcp/wire/git"
)

// checkout is what git knows of the files that a survey is about.
type checkout struct {
	// Repository is zero outside any.
	git.Repository
	// files is sorted by path. It is empty where git could bring nothing back.
	files []git.File
	// vouches says that git has answered, and that the repository outlives the act.
	vouches bool
}

// below returns the files at or below a path.
func (c checkout) below(path string) []git.File {
	if !c.vouches || path == c.Root {
		return c.files
	}
	name := relative(c.Root, path)
	if at, found := c.search(name); found {
		// A folder may have taken a file's place.
		return append(c.files[at:at+1:at+1], c.inFolder(name)...)
	}
	return c.inFolder(name)
}

func (c checkout) inFolder(name string) []git.File {
	first, _ := c.search(name + "/")
	end, _ := c.search(name + "0") // "0" follows "/".
	return c.files[first:end]
}

func (c checkout) search(name string) (int, bool) {
	return slices.BinarySearchFunc(c.files, name, func(file git.File, name string) int {
		return strings.Compare(file.Path, name)
	})
}

func (c checkout) lists(path string) bool {
	if !c.vouches {
		return false
	}
	_, found := c.search(relative(c.Root, path))
	return found
}

func (c checkout) hasSubmodule(root string) bool {
	at, found := c.search(relative(c.Root, root))
	return found && c.files[at].Index != ""
}
