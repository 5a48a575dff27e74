package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"proceed-mcp/state/policy/match"
)

// script is code that is read only for what it may destroy, since no grant rests on it. So the walker follows more
// than it dares in a typed line, and leaves out what cannot run: for "./dev.sh test", the branch for "nuke".
type script struct {
	// file is "$0", and arguments are "$1" and on.
	file      string
	arguments []Word
	functions map[string]*function
	arrays    map[string][]Word
	// traps run at the end, when the variables that they name are set.
	traps []string
	// included counts the files within one another that "source" is reading.
	included int
	// stopsAtErrors is "set -e".
	stopsAtErrors bool
	// source is the file's own text, and line is the current one in it.
	source string
	line   int
}

type function struct {
	body   *syntax.Stmt
	source string
	// running keeps a function from calling itself, and visited says that something has called it.
	running, visited bool
}

// anyArguments stands for arguments that are not known, however many.
var anyArguments = Word{Text: "$@", Unknown: true}

func newScript(file string, arguments []Word) *script {
	return &script{
		file: file, arguments: arguments, functions: map[string]*function{}, arrays: map[string][]Word{}, line: 1,
	}
}

// File visits a script. The Words of the command are the script's path and its arguments.
func (w *Walker) File(c Command) {
	w.script = newScript(c.Words[0].Text, c.Words[1:])
	w.script.source = c.Text
	w.depth = 1
	w.Script(c)
}

// Line is the number of the line that File is visiting.
func (w *Walker) Line() int {
	if w.script == nil {
		return 0
	}
	return w.script.line
}

// runTraps visits what a script has left for its end.
func (w *Walker) runTraps(s state) {
	traps := w.script.traps
	w.script.traps, s.unreachable = nil, false
	for _, code := range traps {
		w.visit(code, s)
	}
}

// scriptCall follows the commands that steer a script. It reports false for any other.
func (w *Walker) scriptCall(words []Word, s state) (outcome, bool) {
	program, args := words[0].Text, words[1:]
	if f := w.script.functions[program]; f != nil && !f.running {
		return either(w.callFunction(f, args, s)), true
	}
	switch {
	case words[0].Unknown:
		// It may be any function, as in "cmd_$1".
		start, _, _ := strings.Cut(program, "$")
		for _, name := range slices.Sorted(maps.Keys(w.script.functions)) {
			if f := w.script.functions[name]; !f.visited && strings.HasPrefix(name, start) {
				w.callFunction(f, args, s)
			}
		}
		return outcome{}, false
	case match.Listed("source .", program) && len(args) > 0 && !args[0].Fetched:
		s = w.include(args[0], s)
	case program == "trap" && len(args) > 1:
		w.script.traps = append(w.script.traps, args[0].Text)
	case program == "set" && len(args) > 0 && args[0].Text == "--":
		w.script.arguments = args[1:]
	case program == "set":
		w.script.stopsAtErrors = w.script.stopsAtErrors || len(args) > 0 && match.Wildcard("-*e*", args[0].Text)
	case program == "shift" && len(args) == 0 && !slices.Contains(w.script.arguments, anyArguments):
		w.script.arguments = w.script.arguments[min(1, len(w.script.arguments)):]
	case program == "shift":
		w.script.arguments = []Word{anyArguments}
	case match.Listed("read mapfile readarray getopts unset", program):
		for _, name := range append(args, Word{Text: "REPLY"}) {
			s = s.with(variable{Variable: Variable{Name: name.Text, Value: Word{Unknown: true}}})
		}
	case program == "[" && len(args) > 0:
		return branch(s, args[:len(args)-1]), true
	case program == "test":
		return branch(s, args), true
	default:
		return outcome{}, false
	}
	return either(s), true
}

// include visits a file that a script reads into its own shell.
func (w *Walker) include(file Word, s state) state {
	const maxIncluded = 2
	text := w.judge.Source(w.currentCommand(s), file)
	if w.script.included == maxIncluded {
		w.Incomplete = w.Incomplete || text != ""
		return s
	}
	w.script.included++
	s = w.visit(text, s)
	w.script.included--
	// Like a function, the file may return before it comes to an exit.
	s.unreachable = false
	return s
}

