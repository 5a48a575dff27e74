package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
)

func (w *Walker) statements(list []*syntax.Stmt, s state) outcome {
	result := either(s)
	for _, statement := range list {
		fetched := result.output.Fetched
		result = w.statement(statement, result.after())
		result.output.Fetched = result.output.Fetched || fetched
		if len(list) > 1 {
			result.output.Local = false
		}
	}
	return result
}

// subshell visits statements that run in a process of their own.
func (w *Walker) subshell(s state, list ...*syntax.Stmt) Stream {
	loops := w.loops
	defer func() { w.loops = loops }()
	w.loops = 0
	return w.statements(list, s).output
}

func (w *Walker) statement(statement *syntax.Stmt, s state) (result outcome) {
	if w.judge.Exhausted() || s.unreachable && w.script != nil {
		return either(s)
	}
	s.unreachable = false
	if binary, ok := statement.Cmd.(*syntax.BinaryCmd); ok && isList(binary) && len(statement.Redirs) == 0 {
		result = w.list(binary, s)
	} else if w.depth == 0 {
		result = w.pipelineOfLine(statement, s)
	} else {
		result = w.redirected(statement, s)
	}
	if statement.Negated {
		result.succeeded, result.failed = result.failed, result.succeeded
	}
	if statement.Background {
		result.succeeded, result.failed = s, s
	}
	return result
}

// pipelineOfLine visits one of the line's own pipelines. If that is open-ended and depends on
// nothing before it but the folder, it gets an exact scope of its own.
func (w *Walker) pipelineOfLine(statement *syntax.Stmt, s state) outcome {
	firstAct, unknowns := w.judge.ActCount(), w.unknowns
	w.documents = nil
	result := w.redirected(statement, s)
	if len(s.variables) == 0 && w.unknowns == unknowns && !slices.Contains(s.folders, "") {
		w.judge.EndPipeline(firstAct, func() policy.Scope {
			text := w.typed(statement)
			scope := policy.ExactScope("the command", text,
				slices.Concat([]string{"pipeline", text}, s.folders, w.documents)...)
			return scope.In(w.disk.Locate(s.folders[0], ".", true))
		})
	}
	return result
}

// typed is a statement without the ";" after it.
// A here-document's body may lie beyond other commands, and is left out too.
func (w *Walker) typed(statement *syntax.Stmt) string {
	last := statement
	if binary, ok := last.Cmd.(*syntax.BinaryCmd); ok {
		last = binary.Y
	}
	end := last.Position
	if last.Cmd != nil {
		end = last.Cmd.End()
	}
	for _, redirect := range last.Redirs {
		if redirect.Word.End().After(end) {
			end = redirect.Word.End()
		}
	}
	return w.between(statement.Position, end)
}

