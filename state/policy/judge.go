package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Files is what a Judge asks of the disk.
type Files interface {
	// Locate follows the links in a path. With follow false it stops at a link that ends the path.
	// An empty folder is an unknown one.
	Locate(folder, path string, follow bool) Place
	// Secrets returns the files below a folder that hold secrets.
	Secrets(folder string) []Secret
}

// Place is where a path leads. The zero Place is an unknown one.
type Place struct {
	File
	// Inside says that the path is in the project or, if there is none, in the agent's folder.
	Inside bool
	// Protected marks a file that holds secrets or decides what runs.
	Protected bool
	// Shelters marks a folder that exists to hold protected files, or that holds the state folder.
	Shelters bool

	Exists, Folder, Link bool
}

func (p Place) ordinary() bool { return p.Inside && !p.Protected }

// Secret is a file that a search should not print.
type Secret struct{ Name, Text string }

// Word is one word of a command, as the program would get it.
type Word struct {
	// Text leaves an expansion as typed if its value is unknown.
	Text    string
	Unknown bool
	// Quoted says that an unknown value stays one word.
	Quoted bool
	// Pattern is the glob that the word came from.
	Pattern string
	// Fetched marks the output of a download.
	Fetched bool
	// Temporary marks a path that mktemp has just made.
	Temporary bool
	// Protected marks text that may come from a protected file.
	Protected bool
	// sweeps says that the word stands for all the files that a search finds at or below it.
	sweeps bool
}

// Variable is an assignment that a command may see.
type Variable struct {
	Name  string
	Value Word
	// Exported says that the command sees it for certain.
	Exported bool
}

// Stream is what is known of a command's input or output.
type Stream struct {
	Text    string
	Fetched bool
	// Pipeline is the whole pipeline as typed, for its last command.
	Pipeline string
	// Local marks what comes from reading in the project.
	Local bool
	// Protected marks what may come from a protected file.
	Protected bool
	// listing stands for the files that the stream names, if those are known.
	listing Word
}

// Command is one simple command.
type Command struct {
	// Text is the command as typed.
	Text      string
	Words     []Word
	Variables []Variable
	// Folders are those that it may run in, the likeliest first. An empty one is unknown.
	Folders []string
	Input   Stream
}

const (
	// maxDepth bounds wrappers and scripts within one another.
	maxDepth = 24
	// maxJudgedBytes bounds the words of all acts, which a wrapper repeats. It also keeps a call within the link's frame.
	maxJudgedBytes = 6 << 20
	// judgedPerWord is what a word of a command counts towards that, whatever its length. Judging one takes microseconds.
	judgedPerWord = 32
	// maxActs is the most acts that are offered one by one.
	maxActs     = 1000
	maxHeadline = 300
)

// Judge breaks one call into acts.
type Judge struct {
	// Script judges shell code that a command runs, given as the Text of a Command without Words.
	Script func(Command)

	call  *Call
	files Files
	// downloads are the names of files that the line has fetched so far.
	downloads              map[string]bool
	programs               map[string]*program
	depth, judged, fetches int
	changed                bool
	// checkedOut says that git may have put links where there were none when the line was judged.
	checkedOut bool
}

// NewJudge adds acts to a call whose Project is set.
func NewJudge(call *Call, files Files) *Judge {
	return &Judge{call: call, files: files, downloads: map[string]bool{}, programs: map[string]*program{}}
}

// GiveUp records that the acts may not be all that the call does.
func (j *Judge) GiveUp() { j.call.Opaque = true }

// Open records an act that only an exact grant covers.
func (j *Judge) Open(text string) { j.add(Act{Text: text, Open: true, Unclear: true}) }

// Changed reports whether an act so far may have changed a file.
func (j *Judge) Changed() bool { return j.changed }

// Mark is the number of acts so far, for Seal.
func (j *Judge) Mark() int { return len(j.call.Acts) }

// Seal gives the acts since a mark an exact scope of their own, if one of them is open-ended.
func (j *Judge) Seal(mark int, exact func() Scope) {
	acts := j.call.Acts[mark:]
	if j.call.Opaque || !slices.ContainsFunc(acts, func(a Act) bool { return a.Open }) {
		return
	}
	j.call.Pipelines = append(j.call.Pipelines, exact())
	for i := range acts {
		acts[i].Pipeline = len(j.call.Pipelines)
	}
}

// Finish returns the call.
func (j *Judge) Finish() *Call {
	call := j.call
	if !slices.ContainsFunc(call.Acts, func(a Act) bool { return a.needsCover() }) {
		// A line such as "cd src" is asked about too, and reading covers it.
		if len(call.Acts) == 0 {
			call.Acts = []Act{{}}
		}
		j.cover(&call.Acts[0], &reading)
	}
	if call.Opaque {
		call.Pipelines = nil
		for i := range call.Acts {
			call.Acts[i].Pipeline = 0
		}
	}
	return call
}

