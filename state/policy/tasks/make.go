package tasks

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// makefile is what make knows once it has read its files.
type makefile struct {
	*reader
	folder    string
	variables map[string]variable
	targets   map[string]*target
	// patterns are the targets that have a "%", and firstTarget is what make builds if it is given none.
	patterns    []string
	firstTarget string
	done        map[string]bool
}

type variable struct {
	value string
	// expanded says that the value was expanded when it was set. Fixed says that the command line set it.
	expanded, fixed bool
}

type target struct {
	// prerequisites are expanded only if the target is built, which saves most of the work on a large file.
	prerequisites []string
	recipe        []Line
	// assignments hold while this target is built, as in "deploy: STAGE = prod".
	assignments []string
}

func (r *reader) make(call Call) {
	all, operands, rest := split(call.Arguments, "-C --directory -f --file --makefile -I -o -W", 0)
	dry := all.has("--dry-run --just-print --recon --question --touch") ||
		slices.ContainsFunc(all, func(o option) bool { return o.name[1] != '-' && strings.ContainsAny(o.name, "nqt") })
	if all.has("-h --help -v --version") {
		return
	}
	m := &makefile{
		reader: r, folder: all.folder("-C --directory", call.Folder),
		variables: map[string]variable{}, targets: map[string]*target{}, done: map[string]bool{},
	}
	builtIn := []string{
		"MAKE=make", "RM=rm -f", "CC=cc", "CXX=c++", "AR=ar", "HOME=${HOME}", "CURDIR=" + m.folder,
		"PWD=" + call.Folder,
	}
	for _, assignment := range append(builtIn, call.Environment...) {
		name, value, _ := strings.Cut(assignment, "=")
		m.variables[name] = variable{value: value, expanded: true}
	}
	var goals []string
	for _, operand := range append(operands, rest...) {
		if name, value, assigns := strings.Cut(operand, "="); assigns {
			m.variables[name] = variable{value: value, expanded: true, fixed: true}
			// A make that this one starts gets the variable too.
			m.variables["MAKE"] = variable{value: m.variables["MAKE"].value + " " + quote(operand), expanded: true}
		} else if strings.Trim(operand, "0123456789") != "" {
			goals = append(goals, operand)
		}
	}
	m.variables["MAKECMDGOALS"] = variable{value: strings.Join(goals, " "), expanded: true}
	for _, name := range all.values("-f --file --makefile") {
		m.parse(r.first(m.folder, name))
	}
	if !all.has("-f --file --makefile") {
		m.parse(r.first(m.folder, "GNUmakefile", "Makefile", "makefile"))
	}
	if goals == nil {
		goals = append(strings.Fields(m.expand("$(.DEFAULT_GOAL)")), m.firstTarget)[:1]
	}
	for _, goal := range goals {
		m.build(goal, dry)
	}
}

