package shell

import (
	"strings"

	"proceed-mcp/state/policy/windows"
)

// PowerShell visits PowerShell code. Like File, it takes a script's path from the command's Words, if it has any.
func (w *Walker) PowerShell(c Command) {
	statements, complete := windows.PowerShell(c.Text)
	w.restated(c, statements)
	if !complete {
		w.Incomplete = true
		w.skim(strings.ReplaceAll(c.Text, `\`, "/"), state{folders: c.Folders})
	}
}

// Cmd is PowerShell for cmd.exe.
func (w *Walker) Cmd(c Command) { w.restated(c, windows.Cmd(c.Text)) }

// restated visits statements in their POSIX form, while the judge is told of each as it was typed.
// The form is not exact, so the code is granted only as a whole.
func (w *Walker) restated(c Command, statements []windows.Statement) {
	w.judge.GiveUp()
	outer, shown := w.script, w.shown
	defer func() { w.script, w.shown = outer, shown }()
	w.script = newScript("./script", []Word{anyArguments})
	if len(c.Words) > 0 {
		w.script.file = c.Words[0].Text
	}
	s := state{folders: c.Folders}
	for _, statement := range statements {
		w.shown, w.script.line = statement.Typed, statement.Line
		if outer != nil {
			w.script.line = outer.line
		}
		s = w.visit(statement.POSIX, s)
		// An "exit" may have been in a block that does not run.
		s.unreachable = false
	}
}
