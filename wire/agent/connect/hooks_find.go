package connect

import (
	"slices"
	"strings"

	"proceed-mcp/wire/settings"
)

// placedHandler is a handler in a host's file that runs our hook.
type placedHandler struct {
	event, matcher string
	// list is the event's list, and group is missing in a flat layout.
	list, group, handler settings.JSONNode
	// groupAt is the index in list, and handlerAt the index in group.
	groupAt, handlerAt int
	// launch is nil if the person wrote or changed the command.
	launch *launch
}

// withEachHookOption returns the setup with each combination of Guard and Follow.
func (s Setup) withEachHookOption() (choices []Setup) {
	for _, s.Guard = range []bool{true, false} {
		for _, s.Follow = range []bool{false, true} {
			choices = append(choices, s)
		}
	}
	return choices
}

// everyEntry lists what connect writes for the host with any flags.
func (s Setup) everyEntry(c Client) (entries []hookEntry) {
	for _, choice := range s.withEachHookOption() {
		entries = append(entries, choice.hooks(c).entries...)
	}
	return entries
}

// placedHandlers finds our handlers in a file, whether flat or in groups.
func (s Setup) placedHandlers(root settings.Table, c Client) (placed []placedHandler) {
	known := s.everyEntry(c)
	events, _ := root.Table("hooks").(settings.JSONNode)
	for _, event := range events.Keys() {
		list := events.Member(event)
		for groupAt, element := range list.Elements() {
			for handlerAt, candidate := range append(element.Member("hooks").Elements(), element) {
				found := placedHandler{
					event: event, matcher: settings.Text(element, "matcher"),
					list: list, handler: candidate, groupAt: groupAt, handlerAt: handlerAt,
				}
				if !candidate.Is(element) {
					found.group = element
				}
				found.launch = s.hookLaunch(wordsOf(candidate), c)
				if found.launch != nil && !slices.ContainsFunc(known, found.hasFlagsOf) {
					found.launch = nil
				}
				if found.launch != nil || s.runs(wordsOf(candidate), "hook", c.Name) {
					placed = append(placed, found)
				}
			}
		}
	}
	return placed
}

func (p placedHandler) hasFlagsOf(entry hookEntry) bool {
	return p.launch != nil && slices.Equal(p.launch.words[2:], entry.Flags)
}

func (p placedHandler) has(flag string) bool {
	return strings.Contains(strings.Join(wordsOf(p.handler), " "), " "+flag)
}

func (p placedHandler) is(entry hookEntry) bool {
	return p.event == entry.Event && p.matcher == entry.Matcher && p.hasFlagsOf(entry)
}

// standsFor reports whether the handler does the entry's job, perhaps with the person's own matcher or command.
func (p placedHandler) standsFor(entry hookEntry) bool {
	handMade := p.launch == nil && p.has("--guard") == slices.Contains(entry.Flags, "--guard")
	return p.event == entry.Event && (p.hasFlagsOf(entry) || handMade)
}

// hookLaunch reads a command that is our hook and nothing else.
func (s Setup) hookLaunch(command []string, c Client) *launch {
	if len(command) == 1 && strings.Contains(command[0], " --state-dir ") {
		command = shellWords(strings.TrimSuffix(strings.TrimSuffix(command[0], orBlock), inBackground))
	}
	started := launchOf(command)
	if started == nil || !s.isProgram(started.program) || len(started.rest) > 0 ||
		!slices.Equal(command[1:3], []string{"hook", c.Name}) {
		return nil
	}
	return started
}