// build adds a target's recipe, after those of its prerequisites. Every target is taken to be out of date.
func (m *makefile) build(name string, dry bool) {
	defer m.nest()()
	if m.done[name] || !m.step(name) {
		return
	}
	m.done[name] = true
	t, stem := m.rule(name)
	for _, assignment := range t.assignments {
		assigned, _, _ := cutAssignment(assignment)
		defer m.restore(assigned)()
		m.assign(assignment)
	}
	prerequisites := strings.TrimSpace(m.expand(strings.Join(t.prerequisites, " ")))
	for prerequisite := range strings.FieldsSeq(prerequisites) {
		m.build(prerequisite, dry)
	}
	first, _, _ := strings.Cut(prerequisites, " ")
	automatic := map[string]string{"@": name, "*": stem, "<": first, "^": prerequisites}
	for name, value := range automatic {
		m.variables[name] = variable{value: value, expanded: true}
	}
	recipe := t.recipe
	if m.targets[".ONESHELL"] != nil && len(recipe) > 0 {
		recipe = []Line{joinLines(recipe)}
	}
	for _, line := range recipe {
		lines := strings.Split(m.expand(line.Code), "\n")
		for i := range lines {
			if i == 0 || !strings.HasSuffix(lines[i-1], `\`) {
				lines[i] = strings.TrimLeft(lines[i], "@-+ \t")
			}
		}
		// Even a dry run runs a line that starts with "+".
		if !dry || strings.HasPrefix(strings.TrimLeft(line.Code, "@- \t"), "+") {
			line.Code = strings.Join(lines, "\n")
			m.add(line)
		}
	}
}

// joinLines makes one script of some lines, each still on the line that it has in the file.
func joinLines(lines []Line) Line {
	var code strings.Builder
	number := lines[0].Number
	for _, line := range lines {
		code.WriteString(strings.Repeat("\n", max(line.Number-number, 0)) + line.Code + "\n")
		number = line.Number + strings.Count(line.Code, "\n") + 1
	}
	whole := lines[0]
	whole.Code = code.String()
	return whole
}

// rule returns how a target is built. Only a task's name such as "deploy-prod" is held against the patterns:
// for a file's name, they would add a compiler's line for each source file.
func (m *makefile) rule(name string) (found target, stem string) {
	if t := m.targets[name]; t != nil {
		found = *t
	}
	if len(found.recipe) > 0 || strings.Contains(name, ".") {
		return found, ""
	}
	for _, pattern := range m.patterns {
		t := m.targets[pattern]
		matched, ok := stemOf(pattern, name)
		if !ok || len(t.recipe) == 0 || found.recipe != nil && len(matched) >= len(stem) || !m.step(pattern) {
			continue
		}
		// A rule such as "%: %.c" needs a source file.
		if prerequisites := strings.Join(t.prerequisites, " "); pattern != "%" ||
			!strings.Contains(prerequisites, "%") {
			found.recipe, stem = t.recipe, matched
			found.prerequisites = append(slices.Clip(found.prerequisites), strings.ReplaceAll(prerequisites, "%", stem))
		}
	}
	return found, stem
}

// parse reads one file.
func (m *makefile) parse(file, text string) {
	defer m.nest()()
	m.variables["MAKEFILE_LIST"] = variable{value: m.variables["MAKEFILE_LIST"].value + " " + file, expanded: true}
	var current []*target
	var open conditions
	lines := strings.Split(text, "\n")
	for next := 0; next < len(lines) && m.step(""); {
		number := next + 1
		var line string
		line, next = logicalLine(lines, next)
		if strings.HasPrefix(line, "\t") && current != nil {
			if open.taken() {
				m.addToRecipes(current, Line{Code: line, Folder: m.folder, File: file, Number: number})
			}
			continue
		}
		line, _, _ = strings.Cut(strings.ReplaceAll(line, `\#`, ""), "#")
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == `\` })
		for len(words) > 1 && match.Listed("export override private", words[0]) {
			words = words[1:]
		}
		line = strings.Join(words, " ")
		switch {
		case len(words) == 0:
		case words[0] == "define" && len(words) > 1:
			length := slices.IndexFunc(lines[next:], func(line string) bool {
				return strings.HasPrefix(strings.TrimSpace(line), "endef")
			})
			if length < 0 {
				return
			}
			if open.taken() {
				m.variables[words[1]] = variable{value: strings.Join(lines[next:next+length], "\n")}
			}
			next += length + 1
		case m.condition(&open, line), !open.taken():
		case match.Listed("include -include sinclude", words[0]):
			for _, pattern := range strings.Fields(m.expand(strings.TrimPrefix(line, words[0]))) {
				for _, included := range m.glob(m.folder, pattern) {
					m.parse(m.first(m.folder, included))
				}
			}
		case m.assign(line):
			current = nil
		default:
			var recipe string
			current, recipe = m.addRule(line)
			m.addToRecipes(current, Line{Code: recipe, Folder: m.folder, File: file, Number: number})
		}
	}
}

func (m *makefile) addToRecipes(targets []*target, line Line) {
	for _, t := range targets {
		if line.Code != "" && m.step("") {
			t.recipe = append(t.recipe, line)
		}
	}
}

// addRule reads "targets: prerequisites; recipe".
func (m *makefile) addRule(line string) (targets []*target, recipe string) {
	colon := indexOutside(line, ":")
	if colon < 0 {
		return nil, ""
	}
	rest, recipe, _ := strings.Cut(strings.TrimLeft(line[colon:], ": "), ";")
	_, _, assigns := cutAssignment(rest)
	for _, name := range strings.Fields(m.expand(line[:colon])) {
		if !m.step(name) {
			break
		}
		t := m.targets[name]
		if t == nil {
			t = &target{}
			m.targets[name] = t
			if strings.Contains(name, "%") {
				m.patterns = append(m.patterns, name)
			}
		}
		if assigns {
			t.assignments = append(t.assignments, strings.TrimPrefix(rest, "export "))
			continue
		}
		if m.firstTarget == "" && name[0] != '.' && !strings.Contains(name, "%") {
			m.firstTarget = name
		}
		t.prerequisites = append(t.prerequisites, rest)
		targets = append(targets, t)
	}
	return targets, recipe
}

// cutAssignment splits "NAME += value" into the name and "+= value".
func cutAssignment(line string) (name, rest string, assigns bool) {
	equals := indexOutside(line, "=")
	if equals < 0 {
		return "", "", false
	}
	name = strings.TrimRight(line[:equals], ":?+!")
	return strings.TrimSpace(name), line[len(name):], indexOutside(name, ":") < 0
}

// assign sets a variable, and reports whether the line was an assignment.
func (m *makefile) assign(line string) bool {
	name, rest, assigns := cutAssignment(line)
	if !assigns {
		return false
	}
	name = m.expand(name)
	operator, value, _ := strings.Cut(rest, "=")
	value = strings.TrimSpace(value)
	old, exists := m.variables[name]
	switch {
	case old.fixed, operator == "?" && exists:
	case operator == "+" && old.expanded:
		m.variables[name] = variable{value: old.value + " " + m.expand(value), expanded: true}
	case operator == "+":
		m.variables[name] = variable{value: strings.TrimSpace(old.value + " " + value)}
	case operator == "!":
		m.variables[name] = variable{value: "$(shell " + value + ")"}
	case strings.HasPrefix(operator, ":"):
		m.variables[name] = variable{value: m.expand(value), expanded: true}
	default:
		m.variables[name] = variable{value: value}
	}
	m.step(m.variables[name].value)
	return true
}

// restore returns a function that gives a variable the value that it has now.
func (m *makefile) restore(name string) func() {
	old, existed := m.variables[name]
	return func() {
		m.variables[name] = old
		if !existed {
			delete(m.variables, name)
		}
	}
}

// conditions are the open ifeq and ifdef blocks. Where a condition cannot be told, both of its branches are read.
type conditions []struct {
	// skipped is about the current branch, and settled says that one branch has been taken for certain.
	skipped, settled bool
}

func (open conditions) taken() bool { return len(open) == 0 || !open[len(open)-1].skipped }

// condition follows a line such as "ifeq (a,b)" or "else", and reports whether it was one.
func (m *makefile) condition(open *conditions, line string) bool {
	rest, isElse := strings.CutPrefix(line+" ", "else ")
	end := strings.IndexAny(rest+" ", " (")
	keyword, test := rest[:end], strings.TrimSpace(rest[end:])
	switch {
	case len(*open) > 0 && keyword == "endif":
		*open = (*open)[:len(*open)-1]
		return true
	case len(*open) > 0 && isElse:
	case match.Listed("ifeq ifneq ifdef ifndef", keyword):
		*open = append(*open, conditions{{settled: !open.taken()}}...)
	default:
		return false
	}
	block := &(*open)[len(*open)-1]
	block.skipped = block.settled
	if block.skipped || keyword == "" {
		return true
	}
	holds, known := m.test(keyword, test)
	block.skipped, block.settled = known && !holds, known && holds
	return true
}

func (m *makefile) test(keyword, test string) (holds, known bool) {
	if strings.HasSuffix(keyword, "def") {
		return (m.variables[m.expand(test)].value != "") == (keyword == "ifdef"), true
	}
	sides := splitOutside(strings.TrimSuffix(strings.TrimPrefix(test, "("), ")"))
	// A wildcard asks the disk whether a file is there.
	if len(sides) != 2 || strings.Contains(test, "wildcard") {
		return false, false
	}
	left, right := strings.TrimSpace(m.expand(sides[0])), strings.TrimSpace(m.expand(sides[1]))
	return (left == right) == (keyword == "ifeq"), !strings.Contains(left+right, "$")
}
