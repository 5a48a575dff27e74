// Package code looks through Python, JavaScript, Ruby, PHP and Perl for calls that delete or replace files, send
// DELETE, or run shell or SQL text. It restates each as a shell command or as SQL, which the judge already knows:
// shutil.rmtree(Path.home() / "x") becomes rm -rf -- "${HOME}/x". Start at Scan; languages.go has the tables.
//
// It is a scanner, not a parser. It knows comments, strings, brackets and assignments, and takes every call
// to be reached. A value that it cannot follow becomes ${unknown}.
package code

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// Call is something that the code does. Either Shell or SQL is set.
type Call struct {
	// Line counts from 1.
	Line       int
	Shell, SQL string
}

// Findings are what a scan found.
type Findings struct {
	Calls []Call
	// Incomplete says that the code nests too deeply, or builds too much text, to be read to its end.
	Incomplete bool
}

// LanguageOf finds a language by a program such as "python3.12", or by a file's extension. It may return nil.
func LanguageOf(name string) *Language {
	name = strings.TrimRight(name, "0123456789.")
	for _, language := range languages {
		if match.Listed(language.names, name) {
			return language
		}
	}
	return nil
}

const (
	// These stand for parts of a value.
	unknown   = "\x00"
	temporary = "\x01"
	home      = "\x02"

	maxNesting = 100
	// maxBuiltBytes bounds the text that joining values makes, since "a = a + a" doubles it.
	maxBuiltBytes = 4 << 20
)

// value is what is known of an expression.
type value struct {
	text string
	// name is the variable or function that it was read from. Key is what it is given to, as in "method='DELETE'".
	name, key string
	// items are the elements of a list or an object.
	items []value
	// quoted says that it is a string as typed.
	quoted bool
}

type scanner struct {
	lexer
	Findings
	variables      map[string]value
	effects        map[string]effect
	nesting, built int
	// inMemory says that the code opens a database in memory, which has nothing to lose.
	inMemory bool
}

// Scan looks through code. File is its path, or empty for inline code.
func (language *Language) Scan(text, file string) Findings {
	s := &scanner{lexer: lexer{Language: language, rest: text, line: 1}, variables: map[string]value{}}
	if file != "" {
		for name := range strings.FieldsSeq("__file__ __FILE__ __filename import.meta.url import.meta.filename") {
			s.variables[name] = value{text: file}
		}
		for name := range strings.FieldsSeq("__dir__ __DIR__ __dirname import.meta.dirname import.meta.dir") {
			s.variables[name] = value{text: path.Dir(file)}
		}
	}
	s.indexEffects()
	s.take()
	s.sequence("")
	if s.inMemory {
		s.Calls = slices.DeleteFunc(s.Calls, func(call Call) bool { return call.SQL != "" })
	}
	return s.Findings
}

// sequence reads expressions up to a closing mark. With "\n" for that, it reads the arguments of a bare call.
func (s *scanner) sequence(closing string) (values []value) {
	s.nesting++
	defer func() { s.nesting-- }()
	s.Incomplete = s.Incomplete || s.nesting > maxNesting
	for s.next.kind != endOfText && !s.Incomplete {
		if s.next.kind == mark && closing == "\n" && match.Listed("\n ; ) ] }", s.next.text) || s.takes(closing) {
			break
		}
		if s.takes(",") {
			s.takes("\n")
		} else if !s.takes(";") && !s.takes("\n") && !s.takes(")") && !s.takes("]") && !s.takes("}") {
			v := s.expression(closing == ")" || closing == "]")
			if closing != "" {
				values = append(values, v)
			}
		}
	}
	return values
}

