package broker

import (
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/workspace"
)

// rulesWatch notices changes to the rules file. It tells open requests of new rules, and the first person of an error.
type rulesWatch struct {
	*step
	file    *workspace.RulesReader
	pending pendingRequests
	version string
	// told is the error that the person knows of.
	told string
}

// rulesChecked names the rules in force, and says what is wrong with their file if anything.
type rulesChecked struct {
	version string
	count   int
	err     error
}

func checked(set *rules.Set, err error) rulesChecked {
	return rulesChecked{set.Version(), set.Len(), err}
}

// check reads the file off the actor.
func (w *rulesWatch) check() {
	file, router := w.file, w.router
	go func() { router.Tell(checked(file.Current())) }()
}

func (w *rulesWatch) note(m rulesChecked) {
	if m.version != w.version {
		w.version = m.version
		for id := range w.pending {
			w.tell(id, rulesChanged{})
		}
	}
	w.noteError(m.err)
}

func (w *rulesWatch) noteError(err error) {
	if err == nil {
		w.told = ""
		return
	}
	if err.Error() == w.told {
		return
	}
	w.told = err.Error()
	w.log.Warn("the rules have a mistake, so the last good ones stay in force", "cause", w.told)
	const notice = "Your rules have a mistake, so the last good ones stay in force, " +
		"and the guard asks about everything."
	for _, to := range w.directory.RecipientsOf(w.people().First()) {
		w.directory.notify(&w.out, to, card.Quoting(notice, w.told))
	}
}
