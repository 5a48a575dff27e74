package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// programRun is one simple command while it is being judged.
type programRun struct {
	*Judge
	Command
	program *program
	// base is the program's name in the tables, and args are the words after it.
	base string
	args []Word

	act Act
	// name is what a grant for the command would name, such as "go test".
	name string
	// reads says that the command only reads.
	reads bool
	// idle says that the command needs no grant of its own, like cd or timeout.
	idle   bool
	output Stream
}

// Run judges a simple command, and returns what is known of its output.
func (j *Judge) Run(c Command) Stream { return j.run(c).output }

func (j *Judge) run(c Command) *programRun {
	r := &programRun{Judge: j, Command: c, act: Act{Text: c.Text}, output: Stream{Fetched: c.Input.Fetched, Protected: c.Input.Protected}}
	j.depth++
	defer func() { j.depth-- }()
	if len(c.Words) == 0 || !j.spend(judgedPerWord*len(c.Words)) {
		return r
	}
	r.act.Words, r.args = texts(c.Words), c.Words[1:]
	mark, fetches := j.ActCount(), j.fetches
	usual := r.identify()
	r.dispatch()
	if !usual {
		// A file such as ./ls may do anything, whatever the tables say of its name.
		r.act.Open, r.reads, r.idle = r.act.Open || r.idle, false, false
	}
	if !r.idle {
		r.checkVariables()
		r.checkFolders()
	} else if slices.ContainsFunc(r.Variables, func(v Variable) bool { return changesWhatRuns(v.Name) && !isSwitch(v) }) {
		r.act.Unclear = true
	}
	r.output.Fetched = r.output.Fetched || j.fetches > fetches
	switch {
	case r.reads:
		j.cover(&r.act, &reading)
		r.act.Reads = true
		r.output.Local = !r.act.Open && !r.output.Fetched
	case !r.idle:
		// A name that the card cannot show whole would grant more than it says.
		r.act.Open = r.act.Open || len(r.name) > maxQuoted || strings.ContainsAny(r.name, "`\n")
		j.cover(&r.act, commandScope(r.name))
	case r.act.Strays || r.act.Unclear:
		r.act.Open = true
	}
	j.add(r.act)
	// Move the command's own act in front of the acts that it caused.
	if last := j.ActCount() - 1; last > mark && last < maxActs {
		act := j.call.Acts[last]
		copy(j.call.Acts[mark+1:], j.call.Acts[mark:last])
		j.call.Acts[mark] = act
	}
	return r
}

// baseName is the name under which the tables and the rules know a program.
func baseName(typed string) string {
	base := strings.ToLower(typed[strings.LastIndexAny(typed, `/\`)+1:])
	if extension := path.Ext(base); listed(".exe .cmd .bat", extension) {
		return strings.TrimSuffix(base, extension)
	}
	return base
}

// identify finds the program in the tables. It reports whether the name means the usual program.
func (r *programRun) identify() (usual bool) {
	first := r.Words[0]
	folder, file := path.Split(first.Text)
	r.base, r.name = baseName(first.Text), first.Text
	r.program = r.programNamed(r.base)
	switch {
	case first.Unknown:
		r.act.Open, r.act.Unclear = true, true
		r.checkDownloaded(first)
	case folder == "", listed(systemFolders, folder):
		r.name, r.act.Words[0] = spell(file), file
		return file == r.base
	default:
		// A virtual environment's python is a link that leaves the project, so the last link is not followed.
		r.name = r.script(first, false)
		if target := baseName(r.locate(r.Folders, first, true).Path); r.program.kind == unlisted && r.programNamed(target).kind != unlisted {
			r.base, r.program = target, r.programNamed(target)
		}
		if !strings.Contains(r.name, "/") {
			r.name = "./" + r.name
		}
		r.name = spell(r.name)
	}
	return false
}

// programNamed is lookUp with a cache.
func (j *Judge) programNamed(base string) *program {
	found := j.programs[base]
	if found == nil {
		found = lookUp(base)
		j.programs[base] = found
	}
	return found
}

func (r *programRun) dispatch() {
	switch r.program.kind {
	case reader:
		r.reader()
	case writer:
		r.writer()
	case wrapper:
		r.wrapper()
	case runner:
		r.runner(1, r.program.syntax, r.program.skip)
	case shell:
		r.shell()
	case interpreter:
		r.interpreter()
	case builtin:
		r.builtin()
	case fetcher:
		r.fetcher()
	case database:
		r.database()
	case versionControl:
		r.git()
	default:
		r.tool()
	}
}

// markRisky keeps the first risk that is found. An empty one changes nothing.
func (r *programRun) markRisky(risk Risk) {
	if risk != "" {
		r.act.Risk, r.act.Open = cmp.Or(r.act.Risk, risk), true
	}
}

// checkDownloaded marks the command as risky if the code that it runs, or the file that holds it, was downloaded.
func (r *programRun) checkDownloaded(code Word) {
	if code.Fetched || r.downloads[path.Base(code.Text)] || hostOf(code.Text) != "" {
		r.markRisky(runsDownload)
	}
}

// script judges a file that is run, and returns its name for a grant.
func (r *programRun) script(file Word, follow bool) string {
	r.checkDownloaded(file)
	place := r.locate(r.Folders, file, follow)
	for _, folder := range r.Folders[1:] {
		if other := r.files.Locate(folder, file.Text, follow); other.Exists && other.Path != r.files.Locate(r.Folders[0], file.Text, follow).Path {
			r.act.Strays = true
		}
	}
	if !place.ordinaryToRead() {
		r.act.Strays, r.act.Unclear = true, r.act.Unclear || file.Unknown
		return file.Text
	}
	return r.files.Locate(r.Folders[0], file.Text, follow).Relative
}

// enclose judges something that the command does, and moves its risk and its need for a grant onto the command.
// The inner acts stay in the call, for deny and ask rules to match.
func (r *programRun) enclose(judge func()) {
	mark := r.ActCount()
	judge()
	for i := mark; i < r.ActCount(); i++ {
		inner := &r.call.Acts[i]
		r.markRisky(inner.Risk)
		r.act.Open = r.act.Open || inner.Open
		r.act.Strays = r.act.Strays || inner.Strays
		r.act.Unclear = r.act.Unclear || inner.Unclear
		if inner.Risk != unchecked {
			*inner = Act{Text: inner.Text, Words: inner.Words, Folder: inner.Folder, File: inner.File, Host: inner.Host, Unclear: inner.Unclear}
		}
	}
}

// inner is a command that runs with the same folders, variables and input.
func (r *programRun) inner(words []Word) Command {
	c := r.Command
	c.Words = words
	return c
}

// encloseRun judges a command that this one runs.
func (r *programRun) encloseRun(c Command) (inner *programRun) {
	r.enclose(func() { inner = r.run(c) })
	r.output = inner.output
	return inner
}

// runScript hands shell code back to the parser.
func (r *programRun) runScript(code string, folders []string) {
	if r.spend(len(code)) {
		r.Script(Command{Text: code, Variables: r.Variables, Folders: folders, Input: r.Input})
	}
}

// encloseScript judges shell code that the command runs in a way that is not understood for certain.
func (r *programRun) encloseScript(code string, folders []string) {
	r.act.Open = true
	r.enclose(func() { r.runScript(code, folders) })
}
