// Package secrets finds the secret values that a caller holds: those in its environment and in its project's
// secret files. Only the caller can, since the broker may run under another account or on another machine.
package secrets

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/secretfile"
	"proceed-mcp/state/textfile"
	"proceed-mcp/wire/git"
)

const (
	// The search goes through the nearest folders first. It runs for every question, so it has to be short.
	maxFolders   = 200
	maxDepth     = 3
	maxFileBytes = 256 << 10
	// relistAfter is how soon a process that asks often sees a new secret file below the project's root.
	relistAfter = time.Second
)

// skipped are folders of other people's code and of build output, whose keys are made up.
var skipped = []string{"node_modules", "vendor", "target", "deps", "_build", "build", "dist", "venv", "__pycache__"}

// search is what was found in one project.
type search struct {
	at time.Time
	// watched are the root and the secret files, as they were.
	watched map[string]os.FileInfo
	secrets []string
}

var (
	mutex    sync.Mutex
	searches = map[string]*search{}
)

// Of returns the secrets of this process and of a project. Without a project, it takes that of the working folder.
func Of(project string) []string {
	mutex.Lock()
	defer mutex.Unlock()
	last := searches[project]
	if last == nil || last.stale() {
		last = newSearch(project)
		searches[project] = last
	}
	return last.secrets
}

// OfProcess returns the secrets of this process alone, and reads no file.
func OfProcess() []string { return environment().Secrets() }

func environment() *mask.Settings {
	var settings mask.Settings
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		settings.AddVariable(name, value)
	}
	return &settings
}

func (s *search) stale() bool {
	for name, was := range s.watched {
		now, err := os.Stat(name)
		if err != nil || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return true
		}
	}
	return time.Since(s.at) > relistAfter
}

func newSearch(project string) *search {
	s := &search{at: time.Now(), watched: map[string]os.FileInfo{}}
	settings := environment()
	for _, name := range secretFiles(project) {
		info, err := os.Stat(name)
		if err != nil {
			continue
		}
		s.watched[name] = info
		if info.Mode().IsRegular() {
			settings.AddFile(readStart(name))
		}
	}
	s.secrets = settings.Secrets()
	return s
}

// secretFiles lists a project's root, and the secret files in it.
func secretFiles(project string) []string {
	depth := maxDepth
	if project == "" {
		project, _ = os.Getwd() // Without one, no folder is read.
		if repository := git.Find(project); repository != nil {
			project = repository.Root
		} else {
			depth = 1
		}
	}
	// The folders in a home folder are other projects, and on macOS a look into some of them prompts.
	if home, _ := os.UserHomeDir(); filepath.Clean(project) == home || filepath.Dir(project) == project {
		depth = 0
	}
	files, level, listed := []string{project}, []string{project}, 0
	for ; depth >= 0; depth-- {
		var next []string
		for _, folder := range level[:min(len(level), maxFolders-listed)] {
			listed++
			entries, _ := os.ReadDir(folder) // What the caller cannot read, its agent cannot quote.
			for _, entry := range entries {
				switch name := folder + "/" + entry.Name(); {
				case !entry.IsDir() && secretfile.Is(name[len(project):]):
					files = append(files, name)
				case entry.IsDir() && mayHoldSecrets(entry.Name()):
					next = append(next, name)
				}
			}
		}
		level = next
	}
	return files
}

func mayHoldSecrets(folder string) bool {
	return folder != ".git" && folder != ".venv" && !slices.Contains(skipped, folder)
}

// readStart returns nothing for a file that cannot be read.
func readStart(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes))
	return string(text)
}
