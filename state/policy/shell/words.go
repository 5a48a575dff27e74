package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

type quoting int

const (
	unquoted quoting = iota
	// unsplit is the value of an assignment: unquoted, but one word and no glob.
	unsplit
	inQuotes
	inDocument
)

// field is a word being expanded.
type field struct {
	text []byte
	// pattern is the text with its quoted glob characters escaped.
	pattern                     []byte
	globs, quoted, splits       bool
	unknown, fetched, temporary bool
	protected                   bool
}

func (f *field) literal(text string) {
	f.text = append(f.text, text...)
	if len(f.pattern) > maxPatternBytes {
		return
	}
	for _, c := range []byte(text[:min(len(text), maxPatternBytes+1)]) {
		if strings.IndexByte(`*?[]{}\`, c) >= 0 {
			f.pattern = append(f.pattern, '\\')
		}
		f.pattern = append(f.pattern, c)
	}
}

func (f *field) word() Word {
	text := string(f.text)
	return Word{
		Text: text, Unknown: f.unknown, Quoted: f.unknown && !f.splits && !f.globs, Fetched: f.fetched,
		Protected: f.protected,
		Temporary: f.temporary && !strings.Contains(text, ".."),
	}
}

// words expands words as for a command.
func (w *Walker) words(list []*syntax.Word, s state) []Word {
	words := make([]Word, 0, len(list))
	for _, word := range list {
		if items, known := w.listed(word); known {
			words = append(words, items...)
			continue
		}
		alternatives, followed := w.braces(word)
		for _, parts := range alternatives {
			f := field{unknown: !followed, splits: !followed}
			w.parts(&f, w.tilde(&f, parts), s, unquoted)
			switch {
			case f.splits && !f.unknown:
				// Shells differ on whether a variable is split.
				w.judge.GiveUp()
				for piece := range strings.FieldsSeq(string(f.text)) {
					words = append(words, Word{Text: piece})
				}
			case f.globs && !f.unknown:
				words = append(words, w.glob(&f, s)...)
			case len(f.text) > 0 || f.quoted || f.unknown:
				words = append(words, f.word())
			}
		}
	}
	return words
}

// value expands a word as for an assignment.
func (w *Walker) value(word *syntax.Word, s state) Word {
	var f field
	w.parts(&f, w.tilde(&f, word.Parts), s, unsplit)
	return f.word()
}

// tilde expands a leading ~ and returns the other parts.
func (w *Walker) tilde(f *field, parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return nil
	}
	first, ok := parts[0].(*syntax.Lit)
	if !ok || !strings.HasPrefix(first.Value, "~") {
		return parts
	}
	if w.home == "" || !strings.HasPrefix(first.Value, "~/") && (first.Value != "~" || len(parts) > 1) {
		f.unknown = true
		w.unknowns++
		return parts
	}
	f.literal(w.home)
	return append([]syntax.WordPart{&syntax.Lit{Value: first.Value[1:]}}, parts[1:]...)
}

func (w *Walker) parts(f *field, parts []syntax.WordPart, s state, q quoting) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			f.unescape(part.Value, q)
		case *syntax.SglQuoted:
			text, known := part.Value, true
			if part.Dollar {
				text, known = unescapeC(text)
			}
			f.quoted, f.unknown = true, f.unknown || !known
			f.literal(text)
		case *syntax.DblQuoted:
			f.quoted = true
			w.parts(f, part.Parts, s, inQuotes)
		case *syntax.ParamExp:
			w.expansion(f, part, w.parameter(part, s), q)
		case *syntax.CmdSubst:
			w.expansion(f, part, w.substitution(part, s), q)
		case *syntax.ProcSubst:
			// The program gets the name of a pipe, which is as harmless as /dev/null.
			f.fetched = w.subshell(s, part.Stmts...).Fetched || f.fetched
			f.unknown = f.unknown || len(parts) > 1
			f.literal("/dev/null")
		default:
			// The parser does not look inside an extended glob.
			if glob, ok := part.(*syntax.ExtGlob); ok {
				w.skim(glob.Pattern.Value, s)
			}
			w.unfollowed(part, s)
			w.expansion(f, part, Word{Unknown: true}, q)
		}
	}
}

// unescape removes the backslashes that quote, and notes an unquoted glob.
func (f *field) unescape(text string, q quoting) {
	for {
		i := strings.IndexAny(text, `\*?[]`)
		if i < 0 {
			f.literal(text)
			return
		}
		f.literal(text[:i])
		c, rest := text[i], text[i+1:]
		switch {
		case c == '\\' && rest != "" &&
			(q <= unsplit || strings.IndexByte("$`\\", rest[0]) >= 0 || q == inQuotes && rest[0] == '"'):
			f.literal(rest[:1])
			rest = rest[1:]
		case c == '\\' || q != unquoted:
			f.literal(text[i : i+1])
		default:
			f.text, f.pattern = append(f.text, c), append(f.pattern, c)
			f.globs = f.globs ||
				c != '[' && (c != ']' || slices.Contains(f.text[max(len(f.text)-maxPatternBytes, 0):], '['))
		}
		text = rest
	}
}