func (w *Walker) callFunction(f *function, arguments []Word, s state) state {
	source, outer := w.source, w.script.arguments
	f.running, f.visited = true, true
	defer func() { w.source, w.script.arguments, f.running = source, outer, false }()
	w.source, w.script.arguments = f.source, arguments
	if !w.afford(len(w.text(f.body)) / 8) {
		w.Incomplete = true
		return s
	}
	// The function may return before it comes to an exit.
	after := w.statement(f.body, s).after()
	after.unreachable = false
	return after
}

// branch is the outcome of a test. If the words settle it, the other way is unreachable.
func branch(s state, test []Word) outcome {
	result := either(s)
	if slices.ContainsFunc(test, func(word Word) bool { return word.Unknown || word.Text == "$?" }) {
		return result
	}
	var holds bool
	switch {
	case len(test) == 2 && match.Listed("-z -n", test[0].Text):
		holds = (test[1].Text == "") == (test[0].Text == "-z")
	case len(test) == 3 && match.Listed("= == !=", test[1].Text) && !strings.ContainsAny(test[2].Text, "*?[("):
		holds = (test[0].Text == test[2].Text) == (test[1].Text != "!=")
	case len(test) == 3 && match.Listed("-eq -ne -lt -le -gt -ge", test[1].Text) &&
		match.IsNumber(test[0].Text) && match.IsNumber(test[2].Text):
		left, _ := strconv.Atoi(test[0].Text)
		right, _ := strconv.Atoi(test[2].Text)
		holds = match.Listed([]string{"-ne -lt -le", "-eq -le -ge", "-ne -gt -ge"}[cmp.Compare(left, right)+1],
			test[1].Text)
	default:
		return result
	}
	result.succeeded.unreachable, result.failed.unreachable = !holds, holds
	return result
}

// scriptCommand follows the compound commands that a typed line gives up on. It reports false for any other.
func (w *Walker) scriptCommand(command syntax.Command, s state) (outcome, bool) {
	switch command := command.(type) {
	case *syntax.FuncDecl:
		if command.Name == nil {
			return outcome{}, false
		}
		w.script.functions[command.Name.Value] = &function{body: command.Body, source: w.source}
		return either(s), true
	case *syntax.CaseClause:
		return either(w.choose(command, s)), true
	case *syntax.WhileClause:
		// Each round may see another argument as "$1".
		if len(w.script.arguments) > 0 && strings.Contains(w.text(command), "shift") {
			w.script.arguments = []Word{anyArguments}
		}
		// Values of the first round would settle tests that go the other way later.
		return w.loop(w.forgetAssigned(command, s), slices.Concat(command.Cond, command.Do)), true
	case *syntax.ArithmCmd, *syntax.LetClause:
		w.unfollowed(command, s)
		return either(w.forgetAssigned(command, s)), true
	case *syntax.TestClause:
		switch test := command.X.(type) {
		case *syntax.UnaryTest:
			return branch(s, []Word{{Text: test.Op.String()}, w.operand(test.X, s)}), true
		case *syntax.BinaryTest:
			return branch(s, []Word{w.operand(test.X, s), {Text: test.Op.String()}, w.operand(test.Y, s)}), true
		}
	}
	return outcome{}, false
}

// forgetAssigned makes unknown each variable that a node may set: "n" in "n=$((n+1))" and in "((n++))".
func (w *Walker) forgetAssigned(node syntax.Node, s state) state {
	text := w.text(node)
	_, isLoop := node.(*syntax.WhileClause)
	for _, v := range s.variables {
		sets := func(after string) bool { return strings.Contains(text, v.Name+after) }
		if match.IsNumber(v.Value.Text) && sets("") || isLoop && sets("=") {
			v.Value = Word{Unknown: true}
			s = s.with(v)
		}
	}
	return s
}

func (w *Walker) operand(side syntax.TestExpr, s state) Word {
	if word, ok := side.(*syntax.Word); ok {
		return w.value(word, s)
	}
	w.unfollowed(side, s)
	return Word{Unknown: true}
}

