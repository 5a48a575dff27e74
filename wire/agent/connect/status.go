package connect

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"proceed-mcp/wire/settings"
)

// Status is what one client's files hold.
type Status struct {
	// Name is the client on the command line, and Title is for people.
	Name, Title string
	// Found means that the client is on this machine, and Hookable that it has hooks.
	Found, Hookable bool
	// Connected means that some entry runs this program, and Hooked that a hook does.
	Connected, Hooked, Guard, Follow bool
	// Missing lists the paths in connect's entries that no longer exist, and MissingByHand those in the person's own.
	Missing, MissingByHand []string
	// Programs and StateDirs are the binaries and the state folders that connect's entries name.
	Programs, StateDirs []string
	// Owner is the one that they name, if any.
	Owner string
	// OwnersOf lists every owner that they name, by state folder.
	OwnersOf  map[string][]string
	Obstacles []Obstacle
	// Gated, Ungated and Ungatable name its other servers.
	Gated, Ungated, Ungatable []string
	// Err names a file that cannot be read, and Mentioned means that the file seems to have an entry of ours.
	Err       error
	Mentioned bool

	// program is the one that starts the five tools, and servers are the names of all others.
	program string
	servers []string
	// hook is how connect's first hook starts this program. It is nil if all were made by hand.
	hook                      *launch
	staleHooks, outdatedHooks bool
}

// Sound reports whether the client is connected, and running connect again would repair nothing.
func (s Status) Sound() bool { return s.Connected && len(s.Missing) == 0 && !s.outdatedHooks }

// Command is the line that connects the client again with these flags, to the same state folder and owner.
func (s Status) Command(flags ...string) string {
	words := append([]string{"proceed-mcp", "connect", s.Name}, flags...)
	if at := slices.IndexFunc(s.StateDirs, Exists); at >= 0 {
		words = append(words, stateFlag(s.StateDirs[at])...)
	}
	if s.Owner != "" {
		words = append(words, "--owner", s.Owner)
	}
	return CommandLine(words, false)
}

// Survey reads the files of every client.
func (s Setup) Survey(clients []Client) (statuses []Status) {
	for _, c := range clients {
		status := s.status(c)
		if status.Hooked {
			status.Obstacles = s.obstacles(c, true)
			status.checkRelease(c)
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// checkRelease finds out whether connect would now write other hooks, with the same paths and options.
// Those of an earlier release may lack events, or let a call run when the program is missing.
func (s *Status) checkRelease(c Client) {
	if s.hook == nil {
		return
	}
	again := Setup{
		Program: s.hook.program, StateDir: s.hook.stateDir, Owner: s.hook.owner, Guard: s.Guard, Follow: s.Follow,
	}
	change, _ := again.hookFile(c).Merge() // A file that cannot be read is reported as such.
	if !change.Needed {
		return
	}
	command := s.Command("--hook", "--write")
	if !s.Guard {
		command = s.Command("--hook", "--no-guard", "--write")
	}
	s.outdatedHooks = true
	s.Obstacles = append(s.Obstacles, Obstacle{Caution, "its hooks are not those of this release; run " + command})
}

func (s Setup) status(c Client) Status {
	status := Status{Name: c.Name, Title: c.Title, Hookable: c.HookFile != "", OwnersOf: map[string][]string{}}
	_, notOnPath := exec.LookPath(c.Program)
	status.Found = notOnPath == nil || Exists(c.Folder) || slices.ContainsFunc(c.ServerFiles, Exists)
	var servers []Server
	for _, path := range c.ServerFiles {
		servers = append(servers, c.servers(status.read(path, c.Format))...)
	}
	for _, server := range servers {
		if started := toolsLaunch(server); started != nil {
			status.program = cmp.Or(status.program, started.program)
		}
	}
	s.formerProgram = status.program
	for _, server := range servers {
		s.addServer(&status, c, server)
	}
	s.addHooks(&status, c)
	return status
}

// InstalledHooks reads only the hooks, since the file of the servers can be large.
func (s Setup) InstalledHooks(c Client) (hooked, guard bool) {
	status := Status{OwnersOf: map[string][]string{}}
	s.addHooks(&status, c)
	return status.Hooked, status.Guard
}

func (s Setup) addHooks(status *Status, c Client) {
	add := func(started *launch, command []string, guard, follow bool) {
		status.Hooked, status.Guard, status.Follow = true, status.Guard || guard, status.Follow || follow
		status.hook = cmp.Or(status.hook, started)
		status.staleHooks = status.staleHooks || started != nil && s.isStale(started)
		status.add(started, command)
	}
	switch {
	case c.Plugin != "":
		saved, _ := os.ReadFile(c.HookFile)
		if started, options := readPlugin(saved); started != nil {
			add(started, nil, options.Guard, options.Follow)
		}
	case c.HookFile != "":
		for _, placed := range s.placedHandlers(status.read(c.HookFile, settings.JSON), c) {
			add(placed.launch, wordsOf(placed.handler), placed.has("--guard"), placed.has("--follow"))
		}
	}
}

func (s Setup) addServer(status *Status, c Client, server Server) {
	words := wordsOf(server.Entry)
	if server.isTools() || s.runs(words, "mcp") && !s.runs(words, "gate") {
		if started := toolsLaunch(server); started != nil || s.runs(words, "mcp") {
			status.add(started, words)
		}
		return
	}
	addOnce(&status.servers, server.name)
	switch started := s.gateLaunch(server); {
	case started != nil || s.runs(words, "gate"):
		status.add(started, words)
		addOnce(&status.Gated, server.name)
	case c.Dialect.whyUngatable(server) == "":
		addOnce(&status.Ungated, server.name)
	default:
		addOnce(&status.Ungatable, server.name)
	}
}

// add records an entry that runs this program.
func (s *Status) add(started *launch, command []string) {
	s.Connected = true
	if started == nil {
		if len(command) == 1 {
			command = shellWords(command[0])
		}
		if len(command) > 0 && filepath.IsAbs(command[0]) && !Exists(command[0]) {
			addOnce(&s.MissingByHand, command[0])
		}
		return
	}
	s.Owner = cmp.Or(s.Owner, started.owner)
	dir := filepath.FromSlash(started.stateDir)
	addOnce(&s.Programs, filepath.FromSlash(started.program))
	addOnce(&s.StateDirs, dir)
	if started.owner != "" && !slices.Contains(s.OwnersOf[dir], started.owner) {
		s.OwnersOf[dir] = append(s.OwnersOf[dir], started.owner)
	}
	for _, path := range []string{started.program, started.stateDir} {
		if !Exists(path) {
			addOnce(&s.Missing, filepath.FromSlash(path))
		}
	}
}

// read gives an empty table for a file that is missing or broken.
func (s *Status) read(path string, format settings.Format) settings.Table {
	root, err := settings.Read(path, format)
	if err != nil && s.Err == nil {
		saved, _ := os.ReadFile(path)
		s.Err, s.Mentioned = fmt.Errorf("%s: %w", path, err), mentionsUs(saved)
	}
	return root
}