func (w *Walker) redirected(statement *syntax.Stmt, s state) outcome {
	current, input := w.current, s.input
	w.current = w.typed(statement)
	w.depth++
	defer func() { w.current, w.depth = current, w.depth-1 }()
	if w.script != nil && w.source == w.script.source {
		w.script.line = int(statement.Pos().Line())
	}
	if w.depth > maxDepth {
		w.skim(strings.NewReplacer(`"`, " ", `\`, "").Replace(w.current), s)
		return either(s)
	}
	written := w.redirections(statement.Redirs, &s)
	result := w.command(statement.Cmd, s)
	for _, file := range written {
		w.judge.Write(w.currentCommand(s), file, result.output)
	}
	if len(statement.Redirs) > 0 {
		// If a file cannot be opened, the command does not run.
		result.failed = result.failed.or(s)
	}
	result.succeeded.input, result.failed.input = input, input
	return result
}

// currentCommand describes the current statement to the policy.
func (w *Walker) currentCommand(s state) Command {
	c := Command{Text: cmp.Or(w.shown, w.current), Folders: s.folders, Input: s.input}
	for _, v := range s.variables {
		// A script has many variables, and no grant is named for them.
		if v.carried && (v.Exported || w.script == nil) {
			c.Variables = append(c.Variables, v.Variable)
		}
	}
	return c
}

func (w *Walker) command(command syntax.Command, s state) outcome {
	if w.script != nil {
		if result, followed := w.scriptCommand(command, s); followed {
			return result
		}
	}
	switch command := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.call(command, s)
	case *syntax.BinaryCmd:
		if isList(command) {
			return w.list(command, s)
		}
		return w.pipeline(command, s)
	case *syntax.Block:
		return w.statements(command.Stmts, s)
	case *syntax.Subshell:
		return outcome{s, s, w.subshell(s, command.Stmts...)}
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return w.statement(command.Stmt, s)
		}
	case *syntax.IfClause:
		return w.conditional(command, s)
	case *syntax.WhileClause:
		return w.loop(s, slices.Concat(command.Cond, command.Do))
	case *syntax.ForClause:
		return w.forLoop(command, s)
	case *syntax.DeclClause:
		return either(w.declare(command, s))
	case *syntax.TestClause:
		w.test(command, s)
	default:
		// Functions, case, coproc and arithmetic, which can run code that hides in a variable.
		w.unfollowed(command, s)
	}
	return either(s)
}

func isList(binary *syntax.BinaryCmd) bool {
	return binary.Op == syntax.AndStmt || binary.Op == syntax.OrStmt
}

// chain unrolls "a && b && c" or "a | b | c", which the parser nests to the left, without recursion.
func chain(last *syntax.BinaryCmd) (links []*syntax.BinaryCmd) {
	for link := last; ; {
		links = append(links, link)
		left, ok := link.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isList(left) != isList(last) || link.X.Negated || len(link.X.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		link = left
	}
}

func (w *Walker) list(last *syntax.BinaryCmd, s state) outcome {
	links := chain(last)
	result := w.statement(links[0].X, s)
	for _, link := range links {
		var next outcome
		if link.Op == syntax.AndStmt {
			next = w.statement(link.Y, result.succeeded)
			next.failed = next.failed.or(result.failed)
		} else {
			next = w.statement(link.Y, result.failed)
			// If the left side cannot fail, the right side is still judged, but does not change the state.
			next.succeeded.unreachable = next.succeeded.unreachable || result.failed.unreachable
			next.failed.unreachable = next.failed.unreachable || result.failed.unreachable
			next.succeeded = result.succeeded.or(next.succeeded)
		}
		next.output = Stream{Fetched: next.output.Fetched || result.output.Fetched, printed: next.output.printed}
		result = next
	}
	return result
}

func (w *Walker) pipeline(last *syntax.BinaryCmd, s state) outcome {
	links := chain(last)
	piped := s
	piped.input = w.subshell(s, links[0].X)
	for _, link := range links[:len(links)-1] {
		local := piped.input.Local
		piped.input.Given = true
		piped.input = w.subshell(piped, link.Y)
		piped.input.Local = piped.input.Local && local
	}
	piped.input.Pipeline, piped.input.Given = cmp.Or(w.shown, w.current), true
	// zsh runs the last command in the shell itself.
	result := w.statement(last.Y, piped)
	after := s.or(result.after())
	return outcome{after, after, result.output}
}

func (w *Walker) conditional(clause *syntax.IfClause, s state) outcome {
	after := s
	after.unreachable = true
	for ; clause != nil; clause = clause.Else {
		condition := w.statements(clause.Cond, s)
		after = after.or(w.statements(clause.Then, condition.succeeded).after())
		s = condition.failed
		if len(clause.Cond) == 0 {
			s.unreachable = true
		}
	}
	// What follows is judged even if every branch exits.
	return either(after.or(s))
}

func (w *Walker) loop(s state, body []*syntax.Stmt) outcome {
	w.loops++
	defer func() { w.loops-- }()
	result := w.statements(body, s)
	after := s.or(result.after())
	return outcome{after, after, Stream{Fetched: result.output.Fetched}}
}

// forLoop judges the body once for each item, while that is affordable.
func (w *Walker) forLoop(clause *syntax.ForClause, s state) outcome {
	iteration, ok := clause.Loop.(*syntax.WordIter)
	if !ok || clause.Select || !iteration.InPos.IsValid() {
		w.unfollowed(clause, s)
		return either(s)
	}
	items := w.words(iteration.Items, s)
	for _, item := range items {
		if item.Pattern != "" {
			w.judge.Read(w.currentCommand(s), item)
		}
	}
	if len(items) == 0 && w.script != nil {
		return either(s)
	}
	if len(items) == 0 || !w.afford((len(items)-1)*len(w.text(clause))) {
		items = []Word{{Unknown: true}}
	}
	name := iteration.Name.Value
	result := either(s)
	for _, item := range items {
		// A break may leave the loop after any round, so the variable is unknown outside the body.
		round := w.assign(result.succeeded, Variable{Name: name, Value: Word{Unknown: true}})
		if v, found := round.variable(name); found {
			v.Value = item
			round = round.with(v)
		}
		result = w.loop(round, clause.Do)
		if v, found := result.succeeded.variable(name); found {
			v.Value, v.maybeUnset = Word{Unknown: true}, true
			result.succeeded = result.succeeded.with(v)
			result.failed = result.succeeded
		}
	}
	return result
}

// test judges [[ ]] as the program test. Its arithmetic can run code, and so is followed only on plain numbers.
func (w *Walker) test(clause *syntax.TestClause, s state) {
	const maxTest = 4 << 10
	if len(w.current) > maxTest {
		w.unfollowed(clause, s)
		return
	}
	c := w.currentCommand(s)
	c.Words = []Word{{Text: "test"}}
	syntax.Walk(clause, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			c.Words = append(c.Words, w.value(node, s))
			return false
		case *syntax.UnaryTest:
			if node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar {
				w.judge.GiveUp()
			}
		case *syntax.BinaryTest:
			plain := func(side syntax.Node) bool { return w.text(side) == "$?" || match.IsNumber(w.text(side)) }
			if slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, node.Op.String()) &&
				(!plain(node.X) || !plain(node.Y)) {
				w.judge.GiveUp()
			}
		}
		return true
	})
	w.judge.Run(c)
}
