package connect

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"proceed-mcp/wire/settings"
)

// Effect is what a setting does to the hooks.
type Effect int

// The effects, from the least to the worst.
const (
	// Caution leaves the hooks working, with an exception.
	Caution Effect = iota
	// NoPrompts stops the prompts that a hook would pass on. The guard still runs.
	NoPrompts
	// NoHooks keeps hooks from running.
	NoHooks
)

// Obstacle is a setting that defeats a client's hooks. Its text names the setting, its place and the fix.
type Obstacle struct {
	Effect Effect
	Text   string
}

// obstacleSearch collects the obstacles of one client.
type obstacleSearch struct {
	client
	setup Setup
	// installed is false while connect is still about to write the hooks.
	installed bool
	found     []Obstacle
}

func (s Setup) obstacles(c client, installed bool) []Obstacle {
	search := &obstacleSearch{client: c, setup: s, installed: installed}
	c.obstacles(search)
	return search.found
}

// settingsFile is one of the files that a client takes its settings from.
type settingsFile struct {
	root settings.Table
	path string
}

// settingsFiles takes a missing or broken file for an empty one. The client itself reports a broken one.
func settingsFiles(format settings.Format, paths ...string) (files []settingsFile) {
	for _, path := range paths {
		root, _ := settings.Read(path, format)
		files = append(files, settingsFile{root, path})
	}
	return files
}

func (s *obstacleSearch) report(effect Effect, cause string) {
	text := cause + " keeps " + s.title + " from running the hooks, so nothing comes to you; change it"
	if effect == NoPrompts {
		text = cause + " keeps " + s.title + " from prompting, so those prompts do not come to you; change it if you want them"
	}
	s.add(Obstacle{effect, text})
}

func (s *obstacleSearch) add(obstacle Obstacle) { s.found = append(s.found, obstacle) }

// setting reports a dotted key that has one of the values, or a list that holds one.
func (s *obstacleSearch) setting(effect Effect, file settingsFile, key string, values ...any) {
	path := strings.Split(key, ".")
	value := settings.TableAt(file.root, path[:len(path)-1]...).Value(path[len(path)-1])
	list, isList := value.([]any)
	for _, bad := range values {
		switch {
		case isList && slices.Contains(list, bad):
			s.report(effect, fmt.Sprintf("%#v under %s in %s", bad, key, file.path))
		case value == bad:
			s.report(effect, fmt.Sprintf("%s = %#v in %s", key, bad, file.path))
		}
	}
}

// variable reports a switch that is on in this environment.
func (s *obstacleSearch) variable(effect Effect, name string) {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(name))) {
		s.report(effect, "the variable "+name)
	}
}
