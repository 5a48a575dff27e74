package windows

import (
	"slices"
	"strings"
)

// PowerShell restates a line or a script. The statements of every block count, whether or not it would run.
// It returns false if the text nests too deeply to be read to its end.
func PowerShell(text string) (statements []Statement, complete bool) {
	p := &powerShell{scanner: scanner{text: typographic.Replace(text)}}
	p.block(0)
	return p.statements, !p.tooDeep
}

// typographic marks, as in text that was pasted from a page, mean the same as plain ones to PowerShell.
var typographic = strings.NewReplacer("–", "-", "—", "-", "“", `"`, "”", `"`, "‘", "'", "’", "'", "\r\n", "\n")

type powerShell struct {
	scanner
	nesting int
	tooDeep bool
}

// item is what "$_" becomes. It is also how xargs is told where to put each item.
const item = "{}"

// block reads statements up to a closing mark.
func (p *powerShell) block(closing byte) {
	p.nesting++
	defer func() { p.nesting-- }()
	if p.nesting > maxNesting {
		p.tooDeep, p.at = true, len(p.text)
	}
	for p.skipSpace(); !p.ended(); p.skipSpace() {
		from := p.at
		if !p.sees(";\n)}|") && !p.skips("&&") {
			p.add(from, p.statement())
		}
		if p.at == from && p.take() == string(closing) {
			return
		}
	}
}

// nested reads a block, and returns its statements instead of recording them.
func (p *powerShell) nested(closing byte) (code []string) {
	first := len(p.statements)
	p.block(closing)
	for _, statement := range p.statements[first:] {
		code = append(code, statement.POSIX)
	}
	p.statements = p.statements[:first]
	return code
}

func (p *powerShell) skipSpace() {
	for {
		switch {
		case p.skips(" "), p.skips("\t"), p.skips("`\n"):
		case p.skips("<#"):
			p.upTo("#>")
		case p.sees("#"):
			p.until("\n")
		default:
			return
		}
	}
}

func (p *powerShell) statement() string {
	if loop := p.forEach(); loop != "" {
		return loop
	}
	name := p.assigned()
	var commands []string
	for more := true; more; {
		if command := p.command(len(commands) > 0); command != "" {
			commands = append(commands, command)
		}
		more = !strings.HasPrefix(p.rest(), "||") && p.skips("|")
		p.skipSpace()
		for more && p.skips("\n") {
			p.skipSpace()
		}
	}
	pipeline := strings.Join(commands, " | ")
	if name == "" {
		return pipeline
	}
	return "export " + name + "=" + valueOf([]string{pipeline})
}

// forEach reads "foreach ($name in list) { ... }" if that is next.
func (p *powerShell) forEach() string {
	from := p.at
	keyword, name := p.until("(;\n"), ""
	if among("foreach", strings.TrimSpace(keyword)) && p.skips("($") {
		name = p.name()
	}
	if !isName(name) || !p.skips(" in ") {
		p.at = from
		return ""
	}
	list := valueOf(p.nested(')'))
	p.upTo("{")
	return loop(strings.ToUpper(name), list, p.nested('}'))
}

// loop spells a loop over a value. Where that is a list as typed, the shell's parser follows each item.
func loop(name, list string, body []string) string {
	if items, typed := strings.CutPrefix(list, `"$(`+echo); typed && !strings.ContainsAny(items, ";|") {
		list = strings.TrimSuffix(items, `)"`)
	}
	return "for " + name + " in " + list + "; do " + strings.Join(append(body, ":"), "; ") + "; done"
}

// assigned reads "$name =" if that is next, and returns the name.
func (p *powerShell) assigned() string {
	from := p.at
	if p.skips("$") {
		name := p.until(" \t=;\n()|")
		p.skipSpace()
		name = name[strings.Index(name, ":")+1:]
		if isName(name) && p.skips("=") {
			return strings.ToUpper(name)
		}
	}
	p.at = from
	return ""
}

// valueStarts are the marks with which a value starts, and no command.
const valueStarts = `$"'([@{`

