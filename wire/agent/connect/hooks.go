package connect

import (
	"slices"

	"proceed-mcp/wire/settings"
)

// HookSet is all that --hook adds to one host.
type HookSet struct {
	Setup
	client  Client
	entries []hookEntry

	// Env goes into the env object of the hooks' file.
	Env []settings.Setting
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
	Handler Handler
}

func askFlags(selection ...string) []string { return append(selection, "--expires", "1h") }

func followFlags() []string { return []string{"--follow", "--expires", "12h"} }

// WaitsInChat is a status line for a hook that may wait.
const WaitsInChat = "proceed-mcp: if this waits, answer in the chat, or press Esc"

func (s Setup) hooks(c Client) HookSet {
	set := HookSet{Setup: s, client: c}
	c.Hooks(&set)
	if s.Guard {
		set.Notes = slices.Insert(set.Notes, 0,
			"In every mode, the guard asks you before a risky act such as a force-push.")
	}
	if s.Follow {
		set.Notes = slices.Insert(set.Notes, 0,
			"When it finishes while you are away, you get its last message, and your reply is its next instruction.")
	}
	return set
}

// Add ties the hook to an event, and returns its handler for the caller to adjust at once.
func (set *HookSet) Add(event, matcher string, flags ...string) *Handler {
	set.entries = append(set.entries, set.hookEntry(set.client, event, matcher, flags...))
	return &set.entries[len(set.entries)-1].Handler
}

// Ask is Add for an event at which the hook may wait for the person.
func (set *HookSet) Ask(event, matcher string, selection ...string) *Handler {
	return set.Add(event, matcher, askFlags(selection...)...)
}

// AddSession adds entries for the end of a turn, and for the other events that tell where the person is.
// It returns the handler that waits for a reply, for the caller to adjust. Without --follow that is a dummy.
func (set *HookSet) AddSession(turnEnd string, others ...string) *Handler {
	for _, event := range others {
		set.Add(event, "")
	}
	return set.AddTurnEnd(turnEnd)
}

// Watch adds a hook that waits for an end of the turn that no event announces. The caller puts it in the background.
func (set *HookSet) Watch(event string, flags ...string) *Handler {
	return set.Add(event, "", slices.Concat([]string{"--watch"}, flags, []string{"--expires", "12h"})...)
}

// AddTurnEnd adds the entry for one way in which a turn ends, and returns what AddSession does.
func (set *HookSet) AddTurnEnd(turnEnd string) *Handler {
	if !set.Follow {
		set.Add(turnEnd, "")
		return &Handler{}
	}
	return set.Add(turnEnd, "", followFlags()...)
}
