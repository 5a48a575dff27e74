package card

import (
	"fmt"
	"strings"

	"proceed-mcp/state/approval"
)

// A button of this name may have, after the id, the fingerprint of the files that it may overwrite.
const restoreName = "restore"

// offerUndo ends a message about something that a snapshot can take back.
func offerUndo(r *approval.Request, w *writer) [][]Button {
	switch {
	case !r.Undoable():
		return nil
	case r.Snapshot.Here:
		return [][]Button{{button("Restore", "", restoreName, r.ID)}}
	}
	w.plain("To undo it, run on the agent's machine: ")
	w.code(undoCommand(r.Snapshot.ID))
	w.plain("\n")
	return nil
}

func undoCommand(id string) string { return "proceed-mcp undo " + id }

// LossWords says what a turn has done to a person's unsaved files.
func LossWords(deleted, discarded int) string {
	var parts []string
	if deleted > 0 {
		parts = append(parts, "deleted "+Count(deleted, "unsaved file"))
	}
	if discarded > 0 {
		parts = append(parts, "discarded your changes to "+Count(discarded, "file"))
	}
	return "It " + strings.Join(parts, " and ") + "; a snapshot is kept"
}

// Restoration is what a tap on Restore did. Its texts name files and refs, and hold none of their content.
type Restoration struct {
	// Restored are files, and Refs are branches and stashes.
	Restored, Refs, Failures []string
	// Commands are left for the person to run.
	Commands []string
	// Replaced is the snapshot of what was overwritten.
	Replaced string
	// Changed are the files that only a second tap overwrites, which gives Fingerprint back.
	Changed     []string
	Fingerprint string
}

// Restored reports on a tap, and asks about the files that have changed since.
func Restored(r *approval.Request, did Restoration) Message {
	var w writer
	list := func(title string, lines []string) {
		const shown, width = 5, 120
		if len(lines) == 0 {
			return
		}
		w.title(title)
		var block strings.Builder
		for _, line := range lines[:min(len(lines), shown)] {
			block.WriteString(Line(line, width) + "\n")
		}
		w.block(strings.TrimSuffix(block.String(), "\n"), "")
		if len(lines) > shown {
			w.plain(fmt.Sprintf("and %d more\n", len(lines)-shown))
		}
	}
	list("Restored "+Count(len(did.Restored), "file"), did.Restored)
	list("Brought back", did.Refs)
	list("To finish, run in the repository", did.Commands)
	list("Not restored", did.Failures)
	if did.Replaced != "" {
		w.plain("To take this back, run ")
		w.code(undoCommand(did.Replaced))
		w.plain("\n")
	}
	list("Overwrite "+Count(len(did.Changed), "file")+" that changed since?", did.Changed)
	if len(w.text) == 0 {
		w.plain("Nothing differs from that snapshot, so nothing was restored.\n")
	}
	if len(did.Changed) == 0 {
		return w.about(r.ID)
	}
	w.plain("What is there now is kept in a snapshot first.\n")
	overwrite := button("Overwrite", Negative, restoreName, r.ID)
	overwrite.Data += ":" + did.Fingerprint
	question := w.about(r.ID)
	question.Buttons = [][]Button{{overwrite}}
	return question
}
