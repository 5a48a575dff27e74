package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// OnlyFeeds reports whether a line does nothing but give a program a plain here-document, perhaps after "cd folder &&".
func OnlyFeeds(line, program string) bool {
	if len(line) > MaxLineBytes || !strings.Contains(line, program) || isAmbiguous(line) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background {
		return false
	}
	last := file.Stmts[0]
	if both, ok := last.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt &&
		len(both.X.Redirs) == 0 && isPlainCall(both.X, "cd", 2) {
		last = both.Y
	}
	if !isPlainCall(last, program, 1) || len(last.Redirs) != 1 {
		return false
	}
	document := last.Redirs[0]
	return document.Op == syntax.Hdoc && document.Hdoc != nil && document.Hdoc.Lit() != ""
}

// isPlainCall reports whether a statement is so many unquoted words that expand nothing, of which the
// first is the program.
func isPlainCall(statement *syntax.Stmt, program string, words int) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Assigns) == 0 && len(call.Args) == words && call.Args[0].Lit() == program &&
		!slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "" })
}
