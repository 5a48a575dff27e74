package undo

import (
	"os"
	"path/filepath"
	"slices"
)

// cacheNames are folders that only tools fill.
var cacheNames = []string{
	"node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox",
	".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache", ".dart_tool", ".zig-cache", ".stack-work",
}

// outputNames are caches where git ignores them. Elsewhere they may be anything.
var outputNames = []string{
	"target", "dist", "build", "_build", ".build", "obj", "coverage", "htmlcov", "venv", ".cache", ".gradle",
	"Pods", "DerivedData",
}

// inCache reports whether a folder is or lies in one that a tool rebuilds. Tracked files there are still kept.
// The search ends at the top of a repository or of the project, which may itself lie in a cache.
func (s *survey) inCache(c checkout, folder string) bool {
	parent := filepath.Dir(folder)
	if folder == c.Root || folder == s.project || folder == parent {
		return false
	}
	cached, known := s.caches[folder]
	if !known {
		cached = s.inCache(c, parent) || s.isCache(c, folder)
		s.caches[folder] = cached
	}
	return cached
}

func (s *survey) isCache(c checkout, folder string) bool {
	// A branch may have any name, and a project's parent is not rebuilt.
	if inGitFolder(folder) || within(folder, s.project) {
		return false
	}
	name := filepath.Base(folder)
	if _, err := os.Lstat(filepath.Join(folder, "CACHEDIR.TAG")); err == nil || slices.Contains(cacheNames, name) {
		return true
	}
	return c.Root != "" && slices.Contains(outputNames, name) && c.Ignores(s.ctx, relative(c.Root, folder))
}
