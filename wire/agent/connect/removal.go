package connect

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"proceed-mcp/wire/mcp/names"
	"proceed-mcp/wire/settings"
)

// Removal takes out all that connect put in a client's files, and keeps what the person has changed since.
//
// Each entry holds enough to undo it. The backup from before connect adds the values that were replaced,
// and the layout. If the result holds the same values and comments as that backup, the backup's own bytes come back.
func (s Setup) Removal(c Client) Plan {
	s.formerProgram = s.status(c).program
	plan := Plan{Notes: []string{c.Restart}}
	// These go first, since they are harmless only while the hooks are there.
	for _, extra := range c.Leftovers {
		plan.Files = append(plan.Files, File{Path: extra.Path, Optional: true, undo: extra.undo})
	}
	edit := func(path string, format settings.Format) {
		plan.Files = append(plan.Files, File{Path: path, Optional: true, undo: remover{s, c, path, format}.undo})
	}
	for _, path := range slices.Concat(c.ServerFiles, c.UnreadFiles) {
		edit(path, c.Format)
	}
	switch {
	case c.Plugin != "":
		plan.Files = append(plan.Files, removePlugin(c))
	case c.HookFile != "" && !slices.Contains(c.ServerFiles, c.HookFile):
		edit(c.HookFile, settings.JSON)
	}
	return plan
}

// remover works on one file of a client.
type remover struct {
	Setup
	client Client
	path   string
	format settings.Format
}

// ourEntries is which of connect's entries a file holds.
type ourEntries struct{ tools, gates, hooks bool }

func (r remover) ourEntries(root settings.Table) (found ourEntries) {
	for _, server := range r.servers(root) {
		found.tools = found.tools || toolsLaunch(server) != nil
		found.gates = found.gates || r.gateLaunch(server) != nil
	}
	found.hooks = slices.ContainsFunc(r.handlers(root), func(placed placedHandler) bool { return placed.launch != nil })
	return found
}

func (r remover) servers(root settings.Table) []Server {
	if r.path == r.client.HookFile && !slices.Contains(r.client.ServerFiles, r.path) {
		return nil
	}
	return r.client.servers(root)
}

func (r remover) handlers(root settings.Table) []placedHandler {
	if r.path != r.client.HookFile {
		return nil
	}
	return r.placedHandlers(root, r.client)
}

// backup is a backup file, parsed.
type backup struct {
	path  string
	saved []byte
	settings.Document
}

// findOriginal returns the backup from before connect, which may be nil, and the paths of those made since.
func (r remover) findOriginal(now ourEntries) (original *backup, since []string) {
	var handGated *backup
	r.anyProgram = true
	for _, path := range backupsOf(r.path) {
		old, err := r.readBackup(path)
		if err != nil {
			continue
		}
		found := r.ourEntries(old.Root())
		if found == (ourEntries{}) {
			return old, since
		}
		// Every connect adds the five tools, so gates that were there before them are the person's.
		if now.tools && found == (ourEntries{gates: true}) {
			handGated = old
		}
		since = append(since, path)
	}
	return handGated, since
}

// ungatedEntries holds what gated servers were just before their gates, by title.
type ungatedEntries map[string]settings.Table

// findUngated looks in the backups since connect, as the person may have added or changed a server before gating it.
func (r remover) findUngated(root settings.Table, since []string) ungatedEntries {
	found := ungatedEntries{}
	gated := slices.DeleteFunc(r.servers(root), func(s Server) bool { return r.gateLaunch(s) == nil })
	r.anyProgram = true
	for i := 0; i < len(since) && len(found) < len(gated); i++ {
		old, err := r.readBackup(since[i])
		if err != nil {
			continue
		}
		for _, server := range gated {
			server.Entry = settings.TableAt(old.Root(), server.List...).Table(server.name)
			if found[server.title()] == nil && r.gateLaunch(server) == nil {
				found[server.title()] = server.Entry
			}
		}
	}
	return found
}

func (r remover) readBackup(path string) (_ *backup, err error) {
	old := &backup{path: path}
	if old.saved, err = os.ReadFile(path); err == nil {
		old.Document, err = settings.Parse(old.saved, r.format)
	}
	return old, err
}