// unescapeC reads $'...'.
func unescapeC(text string) (value string, known bool) {
	var out []byte
	for rest := text; rest != ""; {
		if rest[0] != '\\' {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		c, _, tail, err := strconv.UnquoteChar(rest, '\'')
		if err != nil || c == 0 || c >= utf8.RuneSelf {
			return text, false
		}
		out, rest = append(out, byte(c)), tail
	}
	return string(out), true
}

// expansion adds the value of a variable or a substitution.
func (w *Walker) expansion(f *field, node syntax.Node, value Word, q quoting) {
	f.fetched, f.protected = f.fetched || value.Fetched, f.protected || value.Protected
	f.temporary = f.temporary || value.Temporary && len(f.text) == 0
	if !value.Unknown && w.afford(len(value.Text)) {
		f.splits = f.splits || q == unquoted && value.Text != "$?" && strings.ContainsAny(value.Text, " \t\n*?[")
		f.literal(value.Text)
		return
	}
	const maxShown = 80
	typed := w.text(node)
	f.literal(strings.ToValidUTF8(typed[:min(len(typed), maxShown)], ""))
	f.unknown, f.splits = true, f.splits || q == unquoted
	if typed != "$PATH" {
		w.unknowns++
	}
}

func (w *Walker) parameter(p *syntax.ParamExp, s state) Word {
	if w.script != nil {
		if value, known := w.scriptParameter(p, s); known {
			return value
		}
	}
	unknown := Word{Unknown: true}
	typed := w.text(p)
	if typed == "${PIPESTATUS[0]}" {
		return Word{Text: "$?"}
	}
	if p.Param == nil || typed != "$"+p.Param.Value && typed != "${"+p.Param.Value+"}" {
		// Some forms assign, and some run code that hides in a variable.
		w.unfollowed(p, s)
		return unknown
	}
	name := p.Param.Value
	v, assigned := s.variable(name)
	switch {
	case strings.Trim(name, "_") == "" || slices.Contains(shellVariables, name):
	case assigned && !v.maybeUnset:
		return v.Value
	case assigned:
		unknown.Fetched, unknown.Temporary = v.Value.Fetched, v.Value.Temporary
	case name == "HOME" && w.home != "":
		return Word{Text: w.home}
	case name == "PWD":
		return s.folder()
	case name == "?":
		return Word{Text: "$?"}
	case name == "PATH" || name == "USER" || name == "SHELL":
		return unknown
	}
	// A variable from the environment may hold a secret, so no grant for reading covers its use.
	w.judge.AddUnknown(w.current)
	return unknown
}

// shellVariables do not keep a value that is assigned to them.
var shellVariables = []string{
	"RANDOM", "SRANDOM", "SECONDS", "LINENO", "REPLY", "OPTARG", "OPTIND", "PIPESTATUS", "FUNCNAME", "DIRSTACK",
	"GROUPS", "UID", "EUID", "PPID", "EPOCHSECONDS", "EPOCHREALTIME", "HISTCMD", "MAILCHECK", "TMOUT",
}

func (s state) folder() Word {
	return Word{Text: s.folders[0], Unknown: len(s.folders) > 1 || s.folders[0] == ""}
}

// substitution visits $(...) and returns its value.
func (w *Walker) substitution(sub *syntax.CmdSubst, s state) Word {
	// Backquotes have their own rules for backslashes and quotes, and "${ x;}" runs in the shell itself.
	if sub.TempFile || sub.ReplyVar || sub.Backquotes && strings.ContainsAny(w.text(sub), "\\#'\"<") {
		w.judge.GiveUp()
	}
	var only *syntax.Stmt
	var call *syntax.CallExpr
	if len(sub.Stmts) == 1 {
		only = sub.Stmts[0]
		call, _ = only.Cmd.(*syntax.CallExpr)
	}
	program := ""
	if call != nil && len(call.Assigns) == 0 {
		program = call.Args[0].Lit()
	}
	if program == "cat" && len(call.Args) == 1 && len(only.Redirs) == 1 && only.Redirs[0].N == nil &&
		(only.Redirs[0].Op == syntax.Hdoc || only.Redirs[0].Op == syntax.DashHdoc) && w.depth < maxDepth {
		w.depth++
		body := w.document(only.Redirs[0], s)
		w.depth--
		body.Text = strings.TrimRight(body.Text, "\n")
		if only.Redirs[0].Op == syntax.DashHdoc {
			body.Text = strings.TrimLeft(body.Text, "\t")
		}
		// expansion will count this text against maxExtraBytes, although it was in the line already.
		w.extraBytes -= len(body.Text)
		return body
	}
	output := w.subshell(s, sub.Stmts...)
	if program == "pwd" && len(call.Args) == 1 && len(only.Redirs) == 0 {
		return s.folder()
	}
	if output.printed != "" {
		return Word{Text: output.printed}
	}
	if program == "mktemp" && w.script != nil {
		return Word{Text: w.disk.TempFolder() + "/tmp.XXXXXXXXXX"}
	}
	return Word{Unknown: true, Fetched: output.Fetched, Protected: output.Protected, Temporary: program == "mktemp"}
}
