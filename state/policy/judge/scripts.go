package judge

import (
	"cmp"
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
	installedPaths = "*/node_modules/* */site-packages/* *venv/bin/* *venv/Scripts/* " +
		"*/vendor/bin/* */.nvm/* /usr/* /opt/homebrew/*"
)

// runsFile judges a script by its content. Words are the file and its arguments.
// Without an interpreter, the file's first line or its extension names one.
func (r *programRun) runsFile(interpreter string, words []shell.Word) {
	// A wrapper such as gradlew or manage.py is known by its name.
	known := programs.Lookup(programs.BaseName(words[0].Text))
	if known.Known() && known.GrantedByName() && known.Kind != programs.Standalone {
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
		return match.Listed("--dry-run --dryrun -dryrun -whatif --help", option) &&
			strings.Contains(text, strings.TrimLeft(w.Text, "-"))
	})
}

func interpreterOf(name, text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if line, found := strings.CutPrefix(first, "#!"); found {
		for word := range strings.FieldsSeq(line) {
			base := programs.BaseName(word)
			if !match.Listed("env npx", base) && !match.IsOption(word) && !strings.Contains(word, "=") {
				return base
			}
		}
	}
	return cmp.Or(strings.ToLower(path.Ext(name)), "sh")
}

// runsText judges code in the language of an interpreter or an extension. File is empty for inline code.
func (r *programRun) runsText(interpreter, file, text string, args []shell.Word) {
	c := shell.Command{Text: text, Words: append([]shell.Word{{Text: file}}, args...), Folders: r.Folders}
	c.Variables = r.environment()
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
	case match.Listed("source . .sh .bash .zsh .command", interpreter),
		programs.Lookup(interpreter).Kind == programs.Shell:
		r.readScript(func(j *Judge) { j.visit(file, 1, (*shell.Walker).File, c) })
	}
}

// runsProjectsCode reports whether a file is as the project has committed it, and the line names no other place.
func (r *programRun) runsProjectsCode(file string, args []shell.Word) bool {
	_, written := r.files.written[file]
	if written || !r.disk.Locate("", file, true).Inside || r.lineNamesElsewhere() ||
		slices.ContainsFunc(args, isUnknown) {
		return false
	}
	return !r.disk.WouldLose([]policy.Loss{{Path: file, Only: policy.Unsaved}})
}

// scan judges the calls in some code.
func (j *Judge) scan(language *code.Language, file string, c shell.Command) {
	findings := language.Scan(c.Text, file)
	j.unread = j.unread || findings.Incomplete
	for _, call := range findings.Calls {
		c.Text = call.Shell
		if call.SQL == "" {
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
	exported := r.environment()
	for _, v := range exported {
		call.Environment = append(call.Environment, v.Name+"="+v.Value.Text)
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
				c := shell.Command{Text: line.Code, Words: []shell.Word{{Text: "sh"}}, Folders: []string{line.Folder}}
				c.Variables = exported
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
		// A rule that denies a command also denies the task that runs it.
		// It never asks about what a script only may do.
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
	weight := 0
	switch {
	case act.Risk != "" && act.Risk != policy.Unchecked:
		weight = 3
	case len(act.Sensitive) > 0:
		weight = 2
	case act.Limits&policy.HasLoss != 0:
		weight = 1
	}
	if j.level == 0 || weight <= j.files.noted {
		return
	}
	j.files.noted = weight
	place := j.disk.Locate("", j.source.file, false)
	j.files.facts.Script = strings.ToValidUTF8(policy.Clip(cmp.Or(place.Relative, place.Path), maxHeadline), "?")
	j.files.facts.ScriptLine = j.source.line + max(j.walker.Line()-1, 0)
	j.files.facts.ScriptRuns = strings.ToValidUTF8(policy.Clip(act.Text, maxHeadline), "?")
}
