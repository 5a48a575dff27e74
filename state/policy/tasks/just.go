package tasks

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy/match"
)

// justfile is a justfile or one of its modules, with all that it imports.
type justfile struct {
	*reader
	// folder is where recipes run, and from is where just was called.
	folder, from string
	// variables hold expressions as tokens.
	variables   map[string][]string
	recipes     map[string]*recipe
	aliases     map[string]string
	modules     map[string][]string
	firstRecipe string
	done        map[string]bool
}

type recipe struct {
	// parameters and dependencies are the tokens on either side of the colon.
	parameters, dependencies []string
	// attributes are the tokens of the lines such as "[no-cd]" above it.
	attributes []string
	body       []Line
}

func (r *reader) just(call Call) {
	all, first, rest := split(call.Arguments,
		"-f --justfile -d --working-directory --shell --color --dotenv-path -E", 1)
	if all.has("-n --dry-run -l --list -s --show --summary --evaluate --dump --fmt --variables -h --help -V --version") {
		return
	}
	words := slices.Concat(first, rest)
	overrides := map[string][]string{}
	if all.has("--set") && len(words) > 1 {
		words = append([]string{words[0] + "=" + words[1]}, words[2:]...)
	}
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		overrides[name] = []string{`'` + value + `'`}
	}
	var file, text string
	if named := all.values("-f --justfile"); named != nil {
		file, text = r.first(call.Folder, named...)
	} else {
		file, text = r.nearest(call.Folder, "justfile", "Justfile", ".justfile")
	}
	j := r.newJustfile(call.Folder, file, text)
	if all.has("-d --working-directory") {
		j.folder = all.folder("-d --working-directory", call.Folder)
	}
	maps.Copy(j.variables, overrides)
	j.runAll(words)
}

func (r *reader) newJustfile(from, file, text string) *justfile {
	j := &justfile{
		reader: r, folder: path.Dir(file), from: from, variables: map[string][]string{}, recipes: map[string]*recipe{},
		aliases: map[string]string{}, modules: map[string][]string{}, done: map[string]bool{},
	}
	j.parse(file, text)
	return j
}

// runAll reads the words of a call: each recipe takes as many of them as it has parameters.
func (j *justfile) runAll(words []string) {
	defer j.nest()()
	if len(words) == 0 {
		words = []string{j.firstRecipe}
	}
	for len(words) > 0 && j.step(words[0]) {
		names := strings.Split(words[0], "::")
		if files := j.modules[names[0]]; files != nil {
			file, text := j.first("", files...)
			j.newJustfile(j.from, file, text).runAll(append(names[1:], words[1:]...))
			return
		}
		words = j.run(words[0], words[1:])
	}
}

// run adds a recipe's lines after those of its dependencies, and returns the words that it did not take.
func (j *justfile) run(name string, words []string) (rest []string) {
	defer j.nest()()
	found := j.recipes[cmp.Or(j.aliases[name], name)]
	if found == nil || !j.step(name) {
		return nil
	}
	values, rest := j.bind(found.parameters, words)
	key := strings.Join(append([]string{name}, words[:len(words)-len(rest)]...), " ")
	if j.done[key] {
		return rest
	}
	j.done[key] = true
	for tokens := found.dependencies; len(tokens) > 0; tokens = tokens[1:] {
		if tokens[0] != "(" || len(tokens) < 2 {
			j.runAll(tokens[:1])
			continue
		}
		call := []string{tokens[1]}
		for tokens = tokens[2:]; len(tokens) > 0 && tokens[0] != ")"; {
			var argument string
			argument, tokens = j.evaluate(tokens, values)
			call = append(call, argument)
		}
		j.runAll(call)
		if len(tokens) == 0 {
			break
		}
	}
	j.addBody(found, values)
	return rest
}