func (j *Judge) add(act Act) {
	j.changed = j.changed || act.Open || act.Scope != nil && act.Scope.Kind != ScopeRead
	if len(j.call.Acts) >= maxActs {
		// Such a call is only ever granted whole, so an act keeps just what the rules and the guard need.
		j.GiveUp()
		act = Act{Words: act.Words, File: act.File, Host: act.Host, Risk: act.Risk, Text: act.Text, Unclear: act.Unclear}
		if last := &j.call.Acts[len(j.call.Acts)-1]; act.Risk == "" || act.Risk == last.Risk {
			if act.Text = ""; act.File == nil && act.Host == "" && slices.Equal(act.Words, last.Words) {
				return
			}
		}
	}
	const perAct, perWord = 16, 3
	size := perAct + len(act.Text) + len(act.Host)
	// A name on disk need not be UTF-8, which the link wants.
	for i, word := range act.Words {
		act.Words[i] = strings.ToValidUTF8(word, "?")
		size += perWord + len(word)
	}
	act.Folder = strings.ToValidUTF8(act.Folder, "?")
	act.Host = strings.ToValidUTF8(act.Host, "?")
	if act.File != nil {
		for _, name := range []*string{&act.File.Path, &act.File.Relative, &act.File.Named} {
			*name = strings.ToValidUTF8(*name, "?")
		}
		size += 2*perAct + len(act.File.Path) + len(act.File.Relative) + len(act.File.Named)
	}
	if j.spend(size) {
		act.Text = clip(act.Text, maxHeadline)
		j.call.Acts = append(j.call.Acts, act)
	}
}

// Exhaust records that the call is too large to check. That makes it risky, and nothing more is added to it.
func (j *Judge) Exhaust() {
	j.judged = maxJudgedBytes + 1
	j.GiveUp()
	j.call.Acts = append(j.call.Acts, Act{Open: true, Risk: unchecked})
}

// Exhausted reports whether the call was found too large to check.
func (j *Judge) Exhausted() bool { return j.judged > maxJudgedBytes }

// spend counts some work towards the limit, and reports whether there was room for it.
func (j *Judge) spend(bytes int) bool {
	if j.Exhausted() {
		return false
	}
	if j.judged += bytes; j.judged > maxJudgedBytes || j.depth > maxDepth {
		j.Exhaust()
	}
	return !j.Exhausted()
}

// cover gives an act a scope that is bound to the project. Without a project the act is open-ended.
func (j *Judge) cover(act *Act, scope *Scope) {
	if act.Open = act.Open || act.Strays || j.call.Project == ""; !act.Open {
		act.Scope = scope
	}
}

// locate returns the worst of the places that a word may name.
func (j *Judge) locate(folders []string, word Word, follow bool) (worst Place) {
	if word.Unknown || j.Exhausted() {
		return Place{}
	}
	badness := func(p Place) int {
		return slices.Index([]bool{p.Protected, p.Path == "", !p.Inside, p.Relative == ".", true}, true)
	}
	for i, folder := range folders {
		if place := j.files.Locate(folder, word.Text, follow); i == 0 || badness(place) < badness(worst) {
			worst = place
		}
	}
	return worst
}

// isDevice reports whether a path is a device that holds nothing.
func isDevice(word Word) bool {
	return !word.Unknown && listed("/dev/null /dev/stdout /dev/stderr", word.Text)
}

// Read judges the reading of a file by a tool or a redirection.
func (j *Judge) Read(c Command, file Word) Stream {
	content := Stream{Fetched: file.Fetched || j.downloads[path.Base(file.Text)]}
	if isDevice(file) {
		return content
	}
	place := j.locate(c.Folders, file, true)
	content.Protected = place.Protected
	act := Act{Text: c.Text, Strays: !place.ordinary()}
	j.cover(&act, &reading)
	j.add(act)
	return content
}

// Write judges the writing of a file by a tool or a redirection. Content is what goes into it.
func (j *Judge) Write(c Command, file Word, content Stream) {
	if isDevice(file) {
		return
	}
	if content.Fetched {
		j.downloads[path.Base(file.Text)] = true
	}
	act := j.change(c, file, true)
	j.cover(&act, &editing)
	j.add(act)
}

// change describes a change to a file.
func (j *Judge) change(c Command, file Word, follow bool) Act {
	place := j.locate(c.Folders, file, follow)
	act := Act{Text: c.Text, Open: j.checkedOut, Strays: !place.ordinary(), Unclear: place.Path == ""}
	if act.Unclear {
		// The name alone may still tell, as in "$DIR/.env".
		place = j.files.Locate(cmp.Or(c.Folders[0], "/"), file.Text, false)
	}
	if place.Path != "" {
		act.File = &place.File
	}
	switch name := path.Base(place.Path); {
	case place.Protected:
		act.Risk = editsProtected
	case !place.Inside && matchesAny(systemPaths, place.Path):
		act.Risk = harmsSystem
	case strings.HasPrefix(name, "-"), strings.EqualFold(name, "HEAD"):
		// A glob would hand the first to a program as an option. The second can make git obey a folder's own config.
		act.Open = true
	}
	return act
}
