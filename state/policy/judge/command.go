package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// programRun is one simple command while it is being judged.
type programRun struct {
	*Judge
	shell.Command
	program *programs.Program
	// base is the program's name in the files, and args are the words after it.
	base string
	args []shell.Word

	act policy.Act
	// name is what a grant for the command would name, such as "go test".
	name string
	// reads says that the command only reads.
	reads bool
	// idle says that the command needs no grant of its own, like cd or timeout.
	idle bool
	// scope is the command's grant, where that is not the one for its name.
	scope *policy.Scope
	// isSensitive says that the command is sensitive itself, and causesOthers that it does more than that.
	isSensitive, causesOthers bool
	// outer is the command that runs this one. FirstAct is the index of the first act that this one causes.
	outer    *programRun
	firstAct int
	// onlyRecords says that the command neither shows nor changes the files that it names, like git add.
	onlyRecords bool
	// keepsContent says that the files that the command writes need no snapshot.
	keepsContent bool
	output       shell.Stream
}

// Run judges a simple command, and returns what is known of its output.
func (j *Judge) Run(c shell.Command) shell.Stream { return j.run(c).output }

func (j *Judge) run(c shell.Command) *programRun {
	r := &programRun{Judge: j, Command: c, act: policy.Act{Text: c.Text}}
	r.output = shell.Stream{Fetched: c.Input.Fetched, Protected: c.Input.Protected}
	r.outer, j.running, r.firstAct = j.running, r, j.ActCount()
	j.depth++
	defer func() { j.depth, j.running = j.depth-1, r.outer }()
	if len(c.Words) == 0 || !j.spend(judgedPerWord*len(c.Words)) {
		return r
	}
	r.act.Words, r.args = texts(c.Words), c.Words[1:]
	mark, fetches := j.ActCount(), j.fetches
	usual := r.identify()
	if name := c.Words[0]; !usual && !name.Unknown || match.Listed(scriptExtensions, path.Ext(name.Text)) {
		r.runsFile("", c.Words)
	}
	if r.program.Remote && r.program.Kind != programs.Writer {
		r.elsewhere(r.dispatch)
	} else {
		r.dispatch()
	}
	if j.host != "" {
		r.checkOnHost(usual)
	}
	if !usual {
		r.scope, r.causesOthers = nil, true
		// A file such as ./ls may do anything, whatever the files say of its name.
		r.limitIf(policy.OpenEnded, r.idle)
		r.reads, r.idle = false, false
	}
	if !r.idle {
		r.checkVariables()
		r.checkFolders()
	} else if slices.ContainsFunc(r.Variables, redirectsProgram) {
		r.limit(policy.UnknownEffect)
	}
	r.checkReach(mark)
	j.acted = j.acted || !r.idle && (!r.reads || r.act.Limits&(policy.UnsafeOption|policy.UnknownEffect) != 0)
	r.output.Fetched = r.output.Fetched || j.fetches > fetches
	r.chooseScope()
	j.add(r.act)
	// Move the command's own act in front of the acts that it caused.
	if last := j.ActCount() - 1; last > mark && last < maxActs {
		act := j.call.Acts[last]
		copy(j.call.Acts[mark+1:], j.call.Acts[mark:last])
		j.call.Acts[mark] = act
	}
	return r
}

// chooseScope gives the judged command the grant that would cover it.
func (r *programRun) chooseScope() {
	r.act.OnlySensitive = r.doesOnlySensitive()
	switch {
	case r.scope != nil && !r.act.Limits.ExactOnly() && r.act.Limits&policy.NamedVariable == 0:
		r.act.Scope = r.scope
	case r.scope != nil:
		r.limit(policy.OpenEnded)
	case r.reads:
		r.cover(&r.act, &policy.Reading)
		r.act.Reads = true
		r.output.Local = !r.act.Limits.ExactOnly() && !r.output.Fetched
	case !r.idle:
		// A name that the card cannot show whole would grant more than it says.
		r.limitIf(policy.OpenEnded, len(r.name) > policy.MaxQuoted || strings.ContainsAny(r.name, "`\n"))
		r.cover(&r.act, policy.CommandScope(r.name))
	}
}

// identify finds the program in the files. It reports whether the name means the usual program.
func (r *programRun) identify() (usual bool) {
	first := r.Words[0]
	folder, file := path.Split(first.Text)
	r.name = first.Text
	r.become(programs.BaseName(first.Text))
	switch {
	case first.Unknown:
		r.limit(policy.UnknownEffect)
		r.checkDownloaded(first)
	case folder == "", match.Listed(systemFolders, folder):
		r.name, r.act.Words[0] = quoteWord(file), file
		return file == r.base
	default:
		// A virtual environment's python is a link that leaves the project, so the last link is not followed.
		r.name = r.script(first, false)
		target := programs.BaseName(r.locate(r.Folders, first, true).Path)
		if r.program.Kind == programs.Unlisted && programs.Lookup(target).Kind != programs.Unlisted {
			r.become(target)
		}
		if !strings.Contains(r.name, "/") {
			r.name = "./" + r.name
		}
		r.name = quoteWord(r.name)
	}
	return false
}

// become takes the command for a program. A version is dropped from the name of a known one.
func (r *programRun) become(base string) {
	// To zsh, "=rm" is the path of rm. Homebrew installs GNU's as "grm".
	base = strings.TrimPrefix(base, "=")
	if match.Listed("grm gcp gmv gln gdd gfind gxargs gtee gchmod gchown gtruncate gshred", base) {
		base = base[1:]
	}
	r.base, r.program = base, programs.Lookup(base)
	if r.program.Known() && !match.Listed(r.program.Names, base) {
		r.base = programs.WithoutVersion(base)
	}
}

