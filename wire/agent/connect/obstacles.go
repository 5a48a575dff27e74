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

// ObstacleSearch collects the obstacles of one client.
type ObstacleSearch struct {
	Client
	setup Setup
	// Installed is false while connect is still about to write the hooks.
	Installed bool
	found     []Obstacle
}

func (s Setup) obstacles(c Client, installed bool) []Obstacle {
	search := &ObstacleSearch{Client: c, setup: s, Installed: installed}
	c.Obstacles(search)
	return search.found
}

// SettingsFile is one of the files that a client takes its settings from.
type SettingsFile struct {
	Root settings.Table
	Path string
}

// SettingsFiles takes a missing or broken file for an empty one. The client itself reports a broken one.
func SettingsFiles(format settings.Format, paths ...string) (files []SettingsFile) {
	for _, path := range paths {
		root, _ := settings.Read(path, format)
		files = append(files, SettingsFile{root, path})
	}
	return files
}

// Report records an obstacle in the usual words.
func (s *ObstacleSearch) Report(effect Effect, cause string) {
	text := cause + " keeps " + s.Title + " from running the hooks, so nothing comes to you; change it"
	if effect == NoPrompts {
		text = cause + " keeps " + s.Title +
			" from prompting, so those prompts do not come to you; change it if you want them"
	}
	s.Add(effect, text)
}

// Add records an obstacle in the caller's own words.
func (s *ObstacleSearch) Add(effect Effect, text string) {
	s.found = append(s.found, Obstacle{effect, text})
}

// Setting reports a dotted key that has one of the values, or a list that holds one.
func (s *ObstacleSearch) Setting(effect Effect, file SettingsFile, key string, values ...any) {
	path := strings.Split(key, ".")
	value := settings.TableAt(file.Root, path[:len(path)-1]...).Value(path[len(path)-1])
	list, isList := value.([]any)
	for _, bad := range values {
		switch {
		case isList && slices.Contains(list, bad):
			s.Report(effect, fmt.Sprintf("%#v under %s in %s", bad, key, file.Path))
		case value == bad:
			s.Report(effect, fmt.Sprintf("%s = %#v in %s", key, bad, file.Path))
		}
	}
}

// Variable reports a switch that is on in this environment.
func (s *ObstacleSearch) Variable(effect Effect, name string) {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(name))) {
		s.Report(effect, "the variable "+name)
	}
}

// HookPosition is where one of our hooks stands in the client's file.
type HookPosition struct {
	Event string
	// Group is the index in the event's list, and Handler the index in that group.
	Group, Handler int
}

// Positions lists our hooks as they are saved now.
func (s *ObstacleSearch) Positions() (positions []HookPosition) {
	root, _ := settings.Read(s.HookFile, settings.JSON) // The client itself reports a broken file.
	for _, placed := range s.setup.placedHandlers(root, s.Client) {
		positions = append(positions, HookPosition{placed.event, placed.groupAt, placed.handlerAt})
	}
	return positions
}
