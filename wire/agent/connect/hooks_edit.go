package connect

import (
	"cmp"
	"slices"

	"proceed-mcp/wire/settings"
)

type hookGroup struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []Handler `json:"hooks"`
}

// setHooks makes the file hold the wanted entries, and no others of connect's. What the person changed stays.
func (s Setup) setHooks(c Client) Edit {
	return func(root settings.Table, notes *Notes) error {
		wanted, known := s.hooks(c), s.everyEntry(c)
		dropped, err := s.dropHandlers(root, settings.JSONNode{}, c, func(old placedHandler) bool {
			return slices.ContainsFunc(known, old.is) && !slices.ContainsFunc(wanted.entries, old.is)
		})
		if dropped {
			err = cmp.Or(err, s.unsetHookEnv(root, settings.JSONNode{}, c, wanted.Env))
		}
		if c.FlatHooks {
			err = cmp.Or(err, root.Set(settings.Setting{Name: "version", Value: 1, Suggested: true}))
		}
		for _, entry := range wanted.entries {
			err = cmp.Or(err, s.setHook(root, notes, c, entry))
		}
		return cmp.Or(err, s.repairMoved(root, notes, c, wanted.entries), setEnv(root, wanted.Env))
	}
}

func (s Setup) setHook(root settings.Table, notes *Notes, c Client, entry hookEntry) error {
	found := false
	for _, old := range s.placedHandlers(root, c) {
		if !old.standsFor(entry) {
			continue
		}
		found = true
		if old.launch == nil {
			notes.Add("Its " + entry.Event +
				" hook that runs proceed-mcp was made by hand, so it stays as it is and none is added. " +
				"To get the usual one, delete it and run this again.")
		} else if err := old.update(entry.Handler); err != nil {
			return err
		}
	}
	if found {
		return nil
	}
	hooks, err := root.(settings.JSONNode).Child("hooks", '{')
	if err != nil {
		return err
	}
	list, err := hooks.Child(entry.Event, '[')
	if err != nil {
		return err
	}
	if c.FlatHooks {
		entry.Handler.Matcher = entry.Matcher
		return list.Push(entry.Handler)
	}
	return list.Push(hookGroup{entry.Matcher, []Handler{entry.Handler}})
}

// update keeps the keys that the person added. Old args are removed,
// since the host would take command for a program's name.
func (p placedHandler) update(fresh Handler) error {
	if fresh.Args == nil {
		p.handler.Remove("args")
	}
	return p.handler.Merge(fresh)
}

// repairMoved keeps the handlers of connect's to which the person gave another event or matcher,
// and repairs their paths.
func (s Setup) repairMoved(root settings.Table, notes *Notes, c Client, wanted []hookEntry) (err error) {
	for _, old := range s.placedHandlers(root, c) {
		if old.launch == nil || slices.ContainsFunc(wanted, old.standsFor) {
			continue
		}
		notes.Add("Its " + Quote(old.event) + " hook with your matcher " + Quote(old.matcher) +
			" stays beside the usual ones. Delete it if you are asked twice.")
		if s.isStale(old.launch) {
			err = cmp.Or(err, old.update(s.hookEntry(c, old.event, old.matcher, old.launch.words[2:]...).Handler))
		}
	}
	return err
}

// dropHandlers removes the handlers that unwanted picks, and what that leaves empty.
func (s Setup) dropHandlers(root, original settings.Table, c Client,
	unwanted func(placedHandler) bool,
) (dropped bool, err error) {
	// Removing an element moves those after it, so the last goes first.
	for _, old := range slices.Backward(s.placedHandlers(root, c)) {
		switch {
		case !unwanted(old):
			continue
		case !old.group.IsObject():
			old.list.RemoveElement(old.handler)
		case len(old.group.Member("hooks").Elements()) == 1:
			old.list.RemoveElement(old.group)
		default:
			old.group.Member("hooks").RemoveElement(old.handler)
		}
		dropped, err = true, cmp.Or(err, settings.Prune(root.Table("hooks"), original.Table("hooks"), old.event))
	}
	return dropped, err
}

func setEnv(root settings.Table, variables []settings.Setting) error {
	if len(variables) == 0 {
		return nil
	}
	env, err := root.MakeTable("env")
	if err != nil {
		return err
	}
	return env.Set(variables...)
}

// unsetHookEnv restores the variables that connect sets with some options, but for those to keep.
func (s Setup) unsetHookEnv(root, original settings.Table, c Client, keep []settings.Setting) (err error) {
	for _, choice := range s.withEachHookOption() {
		for _, variable := range choice.hooks(c).Env {
			kept := slices.ContainsFunc(keep, func(other settings.Setting) bool { return other.Name == variable.Name })
			if env := root.Table("env"); !kept && settings.Text(env, variable.Name) == variable.Value {
				err = cmp.Or(err, settings.Restore(env, original.Table("env"), variable.Name),
					settings.Prune(root, original, "env"))
			}
		}
	}
	return err
}