// bind gives each parameter its word or its default.
func (j *justfile) bind(parameters, words []string) (values map[string]string, rest []string) {
	values = map[string]string{}
	for count := 1; len(parameters) > 0; {
		name := parameters[0]
		parameters = parameters[1:]
		if name == "*" || name == "+" {
			count = len(words)
		}
		if !isName(name) {
			continue
		}
		values[name] = ""
		if len(parameters) > 0 && parameters[0] == "=" {
			values[name], parameters = j.term(parameters[1:], values)
		}
		if taken := min(count, len(words)); taken > 0 {
			values[name], words = strings.Join(words[:taken], " "), words[taken:]
		}
	}
	return values, words
}

func (j *justfile) addBody(found *recipe, values map[string]string) {
	folder := j.folder
	if at := slices.Index(found.attributes, "working-directory"); at >= 0 && at+2 < len(found.attributes) {
		named, _ := j.term(found.attributes[at+2:], nil)
		folder = join(folder, named)
	} else if slices.Contains(found.attributes, "no-cd") {
		folder = j.from
	}
	body := slices.Clone(found.body)
	for i := range body {
		body[i].Code, body[i].Folder = j.interpolate(body[i].Code, values), folder
	}
	if len(body) > 0 && (strings.HasPrefix(body[0].Code, "#!") || slices.Contains(found.attributes, "script")) {
		// The body is one script, and its first line may name the program that reads it.
		whole := joinLines(body)
		program, code, _ := strings.Cut(whole.Code, "\n")
		if strings.HasPrefix(program, "#!") && !strings.Contains(program, "sh") {
			whole.Code = strings.Replace(program[2:], " -S ", " ", 1) + " <<'END_OF_RECIPE'\n" +
				code + "END_OF_RECIPE\n"
		}
		body = []Line{whole}
	}
	for _, line := range body {
		line.Code = strings.TrimLeft(line.Code, "@-")
		j.add(line)
	}
}

// interpolate replaces each "{{ expression }}".
func (j *justfile) interpolate(text string, values map[string]string) string {
	var result strings.Builder
	for {
		before, after, _ := strings.Cut(text, "{{")
		expression, rest, closed := strings.Cut(after, "}}")
		if !closed {
			return result.String() + text
		}
		value, _ := j.evaluate(justTokens(expression), values)
		result.WriteString(before + value)
		text = rest
	}
}

// evaluate reads one expression: terms with "+" or "/" between them.
func (j *justfile) evaluate(tokens []string, values map[string]string) (value string, rest []string) {
	value, rest = j.term(tokens, values)
	for len(rest) > 0 && (rest[0] == "+" || rest[0] == "/") && j.step(value) {
		value += strings.TrimPrefix(rest[0], "+")
		var next string
		next, rest = j.term(rest[1:], values)
		value += next
	}
	return value, rest
}

func (j *justfile) term(tokens []string, values map[string]string) (value string, rest []string) {
	defer j.nest()()
	if len(tokens) == 0 || !j.step(tokens[0]) {
		return unknown, nil
	}
	token, rest := tokens[0], tokens[1:]
	if given, isParameter := values[token]; isParameter {
		return given, rest
	}
	switch {
	case token[0] == '"' || token[0] == '\'':
		return strings.Trim(token, token[:1]), rest
	case token[0] == '`':
		return "$(" + strings.Trim(token, "`") + ")", rest
	case token == "if":
		return unknown, nil
	case token == "(":
		return j.function("", rest, values)
	case len(rest) > 0 && rest[0] == "(":
		return j.function(token, rest[1:], values)
	}
	value, _ = j.evaluate(j.variables[token], nil)
	return value, rest
}

