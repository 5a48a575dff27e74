package connect

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/settings"
)

// App is a program that uses MCP servers.
type App interface {
	// Client describes its settings, given the folders of this machine.
	Client(Places) Client
}

// Client is all that is particular to the settings of one App.
type Client struct {
	Name, Title string
	// Folder exists once the client has run, and Program is its command.
	Folder, Program string
	// Desktop means that its files are below Places.Apps.
	Desktop bool
	// Restart tells the person how to make it read its files again.
	Restart string
	// WithoutHook is a note for a person who connects only the five tools.
	WithoutHook string

	// ServerFiles list its MCP servers. The five tools go in the first. A client without any has only hooks.
	ServerFiles []string
	// UnreadFiles are ones that this install ignores, but that connect may have written before.
	UnreadFiles []string
	Format      settings.Format
	// ServersKey holds the servers, and OtherLists finds further tables of them.
	ServersKey string
	OtherLists func(root settings.Table) []ServerList
	// AddTools sets the entry of the five tools.
	AddTools func(s Setup) Edit
	Dialect  Dialect
	// HasV1 means that its servers have an older shape too, which Setup.V1 forces.
	HasV1 bool
	// ProjectFile lists servers inside a project. It is shared with other people, so connect only reads it.
	ProjectFile string

	// HookFile is empty if the client has no hooks.
	HookFile string
	// Hooks fills in what --hook adds.
	Hooks func(set *HookSet)
	// FlatHooks means that a handler holds its matcher, and that the file wants a version. Otherwise a group holds it.
	FlatHooks bool
	// AdaptHandler, if set, rewrites the usual handler, which runs these words, as the client wants it.
	AdaptHandler func(run *Handler, words []string)
	// Plugin is the source of a client that has no list of hooks, and HookFile is then all ours. See plugin.go.
	Plugin string
	// Obstacles looks for the settings that defeat its hooks.
	Obstacles func(search *ObstacleSearch)
	// Leftovers are further files that --remove looks at.
	Leftovers []Leftover
}

// Dialect is how a client writes a server.
type Dialect struct {
	// CommandList means that command is a list, which holds the arguments too.
	CommandList bool
	// SplitsCommand means that command may be a whole command line.
	SplitsCommand bool
	Env, Headers  string
	// LocalType and RemoteType are the values of type, in entries that have one.
	LocalType, RemoteType string
	// ExactType means that a server of RemoteType never falls back to SSE.
	ExactType bool
	// UngatableKeys make the client do something for a server that the gate cannot do.
	UngatableKeys []string
	// Variables is set for a client that has no references such as ${TOKEN}, and names variables in keys of their own.
	Variables *VariableKeys
	// Timeout is how long the client waits for a call to a server, or 0 if it has no limit.
	Timeout func(server Server) time.Duration
}

// VariableKeys are the keys of an entry that name environment variables.
type VariableKeys struct {
	// Bearer names the variable with a token, Headers maps headers to theirs,
	// and Inherited lists those that a command gets.
	Bearer, Headers, Inherited string
}

// CommonDialect is the shape that most clients took over from Claude Desktop.
func CommonDialect(timeout func(Server) time.Duration, ungatableKeys ...string) Dialect {
	return Dialect{Env: "env", Headers: "headers", LocalType: "stdio", RemoteType: "http", Timeout: timeout,
		UngatableKeys: ungatableKeys}
}

// FixedTimeout is for a client whose servers have no timeout of their own.
func FixedTimeout(limit time.Duration) func(Server) time.Duration {
	return func(Server) time.Duration { return limit }
}

// TimeoutKey reads a server's own timeout.
func TimeoutKey(key string, unit, otherwise time.Duration) func(Server) time.Duration {
	return func(s Server) time.Duration {
		if count := settings.Number(s.Entry, key); count > 0 {
			return time.Duration(min(count*float64(unit), float64(CallTimeout)))
		}
		return otherwise
	}
}

// Places are the folders from which clients find their files.
type Places struct {
	Home string
	// Apps holds the settings of desktop applications.
	Apps string
	// project is the current folder, or empty if that is the home folder.
	project string
}

// InProject is empty if there is no project.
func (p Places) InProject(path ...string) string {
	if p.project == "" {
		return ""
	}
	return filepath.Join(p.project, filepath.Join(path...))
}

// BySystem picks the folder in which an administrator puts a client's settings.
func BySystem(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return macOS
	case "windows":
		return windows
	default:
		return linux
	}
}

// Locate finds where an app keeps its user-level files on this machine.
func Locate(app App) (Client, error) {
	folder, _ := os.Getwd() // without one there is no project
	return LocateIn(app, folder)
}

// LocateIn is Locate for an agent that works in a project.
func LocateIn(app App, project string) (Client, error) {
	home, err := os.UserHomeDir()
	apps, appsErr := os.UserConfigDir()
	if project == home {
		project = ""
	}
	c := app.Client(Places{Home: home, Apps: apps, project: project})
	if err == nil && c.Desktop {
		err = appsErr
	}
	if err != nil {
		return c, fault.New(fault.InvalidArgument,
			"cannot tell where %s keeps its settings: %v; set it and run this again", c.Name, err)
	}
	return c, nil
}

// ExistingFirst moves the first file that exists to the front.
func ExistingFirst(files ...string) []string {
	at := max(0, slices.IndexFunc(files, Exists))
	return slices.Concat(files[at:], files[:at])
}