// echo starts the command that stands for a value, since in PowerShell a value is a statement too.
const echo = "echo "

// valueOf spells the output of some statements as one word.
func valueOf(code []string) string {
	all := strings.Join(code, "; ")
	value, isValue := strings.CutPrefix(all, echo)
	if isValue && !strings.Contains(strings.ReplaceAll(value, `\ `, ""), " ") {
		return value
	}
	return `"$(` + all + ` )"`
}

// command reads up to the end of one command of a pipeline.
func (p *powerShell) command(piped bool) string {
	p.skipSpace()
	called := p.skips("&") || p.skips(". ")
	isValue := !called && p.sees(valueStarts)
	var words, redirections []string
	for p.skipSpace(); !p.ended() && !p.sees(";\n|)}&"); p.skipSpace() {
		operator, redirects := p.redirection()
		switch {
		case redirects && operator == "", p.skips(","):
		case redirects:
			p.skipSpace()
			if file := p.word(); file != "" {
				redirections = append(redirections, operator+file)
			}
		case piped && len(words) == 1 && among("% foreach foreach-object", words[0]) && p.skips("{"):
			code := strings.Join(p.nested('}'), "; ")
			if strings.ContainsAny(code, ";|>(") {
				code = "sh -c '" + strings.ReplaceAll(code, "'", `'\''`) + "'"
			}
			words = []string{"xargs -I" + item + " " + code}
			p.checkLength(words[0])
		case p.skips("{"), p.skips("@{"):
			p.block('}')
		case (isValue || len(words) == 1) && (p.skips("= ") || p.skips("+= ")), len(words) == 0 && p.skips("return "):
			// A command starts anew, as in "$a.b = Get-Item c".
			p.skipSpace()
			words, isValue = nil, p.sees(valueStarts)
		default:
			words = append(words, p.word())
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	switch {
	case len(words) == 0:
	case isValue:
		words[0] = echo + words[0]
	default:
		words = cmdlet(words, piped || p.sees("|"))
	}
	return strings.Join(append(words, redirections...), " ")
}

// checkLength gives up once quotes within quotes have made a text far longer than it was typed.
func (p *powerShell) checkLength(code string) {
	if len(code) > 16*len(p.text) {
		p.tooDeep, p.at = true, len(p.text)
	}
}

// aliases are the POSIX names that PowerShell gives to its own commands.
const aliases = "rm=Remove-Item cp=Copy-Item mv=Move-Item ls=Get-ChildItem cat=Get-Content kill=Stop-Process " +
	"ps=Get-Process curl=Invoke-WebRequest wget=Invoke-WebRequest"

// ownParameters tell that such a name means PowerShell's command.
const ownParameters = "-path -literalpath -destination -recurse -force -filter -include -name -whatif " +
	"-uri -method -infile -outfile"

// cmdlet adjusts a command whose words have been read.
func cmdlet(words []string, inPipeline bool) []string {
	name := strings.ToLower(words[0])
	for i := 1; i < len(words); i++ {
		// These patterns are for the program, and match no file yet.
		if among("-filter -include -exclude", words[i-1]) {
			words[i] = strings.ReplaceAll(words[i], "*", `\*`)
		}
	}
	hasParameter := slices.ContainsFunc(words, func(word string) bool { return among(ownParameters, word) })
	_, meant, isAlias := strings.Cut(" "+aliases, " "+name+"=")
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-")
	})
	switch {
	case isAlias && (hasParameter || inPipeline && among("rm kill ls ps", name)):
		words[0], _, _ = strings.Cut(meant, " ")
	case among("cd chdir sl set-location pushd push-location", name):
		return append([]string{"pushd"}, operands[:min(1, len(operands))]...)
	case name == "pop-location":
		return []string{"popd"}
	case among("join-path resolve-path convert-path", name):
		return []string{echo + strings.Join(operands, "/")}
	case among("get-location pwd", name):
		return []string{echo + "."}
	case among("if elseif else foreach while try catch finally", name) && !inPipeline && len(words) > 1:
		return append([]string{":"}, words[1:]...)
	}
	words[0] = program(words[0])
	return words
}