// expression reads up to a comma, a closing bracket or the statement's end, and follows an assignment in it.
// Within brackets, a line's end ends nothing.
func (s *scanner) expression(inBrackets bool) value {
	var v value
	var key, assigned, operator string
	for s.next.kind != endOfText && !s.Incomplete {
		text := s.next.text
		if s.next.kind == literal {
			text = ""
		}
		switch {
		case text == "\n" && (inBrackets || match.Listed("= + ||", operator)),
			match.Listed("await new const let var my our", text):
			s.take()
			continue
		case text == "\n", match.Listed(", ; ) ] }", text):
		case match.Listed("= : => in of", text):
			s.assign(assigned, v)
			assigned = ""
			// In "out: Path = x", the name comes before its type.
			if text != "=" || key == "" {
				key = v.label()
			}
			if text != ":" && text != "=>" {
				assigned = key
			}
			v, operator = value{}, s.take().text
			continue
		case match.Listed("def function sub", text):
			// The name that follows is defined, not called.
			s.take()
			if s.next.kind == word {
				s.take()
			}
			continue
		case text == "as":
			s.take()
			s.assign(s.next.text, v)
			s.take()
			continue
		case s.bareCalls && match.Listed("if unless or and do", text):
			s.take()
		case s.next.kind == mark && !match.Listed("( [ { $ @", text):
			operator = s.take().text
			continue
		default:
			v, operator = s.combine(v, operator, s.term()), ""
			continue
		}
		break
	}
	// A keyword argument sets no variable.
	if !inBrackets || s.variables[assigned].text == "" && v.items != nil {
		s.assign(assigned, v)
	}
	v.key = key
	return v
}

// label is a value as the name of a variable or a member.
func (v value) label() string {
	if v.quoted {
		return v.text
	}
	return v.name
}

func (s *scanner) assign(name string, v value) {
	if name != "" {
		s.variables[name] = value{text: v.text, items: v.items}
	}
}

// combine applies an operator. Where two terms just follow one another, as in "return x", the later one counts.
func (s *scanner) combine(left value, operator string, right value) value {
	switch {
	case operator == "+" && left.items != nil:
		s.build(strings.Repeat(" ", len(left.items)))
		return value{text: left.text, items: append(left.items[:len(left.items):len(left.items)], right.elements()...)}
	case operator == "+", operator == ".", operator == "" && left.quoted && right.quoted:
		return value{text: s.build(left.text + right.text), quoted: left.quoted && right.quoted}
	case operator == "/":
		return value{text: s.build(joinPaths(left.text, right.text))}
	case operator == "%":
		return value{text: s.build(strings.NewReplacer("%s", unknown, "%d", unknown).Replace(left.text))}
	case operator == "" || match.Listed("= : => in of || ??", operator):
		return right
	}
	return value{text: unknown}
}

func (s *scanner) build(text string) string {
	s.built += len(text)
	s.Incomplete = s.Incomplete || s.built > maxBuiltBytes
	return text
}

func (v value) elements() []value {
	if v.items != nil {
		return v.items
	}
	return []value{v}
}

// term reads a string, a name or brackets, with the members and calls that follow it.
func (s *scanner) term() value {
	for s.takes("$") || s.takes("@") {
		if s.next.kind != word {
			return value{text: unknown}
		}
	}
	var v, receiver value
	first := s.take()
	if first.kind == word && s.next.kind == literal && match.Listed("r b u rb br", first.text) {
		first = s.take()
	}
	switch first.kind {
	case literal:
		v = value{text: s.stringValue(first), quoted: true}
	case word:
		v = s.named(first.text, receiver)
	default:
		v = s.group(first.text)
	}
	for line := first.line; !s.Incomplete; {
		switch {
		case s.takes("("):
			v = s.call(line, v.name, receiver, s.sequence(")"))
		case s.takes("["):
			v = s.index(v, receiver, s.sequence("]"))
		case s.next.kind == mark && s.next.text == "\n" && strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), "."):
			s.take()
		case s.takesMember():
			member := s.take()
			receiver, line = v, member.line
			v = s.named(v.name+"."+member.text, receiver)
			// In Ruby, "User.delete_all" is a call.
			if s.bareCalls && s.effectOf(v.name) == emptiesTable && s.next.text != "(" &&
				!strings.Contains(v.name, "where") {
				v = s.call(line, v.name, receiver, nil)
			}
		case s.startsArguments(v.name):
			return s.call(line, v.name, receiver, s.sequence("\n"))
		default:
			return v
		}
	}
	return v
}

