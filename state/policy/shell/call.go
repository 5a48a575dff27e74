package shell

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"

	"mvdan.cc/sh/v3/syntax"
)

// call visits a simple command, or assignments that stand alone.
func (w *Walker) call(call *syntax.CallExpr, s state) outcome {
	words := w.words(call.Args, s)
	if len(words) == 0 {
		for _, assignment := range call.Assigns {
			s = w.assign(s, w.assignment(assignment, s))
		}
		return either(s)
	}
	if w.script != nil {
		if result, followed := w.scriptCall(words, s); followed {
			return result
		}
	}
	c := w.currentCommand(s)
	c.Words = words
	// Each leading assignment sees those before it.
	seen := s
	for _, assignment := range call.Assigns {
		v := w.assignment(assignment, seen)
		v.Exported = true
		if len(c.Variables) >= 2*w.maxVariables() {
			w.judge.GiveUp()
			continue
		}
		c.Variables, seen = append(c.Variables, v), seen.with(variable{Variable: v})
	}
	program := words[0].Text
	result := either(s)
	switch program {
	case "cd", "pushd", "popd":
		result = w.changeFolder(s, words)
	case "source", ".", "eval", "read", "unset", "mapfile", "readarray", "getopts":
		if w.script == nil {
			result = either(s.withUnknownValues())
		}
	case "exit":
		// With more words it fails, and the shell may go on.
		result.succeeded.unreachable, result.failed.unreachable = len(words) < 3, len(words) < 3
	}
	// In sh, the assignments before these outlast the command.
	if len(call.Assigns) > 0 &&
		slices.Contains([]string{"cd", "pushd", "popd", ":", ".", "set", "break", "continue"}, program) {
		w.judge.GiveUp()
	}
	result.output = w.judge.Run(c)
	if w.script != nil {
		result.output.printed = w.printed(words, s)
	}
	return result
}

func (w *Walker) assignment(assignment *syntax.Assign, s state) Variable {
	v := Variable{Value: Word{Unknown: true}}
	if assignment.Name != nil {
		v.Name = assignment.Name.Value
	}
	switch {
	case assignment.Name != nil && assignment.Array != nil && w.script != nil:
		w.assignArray(assignment, s)
	case assignment.Name == nil || assignment.Index != nil || assignment.Array != nil || assignment.Append:
		w.unfollowed(assignment, s)
	case assignment.Value != nil:
		v.Value = w.value(assignment.Value, s)
		// A tilde after a colon is expanded too.
		v.Value.Unknown = v.Value.Unknown || strings.Contains(v.Value.Text, ":~")
	case !assignment.Naked:
		v.Value = Word{}
	default:
		if old, found := s.variable(v.Name); found && !old.maybeUnset {
			v.Value = old.Value
		}
	}
	return v
}

// declare follows a plain export. The other declarations have options that change what a variable means.
func (w *Walker) declare(clause *syntax.DeclClause, s state) state {
	if clause.Variant.Value != "export" || len(clause.Assigns) > 0 || len(clause.Args) == 0 {
		w.judge.GiveUp()
	}
	before := s
	for _, assignment := range slices.Concat(clause.Assigns, clause.Args) {
		// All the values are expanded before any is assigned.
		v := w.assignment(assignment, before)
		if assignment.Naked {
			w.judge.AddUnknown(w.current)
		}
		v.Exported = true
		if v.Name != "" {
			s = w.assign(s, v)
		}
	}
	return s
}

// redirections judges what a statement reads, sets its input, and returns the files that it writes.
func (w *Walker) redirections(redirects []*syntax.Redirect, s *state) (written []Word) {
	given := s.input.Given
	defer func() { s.input.Given = given }()
	for _, redirect := range redirects {
		number := ""
		if redirect.N != nil {
			number = redirect.N.Value
		}
		reads := strings.HasPrefix(redirect.Op.String(), "<")
		given = given || reads
		// With other descriptors, /dev/stdout could lead to a file that was opened for reading.
		if reads && number != "" && number != "0" || !reads && number != "" && number != "1" && number != "2" {
			w.judge.GiveUp()
		}
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			body := w.document(redirect, *s)
			s.input = Stream{Text: body.Text, Fetched: body.Fetched}
			continue
		case syntax.WordHdoc:
			body := w.value(redirect.Word, *s)
			s.input = Stream{Text: body.Text, Fetched: body.Fetched}
			continue
		}
		for _, file := range w.words([]*syntax.Word{redirect.Word}, *s) {
			duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
			switch {
			case redirect.Op == syntax.DplOut && (file.Text == "1" || file.Text == "2" || file.Text == "-"):
			case duplicates && (redirect.Op == syntax.DplIn || match.IsNumber(strings.TrimSuffix(file.Text, "-"))):
				w.judge.GiveUp()
			case redirect.Op == syntax.RdrIn:
				s.input = w.judge.Read(w.currentCommand(*s), file)
				s.input.Files = []Word{file}
			default:
				// Bash expands the word after ">&" twice.
				if redirect.Op == syntax.RdrInOut || duplicates {
					w.judge.GiveUp()
				}
				file.Appended = redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
				written = append(written, file)
			}
		}
	}
	return written
}

// document returns the body of a here-document.
func (w *Walker) document(redirect *syntax.Redirect, s state) Word {
	if !redirect.ClosePos.IsValid() {
		// A body that is never closed has swallowed the rest of the line, or ends at a backquote.
		w.judge.GiveUp()
	}
	if redirect.Hdoc == nil {
		return Word{}
	}
	typed := w.text(redirect.Hdoc)
	w.documents = append(w.documents, typed)
	delimiter := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(w.text(redirect.Word))
	quoted := delimiter != w.text(redirect.Word) && redirect.Hdoc.Lit() != ""
	var body Word
	if quoted {
		body.Text = redirect.Hdoc.Lit()
	} else {
		var f field
		w.parts(&f, redirect.Hdoc.Parts, s, inDocument)
		body = f.word()
	}
	// Bash may end the body sooner than the parser does: at "EOF)", or at a line joined from two.
	ambiguous := !quoted && strings.Contains(typed, "\\\n") || strings.ContainsAny(w.text(redirect.Word), "$`")
	for line := range strings.Lines(body.Text) {
		if rest, found := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter); found &&
			strings.ContainsAny(rest, ")`") {
			ambiguous = true
			w.skim(strings.ReplaceAll(body.Text, `"`, " "), s)
			break
		}
	}
	if ambiguous {
		w.judge.GiveUp()
	}
	return body
}
