package connect

import (
	"slices"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

// hookSet is all that --hook adds to one host.
type hookSet struct {
	Entries []hookEntry
	// Env goes into the env object of Claude Code's settings.
	Env []settings.Setting
	// Plugin is the whole text of OpenCode's plugin.
	Plugin string
	// Promise says which prompts now come to the person. It is left out where a setting defeats it.
	Promise string
	// Notes tell the person what to expect, and what is left to do.
	Notes []string
}

// hookEntry ties a handler to an event. Event and Flags tell it from the host's other entries.
type hookEntry struct {
	Event, Matcher string
	// Flags are the words between the host's name and --state-dir.
	Flags   []string
	Handler handler
}

func askFlags(selection ...string) []string { return append(selection, "--expires", "1h") }

func followFlags() []string { return []string{"--follow", "--expires", "12h"} }

const waitsInChat = "proceed-mcp: if this waits, answer in the chat, or press Esc"

func (s Setup) hooks(host hook.Host) (set hookSet) {
	switch host {
	case hook.Claude:
		set = s.claudeHooks()
	case hook.Codex:
		set = s.codexHooks()
	case hook.Gemini:
		set = s.geminiHooks()
	case hook.Cursor:
		set = s.cursorHooks()
	case hook.Copilot:
		set = s.copilotHooks()
	case hook.OpenCode:
		set = s.opencodeHooks()
	}
	if s.Guard {
		set.Notes = slices.Insert(set.Notes, 0, "In every mode, the guard asks you before a risky act such as a force-push.")
	}
	if s.Follow {
		set.Notes = slices.Insert(set.Notes, 0, "When it finishes while you are away, you get its last message, and your reply is its next instruction.")
	}
	return set
}

func (set *hookSet) add(entry hookEntry) *hookEntry {
	set.Entries = append(set.Entries, entry)
	return &set.Entries[len(set.Entries)-1]
}

// addSession adds entries for the end of a turn, and for the other events that tell where the person is.
// It returns the handler that waits for a reply, for the caller to adjust. Without --follow that is a dummy.
func (s Setup) addSession(set *hookSet, host hook.Host, turnEnd string, others ...string) *handler {
	for _, event := range others {
		set.add(s.hookEntry(host, event, ""))
	}
	if !s.Follow {
		set.add(s.hookEntry(host, turnEnd, ""))
		return &handler{}
	}
	return &set.add(s.hookEntry(host, turnEnd, "", followFlags()...)).Handler
}
