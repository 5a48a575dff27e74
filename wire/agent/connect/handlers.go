package connect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proceed-mcp/wire/agent/hook"
)

// hookLayout is how a host lists its hooks.
type hookLayout struct {
	host hook.Host
	// flat hosts keep the matcher in the handler, and want a version. The others put handlers in a group that has the matcher.
	flat bool
	// plugin hosts have no list: the whole file is ours.
	plugin bool
	// retired are entries that an earlier release wrote.
	retired []hookEntry
}

func retiredEntry(event, matcher string) hookEntry {
	return hookEntry{Event: event, Matcher: matcher, Flags: []string{"--expires", "1h"}}
}

type hookGroup struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

// placedHandler is a handler in a host's file that runs our hook.
type placedHandler struct {
	event, matcher string
	// group is missing in a flat layout.
	list, group, handler node
	// groupAt and handlerAt are their indexes.
	groupAt, handlerAt int
	// launch is nil if the person wrote or changed the command.
	launch *launch
}

// everyChoice is the setup with and without each of the hook's options.
func (s Setup) everyChoice() (choices []Setup) {
	for _, s.Guard = range []bool{true, false} {
		for _, s.Follow = range []bool{false, true} {
			choices = append(choices, s)
		}
	}
	return choices
}

// everyEntry lists what connect writes for the host with any flags, and what it used to write.
func (s Setup) everyEntry(layout hookLayout) []hookEntry {
	entries := slices.Clone(layout.retired)
	for _, choice := range s.everyChoice() {
		entries = append(entries, choice.hooks(layout.host).Entries...)
	}
	return entries
}