func (r remover) undo(change *Change) error {
	current, err := settings.Parse(change.before, r.format)
	if err != nil {
		return err
	}
	found := r.ourEntries(current.Root())
	if found == (ourEntries{}) {
		r.noteHandMade(current.Root(), &change.Notes)
		return nil
	}
	original, since := r.findOriginal(found)
	originalRoot := settings.Table(settings.JSONNode{})
	if original != nil {
		originalRoot = original.Root()
	}
	ungated := r.findUngated(current.Root(), since)
	lost, err := r.strip(current.Root(), originalRoot, ungated, &change.Notes)
	if err != nil {
		return err
	}
	r.noteHandMade(current.Root(), &change.Notes)
	switch {
	case original != nil && settings.Same(current, original):
		change.after = original.saved
	case original == nil && len(current.Root().Keys())+len(current.Comments()) == 0 && change.target == change.Path:
		change.Deletes = true
	default:
		if change.after, err = settings.Pack(current, r.format); err != nil {
			return err
		}
		change.after = settings.KeepMark(change.before, change.after)
	}
	change.Needed = change.Deletes || !bytes.Equal(change.after, change.before)
	// The backups have done their job, and may hold secrets that the person has deleted since.
	change.skipBackup, change.usedBackups = !lost, since
	if original != nil {
		change.usedBackups = append(change.usedBackups, original.path)
	}
	return nil
}

// strip takes connect's entries out, and reports whether keys of the person's own went with them.
func (r remover) strip(root, original settings.Table, ungated ungatedEntries, notes *Notes) (lost bool, err error) {
	var emptied []ServerList
	for _, server := range r.servers(root) {
		var lostHere bool
		var failed error
		was := server
		was.Entry = settings.TableAt(original, server.List...).Table(server.name)
		switch started := r.gateLaunch(server); {
		case toolsLaunch(server) != nil:
			notes.Add("The " + names.Server + " server goes.")
			lostHere, failed = removeTools(server, was.Entry)
			emptied = append(emptied, server.List)
		// A gate that was there before connect is the person's.
		case started != nil && r.gateLaunch(was) == nil:
			notes.Add(server.title() + " leaves the gate.")
			lostHere, failed = r.client.Dialect.ungate(server.Entry, cmp.Or(ungated[server.title()], was.Entry),
				started)
		}
		if lostHere {
			notes.Add("Keys that you added to " + server.title() + " go too. The backup has them.")
		}
		lost, err = lost || lostHere, cmp.Or(err, failed)
	}
	for _, list := range emptied {
		err = cmp.Or(err, settings.PruneAt(root, original, list...))
	}
	if r.path == r.client.HookFile {
		err = cmp.Or(err, r.stripHooks(root, original, notes))
	}
	return lost, err
}

// removeTools puts back the server that had the name before, if there was one.
func removeTools(ours Server, original settings.Table) (lost bool, err error) {
	if wordsOf(original) == nil {
		lost = slices.ContainsFunc(ours.Entry.Keys(), func(key string) bool {
			return !slices.Contains(toolsKeys(), key)
		})
		settings.TableAt(ours.Root, ours.List...).Remove(ours.name)
		return lost, nil
	}
	return false, settings.Restore(ours.Entry, original, toolsKeys()...)
}

func (r remover) stripHooks(root, original settings.Table, notes *Notes) error {
	c := r.client
	dropped, err := r.dropHandlers(root, original, c, func(old placedHandler) bool { return old.launch != nil })
	if !dropped {
		return err
	}
	notes.Add("The hooks go.")
	err = cmp.Or(err, r.unsetHookEnv(root, original, c, nil), settings.Prune(root, original, "hooks"))
	if c.FlatHooks && len(root.Table("hooks").Keys()) == len(original.Table("hooks").Keys()) &&
		!original.Has("version") {
		root.Remove("version")
	}
	return err
}

func (r remover) noteHandMade(root settings.Table, notes *Notes) {
	const stays = " runs proceed-mcp, but was made or changed by hand, so it stays."
	for _, server := range r.servers(root) {
		if words := wordsOf(server.Entry); r.runs(words, "gate") || r.runs(words, "mcp") {
			notes.Add(server.title() + stays)
		}
	}
	for _, placed := range r.handlers(root) {
		notes.Add("Its " + Quote(placed.event) + " hook" + stays)
	}
}

// Leftover is a file that connect told the person to save, and that is unsafe without the hooks.
type Leftover struct {
	Path, Text string
	Format     settings.Format
	// Name says what it is, and harm what it would do without the hooks.
	Name, Harm string
}

// undo deletes the file only if it says what connect printed.
func (l Leftover) undo(change *Change) error {
	printed, _ := settings.Parse([]byte(l.Text), l.Format)
	saved, err := settings.Parse(change.before, l.Format)
	if err != nil || !settings.Same(saved, printed) {
		change.Notes.Add("Warning: it is not the " + l.Name +
			" that connect printed, so it stays. Without the hook, it may " + l.Harm + ".")
		return nil
	}
	change.Needed, change.Deletes, change.skipBackup = true, true, true
	change.Notes.Add("The " + l.Name + " goes, since without the hook it would " + l.Harm + ".")
	return nil
}
