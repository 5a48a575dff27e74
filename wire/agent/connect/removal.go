package connect

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

// Removal takes out all that connect put in a client's files, and keeps what the person has changed since.
//
// Each entry holds enough to undo it. The backup from before connect adds the values that were replaced,
// and the layout. If the result holds the same values and comments as that backup, the backup's own bytes come back.
func (s Setup) Removal(name string) (Plan, error) {
	c, err := clientNamed(name)
	if err != nil {
		return Plan{}, err
	}
	s.formerProgram = s.status(c).program
	plan := Plan{Notes: []string{c.restart}}
	for _, path := range slices.Concat(c.serverFiles, c.unreadFiles) {
		plan.Files = append(plan.Files, File{Path: path, Optional: true, undo: remover{s, c, path, c.format}.undo})
	}
	switch {
	case c.layout.plugin:
		plan.Files = append(plan.Files, removePlugin(c))
	case c.hookFile != "" && !slices.Contains(c.serverFiles, c.hookFile):
		plan.Files = append(plan.Files, File{Path: c.hookFile, Optional: true, undo: remover{s, c, c.hookFile, settings.JSON}.undo})
	}
	// These go first, since they may be harmless only while the hooks are there.
	plan.Files = slices.Concat(c.leftovers, plan.Files)
	return plan, nil
}

// remover works on one file of a client.
type remover struct {
	Setup
	client client
	path   string
	format settings.Format
}

// ourEntries is which of connect's entries a file holds.
type ourEntries struct{ tools, gates, hooks bool }

func (r remover) ourEntries(root settings.Table) (found ourEntries) {
	for _, server := range r.servers(root) {
		found.tools, found.gates = found.tools || toolsLaunch(server) != nil, found.gates || r.gateLaunch(server) != nil
	}
	found.hooks = slices.ContainsFunc(r.handlers(root), func(placed placedHandler) bool { return placed.launch != nil })
	return found
}

func (r remover) servers(root settings.Table) []server {
	if r.path == r.client.hookFile && !slices.Contains(r.client.serverFiles, r.path) {
		return nil
	}
	return r.client.servers(root)
}

func (r remover) handlers(root settings.Table) []placedHandler {
	if r.path != r.client.hookFile {
		return nil
	}
	return r.placedHandlers(root, r.client.layout)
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
	gated := slices.DeleteFunc(r.servers(root), func(s server) bool { return r.gateLaunch(s) == nil })
	r.anyProgram = true
	for i := 0; i < len(since) && len(found) < len(gated); i++ {
		old, err := r.readBackup(since[i])
		if err != nil {
			continue
		}
		for _, server := range gated {
			server.entry = settings.TableAt(old.Root(), server.list...).Table(server.name)
			if found[server.title()] == nil && r.gateLaunch(server) == nil {
				found[server.title()] = server.entry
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
	result := settings.Summarize(current)
	switch {
	case original != nil && result.Equal(settings.Summarize(original)):
		change.after, change.skipBackup, change.redundantBackups = original.saved, !lost, []string{original.path}
	case original == nil && len(current.Root().Keys())+len(current.Comments()) == 0 && change.target == change.Path:
		change.Deletes, change.skipBackup = true, !lost
	default:
		if change.after, err = settings.Pack(current, r.format); err != nil {
			return err
		}
		change.after = settings.KeepMark(change.before, change.after)
	}
	change.Needed = change.Deletes || !bytes.Equal(change.after, change.before)
	// A backup that holds nothing more than the file is deleted, since it may hold other servers' secrets.
	for _, path := range since {
		if r.isRedundant(path, originalRoot, ungated, result) {
			change.redundantBackups = append(change.redundantBackups, path)
		}
	}
	return nil
}

// isRedundant reports whether a backup, less connect's entries, says the same as the result.
func (r remover) isRedundant(path string, original settings.Table, ungated ungatedEntries, result settings.Summary) bool {
	old, err := r.readBackup(path)
	if err != nil {
		return false
	}
	r.anyProgram = true
	lost, err := r.strip(old.Root(), original, ungated, new(notes))
	return !lost && err == nil && result.Equal(settings.Summarize(old))
}

// strip takes connect's entries out, and reports whether keys of the person's own went with them.
func (r remover) strip(root, original settings.Table, ungated ungatedEntries, notes *notes) (lost bool, err error) {
	var emptied []serverList
	for _, server := range r.servers(root) {
		var lostHere bool
		var failed error
		was := server
		was.entry = settings.TableAt(original, server.list...).Table(server.name)
		switch started := r.gateLaunch(server); {
		case toolsLaunch(server) != nil:
			notes.add("The " + hook.ServerName + " server goes.")
			lostHere, failed = removeTools(server, was.entry)
			emptied = append(emptied, server.list)
		// A gate that was there before connect is the person's.
		case started != nil && r.gateLaunch(was) == nil:
			notes.add(server.title() + " leaves the gate.")
			lostHere, failed = r.client.dialect.ungate(server.entry, cmp.Or(ungated[server.title()], was.entry), started)
		}
		if lostHere {
			notes.add("Keys that you added to " + server.title() + " go too. The backup has them.")
		}
		lost, err = lost || lostHere, cmp.Or(err, failed)
	}
	for _, list := range emptied {
		err = cmp.Or(err, settings.PruneAt(root, original, list...))
	}
	if r.path == r.client.hookFile {
		err = cmp.Or(err, r.stripHooks(root, original, notes))
	}
	return lost, err
}

// removeTools puts back the server that had the name before, if there was one.
func removeTools(ours server, original settings.Table) (lost bool, err error) {
	if wordsOf(original) == nil {
		lost = slices.ContainsFunc(ours.entry.Keys(), func(key string) bool { return !slices.Contains(toolsKeys(), key) })
		settings.TableAt(ours.root, ours.list...).Remove(ours.name)
		return lost, nil
	}
	return false, settings.Restore(ours.entry, original, toolsKeys()...)
}

func (r remover) stripHooks(root, original settings.Table, notes *notes) error {
	layout := r.client.layout
	dropped, err := r.dropHandlers(root, original, layout, func(old placedHandler) bool { return old.launch != nil })
	if !dropped {
		return err
	}
	notes.add("The hooks go.")
	err = cmp.Or(err, r.unsetHookEnv(root, original, layout, nil), settings.Prune(root, original, "hooks"))
	if layout.flat && len(root.Table("hooks").Keys()) == len(original.Table("hooks").Keys()) && !original.Has("version") {
		root.Remove("version")
	}
	return err
}

func (r remover) noteHandMade(root settings.Table, notes *notes) {
	const stays = " runs proceed-mcp, but was made or changed by hand, so it stays."
	for _, server := range r.servers(root) {
		if words := wordsOf(server.entry); r.runs(words, "gate") || r.runs(words, "mcp") {
			notes.add(server.title() + stays)
		}
	}
	for _, placed := range r.handlers(root) {
		notes.add("Its " + quote(placed.event) + " hook" + stays)
	}
}
