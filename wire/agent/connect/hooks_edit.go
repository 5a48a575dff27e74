package connect

import (
	"cmp"
	"slices"
)

type hookGroup struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

// setHooks makes the file hold the wanted entries, and no others of connect's. What the person changed stays.
func (s Setup) setHooks(layout hookLayout) edit {
	return func(root table, notes *notes) error {
		wanted, known := s.hooks(layout.host), s.everyEntry(layout)
		dropped, err := s.dropHandlers(root, jsonNode{}, layout, func(old placedHandler) bool {
			return slices.ContainsFunc(known, old.is) && !slices.ContainsFunc(wanted.Entries, old.is)
		})
		if dropped {
			err = cmp.Or(err, s.unsetHookEnv(root, jsonNode{}, layout, wanted.Env))
		}
		if layout.flat {
			err = cmp.Or(err, root.apply(setting{name: "version", value: 1, suggested: true}))
		}
		for _, entry := range wanted.Entries {
			err = cmp.Or(err, s.setHook(root, notes, layout, entry))
		}
		return cmp.Or(err, s.mendMoved(root, notes, layout, wanted.Entries), setEnv(root, wanted.Env))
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
	hooks, err := root.(jsonNode).child("hooks", '{')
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

// update keeps the keys that the person added. Old args are removed, since the host would take command for a program's name.
func (p placedHandler) update(fresh handler) error {
	if fresh.Args == nil {
		p.handler.remove("args")
	}
	return p.handler.merge(fresh)
}

// mendMoved keeps the handlers of connect's to which the person gave another event or matcher, and mends their paths.
func (s Setup) mendMoved(root table, notes *notes, layout hookLayout, wanted []hookEntry) (err error) {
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

// dropHandlers removes the handlers that unwanted picks, and what that leaves empty.
func (s Setup) dropHandlers(root, original table, layout hookLayout, unwanted func(placedHandler) bool) (dropped bool, err error) {
	// Removing an element moves those after it, so the last goes first.
	for _, old := range slices.Backward(s.placedHandlers(root, layout)) {
		switch {
		case !unwanted(old):
			continue
		case old.group.object == nil:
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
	for _, choice := range s.withEachHookOption() {
		for _, variable := range choice.hooks(layout.host).Env {
			kept := slices.ContainsFunc(keep, func(other setting) bool { return other.name == variable.name })
			if env := root.table("env"); !kept && textOf(env, variable.name) == variable.value {
				err = cmp.Or(err, restore(env, original.table("env"), variable.name), prune(root, original, "env"))
			}
		}
	}
	return err
}
