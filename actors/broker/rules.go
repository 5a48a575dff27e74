package broker

import (
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/workspace"
)

// rulesWatch reads the rules file for the router, and tells the first person of each new error in it.
type rulesWatch struct {
	*step
	file *workspace.RulesReader
	// told is the error that the person knows of.
	told string
}

// rulesChecked says what is wrong with the rules file, or is nil.
type rulesChecked struct{ err error }

// afterReading reads the file off the actor, and sends the router the message that is made from it.
func (w *rulesWatch) afterReading(message func(*policy.Rules, error) any) {
	file, router := w.file, w.router
	go func() { router.Tell(message(file.Current())) }()
}

// check finds an error in the file even while nothing is asked.
func (w *rulesWatch) check() {
	w.afterReading(func(_ *policy.Rules, err error) any { return rulesChecked{err} })
}

func (w *rulesWatch) note(err error) {
	if err == nil {
		w.told = ""
		return
	}
	if err.Error() == w.told {
		return
	}
	w.told = err.Error()
	w.log.Warn("the rules have a mistake, so the last good ones stay in force", "cause", w.told)
	const notice = "Your rules have a mistake, so the last good ones stay in force, and the guard asks about everything."
	for _, to := range w.directory.RecipientsOf(w.people().First()) {
		w.directory.notify(&w.out, to, card.Quoting(notice, w.told))
	}
}