func (r *programRun) dispatch() {
	p := r.program
	r.limitIf(policy.OpenEnded, p.ExactOnly)
	r.limitIf(policy.RemoteSystem, p.Remote)
	r.keepsContent = p.Keeping == programs.Always
	// A wrapper such as chroot or xargs may run its command anywhere, or many times.
	r.acted = r.acted || p.ExactOnly && (p.Kind == programs.Wrapper || p.MayRunOthers)
	if p.SameAs != nil {
		r.checkUses(parse(p.Syntax, r.args))
		r.sameAs()
		return
	}
	if p.ReadsTasks {
		r.runsTasks()
	}
	if !p.GrantedByName() && p.HasUses() {
		r.checkUses(parse(p.Syntax, r.args))
	}
	switch r.program.Kind {
	case programs.Reader:
		r.reader()
	case programs.Writer:
		r.writer()
	case programs.Wrapper:
		r.wrapper()
	case programs.Runner:
		r.runner(1, programs.Syntax{Valued: runnerOptions}, 0)
	case programs.Shell:
		r.shell()
	case programs.Interpreter:
		r.interpreter()
	case programs.Builtin:
		r.builtin()
	case programs.Fetcher:
		r.fetcher()
	case programs.Database:
		r.database()
	case programs.Git:
		r.git()
	default:
		r.tool()
	}
}

// limit records why a grant by its name does not cover the command.
func (r *programRun) limit(why policy.Limit) { r.act.Limits |= why }

func (r *programRun) limitIf(why policy.Limit, applies bool) {
	if applies {
		r.limit(why)
	}
}

// markRisky records a risk of the command's own. An empty one changes nothing.
func (r *programRun) markRisky(risk policy.Risk) { r.markOn(r, risk) }

// markOn gives an act the risk of this command. Emptying a database that the line calls the test one is only sensitive.
func (r *programRun) markOn(marked *programRun, risk policy.Risk) {
	if risk == policy.DropsData || risk == policy.OverwritesRows {
		if said := r.testDatabase(); said != "" && r.host == "" {
			marked.markSensitive(policy.ResetsTestDatabase, said)
			// Other statements beside it may do anything.
			marked.causesOthers = marked.causesOthers || r.program.Kind == programs.Database
			return
		}
	}
	marked.inherit(risk)
}

// inherit keeps the first risk that is found.
func (r *programRun) inherit(risk policy.Risk) {
	if risk != "" {
		r.act.Risk = cmp.Or(r.act.Risk, risk)
		r.limit(policy.OpenEnded)
	}
}

// checkDownloaded marks the command as risky if the code that it runs, or the file that holds it, was downloaded.
func (r *programRun) checkDownloaded(code shell.Word) {
	if code.Fetched || r.downloads[path.Base(code.Text)] || hostOf(code.Text) != "" {
		r.markRisky(policy.RunsDownload)
	}
}

// script judges a file that is run, and returns its name for a grant.
func (r *programRun) script(file shell.Word, follow bool) string {
	r.checkDownloaded(file)
	place := r.locate(r.Folders, file, follow)
	// A script that the line has just written is inline code.
	r.limitIf(policy.NamesElsewhere, r.changedFiles[place.Path] && r.lineNamesElsewhere())
	likeliest := r.disk.Locate(r.Folders[0], file.Text, follow)
	for _, folder := range r.Folders[1:] {
		other := r.disk.Locate(folder, file.Text, follow)
		r.limitIf(policy.OutsideProject, other.Exists && other.Path != likeliest.Path)
	}
	if !place.Inside || !place.OrdinaryToRead() {
		r.limit(r.limitsOf(file, place))
		return file.Text
	}
	return likeliest.Relative
}

// enclose judges something that the command does, and moves its risk and its need for a grant onto the command.
// The inner acts stay in the call, for deny and ask rules to match.
func (r *programRun) enclose(judge func()) {
	mark := r.ActCount()
	judge()
	for i := mark; i < r.ActCount(); i++ {
		inner := &r.call.Acts[i]
		r.inherit(inner.Risk)
		r.limit(inner.Limits)
		r.addSensitive(inner.Sensitive...)
		r.causesOthers = r.causesOthers || inner.NeedsCover() && !inner.OnlySensitive
		inner.Sensitive, inner.OnlySensitive = nil, false
		if inner.Risk != policy.Unchecked {
			inner.Scope, inner.Risk, inner.Reads, inner.ExactOnly, inner.ExceedsName = nil, "", false, false, false
		}
	}
}

// inner is a command that runs with the same folders, variables and input.
func (r *programRun) inner(words []shell.Word) shell.Command {
	c := r.Command
	c.Words = words
	return c
}

// encloseRun judges a command that this one runs.
func (r *programRun) encloseRun(c shell.Command) (inner *programRun) {
	r.enclose(func() { inner = r.run(c) })
	r.output = inner.output
	return inner
}

// runScript hands shell code back to the parser.
func (r *programRun) runScript(code string, folders []string) {
	if r.spend(len(code)) {
		r.walker.Script(shell.Command{Text: code, Variables: r.Variables, Folders: folders, Input: r.Input})
	}
}

// encloseScript judges shell code that the command runs in a way that is not understood for certain.
func (r *programRun) encloseScript(code string, folders []string) {
	r.limit(policy.InlineCode)
	r.enclose(func() { r.runScript(code, folders) })
}
