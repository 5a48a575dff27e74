// Package judge breaks a tool call into acts, and finds the scope and the risk of each. Start at Judge.Line.
//
// A program that package programs does not know is granted by its name and subcommand.
// Whatever is not understood is granted only exactly. All that the judge learns of the world comes through Disk.
package judge

import (
	"slices"
	"strings"
	"sync"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/shell"
)

const (
	// maxDepth bounds wrappers and scripts within one another.
	maxDepth = 24
	// maxJudgedBytes bounds the text that is judged for one call, where each wrapper counts its words again.
	// It also keeps a call within the link's frame.
	maxJudgedBytes = 6 << 20
	// judgedPerWord is added for each word of a command, since even a short one takes microseconds to judge.
	judgedPerWord = 32
	// maxActs is the most acts that get scopes of their own. A call with more is granted only exactly.
	maxActs     = 1000
	maxHeadline = 300
)

// Judge breaks one call into acts.
type Judge struct {
	call   *policy.Call
	disk   Disk
	walker *shell.Walker
	// lineNamesElsewhere is namesElsewhere for the whole command line.
	lineNamesElsewhere func() bool
	// downloads are the names of files that the line has fetched so far.
	downloads map[string]bool
	// judged counts towards maxJudgedBytes, and fetches counts commands such as curl.
	depth, judged, fetches int
	changed                bool
	// acted says that a command that does more than read has run, so that the disk may differ from what it is now.
	acted        bool
	losses       losses
	changedFiles map[string]bool
	// checkedOut says that git may have put links where there were none when the line was judged.
	checkedOut bool
	branches   branches
	home       string
	// running is the command being judged.
	running *programRun
	// host is the machine that ssh runs the current command on.
	host   string
	onHost onHost

	files *scriptFiles
	// scriptWork is judged, for the scripts that the line runs.
	scriptWork int
	// level counts the scripts within one another that this judge is reading. Unread says that it missed a part.
	level  int
	source source
	unread bool
	// isProjectsCode is runsProjectsCode while code is scanned, and else nil.
	isProjectsCode func() bool
}

// New adds acts to a call whose Project is set. Home is what ~ means in a command.
func New(call *policy.Call, disk Disk, home string) *Judge {
	j := &Judge{call: call, disk: disk, downloads: map[string]bool{}, losses: newLosses()}
	j.changedFiles, j.home = map[string]bool{}, home
	j.files = &scriptFiles{Disk: disk, written: map[string]writtenFile{}, facts: &call.Facts}
	j.lineNamesElsewhere = func() bool { return true }
	j.walker = shell.NewWalker(j, disk, home)
	return j
}

// Line judges a command line for a POSIX shell.
func (j *Judge) Line(folder, text string) {
	j.lineNamesElsewhere = sync.OnceValue(func() bool { return j.namesElsewhere([]string{folder}, text) })
	if j.fits(text) {
		j.walker.Script(shell.Command{Text: text, Folders: []string{folder}})
	}
}

// PowerShell judges a command line for PowerShell or cmd.exe.
func (j *Judge) PowerShell(folder, text string) {
	if j.fits(text) {
		j.walker.PowerShell(shell.Command{Text: text, Folders: []string{folder}})
	}
	if j.walker.Incomplete {
		j.exhaust()
	}
}

func (j *Judge) fits(line string) bool {
	if len(line) > shell.MaxLineBytes {
		j.exhaust()
	}
	return !j.Exhausted()
}

// GiveUp records that the acts may not be all that the call does.
func (j *Judge) GiveUp() { j.call.Opaque = true }

// AddUnknown records an act that only an exact grant covers.
func (j *Judge) AddUnknown(text string) {
	j.add(policy.Act{Text: text, Limits: policy.UnknownEffect})
}

// Changed reports whether an act so far may have changed a file.
func (j *Judge) Changed() bool { return j.changed }

// ActCount is the number of acts so far.
func (j *Judge) ActCount() int { return len(j.call.Acts) }

// EndPipeline gives the acts from index first on an exact scope of their own, if one of them is open-ended.
func (j *Judge) EndPipeline(first int, exact func() policy.Scope) {
	acts := j.call.Acts[first:]
	if j.call.Opaque || !slices.ContainsFunc(acts, func(a policy.Act) bool { return a.ExactOnly }) {
		return
	}
	j.call.Pipelines = append(j.call.Pipelines, exact())
	for i := range acts {
		acts[i].Pipeline = len(j.call.Pipelines)
	}
}

