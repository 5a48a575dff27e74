package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// locate returns the most sensitive of the places that a word names from each of the folders.
func (j *Judge) locate(folders []string, word shell.Word, follow bool) (worst policy.Place) {
	if word.Unknown || j.Exhausted() {
		return policy.Place{}
	}
	badness := func(p policy.Place) int {
		return slices.Index([]bool{
			p.Secret, p.Protected && !p.Readable, p.Protected, p.Path == "", !p.Inside && !p.Scratch, !p.Inside,
			p.Relative == ".", true,
		}, true)
	}
	readable := true
	for i, folder := range folders {
		place := j.disk.Locate(folder, word.Text, follow)
		if i == 0 || badness(place) < badness(worst) {
			worst = place
		}
		readable = readable && place.OrdinaryToRead()
	}
	worst.Readable = worst.Readable && readable
	return worst
}

// limitsOf says why a word, which leads to a place, is not ordinary.
func (j *Judge) limitsOf(word shell.Word, place policy.Place) policy.Limit {
	if word.Unknown {
		return j.unknownLimits(word)
	}
	return place.Limits()
}

// isDevice reports whether a path is a device that holds nothing.
func isDevice(word shell.Word) bool {
	return !word.Unknown && match.Listed("/dev/null /dev/stdout /dev/stderr", word.Text)
}

// Read judges the reading of a file by a tool or a redirection.
func (j *Judge) Read(c shell.Command, file shell.Word) shell.Stream {
	content := shell.Stream{Fetched: file.Fetched || j.downloads[path.Base(file.Text)]}
	if isDevice(file) {
		return content
	}
	place := j.locate(c.Folders, file, true)
	content.Protected = place.Protected
	act := policy.Act{Text: c.Text, Limits: place.LimitsToRead()}
	if file.Unknown {
		act.Limits = j.unknownLimits(file)
	} else if !place.Inside && strings.ContainsAny(file.Text, policy.UnknownMarks) {
		act.Limits = policy.OutsideProject // A tool's pattern such as "/tmp/**" reaches more than scratch.
	}
	j.cover(&act, &policy.Reading)
	j.add(act)
	return content
}

// Write judges the writing of a file by a redirection. Content is what goes into it.
func (j *Judge) Write(c shell.Command, file shell.Word, content shell.Stream) {
	if content.Fetched {
		j.downloads[path.Base(file.Text)] = true
	}
	j.wrote(c.Folders, file, content)
	if file.Appended {
		j.Edit(c, file, "")
	} else {
		j.Edit(c, file, policy.Overwrites)
	}
}

// Edit judges a change to a file. Loss is empty if its content stays, as when a line is added or replaced.
func (j *Judge) Edit(c shell.Command, file shell.Word, loss policy.LossKind) {
	if isDevice(file) {
		return
	}
	act := j.change(c, file, true)
	if loss != policy.Deletes {
		j.sensitiveWrite(&act)
	}
	j.lose(&act, loss, c.Folders, file, true)
	j.acted = true
	j.cover(&act, &policy.Editing)
	j.add(act)
}

// change describes a change to a file.
func (j *Judge) change(c shell.Command, file shell.Word, follow bool) policy.Act {
	place := j.locate(c.Folders, file, follow)
	act := policy.Act{Text: c.Text, Limits: place.Limits()}
	if j.checkedOut {
		act.Limits |= policy.OpenEnded
	}
	unknown := place.Path == ""
	if unknown {
		act.Limits = policy.UnknownWord | j.limitsOf(file, place)
		// The name alone may still tell, as in "$DIR/.env".
		place = j.disk.Locate(cmp.Or(c.Folders[0], "/"), file.Text, false)
	}
	if place.Path != "" {
		act.File = &place.File
		if (unknown || file.FoundBelow || path.Base(file.Text) == foundFile) && !file.Temporary {
			start := j.startOf(c.Folders, file)
			act.File.Within = cmp.Or(start.Relative, start.Path, ".")
		}
	}
	j.countChange(place)
	j.changesHost(&act, file)
	switch name := path.Base(place.Path); {
	case place.Protected && (act.File.Within != "" && !place.Scratch || !decidesNothing(place)):
		act.Risk = policy.EditsProtected
	case !place.Inside && match.Any(systemPaths, place.Path):
		act.Risk = policy.HarmsSystem
	case strings.HasPrefix(name, "-"), strings.EqualFold(name, "HEAD"):
		// A glob would pass a name such as "-delete" to a program as an option.
		// A file named HEAD can make git take its folder for a repository, and obey the config there.
		act.Limits |= policy.OpenEnded
	}
	return act
}

// decidesNothing reports whether a file is protected only by its looks: it is scratch, or lies in .git
// and is a lock or another tool's data.
func decidesNothing(place policy.Place) bool {
	_, inGit, found := strings.Cut(strings.ToLower(place.Path), "/.git/")
	if !found || place.Scratch || place.Secret || place.Named != "" && !strings.Contains(place.Named, ".git/") {
		return place.Scratch
	}
	top, _, _ := strings.Cut(inGit, "/")
	return strings.HasSuffix(inGit, ".lock") ||
		!match.Any(gitOwnNames, top) && !strings.ContainsAny(top, policy.UnknownMarks)
}

// countChange lets a card name the one protected file among many.
func (j *Judge) countChange(place policy.Place) {
	// A path on another machine would be named as if it were here.
	if j.changedFiles[place.Path] || place.Path == "" || j.host != "" {
		return
	}
	j.changedFiles[place.Path] = true
	facts := &j.call.Facts
	facts.ChangedFiles++
	if place.Protected {
		facts.ProtectedFiles++
		name := strings.ToValidUTF8(cmp.Or(place.Relative, place.Path), "?")
		facts.Protected = cmp.Or(facts.Protected, policy.Clip(name, maxHeadline))
	}
}

// foundFile stands for the name of a file that a search finds.
const foundFile = "{}"

// startOf is the folder that a path is in for certain, though its end is unknown: for "src/$X" it is src.
// For "$X" it is unknown.
func (j *Judge) startOf(folders []string, file shell.Word) policy.Place {
	known := file.Text
	if end := strings.IndexAny(known, policy.UnknownMarks); end >= 0 {
		known = known[:end]
	} else if j.locate(folders, file, true).Folder {
		known += "/"
	}
	known, _ = path.Split(known)
	if known == "" && file.Unknown {
		return policy.Place{}
	}
	return j.locate(folders, shell.Word{Text: known + "."}, true)
}
