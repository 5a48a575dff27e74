// Package connect puts the five tools, the hooks and the gate into each client's own files, and takes them out again.
//
// Setup.Plan and Setup.Removal list the files to change. File.Merge works out one change, and Save makes them all.
// Setup.Survey reads what the files hold. It names no client: each describes itself as a Client.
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
	// NoFollow takes Follow away from a client that has it. Otherwise it stays.
	NoFollow bool
	// Gate puts the servers in GateNames behind the gate, or all of them if it is empty.
	Gate, PassReadOnly bool
	GateNames          []string
	// V1 forces the older shape of a client that has two.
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
func (s Setup) Plan(c Client) (Plan, error) {
	status := s.status(c)
	if err := s.check(c, status); err != nil {
		return Plan{}, err
	}
	s.formerProgram = status.program
	if !s.Hook && (status.staleHooks || len(c.ServerFiles) == 0) {
		s.Hook, s.Guard = true, status.Guard || !status.Hooked
	}
	s.Follow = s.Follow || status.Follow && !s.NoFollow
	return Plan{Files: s.files(c), Notes: s.notes(c, status)}, nil
}

func (s Setup) check(c Client, status Status) error {
	switch {
	case s.Hook && c.HookFile == "":
		return fault.New(fault.InvalidArgument, "%s has no permission hook; leave out --hook, and use --gate to "+
			"enforce approval on its other MCP servers", c.Name)
	case s.Gate && len(c.ServerFiles) == 0:
		return fault.New(fault.InvalidArgument, "%s has no MCP servers; leave out --gate", c.Name)
	case s.V1 && !c.HasV1:
		return fault.New(fault.InvalidArgument, "%s has only one shape for its servers; leave out --v1", c.Name)
	}
	for _, name := range s.GateNames {
		// A file that cannot be read is reported when it is merged.
		if !slices.Contains(status.servers, name) && status.Err == nil {
			return fault.New(fault.InvalidArgument, "%s has no server %q to gate; it has %s", c.Title, name,
				cmp.Or(quoteAll(status.servers), "none"))
		}
	}
	return nil
}

func (s Setup) files(c Client) (files []File) {
	for i, path := range c.ServerFiles {
		edits := []Edit{s.gateServers(c)}
		if i == 0 {
			edits = append(edits, c.AddTools(s))
		} else {
			edits = append(edits, s.repairTools(c))
		}
		if s.Hook && path == c.HookFile {
			edits = append(edits, s.setHooks(c))
		}
		files = append(files, editedFile(path, c.Format, edits...))
		files[i].Optional = i > 0
	}
	if s.Hook && !slices.Contains(c.ServerFiles, c.HookFile) {
		files = append(files, s.hookFile(c))
	}
	return files
}

func (s Setup) hookFile(c Client) File {
	if c.Plugin != "" {
		return s.setPlugin(c)
	}
	return editedFile(c.HookFile, settings.JSON, s.setHooks(c))
}

func (s Setup) notes(c Client, status Status) []string {
	notes := []string{c.Restart}
	switch {
	case s.Hook:
		notes = append(notes, s.hookNotes(c)...)
	case c.HookFile != "" && !status.Hooked:
		notes = append(notes, c.WithoutHook,
			"This gives the agent tools to ask with. To get its permission prompts too, add --hook.")
	}
	if s.Gate && len(status.servers) == 0 {
		notes = append(notes, c.Title+" has no other MCP servers to gate.")
	}
	if names := s.projectServers(c); s.Gate && len(names) > 0 {
		notes = append(notes, "Not gated, because "+c.ProjectFile+
			" is shared with the project and cannot hold your paths: "+quoteAll(names)+".")
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// hookNotes warns of each obstacle, and leaves out the notes that the worst one makes untrue.
func (s Setup) hookNotes(c Client) (notes []string) {
	hooks, worst := s.hooks(c), Caution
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
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// projectServers names the ungated servers in the current folder's own file.
func (s Setup) projectServers(c Client) (names []string) {
	root, _ := settings.Read(c.ProjectFile, c.Format)
	for _, server := range c.servers(root) {
		if !s.runs(wordsOf(server.Entry)) {
			names = append(names, server.name)
		}
	}
	return names
}

// Quote keeps a name from acting on the terminal.
func Quote(name string) string { return strconv.Quote(name) }