// Finish returns the call.
func (j *Judge) Finish() *policy.Call {
	call := j.call
	call.Losses = j.losses.list
	if !slices.ContainsFunc(call.Acts, func(a policy.Act) bool { return a.NeedsCover() }) {
		// A host may prompt even for "cd src". The grant for reading covers such a line.
		if len(call.Acts) == 0 {
			call.Acts = []policy.Act{{}}
		}
		j.cover(&call.Acts[0], &policy.Reading)
	}
	for i := range call.Acts {
		call.Acts[i].StaysInProject = staysInProject(&call.Acts[i])
	}
	if call.Opaque {
		call.Pipelines = nil
		for i := range call.Acts {
			call.Acts[i].Pipeline = 0
		}
	}
	return call
}

func (j *Judge) add(act policy.Act) {
	act.ApplyLimits()
	// Most build scripts delete a folder whose path the scanner cannot follow. That takes only a snapshot.
	if act.Risk == policy.DeletesUnknown && j.isProjectsCode != nil && j.isProjectsCode() {
		act.Risk = ""
	}
	j.noteSource(&act)
	j.changed = j.changed || act.ExactOnly || act.Scope != nil && act.Scope.Kind != policy.ScopeRead
	if len(j.call.Acts) >= maxActs {
		// Such a call is only ever granted whole, so an act keeps just what the rules and the guard need.
		j.GiveUp()
		act = policy.Act{
			Words: act.Words, File: act.File, Host: act.Host, Risk: act.Risk, Sensitive: act.Sensitive,
			Text: act.Text, HasUnknownWords: act.HasUnknownWords,
		}
		if last := &j.call.Acts[len(j.call.Acts)-1]; act.Sensitive == nil && (act.Risk == "" || act.Risk == last.Risk) {
			act.Text = ""
			if act.File == nil && act.Host == "" && slices.Equal(act.Words, last.Words) {
				return
			}
		}
	}
	const perAct, perWord = 16, 3
	size := perAct + len(act.Text) + len(act.Host) + len(act.Sensitive)*2*maxHeadline
	// The link carries only UTF-8, and a name on disk may be any bytes.
	for i, word := range act.Words {
		act.Words[i] = strings.ToValidUTF8(word, "?")
		size += perWord + len(word)
	}
	act.Folder = strings.ToValidUTF8(act.Folder, "?")
	act.Host = strings.ToValidUTF8(act.Host, "?")
	if act.File != nil {
		for _, name := range []*string{&act.File.Path, &act.File.Relative, &act.File.Named, &act.File.Within} {
			*name = strings.ToValidUTF8(*name, "?")
		}
		size += 2*perAct + len(act.File.Path) + len(act.File.Relative) + len(act.File.Named) + len(act.File.Within)
	}
	if j.spend(size) {
		act.Whole, act.Text = act.Text, policy.Clip(act.Text, maxHeadline)
		j.call.Acts = append(j.call.Acts, act)
	}
}

// exhaust records that the call is too large to check. That makes it risky, and nothing more is added to it.
func (j *Judge) exhaust() {
	j.judged = maxJudgedBytes + 1
	j.GiveUp()
	j.call.Acts = append(j.call.Acts, policy.Act{Limits: policy.UnknownEffect, ExactOnly: true, Risk: policy.Unchecked})
}

// Exhausted reports whether the call was found too large to check.
func (j *Judge) Exhausted() bool { return j.judged > maxJudgedBytes }

// spend counts some work towards the limit, and reports whether there was room for it.
func (j *Judge) spend(bytes int) bool {
	if j.Exhausted() {
		return false
	}
	j.judged += bytes
	if j.judged > maxJudgedBytes || j.depth > maxDepth {
		j.exhaust()
	}
	return !j.Exhausted()
}

// cover gives an act a scope that is bound to the project. Without a project the act is open-ended.
func (j *Judge) cover(act *policy.Act, scope *policy.Scope) {
	if j.call.Project == "" {
		act.Limits |= policy.NoProject
	}
	act.ApplyLimits()
	if !act.ExactOnly {
		act.Scope = scope
	}
}
