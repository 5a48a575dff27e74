package judge

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// shell judges sh and its like.
func (r *programRun) shell() {
	p := r.program
	if match.Listed("cmd powershell", p.File) && r.windowsShell() {
		return
	}
	options, rest, _ := leading(p.Syntax, nil, r.args)
	// An option may start with a plus sign too.
	plus := false
	for len(rest) > 0 && strings.HasPrefix(rest[0].Text, "+") {
		plus = true
		options, rest, _ = leading(p.Syntax, options, rest[1:])
	}
	parsed := arguments{options: options}
	plain := !p.ExactOnly && !plus && parsed.only("-c -l -e -u -x -v -n -o --login --noprofile --norc") &&
		!slices.ContainsFunc(parsed.values("-o"), func(w shell.Word) bool {
			return !match.Listed(harmlessShellOptions, w.Text)
		})
	r.limitIf(policy.UnsafeOption, !plain)
	inline := slices.ContainsFunc(options, func(o option) bool {
		return match.Listed("-c -command --command", strings.ToLower(o.name))
	})
	switch {
	case len(rest) == 0 || rest[0].Text == "-" || parsed.has("-s"):
		r.limit(policy.OpenEnded)
		if !parsed.has("--version --help") {
			r.runsInput(true)
		}
	case inline && plain && !rest[0].Unknown && rest[0].Text != "" && withArguments(rest) == rest[0].Text:
		r.idle, r.act.Words = true, r.act.Words[:len(r.Words)-len(rest)]
		r.runScript(rest[0].Text, r.Folders)
	case inline:
		r.checkDownloaded(shell.Word{Fetched: rest[0].Fetched})
		r.limit(policy.UnknownEffect)
		r.encloseScript(withArguments(rest), r.Folders)
	case parsed.has("-n"):
		r.name += " -n"
		r.checkArguments(programs.Syntax{}, rest)
	default:
		r.scriptWithArguments(rest)
	}
}

// withArguments puts the arguments of "sh -c CODE NAME ARGUMENT..." into the code, where it has "$1" or "$@".
func withArguments(words []shell.Word) string {
	code := words[0].Text
	for i, word := range words[1:min(len(words), 3)] {
		if !word.Unknown && !word.FoundBelow || strings.Contains(word.Text, "/") && match.MadeOf(word.Text, "/._-{}*") {
			code = strings.ReplaceAll(code, `"$`+strconv.Itoa(i)+`"`, quoteWord(word.Text))
		}
	}
	return code
}

// windowsShell judges the code or the file that cmd.exe or PowerShell is given. It reports whether there is one.
func (r *programRun) windowsShell() bool {
	walk := r.walker.PowerShell
	if r.program.File == "cmd" {
		walk = r.walker.Cmd
	}
	for i, word := range r.args {
		option, rest := strings.ToLower(word.Text), r.args[i+1:]
		is := func(name string) bool { return len(option) > 1 && strings.HasPrefix(name, option) && len(rest) > 0 }
		var text string
		switch {
		case is("-file"):
			r.checkDownloaded(rest[0])
			r.runsFile("pwsh", rest)
			r.checkNames([]string{programs.BaseName(rest[0].Text)}, parse(r.program.Syntax, rest))
			return true
		case is("-encodedcommand"), option == "-ec":
			text = fromUTF16(joined(rest[:min(1, len(rest))]))
		case is("-command") && rest[0].Text != "-", match.Any("/c /k //c //k", option):
			text = windowsLine(rest)
		case r.program.File == "cmd", match.IsOption(option),
			i > 0 && match.Any("-ex* -ep -w* -in* -o*", strings.ToLower(r.args[i-1].Text)):
			continue
		default:
			text = windowsLine(r.args[i:])
		}
		r.limit(policy.InlineCode | policy.UnknownEffect)
		r.checkDownloaded(shell.Word{
			Fetched: slices.ContainsFunc(r.args, func(w shell.Word) bool { return w.Fetched }),
		})
		if r.spend(len(text)) {
			r.enclose(func() { walk(shell.Command{Text: text, Folders: r.Folders}) })
		}
		return true
	}
	return false
}

// windowsLine joins words as Windows does. Only the first may be a whole line.
func windowsLine(words []shell.Word) string {
	line := texts(words)
	for i := 1; i < len(line); i++ {
		if strings.Contains(line[i], " ") {
			line[i] = `"` + line[i] + `"`
		}
	}
	return strings.Join(line, " ")
}