func (s Setup) placedHandlers(root table, layout hookLayout) (placed []placedHandler) {
	known := s.everyEntry(layout)
	events, _ := root.table("hooks").(node)
	for _, event := range events.keys() {
		list := events.member(event)
		for groupAt, element := range list.elements() {
			for handlerAt, candidate := range append(element.member("hooks").elements(), element) {
				found := placedHandler{event: event, matcher: textOf(element, "matcher"), list: list, handler: candidate, groupAt: groupAt, handlerAt: handlerAt}
				if candidate.json != element.json {
					found.group = element
				}
				found.launch = s.hookLaunch(wordsOf(candidate), layout.host)
				if found.launch != nil && !slices.ContainsFunc(known, found.hasFlagsOf) {
					found.launch = nil
				}
				if found.launch != nil || s.runs(wordsOf(candidate), "hook", string(layout.host)) {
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
	return p.event == entry.Event && (p.hasFlagsOf(entry) || p.launch == nil && p.has("--guard") == slices.Contains(entry.Flags, "--guard"))
}

// update keeps the keys that the person added. Arguments would change how the host runs a whole command line, so they go.
func (p placedHandler) update(fresh handler) error {
	if fresh.Args == nil {
		p.handler.remove("args")
	}
	return p.handler.merge(fresh)
}

// dropHandlers removes the handlers that unwanted picks, and what that leaves empty.
func (s Setup) dropHandlers(root, original table, layout hookLayout, unwanted func(placedHandler) bool) (dropped bool, err error) {
	// Removing an element moves those after it, so the last goes first.
	for _, old := range slices.Backward(s.placedHandlers(root, layout)) {
		switch {
		case !unwanted(old):
			continue
		case old.group.json == nil:
			old.list.removeElement(old.handler)
		case len(old.group.member("hooks").elements()) == 1:
			old.list.removeElement(old.group)
		default:
			old.group.member("hooks").removeElement(old.handler)
		}
		dropped, err = true, cmp.Or(err, prune(root.table("hooks"), original.table("hooks"), old.event))
	}
	return dropped, err
}

// setHooks makes the file hold the wanted entries, and no others of connect's. What the person changed stays.
func (s Setup) setHooks(layout hookLayout) edit {
	return func(root table, notes *notes) error {
		wanted, known := s.hooks(layout.host), s.everyEntry(layout)
		dropped, err := s.dropHandlers(root, node{}, layout, func(old placedHandler) bool {
			return slices.ContainsFunc(known, old.is) && !slices.ContainsFunc(wanted.Entries, old.is)
		})
		if dropped {
			err = cmp.Or(err, s.unsetHookEnv(root, node{}, layout, wanted.Env))
		}
		if layout.flat {
			err = cmp.Or(err, root.apply(setting{name: "version", value: 1, suggested: true}))
		}
		for _, entry := range wanted.Entries {
			err = cmp.Or(err, s.setHook(root, notes, layout, entry))
		}
		return cmp.Or(err, s.mendOthers(root, notes, layout, wanted.Entries), setEnv(root, wanted.Env))
	}
}

func (s Setup) setHook(root table, notes *notes, layout hookLayout, entry hookEntry) error {
	found := false
	for _, old := range s.placedHandlers(root, layout) {
		if !old.standsFor(entry) {
			continue
		}
		if found = true; old.launch == nil {
			notes.add("Its " + entry.Event + " hook that runs proceed-mcp was made by hand, so it stays as it is and none is added. " +
				"To get the usual one, delete it and run this again.")
		} else if err := old.update(entry.Handler); err != nil {
			return err
		}
	}
	if found {
		return nil
	}
	hooks, err := root.(node).child("hooks", '{')
	if err != nil {
		return err
	}
	list, err := hooks.child(entry.Event, '[')
	if err != nil {
		return err
	}
	if layout.flat {
		entry.Handler.Matcher = entry.Matcher
		return list.push(entry.Handler)
	}
	return list.push(hookGroup{entry.Matcher, []handler{entry.Handler}})
}

// mendOthers is for handlers of connect's to which the person gave another event or matcher. They stay, with paths that exist.
func (s Setup) mendOthers(root table, notes *notes, layout hookLayout, wanted []hookEntry) (err error) {
	for _, old := range s.placedHandlers(root, layout) {
		if old.launch == nil || slices.ContainsFunc(wanted, old.standsFor) {
			continue
		}
		notes.add("Its " + quote(old.event) + " hook with your matcher " + quote(old.matcher) + " stays beside the usual ones. Delete it if you are asked twice.")
		if s.isStale(old.launch) {
			err = cmp.Or(err, old.update(s.hookEntry(layout.host, old.event, old.matcher, old.launch.words[2:]...).Handler))
		}
	}
	return err
}

func setEnv(root table, variables []setting) error {
	if len(variables) == 0 {
		return nil
	}
	env, err := root.makeTable("env")
	if err != nil {
		return err
	}
	return env.apply(variables...)
}

// unsetHookEnv restores the variables that connect sets with some options, but for those to keep.
func (s Setup) unsetHookEnv(root, original table, layout hookLayout, keep []setting) (err error) {
	for _, choice := range s.everyChoice() {
		for _, variable := range choice.hooks(layout.host).Env {
			kept := slices.ContainsFunc(keep, func(other setting) bool { return other.name == variable.name })
			if env := root.table("env"); !kept && textOf(env, variable.name) == variable.value {
				err = cmp.Or(err, restore(env, original.table("env"), variable.name), prune(root, original, "env"))
			}
		}
	}
	return err
}

// hookLaunch reads a command that is our hook and nothing else.
func (s Setup) hookLaunch(command []string, host hook.Host) *launch {
	if len(command) == 1 && strings.Contains(command[0], " --state-dir ") {
		command = shellWords(command[0])
	}
	started := launchOf(command)
	if started == nil || !s.isProgram(started.program) || len(started.rest) > 0 || !slices.Equal(command[1:3], []string{"hook", string(host)}) {
		return nil
	}
	return started
}

// shellWords undoes commandLine. Any other command gives nothing.
func shellWords(command string) (words []string) {
	firstWord := regexp.MustCompile(`^(?:[\w./:-]+|'(?:'\\''|''|[^'])*')(?: |$)`)
	for rest := strings.TrimPrefix(command, "& "); rest != ""; {
		word := firstWord.FindString(rest)
		if word == "" {
			return nil
		}
		rest, word = rest[len(word):], strings.TrimSuffix(word, " ")
		if word[0] == '\'' {
			word = strings.NewReplacer(`'\''`, "'", "''", "'").Replace(word[1 : len(word)-1])
		}
		words = append(words, word)
	}
	return words
}
