// Package tasks finds the shell code that a task runner would run: the scripts of a package.json, and the recipes
// of a Makefile or a justfile. It runs nothing, and reads files only through Files. Start at Lines.
//
// A value that only running something could tell becomes a shell variable that nothing sets, such as ${unknown}.
package tasks

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"proceed-mcp/state/policy/match"
)

// Files is what the readers ask of the disk. Paths are absolute, with forward slashes.
type Files interface {
	// Read returns a file's text with "\n" between its lines, or fs.ErrNotExist.
	Read(file string) (string, error)
	// List returns the names in a folder, or false if it cannot.
	List(folder string) ([]string, bool)
}

// Line is shell code that runs in a shell of its own.
type Line struct {
	Code string
	// Folder is where it runs. File and Number say where it starts.
	Folder, File string
	Number       int
}

// Call is a use of a task runner.
type Call struct {
	// Program is a base name, such as "make".
	Program   string
	Arguments []string
	Folder    string
	// Environment holds the variables that the line sets for the call, as "NAME=value".
	Environment []string
}

// ErrTooLarge says that a task runs more than is read here.
var ErrTooLarge = errors.New("the task is too large to read")

const (
	unknown = "${unknown}"
	// maxSteps bounds the files, targets and expansions of one call. Bytes count as a step for each stepBytes.
	maxSteps  = 200_000
	stepBytes = 64
	// maxNesting bounds variables, includes and prerequisites within one another.
	maxNesting = 40
)

// Lines returns what a call would run, in order. A missing file or task, and a dry run, give no lines and no error.
// With an error, the lines are those that were found before it.
func Lines(files Files, call Call) ([]Line, error) {
	r := &reader{files: files}
	switch call.Program {
	case "make", "gmake":
		r.make(call)
	case "just":
		r.just(call)
	case "concurrently":
		_, commands, _ := split(call.Arguments, "-n --names -c --prefix-colors -p --prefix -s --success", 0)
		for _, command := range commands {
			r.add(Line{Code: strings.Replace(command, "npm:", "npm run ", 1), Folder: call.Folder, Number: 1})
		}
	case "npm", "pnpm", "yarn", "bun", "turbo", "lerna", "npm-run-all", "run-s", "run-p":
		r.packageScripts(call)
	}
	return r.lines, r.err
}

// reader collects the lines of one call, and keeps its first error.
type reader struct {
	files          Files
	lines          []Line
	err            error
	steps, nesting int
}

// step counts the work on some text, and reports whether there was room for it.
func (r *reader) step(text string) bool {
	r.steps += 1 + len(text)/stepBytes
	if r.steps > maxSteps || r.nesting > maxNesting {
		r.steps, r.err = maxSteps, ErrTooLarge
		return false
	}
	return true
}

// nest counts one more level, until the returned function is called.
func (r *reader) nest() func() {
	r.nesting++
	return func() { r.nesting-- }
}

func (r *reader) add(line Line) {
	if strings.TrimSpace(line.Code) != "" && r.step(line.Code) {
		r.lines = append(r.lines, line)
	}
}

func (r *reader) read(file string) (text string, found bool) {
	text, err := r.files.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && r.err == nil {
		r.err = err
	}
	return text, err == nil && r.step(text)
}

// first reads the first of some names that is in a folder.
func (r *reader) first(folder string, names ...string) (file, text string) {
	for _, name := range names {
		file = join(folder, name)
		if text, found := r.read(file); found {
			return file, text
		}
	}
	return "", ""
}

// nearest is first, for a folder and then each one above it.
func (r *reader) nearest(folder string, names ...string) (file, text string) {
	for {
		file, text = r.first(folder, names...)
		parent := path.Dir(folder)
		if file != "" || r.err != nil || parent == folder || parent == "." {
			return file, text
		}
		folder = parent
	}
}

// glob returns the paths that a pattern matches, where "**" stands for one folder or two.
func (r *reader) glob(folder, pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return []string{join(folder, pattern)}
	}
	if before, after, deep := strings.Cut(pattern, "**"); deep && r.step(pattern) {
		return append(r.glob(folder, before+"*"+after), r.glob(folder, before+"*/*"+after)...)
	}
	name, rest, _ := strings.Cut(pattern, "/")
	if !strings.Contains(name, "*") {
		return r.glob(join(folder, name), rest)
	}
	var paths []string
	names, _ := r.files.List(folder)
	for _, found := range names {
		if matches(name, found) && found != "node_modules" && r.step(found) {
			paths = append(paths, r.glob(join(folder, found), rest)...)
		}
	}
	return paths
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

func join(folder, name string) string {
	if path.IsAbs(name) || strings.Index(name, ":/") == 1 {
		return path.Clean(name)
	}
	return path.Join(folder, name)
}

// option is one option of a call, and its value if it has one.
type option struct{ name, value string }

type options []option

// split tells options from operands. Valued lists the options that take a value.
// It stops at "--", and after so many operands if limit is positive.
func split(arguments []string, valued string, limit int) (all options, operands, rest []string) {
	for len(arguments) > 0 && (limit <= 0 || len(operands) < limit) {
		word := arguments[0]
		arguments = arguments[1:]
		name, value, attached := strings.Cut(word, "=")
		switch {
		case word == "--":
			return all, operands, arguments
		case len(word) < 2 || word[0] != '-':
			operands = append(operands, word)
		case match.Listed(valued, name) && !attached && len(arguments) > 0:
			all, arguments = append(all, option{name, arguments[0]}), arguments[1:]
		case match.Listed(valued, word[:2]) && len(name) > 2:
			all = append(all, option{word[:2], word[2:]})
		default:
			all = append(all, option{name, value})
		}
	}
	return all, operands, arguments
}

func (all options) values(names string) (values []string) {
	for _, o := range all {
		if match.Listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

func (all options) has(names string) bool { return all.values(names) != nil }

// folder applies the options that change the folder.
func (all options) folder(names, from string) string {
	for _, name := range all.values(names) {
		from = join(from, name)
	}
	return from
}

// logicalLine returns the line at an index together with those that continue it, and the index after them.
func logicalLine(lines []string, from int) (text string, next int) {
	next = from + 1
	for next < len(lines) && strings.HasSuffix(lines[next-1], `\`) {
		next++
	}
	return strings.Join(lines[from:next], "\n"), next
}
