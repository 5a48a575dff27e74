package tasks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"proceed-mcp/state/policy/match"
)

const (
	// ownCommands of pnpm, yarn and bun win over a script of the same name.
	ownCommands = "add remove rm update upgrade link unlink exec dlx x create init " +
		"publish pack audit outdated list ls why config"
	installScripts = "preinstall install postinstall prepare"
	folderOptions  = "--prefix -C --dir --cwd"
	filterOptions  = "--workspace --filter -F --scope --include --from"
)

// manifest is a package.json.
type manifest struct {
	file, name string
	scripts    map[string]Line
	workspaces []string
}

// request is what a call asks of each package.
type request struct {
	// names are scripts, or patterns such as "build:*".
	names     []string
	arguments []string
	// filters choose packages of the workspace by name or by folder.
	filters []string
}

func (r *reader) packageScripts(call Call) {
	all, wanted := parseRequest(call)
	if len(wanted.names) == 0 || all.has("-h --help") || call.Program == "turbo" && all.has("--dry-run --dry") {
		return
	}
	folder := all.folder(folderOptions, call.Folder)
	packages := []manifest{parseManifest(r.nearest(folder, "package.json"))}
	if wanted.filters != nil {
		packages = r.members(packages[0], folder, wanted.filters)
	} else if call.Program == "pnpm" && all.has("-w --workspace-root") {
		packages[0] = r.workspaceRoot(packages[0])
	}
	for _, m := range packages {
		for _, name := range m.matching(wanted.names) {
			script := m.scripts[name]
			for _, argument := range wanted.arguments {
				script.Code += " " + quote(argument)
			}
			if all.has("--ignore-scripts") {
				r.add(script)
				continue
			}
			r.add(m.scripts["pre"+name])
			r.add(script)
			r.add(m.scripts["post"+name])
		}
	}
}

// parseRequest reads the words of npm and its kin. Only npm takes options after the script's name for its own.
func parseRequest(call Call) (all options, wanted request) {
	valued, filters, limit := folderOptions+" "+filterOptions, filterOptions, 1
	if call.Program == "npm" {
		valued, filters = valued+" -w", filters+" -w"
	}
	if !match.Listed("pnpm yarn bun", call.Program) {
		limit = 0
	}
	all, operands, rest := split(call.Arguments, valued, limit)
	next := func() (word string) {
		if len(operands) == 0 && limit > 0 {
			var more options
			more, operands, rest = split(rest, valued, limit)
			all = append(all, more...)
		}
		if len(operands) > 0 {
			word, operands = operands[0], operands[1:]
		}
		return word
	}
	if match.Listed("npm-run-all run-s run-p", call.Program) {
		return all, request{names: operands}
	}
	name, everywhere := next(), match.Listed("turbo lerna", call.Program)
	switch name {
	case "workspace":
		wanted.filters = []string{next()}
		name = next()
	case "workspaces", "recursive":
		everywhere = true
		name = next()
		if name == "foreach" {
			name = next()
		}
	}
	switch {
	case match.Listed("run run-script rum urn", name):
		wanted.names = []string{next()}
	case match.Listed("install i ci", name), name == "" && call.Program == "yarn":
		if next() != "" || all.has("--ignore-scripts") {
			return all, request{}
		}
		// The scripts before and after are named here, since a package seldom has "install" itself.
		return append(all, option{name: "--ignore-scripts"}), request{names: strings.Fields(installScripts)}
	case match.Listed("t tst", name):
		wanted.names = []string{"test"}
	case call.Program == "npm" && !match.Listed("test start stop restart", name),
		call.Program == "bun" && match.Listed("test build", name),
		match.Listed(ownCommands, name):
	default:
		wanted.names = []string{name}
	}
	if call.Program == "turbo" {
		wanted.names, operands = append(wanted.names, operands...), nil
	}
	wanted.arguments = slices.Concat(operands, rest)
	if limit > 0 && len(rest) > 0 && rest[0] == "--" {
		wanted.arguments = rest[1:]
	}
	wanted.filters = append(wanted.filters, all.values(filters)...)
	if wanted.filters == nil && (everywhere || all.has("-r --recursive --workspaces -ws --ws")) {
		wanted.filters = []string{"*"}
	}
	return all, wanted
}

