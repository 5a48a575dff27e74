package undo

import (
	"os"
	"path/filepath"
	"strings"
)

// within reports whether path is folder, or lies below it.
func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" &&
		(rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}

// relative names a path within a folder as git does.
func relative(folder, path string) string {
	if path == folder {
		return "."
	}
	return strings.TrimPrefix(filepath.ToSlash(path[len(folder):]), "/")
}

// Display names a path from a folder if it lies there, and else in full.
func Display(folder, path string) string {
	folder = filepath.Clean(folder)
	if filepath.IsAbs(folder) && within(folder, path) {
		return relative(folder, path)
	}
	return path
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return withRealParent(path)
}

func withRealParent(path string) string {
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(followLinks(parent), filepath.Base(path))
	}
	return path
}

// inGitFolder reports whether a path is or lies in a .git.
func inGitFolder(path string) bool {
	return strings.Contains("/"+strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}