// takesMember takes the mark before a member's name. In PHP and Perl, a "." joins strings instead.
func (s *scanner) takesMember() bool {
	if s.next.kind != mark || wordLength(strings.TrimPrefix(s.rest, "$")) == 0 {
		return false
	}
	taken := s.takes("::") || s.takes("->") || s.takes("?.") || !s.sigils && s.takes(".")
	if taken {
		s.takes("$")
	}
	return taken
}

// startsArguments reports whether a known function is called without brackets, as in `system "ls"` or sql`...`.
func (s *scanner) startsArguments(name string) bool {
	if s.next.kind == literal {
		return (s.bareCalls || s.next.quote.start == "`") && s.effectOf(name) != noEffect
	}
	starts := s.next.kind == word || match.Listed("$ @", s.next.text)
	return s.bareCalls && starts && s.effectOf(name) != noEffect && s.effectOf(name) < joinsPaths
}

// group reads what is in brackets. A list stands for its first item wherever one value is needed.
func (s *scanner) group(opening string) value {
	closing := map[string]string{"(": ")", "[": "]", "{": "}"}[opening]
	if closing == "" {
		return value{text: unknown}
	}
	items := s.sequence(closing)
	switch {
	case len(items) == 0:
		return value{items: []value{}}
	case len(items) == 1 && opening == "(":
		return items[0]
	}
	return value{text: items[0].text, items: items}
}

// named is the value of a variable or a member.
func (s *scanner) named(name string, receiver value) value {
	// Only the end of a long chain is ever matched.
	const maxName = 100
	name = name[max(len(name)-maxName, 0):]
	v, known := s.variables[name]
	if !known {
		v = s.result(s.effectOf(name), receiver, nil)
	}
	v.name = name
	return v
}

// index knows "parents[1]" and the home folder in the environment.
func (s *scanner) index(v, receiver value, keys []value) value {
	switch {
	case len(keys) != 1:
	case keys[0].text == "HOME":
		return value{text: home}
	case strings.HasSuffix(v.name, "parents") && len(keys[0].name) == 1:
		return value{text: receiver.text + strings.Repeat("/..", 1+int(keys[0].name[0]&0xf))}
	}
	return value{text: unknown}
}

// stringValue resolves a string's escapes and the expressions in it.
func (s *scanner) stringValue(t token) string {
	if t.quote == &regexpQuote {
		return unknown
	}
	var built strings.Builder
	for rest := t.text; rest != "" && !s.Incomplete; {
		switch code := t.quote.code; {
		case rest[0] == '\\' && len(rest) > 1:
			built.WriteString(unescape(rest[:2]))
			rest = rest[2:]
		case code == "{" && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			built.WriteByte(rest[0])
			rest = rest[2:]
		case code == "$" && rest[0] == '$' && wordLength(rest[1:]) > 0:
			end := 1 + wordLength(rest[1:])
			built.WriteString(s.build(s.named(rest[1:end], value{}).text))
			rest = rest[end:]
		case code != "" && code != "$" && strings.HasPrefix(rest, code):
			var expression string
			expression, rest, _ = strings.Cut(rest[len(code):], "}")
			built.WriteString(s.build(s.embedded(expression, t.line)))
		default:
			built.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	text := built.String()
	s.inMemory = s.inMemory || strings.HasSuffix(text, ":memory:")
	if t.quote.runs {
		s.addShell(t.line, forShell(text))
		return unknown
	}
	return text
}

func unescape(escape string) string {
	if at := strings.IndexByte("nt\"'`\\/$", escape[1]); at >= 0 {
		return "\n\t\"'`\\/$"[at : at+1]
	}
	return escape
}

// embedded reads an expression within a string.
func (s *scanner) embedded(expression string, line int) string {
	outer := s.lexer
	defer func() { s.lexer = outer }()
	s.lexer = lexer{Language: s.Language, rest: s.build(expression), line: line}
	s.take()
	if values := s.sequence(")"); len(values) == 1 && values[0].text != "" {
		return values[0].text
	}
	return unknown
}
