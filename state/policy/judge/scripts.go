package judge

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/code"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/state/policy/tasks"
)

const (
	// maxLevels is how many scripts within one another are read.
	maxLevels = 3
	// maxFileBytes bounds one file, and maxScriptBytes all that is read for one call.
	maxFileBytes   = 256 << 10
	maxScriptBytes = 2 << 20
	// maxScriptWork is the share of maxJudgedBytes that scripts get: some 5,000 commands.
	maxScriptWork = 1 << 20
	// maxRuleActs bounds the commands of scripts that a call keeps for deny and ask rules.
	maxRuleActs = 200
	// installedPaths hold programs that a package manager put there. They are known by their names, like any other.
	installedPaths = "*/node_modules/* */site-packages/* *venv/bin/* *venv/Scripts/* */vendor/bin/* */.nvm/* /usr/* /opt/homebrew/*"
)

var errTooLarge = errors.New("the script is too large to read")

// scriptFiles reads scripts for one call. It sees what the line has written so far.
type scriptFiles struct {
	Disk
	written map[string]writtenFile
	// spent counts towards maxScriptBytes, and kept towards maxRuleActs.
	spent, kept int
	// facts are the call's, and noted is the weight of the act that they name.
	facts *policy.Facts
	noted int
}

// writtenFile is the content of a file on the disk, if from names one, and then some pieces of text.
type writtenFile struct {
	from   string
	pieces []string
}

