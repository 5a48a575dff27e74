// Package connect puts the five tools, the hooks and the gate into each client's own files, and takes them out again.
//
// Setup.Plan and Setup.Removal list the files to change. File.Merge works out one change, and Save makes them all.
// Setup.Survey reads what the files hold.
package connect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/settings"
)

// Setup is what a client is to be connected to. Its paths are absolute, since clients start
// programs with an environment and a folder of their own.
type Setup struct {
	Program, StateDir string
	// Owner may be empty.
	Owner string
	// Guard and Follow add to Hook.
	Hook, Guard, Follow bool
	// Gate puts the servers in GateNames behind the gate, or all of them if it is empty.
	Gate, PassReadOnly bool
	GateNames          []string
	// V1 forces OpenCode's older shape.
	V1 bool

	// formerProgram is the program that the client's files name now.
	formerProgram string
	// anyProgram accepts a program of any name as ours. A backup may be from before it was renamed.
	anyProgram bool
}

// Plan is the files to change, and what is then left for the person to do.
type Plan struct {
	Files []File
	Notes []string
}

// Plan connects a client. It also repairs entries whose paths no longer exist.
func (s Setup) Plan(name string) (Plan, error) {
	c, err := clientNamed(name)
	if err != nil {
		return Plan{}, err
	}
	status := s.status(c)
	if err := s.check(c, status); err != nil {
		return Plan{}, err
	}
	s.formerProgram = status.program
	if !s.Hook && status.staleHooks {
		s.Hook, s.Guard, s.Follow = true, status.Guard, status.Follow
	}
	return Plan{Files: s.files(c), Notes: s.notes(c, status)}, nil
}

func (s Setup) check(c client, status Status) error {
	switch {
	case s.Hook && c.hookFile == "":
		return fault.New(fault.InvalidArgument, "%s has no permission hook; leave out --hook, and use --gate to enforce approval on its other MCP servers", c.name)
	case s.V1 && c.name != "opencode":
		return fault.New(fault.InvalidArgument, "--v1 is for opencode only; leave it out")
	}
	for _, name := range s.GateNames {
		// A file that cannot be read is reported when it is merged.
		if !slices.Contains(status.servers, name) && status.Err == nil {
			return fault.New(fault.InvalidArgument, "%s has no server %q to gate; it has %s", c.title, name, cmp.Or(quoteAll(status.servers), "none"))
		}
	}
	return nil
}

func (s Setup) files(c client) (files []File) {
	for i, path := range c.serverFiles {
		edits := []edit{s.gateServers(c)}
		if i == 0 {
			edits = append(edits, c.addTools(s))
		} else {
			edits = append(edits, s.repairTools(c))
		}
		if s.Hook && path == c.hookFile {
			edits = append(edits, s.setHooks(c.layout))
		}
		files = append(files, editedFile(path, c.format, edits...))
		files[i].Optional = i > 0
	}
	switch {
	case !s.Hook || slices.Contains(c.serverFiles, c.hookFile):
		return files
	case c.layout.plugin:
		return append(files, s.setPlugin(c))
	default:
		return append(files, editedFile(c.hookFile, settings.JSON, s.setHooks(c.layout)))
	}
}

func (s Setup) notes(c client, status Status) []string {
	notes := []string{c.restart}
	switch {
	case s.Hook:
		notes = append(notes, s.hookNotes(c)...)
	case c.hookFile != "" && !status.Hooked:
		notes = append(notes, c.withoutHook, "This gives the agent tools to ask with. To get its permission prompts too, add --hook.")
	}
	if s.Gate && len(status.servers) == 0 {
		notes = append(notes, c.title+" has no other MCP servers to gate.")
	}
	if names := s.projectServers(c); s.Gate && len(names) > 0 {
		notes = append(notes, "Not gated, because "+c.projectFile+" is shared with the project and cannot hold your paths: "+quoteAll(names)+".")
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// hookNotes warns of each obstacle, and leaves out the notes that the worst one makes untrue.
func (s Setup) hookNotes(c client) (notes []string) {
	hooks, worst := s.hooks(c.layout.host), Caution
	for _, obstacle := range s.obstacles(c, false) {
		notes, worst = append(notes, "Warning: "+obstacle.Text+"."), max(worst, obstacle.Effect)
	}
	switch worst {
	case Caution:
		return slices.Concat([]string{hooks.Promise}, notes, hooks.Notes)
	case NoPrompts:
		return append(notes, hooks.Notes...)
	default:
		return notes
	}
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}

// projectServers names the ungated servers in the current folder's own file.
func (s Setup) projectServers(c client) (names []string) {
	root, _ := settings.Read(c.projectFile, c.format)
	for _, server := range c.servers(root) {
		if !s.runs(wordsOf(server.entry)) {
			names = append(names, server.name)
		}
	}
	return names
}

// quote keeps a name from acting on the terminal.
func quote(name string) string { return strconv.Quote(name) }
