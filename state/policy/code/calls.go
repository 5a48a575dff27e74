package code

import (
	"cmp"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

func (s *scanner) indexEffects() {
	s.effects = map[string]effect{}
	for _, kind := range slices.Concat(commonCalls, s.calls) {
		for name := range strings.FieldsSeq(kind.names) {
			s.effects[name] = kind.effect
		}
	}
}

// effectOf finds a function by as much of its name as the tables have.
func (s *scanner) effectOf(name string) effect {
	found := s.effects["^"+name]
	for found == noEffect && name != "" {
		found = s.effects[name]
		_, name, _ = strings.Cut(name, ".")
	}
	return found
}

// call records what a call does, and returns its value. The value keeps the name, so that "require('fs').rm" has one.
func (s *scanner) call(line int, name string, receiver value, arguments []value) value {
	if match.Listed("require __import__", name) && len(arguments) == 1 {
		return value{text: unknown, name: strings.TrimPrefix(arguments[0].text, "node:")}
	}
	kind := s.effectOf(name)
	// Path("x").unlink() acts on its receiver.
	first := receiver
	if len(arguments) > 0 && arguments[0].key == "" ||
		len(arguments) > 0 && match.Listed("path args", arguments[0].key) {
		first = arguments[0]
	}
	switch {
	case kind == deletesTree, kind == deletesFile && isSet(arguments, "recursive"):
		s.addShell(line, "rm -rf -- "+words(first.elements()))
	case kind == deletesFile:
		s.addShell(line, "rm -f -- "+words(first.elements()))
	case kind == writesFile, kind == opensFile && len(arguments) > 1 && strings.HasPrefix(arguments[1].text, "w"):
		s.writes(line, first)
	case kind == writesReceiver:
		s.writes(line, receiver)
	case kind == copiesFile && len(arguments) > 1:
		s.writes(line, arguments[1])
	case kind == runsTask:
		s.addShell(line, s.framework+" "+forShell(first.text))
	case kind == runsShell, kind == runsProgram:
		s.runs(line, kind, first, arguments)
	case kind == runsSQL:
		for _, argument := range arguments[:min(2, len(arguments))] {
			s.addSQL(line, argument.text)
		}
	case kind == dropsTables, strings.HasSuffix(name, ".sync") && isSet(arguments, "force"):
		s.addSQL(line, "DROP TABLE "+unknown)
	case kind == emptiesTable && isEmpty(arguments) && !match.Listed("f file fh fp", receiver.name):
		s.addSQL(line, "DELETE FROM "+unknown)
	case kind == sendsDelete, namesDelete(name, arguments):
		s.addShell(line, "curl -X DELETE "+words([]value{address(arguments)}))
	}
	result := s.result(kind, receiver, arguments)
	result.name = name
	return result
}

// writes records that a file is replaced. Most code writes to some path that cannot be followed, so that is left out.
func (s *scanner) writes(line int, file value) {
	if file.text != "" && !strings.ContainsAny(file.text, unknown+temporary+"{") {
		s.addShell(line, "> "+words([]value{file}))
	}
}

// runs records shell text, or a program with its arguments.
func (s *scanner) runs(line int, kind effect, first value, arguments []value) {
	command := first.items
	if kind == runsProgram && command == nil {
		for _, argument := range arguments {
			if argument.key == "" && (len(argument.items) == 0 || argument.items[0].key == "") {
				command = append(command, argument.elements()...)
			}
		}
	}
	code := forShell(first.text)
	if len(command) > 1 {
		code = words(command)
	} else {
		// A function of the script's own, such as run(), may take either.
		s.addSQL(line, first.text)
	}
	if folder, found := option(arguments, "cwd chdir"); found {
		code = "cd " + words([]value{folder}) + " && " + code
	}
	if strings.Trim(first.text, unknown) != "" || len(command) > 1 {
		s.addShell(line, code)
	}
}

// result is the value that a function gives.
func (s *scanner) result(kind effect, receiver value, arguments []value) value {
	operands := slices.DeleteFunc(slices.Clone(arguments), func(v value) bool { return v.key != "" })
	if len(operands) == 0 || receiver.text != unknown && receiver.text != "" {
		operands = slices.Insert(operands, 0, receiver)
	}
	text := operands[0].text
	switch kind {
	case joinsPaths:
		for _, operand := range operands[1:] {
			text = s.build(joinPaths(text, operand.text))
		}
	case keepsValue:
		// What format() fills in is not followed.
		text = s.build(strings.ReplaceAll(text, "{}", unknown))
	case findsFiles:
		// "{}" stands for what a search finds, as it does after find. A pattern such as "*" finds everything.
		if pattern := operands[len(operands)-1].text; strings.Trim(pattern, "*/.") == "" || len(operands) > 2 {
			text = unknown
		} else if len(operands) == 2 {
			text = s.build(text + "/{}/" + pattern)
		}
		text = strings.ReplaceAll(text, "*", "{}")
	case givesParent:
		text = s.build(parent(text))
	case givesHome:
		text = home
	case givesFolder:
		text = "."
	case givesTemporary:
		text = temporary
	default:
		text = unknown
		if len(arguments) == 1 && arguments[0].text == "HOME" {
			text = home
		}
	}
	return value{text: cmp.Or(text, unknown)}
}

func joinPaths(folder, name string) string {
	if strings.HasPrefix(name, "/") && !strings.HasPrefix(folder, temporary) {
		return name
	}
	return folder + "/" + name
}

func parent(file string) string {
	slash := strings.LastIndex(file, "/")
	if slash <= 0 || strings.HasSuffix(file, ".") {
		return file + "/.."
	}
	return file[:slash]
}

// option finds a keyword argument, or a member of an object among the arguments.
func option(arguments []value, keys string) (value, bool) {
	for _, argument := range arguments {
		for _, v := range append([]value{argument}, argument.items...) {
			if match.Listed(keys, v.key) {
				return v, true
			}
		}
	}
	return value{}, false
}

func isSet(arguments []value, key string) bool {
	v, found := option(arguments, key)
	return found && !match.Listed("false False", v.name)
}

func isEmpty(arguments []value) bool {
	return len(arguments) == 0 || arguments[0].items != nil && len(arguments[0].items) == 0
}

// namesDelete reports whether a call of any function is an HTTP DELETE: call("DELETE", "/x"), fetch(x, {method:
// "DELETE"}) or client.delete("https://x"). A server's own route, as in app.delete("/x"), has no host.
func namesDelete(name string, arguments []value) bool {
	method, found := option(arguments, "method")
	if found && !match.Any("*route expect *.toEqual", name) {
		return strings.EqualFold(method.text, "DELETE")
	}
	if len(arguments) == 0 {
		return false
	}
	if strings.HasSuffix(name, ".delete") {
		return strings.HasPrefix(arguments[0].text, "http") || strings.HasPrefix(arguments[0].text, unknown+"/")
	}
	if !slices.ContainsFunc(arguments, func(v value) bool { return v.text == "DELETE" && v.items == nil }) {
		return false
	}
	return name == "curl_setopt" || strings.HasSuffix(strings.ToLower(name), "request") ||
		slices.ContainsFunc(arguments, func(v value) bool { return strings.Contains(v.text, "/") })
}

// address is the URL among a request's arguments.
func address(arguments []value) value {
	if v, found := option(arguments, "url"); found {
		return v
	}
	for _, v := range arguments {
		if strings.HasPrefix(v.text, "http") {
			return v
		}
	}
	return value{text: unknown}
}

func (s *scanner) addShell(line int, code string) {
	s.Calls = append(s.Calls, Call{Line: line, Shell: s.build(code)})
}

// addSQL records text that starts like a statement that changes data.
func (s *scanner) addSQL(line int, text string) {
	const starts = "drop truncate delete alter begin with update create set use pragma flushall flushdb -- /*"
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	first, _, _ = strings.Cut(first, " ")
	if match.Listed(starts, strings.ToLower(strings.TrimSuffix(first, ";"))) {
		s.Calls = append(s.Calls, Call{Line: line, SQL: s.build(strings.ReplaceAll(text, unknown, "unknown"))})
	}
}

// forShell spells the parts of a value that are not plain text.
func forShell(text string) string {
	text = strings.ReplaceAll(text, unknown, "${unknown}")
	text = strings.ReplaceAll(text, temporary, "$(mktemp -d)")
	return strings.ReplaceAll(text, home, "${HOME}")
}

// words makes one shell word of each value.
func words(values []value) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		text := cmp.Or(v.text, unknown)
		if text == "~" || strings.HasPrefix(text, "~/") {
			text = home + text[1:]
		}
		if !match.MadeOf(text, "_-./=:") {
			for _, special := range []string{`\`, `"`, "$", "`"} {
				text = strings.ReplaceAll(text, special, `\`+special)
			}
			text = `"` + forShell(text) + `"`
		}
		quoted[i] = text
	}
	return strings.Join(quoted, " ")
}