// function reads the arguments up to the closing bracket. Brackets alone are a function without a name.
func (j *justfile) function(name string, tokens []string, values map[string]string) (value string, rest []string) {
	var arguments []string
	for len(tokens) > 0 && tokens[0] != ")" {
		value, tokens = j.evaluate(tokens, values)
		arguments = append(arguments, value)
		if len(tokens) > 0 && tokens[0] == "," {
			tokens = tokens[1:]
		}
	}
	rest = tokens[min(1, len(tokens)):]
	switch {
	case match.Listed("justfile_directory justfile_dir source_directory source_dir", name):
		return j.folder, rest
	case match.Listed("home_directory home_dir", name):
		return "${HOME}", rest
	case name == "just_executable":
		return "just", rest
	case match.Listed("env env_var", name) && len(arguments) == 1:
		return "${" + value + "}", rest
	case name == "" || match.Listed("env env_var_or_default quote clean absolute_path trim", name):
		return value, rest
	case name == "join":
		return strings.Join(arguments, "/"), rest
	}
	return unknown, rest
}

// parse reads one file.
func (j *justfile) parse(file, text string) {
	defer j.nest()()
	var current *recipe
	var attributes, imports []string
	var indent string
	lines := strings.Split(text, "\n")
	for next := 0; next < len(lines) && j.step(""); {
		number := next + 1
		var line string
		line, next = logicalLine(lines, next)
		code := strings.TrimLeft(line, " \t")
		if code != line && code != "" && current != nil {
			if current.body == nil {
				indent = line[:len(line)-len(code)]
			}
			current.body = append(current.body, Line{
				Code: strings.TrimPrefix(line, indent), File: file, Number: number,
			})
			continue
		}
		tokens := slices.DeleteFunc(justTokens(line), func(token string) bool { return match.Listed(`@ ? \`, token) })
		if len(tokens) > 2 && tokens[0] == "export" && tokens[2] == ":=" {
			tokens = tokens[1:]
		}
		if len(tokens) < 2 {
			continue
		}
		current = nil
		last := strings.Trim(tokens[len(tokens)-1], `"'`)
		switch colon := slices.Index(tokens, ":"); {
		case tokens[0] == "[":
			attributes = append(attributes, tokens...)
			continue
		case tokens[1] == ":=":
			j.variables[tokens[0]] = tokens[2:]
		case colon > 0:
			current = &recipe{parameters: tokens[1:colon], dependencies: tokens[colon+1:], attributes: attributes}
			j.addRecipe(tokens[0], current)
		case tokens[0] == "alias":
			j.aliases[tokens[1]] = last
		case tokens[0] == "set" && tokens[1] == "working-directory":
			j.folder = join(j.folder, last)
		case tokens[0] == "import":
			imports = append(imports, last)
		case tokens[0] == "mod":
			at := join(path.Dir(file), last)
			j.modules[tokens[1]] = []string{at + ".just", at + "/mod.just", at + "/justfile", at}
		}
		attributes = nil
	}
	for _, name := range imports {
		j.parse(j.first(path.Dir(file), name))
	}
}

func (j *justfile) addRecipe(name string, added *recipe) {
	// A name has several recipes if each is for one system. All of them are read.
	if earlier := j.recipes[name]; earlier != nil {
		other := name + " " + strings.Join(earlier.attributes, "")
		j.recipes[other] = earlier
		added.dependencies = append(slices.Clip(added.dependencies), other)
	}
	j.recipes[name] = added
	if j.firstRecipe == "" || slices.Contains(added.attributes, "default") {
		j.firstRecipe = name
	}
}

// justTokens splits a line into names, strings with their quotes, ":=" and single marks. It drops a comment.
func justTokens(line string) (tokens []string) {
	for {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			return tokens
		}
		end := 1
		switch {
		case strings.ContainsAny(line[:1], "\"'`"):
			end = min(strings.Index(line[1:]+line[:1], line[:1])+2, len(line))
		case strings.HasPrefix(line, ":="):
			end = 2
		case isName(line[:1]):
			// A name may hold "::", as in "db::drop".
			for end < len(line) && (isName(line[end:]) || strings.Contains(line[end-1:min(end+2, len(line))], "::")) {
				end++
			}
		}
		tokens, line = append(tokens, line[:end]), line[end:]
	}
}

// isName reports whether a token starts like a name.
func isName(token string) bool {
	c := token[0]
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
