// Package undotest builds random projects, and commands that destroy parts of them.
package undotest

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

// Scene is a project, and one command that is to run in it. All of it lies in the test's own scratch folder.
type Scene struct {
	// World holds the project, its worktree and a folder outside it.
	World, Project gittest.Folder
	Command        string
	// Paths, from the project, and Only say what the command destroys.
	Paths []string
	Only  git.State

	random *rand.Rand
	// files are the regular files in the project.
	files []string
}

// New builds the scene for a seed in an empty folder.
func New(world gittest.Folder, seed int) *Scene {
	t := world.T
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands need a POSIX shell")
	}
	s := &Scene{World: world, random: rand.New(rand.NewPCG(uint64(seed), 0))}
	s.Project = s.World.In("project")
	s.Project.Write(".gitignore", "*.log\nprivate/\n", ".gitattributes", "*.bat eol=crlf\n", "src/run.bat", "x\r\n")
	s.fill(s.World.In("outside"), 3)
	s.files = s.fill(s.Project, 12)
	hasGit := seed%5 != 0
	if hasGit {
		s.Project.Init().Commit("Start")
		s.Project.Git("worktree", "add", "../worktree")
		s.fill(s.World.In("worktree"), 3)
		s.edit()
	}
	s.files = append(s.files, s.fill(s.Project, 8)...)
	if s.random.IntN(2) == 0 {
		s.fill(s.Project.In("src/nested").Init("a", "committed"), 3)
	}
	s.choose(seed, hasGit)
	return s
}

func pick[T any](s *Scene, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *Scene) content() string {
	content := make([]byte, pick(s, 0, 1, 100, 100, 70_000))
	for i := range content {
		content[i] = byte(s.random.Uint32())
	}
	return string(content)
}

// fill adds files, links and empty folders, and returns the files.
func (s *Scene) fill(in gittest.Folder, count int) (files []string) {
	names := []string{"a", "with space", "-rf", "é 日本", "new\nline", "*", "[x]", `q"'\`, ":colon", "~", "$HOME",
		".hidden"}
	if runtime.GOOS == "linux" {
		names = append(names, "\xff\xfe")
	}
	for range count {
		folder := pick(s, ".", "src", "src", "src/deep er", "private", "notes")
		name := path.Join(folder, fmt.Sprint(pick(s, names...), s.random.IntN(1e6), pick(s, "", "", ".log")))
		s.check(os.MkdirAll(in.Path(folder), pick[fs.FileMode](s, 0o755, 0o700)))
		switch s.random.IntN(8) {
		case 0:
			s.check(os.Symlink(pick(s, "nowhere", "..", s.World.Path("outside")), in.Path(name)))
		case 1:
			s.check(os.Mkdir(in.Path(name), 0o750))
		default:
			in.Write(name, s.content())
			s.check(os.Chmod(in.Path(name), pick[fs.FileMode](s, 0o644, 0o644, 0o600, 0o755, 0o666)))
			files = append(files, name)
		}
	}
	return files
}

// edit changes committed files in each way that git can overlook.
func (s *Scene) edit() {
	for _, name := range s.files {
		if strings.HasSuffix(name, ".log") || strings.HasPrefix(name, "private/") || s.random.IntN(2) == 0 {
			continue
		}
		s.Project.Write(name, "edited "+s.content())
		option := pick(s, "", "", "--add", "--assume-unchanged", "--skip-worktree")
		if option != "" {
			s.Project.Git("update-index", option, "--", name)
		}
	}
}

func quote(name string) string { return "'./" + strings.ReplaceAll(name, "'", `'\''`) + "'" }

func (s *Scene) choose(seed int, hasGit bool) {
	// An agent's command is JSON text, so it cannot spell every name.
	file := pick(s, slices.DeleteFunc(s.files, func(name string) bool { return !utf8.ValidString(name) })...)
	type command struct {
		line  string
		only  git.State
		paths []string
	}
	commands := []command{
		{"rm -rf src notes private", 0, []string{"src", "notes", "private"}},
		{"rm -rf ../project", 0, []string{"."}},
		{"rm -rf ../outside", 0, []string{"../outside"}},
		{"rm -f " + quote(file), 0, []string{file}},
		{"echo lost > " + quote(file), 0, []string{file}},
		{"cp .gitignore " + quote(file), 0, []string{file}},
		{"find . -path '*/.git' -prune -o -name '*.log' -type f -print0 | xargs -0 rm -f", git.Unsaved, []string{"."}},
	}
	if hasGit {
		commands = append(commands,
			command{"git reset --quiet --hard", git.Modified | git.Staged, []string{"."}},
			command{"git checkout --quiet -- .", git.Modified | git.Staged, []string{"."}},
			command{"git clean -qfdx", git.Untracked | git.Ignored, []string{"."}},
			command{"git clean -qffdx", git.Untracked | git.Ignored | git.Nested, []string{"."}},
			command{"git worktree remove --force ../worktree", 0, []string{"../worktree"}},
			command{"rm -rf .git src", 0, []string{".git", "src"}},
		)
	}
	chosen := commands[seed%len(commands)]
	s.Command, s.Only, s.Paths = chosen.line, chosen.only, chosen.paths
}

// Run really runs the command.
func (s *Scene) Run() {
	s.World.T.Helper()
	cmd := exec.Command("sh", "-c", s.Command)
	cmd.Dir = s.Project.Root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.World.Root, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		s.World.T.Fatalf("%q: %v\n%s", s.Command, err, out)
	}
}

// Picture is the world's, without what git's own commands write to the repository.
func (s *Scene) Picture() map[string]string {
	picture := s.World.Picture()
	for name := range picture {
		if s.Only != 0 && strings.HasPrefix(name, "/project/.git/") {
			delete(picture, name)
		}
	}
	return picture
}

func (s *Scene) check(err error) {
	s.World.T.Helper()
	if err != nil {
		s.World.T.Fatal(err)
	}
}