// matching returns the package's scripts that names stand for.
func (m manifest) matching(names []string) (found []string) {
	for _, pattern := range names {
		if _, exists := m.scripts[pattern]; exists {
			found = append(found, pattern)
		} else if strings.Contains(pattern, "*") {
			all := slices.Sorted(maps.Keys(m.scripts))
			found = append(found, slices.DeleteFunc(all, func(name string) bool { return !matches(pattern, name) })...)
		}
	}
	return found
}

// workspaceRoot returns the nearest package that lists others, or else the package itself.
func (r *reader) workspaceRoot(start manifest) manifest {
	for m := start; m.file != ""; {
		folder := path.Dir(m.file)
		listing, _ := r.read(path.Join(folder, "pnpm-workspace.yaml"))
		for line := range strings.Lines(listing) {
			if item, isItem := strings.CutPrefix(strings.TrimSpace(line), "- "); isItem {
				item, _, _ = strings.Cut(item, " #")
				m.workspaces = append(m.workspaces, strings.Trim(item, `"' `))
			}
		}
		if len(m.workspaces) > 0 {
			return m
		}
		if folder == path.Dir(folder) {
			break
		}
		m = parseManifest(r.nearest(path.Dir(folder), "package.json"))
	}
	return start
}

// members returns the packages of a workspace that filters choose.
func (r *reader) members(start manifest, from string, filters []string) (chosen []manifest) {
	root := r.workspaceRoot(start)
	if len(root.workspaces) == 0 {
		return []manifest{root}
	}
	for _, pattern := range root.workspaces {
		for _, folder := range r.glob(path.Dir(root.file), pattern) {
			m := parseManifest(r.first(folder, "package.json"))
			if slices.ContainsFunc(filters, func(filter string) bool { return m.isChosenBy(filter, from) }) {
				chosen = append(chosen, m)
			}
		}
	}
	return chosen
}

func (m manifest) isChosenBy(filter, from string) bool {
	// A filter by dependency, by change or by exclusion may choose any package.
	if strings.Contains(filter, "...") || strings.ContainsAny(filter, "[!{$") {
		return true
	}
	folder, named := path.Dir(m.file), join(from, filter)
	return matches(filter, m.name) || matches(filter, path.Base(m.name)) ||
		matches(named, folder) || strings.HasPrefix(folder, named+"/")
}

// parseManifest reads as much of a package.json as is valid. The package managers run nothing from a broken one.
func parseManifest(file, text string) manifest {
	m := manifest{file: file, scripts: map[string]Line{}}
	// Bun allows comments. Each becomes spaces, so lines keep their numbers.
	if !jsontext.Value(text).IsValid() {
		plain, _ := hujson.Standardize([]byte(text)) // With an error it gives the text back.
		text = string(plain)
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	number, counted := 1, 0
	// Yarn lists its workspaces one level further down, under "packages".
	var member func(name string)
	member = func(name string) {
		switch kind := decoder.PeekKind(); {
		case name == "name":
			m.name = readString(decoder)
		case name == "workspaces" && kind == '{':
			eachMember(decoder, member)
		case match.Listed("workspaces packages", name) && kind == '[':
			value, _ := decoder.ReadValue()
			_ = json.Unmarshal(value, &m.workspaces)
		case name == "scripts" && kind == '{':
			eachMember(decoder, func(script string) {
				offset := int(decoder.InputOffset())
				number, counted = number+strings.Count(text[counted:offset], "\n"), offset
				m.scripts[script] = Line{Code: readString(decoder), Folder: path.Dir(file), File: file, Number: number}
			})
		default:
			_ = decoder.SkipValue()
		}
	}
	eachMember(decoder, member)
	return m
}

// eachMember reads an object. Visit must read the member's value.
func eachMember(decoder *jsontext.Decoder, visit func(name string)) {
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return
	}
	for {
		token, _ := decoder.ReadToken()
		if token.Kind() != '"' {
			return
		}
		name := token.String()
		if decoder.PeekKind() == 0 {
			return
		}
		visit(name)
	}
}

// readString reads a value, and returns it if it is a string.
func readString(decoder *jsontext.Decoder) string {
	value, _ := decoder.ReadValue()
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// quote makes one shell word. A "$" stays live, since it marks an argument whose value is unknown.
func quote(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\n\"'`\\;&|<>()#*?[{") {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(word) + `"`
}