// fromUTF16 decodes PowerShell's -EncodedCommand. It gives what it can of a broken one, which PowerShell refuses.
func fromUTF16(encoded string) string {
	raw, _ := base64.StdEncoding.DecodeString(encoded)
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(raw)
	return string(text)
}

// runsInput judges a program that takes its code from standard input.
func (r *programRun) runsInput(isShell bool) {
	r.limit(policy.InlineCode | policy.UnknownEffect)
	r.act.Interactive = !r.Input.Given
	// A bare "sh" would tell the person nothing.
	r.act.Text = cmp.Or(r.Input.Pipeline, r.Text)
	if r.Input.Fetched {
		r.markRisky(policy.RunsDownload)
	}
	input := r.Input
	r.Input = shell.Stream{}
	for _, file := range input.Files {
		r.runsFile(r.base, []shell.Word{file})
	}
	switch {
	case input.Text == "":
	case isShell && r.program.File != "powershell":
		r.encloseScript(input.Text, r.Folders)
	default:
		r.runsText(r.base, "", input.Text, nil)
	}
	r.Input = input
}

// scriptWithArguments judges a script file like a program of its name.
func (r *programRun) scriptWithArguments(words []shell.Word) {
	if match.Listed("/dev/stdin /dev/fd/0", words[0].Text) {
		r.runsInput(r.program.Kind != programs.Interpreter)
		return
	}
	r.name += " " + quoteWord(r.script(words[0], true))
	r.runsFile(r.base, words)
	r.become(programs.BaseName(words[0].Text))
	r.args = words[1:]
	if !r.program.GrantedByName() {
		r.program = programs.Lookup("")
	}
	r.limitIf(policy.OpenEnded, r.program.ExactOnly)
	r.tool()
}

// interpreter judges python and its like.
func (r *programRun) interpreter() {
	p := r.program
	args := r.args
	// What follows "-m module" belongs to the module.
	module := slices.IndexFunc(args, func(w shell.Word) bool {
		return p.Module != "" && strings.HasPrefix(w.Text, p.Module)
	})
	if module >= 0 {
		if _, rest, _ := leading(p.Syntax, nil, args[:module]); len(rest) == 0 {
			args = args[:module]
		} else {
			module = -1
		}
	}
	options, rest, _ := leading(p.Syntax, nil, args)
	parsed := arguments{options: options}
	own := args[:len(args)-len(rest)]
	r.checkArguments(p.Syntax, own)
	if parsed.has(p.InPlace) {
		r.changes(rest, false)
	}
	name := r.name
	if !parsed.only(p.Plain) {
		r.name += quoteWords(own)
	}
	switch {
	case parsed.has(p.Code):
		r.limit(policy.InlineCode)
		for _, code := range parsed.values(p.Code) {
			r.checkDownloaded(shell.Word{Fetched: code.Fetched})
		}
		code := parsed.values(p.Code)
		if len(code) == 0 {
			// An option such as node's -p may leave the code to an operand.
			code = rest[:min(1, len(rest))]
		}
		r.runsText(r.base, "", strings.Join(texts(code), "\n"), nil)
	case module >= 0:
		words := slices.Clone(r.args[module:])
		words[0].Text = strings.TrimPrefix(words[0].Text, p.Module)
		if words[0].Text == "" {
			words = words[1:]
		}
		c := r.inner(words)
		c.Variables = nil
		inner := r.encloseRun(c)
		r.limitIf(policy.OpenEnded, len(words) == 0 || inner.idle || match.Listed(openModules, inner.base))
		r.name += " " + p.Module + " " + inner.name
	case len(rest) == 0 && len(options) > 0 && parsed.only("--version -V -v -version --help -h"):
		r.name = name + " --version"
	case parsed.hasExactly(p.Checks):
		r.checkArguments(programs.Syntax{}, rest)
		for i := range rest {
			if parsed.hasExactly("--test") {
				r.runsFile(r.base, rest[i:i+1])
			}
		}
	case len(rest) == 0 || rest[0].Text == "-":
		r.runsInput(false)
	default:
		r.limitIf(policy.UnsafeOption, slices.ContainsFunc(options, changesProgram))
		r.scriptWithArguments(rest)
	}
}