// word reads one argument.
func (p *powerShell) word() string {
	var word strings.Builder
	from := p.at
	for !p.ended() && (p.at == from || !p.sees(" \t\r\n;|&,(){}>")) {
		first := p.at == from
		switch {
		case p.skips("@'\n"):
			return literal(p.upTo("\n'@"))
		case p.skips("@\"\n"):
			return p.expandable("\n\"@")
		case p.sees(`"'`):
			word.WriteString(p.quoted())
			if first && !p.sees(".") {
				return word.String()
			}
		case p.skips("("), p.skips("@("), p.skips("$("):
			word.WriteString(p.members(valueOf(p.nested(')'))))
		case first && p.skips("["):
			return p.staticCall()
		case p.skips("$"):
			word.WriteString(p.members(p.variable()))
		case p.skips("`"):
			word.WriteString(literal(p.take()))
		case p.sees(":") && p.text[from] == '-' && isName(p.text[from+1:p.at]) && !strings.HasPrefix(p.rest(), `:\`):
			// "-Path:x" is "-Path x".
			p.take()
			word.WriteString("=")
		default:
			word.WriteString(literal(p.take()))
		}
	}
	return word.String()
}

func (p *powerShell) quoted() string {
	if p.take() == `"` {
		return p.expandable(`"`)
	}
	parts := []string{p.upTo("'")}
	for p.skips("'") {
		parts = append(parts, p.upTo("'"))
	}
	return literal(strings.Join(parts, "'"))
}

// expandable reads the rest of a string that may hold variables.
func (p *powerShell) expandable(closing string) string {
	var text strings.Builder
	for !p.ended() {
		switch {
		case closing == `"` && p.skips(`""`):
			text.WriteString(`\"`)
		case p.skips(closing):
			return text.String()
		case p.skips("`n"):
			text.WriteString(literal("\n"))
		case p.skips("`"):
			text.WriteString(literal(p.take()))
		case p.skips("$("):
			text.WriteString(valueOf(p.nested(')')))
		case p.skips("$"):
			text.WriteString(p.variable())
		default:
			text.WriteString(literal(p.take()))
		}
	}
	return text.String()
}

// variable reads a name after its "$".
func (p *powerShell) variable() string {
	name := p.name()
	if among("env script global", name) && p.skips(":") {
		name = p.name()
	} else if name == "" && p.skips("{") {
		name = p.upTo("}")
		name = name[strings.Index(name, ":")+1:]
	}
	if among("_ psitem", name) {
		return item
	}
	return variable(name)
}

func (p *powerShell) name() string {
	from := p.at
	for !p.ended() && isName("a"+p.rest()[:1]) {
		p.at++
	}
	return p.text[from:p.at]
}

// members reads the properties and methods after a value. Only a file's path is still the value.
func (p *powerShell) members(value string) string {
	for len(p.rest()) > 1 && isName(p.rest()[1:2]) && p.skips(".") {
		name := p.name()
		switch {
		case p.skips("("):
			arguments := valueOf(p.nested(')'))
			if among("downloadstring downloaddata", name) {
				value = `"$(curl ` + arguments + `)"`
			} else {
				value += arguments + unknown
			}
		case !among("fullname path content", name):
			value += unknown
		}
	}
	return value
}

// staticCall reads "[IO.File]::Delete(x)" after its first bracket.
func (p *powerShell) staticCall() string {
	class := strings.TrimPrefix(strings.ToLower(p.until("] \n")), "system.")
	if !p.skips("]::") {
		p.skips("]")
		return ""
	}
	method := class + "." + p.name()
	if !p.skips("(") {
		return unknown
	}
	p.skipSpace()
	first := p.word()
	rest := valueOf(p.nested(')'))
	switch {
	case among("io.directory.delete", method):
		return valueOf([]string{"rm -r -- " + first})
	case among("io.file.delete", method):
		return valueOf([]string{"rm -- " + first})
	case among("io.file.writealltext io.file.writealllines io.file.writeallbytes", method):
		return valueOf([]string{"tee -- " + first})
	}
	return unknown + first + rest
}
