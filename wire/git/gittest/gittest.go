// Package gittest makes repositories for tests, with the real git.
package gittest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Folder is a scratch folder, with links followed.
type Folder struct {
	T    testing.TB
	Root string
}

// Plain makes a folder that is no repository.
func Plain(t testing.TB) Folder {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return Folder{t, root}
}

// New makes a repository on the branch main, and commits files, given as a name and then its content.
// It skips the test if there is no git.
func New(t testing.TB, files ...string) Folder {
	t.Helper()
	return Plain(t).Init(files...)
}

// Init is New in this folder.
func (f Folder) Init(files ...string) Folder {
	f.T.Helper()
	f.check(os.MkdirAll(f.Root, 0o755))
	f.Git("init", "--quiet", "--template=", "--initial-branch=main")
	if len(files) > 0 {
		f.Commit("Start", files...)
	}
	return f
}

// Path is the absolute path of a name.
func (f Folder) Path(name string) string { return filepath.Join(f.Root, name) }

// In is a folder within this one.
func (f Folder) In(name string) Folder { return Folder{f.T, f.Path(name)} }

// Git runs git as Ana, without the account's settings, and returns its output.
func (f Folder) Git(args ...string) string {
	f.T.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		f.T.Skip("git is not installed")
	}
	settings := []string{"-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = f.Root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.T.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write saves files, given as a name and then its content.
func (f Folder) Write(files ...string) {
	f.T.Helper()
	for i := 0; i < len(files); i += 2 {
		f.check(os.MkdirAll(filepath.Dir(f.Path(files[i])), 0o755))
		f.check(os.WriteFile(f.Path(files[i]), []byte(files[i+1]), 0o644))
	}
}

// Read returns a file's content, or "(missing)".
func (f Folder) Read(name string) string {
	content, err := os.ReadFile(f.Path(name))
	if err != nil {
		return "(missing)"
	}
	return string(content)
}

// Remove deletes files and folders.
func (f Folder) Remove(names ...string) {
	f.T.Helper()
	for _, name := range names {
		f.check(os.RemoveAll(f.Path(name)))
	}
}

// Commit writes files, commits all that is not ignored, and returns the commit's id.
func (f Folder) Commit(subject string, files ...string) string {
	f.T.Helper()
	f.Write(files...)
	f.Git("add", "--all")
	f.Git("commit", "--quiet", "--allow-empty", "--message", subject)
	return f.Git("rev-parse", "HEAD")
}

// Picture describes the mode and content of all that is in the folder, by relative path.
func (f Folder) Picture() map[string]string {
	f.T.Helper()
	picture := map[string]string{}
	f.check(filepath.Walk(f.Root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path) // Only a link has one.
		content := []byte(target)
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		picture[filepath.ToSlash(strings.TrimPrefix(path, f.Root))] = fmt.Sprintf("%v %.6x", info.Mode(), sha256.Sum256(content))
		return err
	}))
	return picture
}

func (f Folder) check(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}