// choose visits the branches of a case that its word may take.
func (w *Walker) choose(clause *syntax.CaseClause, s state) state {
	subject := w.value(clause.Word, s)
	after := s
	after.unreachable = true
	arguments := w.script.arguments
	for _, item := range clause.Items {
		certain, possible := false, subject.Unknown
		for _, word := range item.Patterns {
			pattern := w.value(word, s)
			plain := !pattern.Unknown && !strings.ContainsAny(pattern.Text, "?[")
			certain = certain || plain && !subject.Unknown && match.Wildcard(pattern.Text, subject.Text)
			possible = possible || !plain || item.Op != syntax.Break
		}
		if certain || possible {
			w.script.arguments = arguments
			after = after.or(w.statements(item.Stmts, s).after())
		}
		if certain && item.Op == syntax.Break {
			return after
		}
		subject.Unknown = subject.Unknown || certain
	}
	return after.or(s)
}

// assignArray follows "a=(b c)". Whatever an earlier branch may have put there stays, since either may be the value.
func (w *Walker) assignArray(assignment *syntax.Assign, s state) {
	name := assignment.Name.Value
	items := slices.Clip(w.script.arrays[name])
	for _, element := range assignment.Array.Elems {
		if element.Value != nil {
			items = append(items, w.words([]*syntax.Word{element.Value}, s)...)
		}
	}
	if !w.afford(len(items)) {
		items = []Word{anyArguments}
	}
	w.script.arrays[name] = items
}

// listed returns the words that "$@" or "${name[@]}" stands for.
func (w *Walker) listed(word *syntax.Word) (items []Word, known bool) {
	switch typed := strings.Trim(w.text(word), `"`); {
	case w.script == nil:
	case match.Listed("$@ $* ${@}", typed):
		items, known = w.script.arguments, true
	case match.Wildcard("${*[@]}", typed):
		items = w.script.arrays[typed[2:len(typed)-4]]
		known = len(items) > 0
	}
	return items, known && w.afford(len(items))
}

// scriptParameter knows a script's own path and arguments, and takes a default for the value.
func (w *Walker) scriptParameter(p *syntax.ParamExp, s state) (value Word, known bool) {
	if p.Param == nil || p.Length || p.Excl || p.Slice != nil || p.Repl != nil {
		return Word{}, false
	}
	name, arguments := p.Param.Value, w.script.arguments
	position, _ := strconv.Atoi(name)
	v, assigned := s.variable(name)
	switch {
	case name == "0", name == "BASH_SOURCE":
		value = Word{Text: w.script.file}
	case p.Index != nil:
		return Word{}, false
	case (position > 0 || name == "#") && slices.ContainsFunc(arguments, maySplit):
		value = Word{Unknown: true}
	case name == "#":
		value = Word{Text: strconv.Itoa(len(arguments))}
	case position > 0:
		value = append(slices.Clip(arguments), Word{})[min(position-1, len(arguments))]
	case assigned && !v.maybeUnset:
		value = v.Value
	case !assigned && name == "TMPDIR":
		value = Word{Text: w.disk.TempFolder()}
	case !assigned && name == "HOME":
		value = Word{Text: w.home}
	case assigned || p.Exp == nil:
		return Word{}, false
	}
	switch {
	case p.Exp == nil:
	case match.Listed(":- - := =", p.Exp.Op.String()):
		if value.Text == "" && !value.Unknown && p.Exp.Word != nil {
			value = w.value(p.Exp.Word, s)
		}
	case match.Listed(":? ?", p.Exp.Op.String()):
		value.Unknown = value.Unknown || value.Text == ""
	case w.text(p) == "${"+name+"%/*}" && !value.Unknown:
		value.Text = path.Dir(value.Text)
	default:
		return Word{}, false
	}
	return value, true
}

func maySplit(word Word) bool { return word.Unknown && !word.Quoted }

// printed is the path that a command prints, for the ways in which a script finds its own folder. It is mostly empty.
func (w *Walker) printed(words []Word, s state) string {
	program, last, folder := words[0].Text, words[len(words)-1], s.folders[0]
	switch {
	case last.Unknown:
	case program == "pwd":
		return folder
	case program == "dirname":
		return path.Dir(last.Text)
	case program == "basename" && len(words) == 2:
		return path.Base(last.Text)
	case program == "realpath", program == "readlink":
		return w.disk.Locate(folder, last.Text, true).Path
	case program == "git" && last.Text == "--show-toplevel":
		if here := w.disk.Locate(folder, ".", true); here.Inside {
			return strings.TrimSuffix(here.Path, "/"+here.Relative)
		}
	}
	return ""
}
