// Package git gets facts from a repository: from its files where that is simple, and else from the git program.
//
// A repository's settings can name programs, and whoever wrote the project may have chosen them. So this package
// uses only commands that run none, and compares files with the index by itself, where `git status` would run
// their filters. It uses no network. Only the methods in write.go change a repository.
package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"proceed-mcp/state/textfile"
)

// Repository is one checkout. Its paths are absolute.
type Repository struct {
	// Root is the top of the work tree.
	Root string
	// Dir has this checkout's HEAD and index, and Common has what all worktrees share. Mostly both are Root/.git.
	Dir, Common string
}

// Find returns the nearest checkout at or above an absolute path, or nil.
func Find(path string) *Repository {
	for path = filepath.Clean(path); filepath.IsAbs(path); path = filepath.Dir(path) {
		if found := At(path); found != nil || path == filepath.Dir(path) {
			return found
		}
	}
	return nil
}

// At returns the checkout whose top is this folder, or nil.
func At(root string) *Repository {
	dir := filepath.Join(root, ".git")
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		named, ok := strings.CutPrefix(readLine(dir), "gitdir: ")
		if !ok {
			return nil
		}
		dir = relativeTo(root, named)
	}
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err != nil {
		return nil
	}
	return &Repository{Root: root, Dir: dir, Common: relativeTo(dir, readLine(filepath.Join(dir, "commondir")))}
}

// Branch is the branch that is checked out, or "" if there is none.
func (r *Repository) Branch() string { return r.symbolicRef(r.Dir, "HEAD", "refs/heads/") }

// RemoteHead is a remote's default branch as it was last seen, or "" if that is unknown.
func (r *Repository) RemoteHead(remote string) string {
	if !filepath.IsLocal(remote) {
		return ""
	}
	prefix := "refs/remotes/" + remote + "/"
	return r.symbolicRef(r.Common, prefix+"HEAD", prefix)
}

// symbolicRef returns what a ref points to, after prefix. Only the reftable format costs a process.
func (r *Repository) symbolicRef(dir, name, prefix string) string {
	target := strings.TrimPrefix(readLine(filepath.Join(dir, name)), "ref: ")
	if _, err := os.Stat(filepath.Join(r.Common, "reftable")); err == nil {
		target, _ = r.line(context.Background(), "symbolic-ref", "--quiet", name) // It fails for a detached HEAD.
	}
	if rest, ok := strings.CutPrefix(target, prefix); ok {
		return rest
	}
	return ""
}

func relativeTo(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// readLine reads one of git's files of one line, or nothing.
func readLine(path string) string {
	const longest = 8 << 10
	return strings.TrimRight(textfile.ReadStart(path, longest), "\r\n")
}