// Read implements tasks.Files. With errTooLarge it returns the start of the file.
func (f *scriptFiles) Read(file string) (string, error) {
	place := f.Locate("", file, true)
	content, written := f.written[place.Path]
	if !written {
		content.from = place.Path
	}
	source := f.Locate("", content.from, true)
	onDisk := source.Exists && !source.Folder && !source.Secret
	if !onDisk && content.pieces == nil {
		return "", fs.ErrNotExist
	}
	if f.spent > maxScriptBytes {
		return "", errTooLarge
	}
	var text string
	var err error
	if onDisk {
		text, err = f.ReadText(source.Path, maxFileBytes+1)
	}
	text += strings.Join(content.pieces, "\n")
	if f.spent += len(text); len(text) > maxFileBytes {
		text, err = text[:maxFileBytes], errTooLarge
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// wrote remembers what the line puts into a file, since a later command may run it.
func (j *Judge) wrote(folders []string, file shell.Word, content shell.Stream) {
	place := j.locate(folders, file, true)
	if place.Path == "" || j.host != "" {
		return
	}
	result, known := j.files.written[place.Path]
	switch {
	case file.Appended && !known:
		result.from = place.Path
	case !file.Appended && len(content.Files) > 0:
		source := j.locate(folders, content.Files[0], true).Path
		if result, known = j.files.written[source]; !known {
			result.from = source
		}
		result.pieces = slices.Clip(result.pieces)
	case !file.Appended && content.Text != "":
		result = writtenFile{}
	case !known:
		return
	}
	if content.Text != "" {
		result.pieces = append(result.pieces, content.Text)
	}
	j.files.written[place.Path] = result
}

// readFile reads a file that the command runs. It reports false if there is nothing to judge.
func (r *programRun) readFile(file shell.Word) (name, text string, found bool) {
	for _, folder := range r.Folders {
		name = r.locate([]string{folder}, file, true).Path
		if name == "" || r.host != "" || match.Any(installedPaths, name) && !r.ownsPath(name) {
			continue
		}
		text, err := r.files.Read(name)
		// A compiled program is no script, however large it is.
		if errors.Is(err, fs.ErrNotExist) || strings.Contains(text[:min(len(text), 1024)], "\x00") {
			continue
		}
		r.limitIf(policy.UnreadScript, err != nil)
		return name, text, true
	}
	return "", "", false
}

// ownsPath reports whether a file is the project's own, though the project lies in a folder such as /usr/src/app.
func (r *programRun) ownsPath(name string) bool {
	place := r.disk.Locate("", name, true)
	return place.Inside && !match.Any(installedPaths, "./"+place.Relative)
}

// runsFile judges a script by its content. Words are the file and its arguments.
// Without an interpreter, the file's first line or its extension names one.
func (r *programRun) runsFile(interpreter string, words []shell.Word) {
	// A wrapper such as gradlew or manage.py is known by its name.
	if known := programs.Lookup(programs.BaseName(words[0].Text)); known.Known() && known.GrantedByName() && known.Kind != programs.Standalone {
		return
	}
	name, text, found := r.readFile(words[0])
	if !found || honoursDryRun(text, words[1:]) {
		return
	}
	if interpreter == "" {
		interpreter = interpreterOf(name, text)
	}
	r.runsText(interpreter, name, text, words[1:])
}

// honoursDryRun reports whether a script is told only to say what it would do, and knows that option.
func honoursDryRun(text string, args []shell.Word) bool {
	return slices.ContainsFunc(args, func(w shell.Word) bool {
		option := strings.ToLower(w.Text)
		if match.Listed("--help -h", option) && strings.Contains(text, "parse_args(") {
			return true
		}
		return match.Listed("--dry-run --dryrun -dryrun -whatif --help", option) && strings.Contains(text, strings.TrimLeft(w.Text, "-"))
	})
}

func interpreterOf(name, text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if line, found := strings.CutPrefix(first, "#!"); found {
		for word := range strings.FieldsSeq(line) {
			if base := programs.BaseName(word); !match.Listed("env npx", base) && !match.IsOption(word) && !strings.Contains(word, "=") {
				return base
			}
		}
	}
	return cmp.Or(strings.ToLower(path.Ext(name)), "sh")
}

// runsText judges code in the language of an interpreter or an extension. File is empty for inline code.
func (r *programRun) runsText(interpreter, file, text string, args []shell.Word) {
	c := shell.Command{Text: text, Words: append([]shell.Word{{Text: file}}, args...), Folders: r.Folders}
	for v := range r.variables() {
		if v.Exported {
			c.Variables = append(c.Variables, v)
		}
	}
	slices.Reverse(c.Variables)
	language := code.LanguageOf(interpreter)
	switch {
	case text == "":
	case interpreter == "osascript":
		for _, rest := range strings.Split(text, `do shell script "`)[1:] {
			script, _, _ := strings.Cut(strings.ReplaceAll(rest, `\"`, "'"), `"`)
			r.runsText("sh", file, script, nil)
		}
	case language != nil:
		r.readScript(func(j *Judge) {
			j.isProjectsCode = sync.OnceValue(func() bool { return r.runsProjectsCode(file, args) })
			j.scan(language, file, c)
		})
	case match.Listed("pwsh powershell .ps1", interpreter):
		r.readScript(func(j *Judge) { j.visit(file, 1, (*shell.Walker).PowerShell, c) })
	case match.Listed("cmd .bat .cmd", interpreter):
		r.readScript(func(j *Judge) { j.visit(file, 1, (*shell.Walker).Cmd, c) })
	case match.Listed("source . .sh .bash .zsh .command", interpreter), programs.Lookup(interpreter).Kind == programs.Shell:
		r.readScript(func(j *Judge) { j.visit(file, 1, (*shell.Walker).File, c) })
	}
}

// runsProjectsCode reports whether a file is as the project has committed it, and the line names no other place.
func (r *programRun) runsProjectsCode(file string, args []shell.Word) bool {
	_, written := r.files.written[file]
	if written || !r.disk.Locate("", file, true).Inside || r.lineNamesElsewhere() || slices.ContainsFunc(args, isUnknown) {
		return false
	}
	return !r.disk.WouldLose([]policy.Loss{{Path: file, Only: policy.Unsaved}})
}

func isUnknown(word shell.Word) bool { return word.Unknown }

// scan judges the calls in some code.
func (j *Judge) scan(language *code.Language, file string, c shell.Command) {
	findings := language.Scan(c.Text, file)
	j.unread = j.unread || findings.Incomplete
	for _, call := range findings.Calls {
		if c.Text = call.Shell; call.SQL == "" {
			j.visit(file, call.Line, (*shell.Walker).File, c)
		} else {
			j.runsSQL(file, call.Line, call.SQL)
		}
	}
}

// runsSQL judges statements that a script or a file holds.
func (j *Judge) runsSQL(file string, line int, text string) {
	r := &programRun{Judge: j, program: programs.Lookup(""), outer: j.running}
	if risk := sqlRisk(text); risk != "" {
		// The card shows the statement that matters.
		r.act.Text = strings.TrimSpace(text)
		for statement := range strings.SplitAfterSeq(text, ";") {
			if code := strings.TrimSpace(withoutComments(statement)); sqlRisk(statement) != "" {
				before, _, _ := strings.Cut(statement, code[:min(len(code), 8)])
				r.act.Text, line = code, line+strings.Count(before, "\n")
				break
			}
			line += strings.Count(statement, "\n")
		}
		j.running.markOn(r, risk)
	}
	j.source = source{file: file, line: line}
	j.add(r.act)
}

// runsTasks judges the scripts of a package.json, or the recipes of a Makefile or a justfile.
func (r *programRun) runsTasks() {
	call := tasks.Call{Program: r.base, Arguments: texts(r.args)}
	var exported []shell.Variable
	for v := range r.variables() {
		if v.Exported {
			call.Environment = append(call.Environment, v.Name+"="+v.Value.Text)
			exported = append(exported, v)
		}
	}
	for _, call.Folder = range r.Folders {
		if call.Folder == "" || r.host != "" {
			continue
		}
		lines, err := tasks.Lines(r.files, call)
		r.limitIf(policy.UnreadScript, err != nil)
		if len(lines) == 0 {
			continue
		}
		r.readScript(func(j *Judge) {
			for _, line := range lines {
				c := shell.Command{Text: line.Code, Words: []shell.Word{{Text: "sh"}}, Folders: []string{line.Folder}, Variables: exported}
				j.visit(line.File, line.Number, (*shell.Walker).File, c)
			}
		})
	}
}

// source is the script that a judge is reading. Line is where the code that its walker sees starts.
type source struct {
	file string
	line int
}

func (j *Judge) visit(file string, line int, walk func(*shell.Walker, shell.Command), c shell.Command) {
	j.source, j.walker = source{file, line}, shell.NewWalker(j, j.disk, j.home)
	walk(j.walker, c)
	j.unread = j.unread || j.walker.Incomplete
}

// readScript judges what the command runs, with a judge of its own. What is risky or sensitive there, and what
// would be lost, counts as the command's. Nothing else does, so a grant for "npm test" covers any harmless script.
func (r *programRun) readScript(read func(*Judge)) {
	if r.level == maxLevels {
		r.limit(policy.UnreadScript)
		return
	}
	j := *r.Judge
	j.call, j.changedFiles = &policy.Call{Project: r.call.Project, Home: r.call.Home}, map[string]bool{}
	j.level, j.unread, j.running, j.walker = r.level+1, false, r, shell.NewWalker(&j, r.disk, r.home)
	j.depth, j.isProjectsCode = 0, nil
	// All the scripts of a call share one allowance, and running out of it leaves the typed line to be judged.
	work := &r.judged
	if r.level == 0 {
		work = &r.scriptWork
		*work = max(*work, maxJudgedBytes-maxScriptWork)
	}
	j.judged = *work
	if !j.Exhausted() {
		read(&j)
	}
	*work = j.judged
	r.losses, r.branches, r.fetches = j.losses, j.branches, j.fetches
	r.limitIf(policy.UnreadScript, j.unread || j.Exhausted())
	r.call.Facts.PushedTo = cmp.Or(r.call.Facts.PushedTo, j.call.Facts.PushedTo)
	for _, act := range j.call.Acts {
		r.limit(act.Limits & (policy.HasLoss | policy.UnreadScript))
		if act.Risk != policy.Unchecked {
			r.inherit(act.Risk)
		}
		r.addSensitive(act.Sensitive...)
		// A rule that denies a command also denies the task that runs it. It never asks about what a script only may do.
		if len(act.Words) > 0 && r.files.kept < maxRuleActs {
			r.files.kept++
			words := slices.DeleteFunc(act.Words, func(word string) bool { return strings.ContainsAny(word, "$`") })
			r.add(policy.Act{Text: r.Text, Words: words})
		}
	}
	r.causesOthers = true
}

// noteSource tells the card where a script does what matters most.
func (j *Judge) noteSource(act *policy.Act) {
	weight := slices.Index([]bool{act.Risk != "" && act.Risk != policy.Unchecked, len(act.Sensitive) > 0, act.Limits&policy.HasLoss != 0}, true)
	if j.level == 0 || weight < 0 || j.files.noted >= 3-weight {
		return
	}
	j.files.noted = 3 - weight
	place := j.disk.Locate("", j.source.file, false)
	j.files.facts.Script = strings.ToValidUTF8(policy.Clip(cmp.Or(place.Relative, place.Path), maxHeadline), "?")
	j.files.facts.ScriptLine = j.source.line + max(j.walker.Line()-1, 0)
	j.files.facts.ScriptRuns = strings.ToValidUTF8(policy.Clip(act.Text, maxHeadline), "?")
}
