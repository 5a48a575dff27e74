package connect

import (
	"os"
	"path/filepath"
	"runtime"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/settings"
)

// client is all that is particular to one program that uses MCP servers. Each has a file of its own.
type client struct {
	name, title string
	// folder exists once the client has run, and program is its command.
	folder, program string
	// restart tells the person how to make it read its files again.
	restart string
	// withoutHook is a note for a person who connects only the five tools.
	withoutHook string

	// serverFiles list its MCP servers. The five tools go in the first.
	serverFiles []string
	// unreadFiles are ones that this install ignores, but that connect may have written before.
	unreadFiles []string
	format      settings.Format
	// serversKey holds the servers, and otherLists finds further tables of them.
	serversKey string
	otherLists func(root settings.Table) []serverList
	// addTools sets the entry of the five tools.
	addTools func(s Setup) edit
	dialect  dialect
	// projectFile lists servers inside a project. It is shared with other people, so connect only reads it.
	projectFile string

	// hookFile is empty if the client has no hooks.
	hookFile string
	layout   hookLayout
	// obstacles looks for the settings that defeat its hooks.
	obstacles func(search *obstacleSearch)
	// leftovers are further files that --remove looks at.
	leftovers []File
}

// dialect is how a client writes a server.
type dialect struct {
	// commandList means that command is a list, which holds the arguments too.
	commandList bool
	// splitsCommand means that command may be a whole command line.
	splitsCommand bool
	env, headers  string
	// localType and remoteType are the values of type, in entries that have one.
	localType, remoteType string
	// exactType means that a server of remoteType never falls back to SSE.
	exactType bool
	// ungatableKeys make the client do something for a server that the gate cannot do.
	ungatableKeys []string
	// namesVariables means that headers name their variables in keys of their own, as in Codex.
	namesVariables bool
	// timeout is how long the client waits for a call to a server, or 0 if it has no limit.
	timeout func(server server) time.Duration
}

// commonDialect is the shape that most clients took over from Claude Desktop.
func commonDialect(timeout func(server) time.Duration, ungatableKeys ...string) dialect {
	return dialect{env: "env", headers: "headers", localType: "stdio", remoteType: "http", timeout: timeout, ungatableKeys: ungatableKeys}
}

func fixedTimeout(limit time.Duration) func(server) time.Duration {
	return func(server) time.Duration { return limit }
}

// timeoutKey reads a server's own timeout.
func timeoutKey(key string, unit, otherwise time.Duration) func(server) time.Duration {
	return func(s server) time.Duration {
		if count := settings.Number(s.entry, key); count > 0 {
			return time.Duration(min(count*float64(unit), float64(callTimeout)))
		}
		return otherwise
	}
}

// places are the folders from which clients find their files.
type places struct {
	home string
	// apps holds the settings of desktop applications.
	apps string
	// project is the current folder, or empty if that is the home folder.
	project string
}

// inProject is empty if there is no project.
func (p places) inProject(path ...string) string {
	if p.project == "" {
		return ""
	}
	return filepath.Join(p.project, filepath.Join(path...))
}

// bySystem picks the folder in which an administrator puts a client's settings.
func bySystem(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return macOS
	case "windows":
		return windows
	default:
		return linux
	}
}

// clients follows the same environment variables as each client to find its user-level files.
// With an error, it lacks the clients whose folders are unknown.
func clients() ([]client, error) {
	var p places
	var err error
	if p.home, err = os.UserHomeDir(); err != nil {
		return nil, err
	}
	if folder, _ := os.Getwd(); folder != p.home {
		p.project = folder
	}
	all := []client{claude(p), codex(p), gemini(p), copilot(p), opencode(p), cursor(p)}
	if p.apps, err = os.UserConfigDir(); err != nil {
		return all, err
	}
	return append(all, claudeDesktop(p), vscode(p)), nil
}

func clientNamed(name string) (client, error) {
	all, err := clients()
	for _, c := range all {
		if c.name == name {
			return c, nil
		}
	}
	if err != nil {
		return client{}, fault.New(fault.InvalidArgument, "cannot tell where %s keeps its settings: %v; set it and run this again", name, err)
	}
	return client{}, fault.New(fault.InvalidArgument, "%q is not a known client; see proceed-mcp connect --help", name)
}
