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
		return slices.Index([]bool{p.Secret, p.Protected && !p.Readable, p.Protected, p.Path == "", !p.Inside, p.Relative == ".", true}, true)
	}
	inside := true
	for i, folder := range folders {
		place := j.disk.Locate(folder, word.Text, follow)
		if i == 0 || badness(place) < badness(worst) {
			worst = place
		}
		inside = inside && place.Inside
	}
	worst.Readable = worst.Readable && inside
	return worst
}

// limitsOf says why a word, which leads to a place, is not ordinary.
func limitsOf(word shell.Word, place policy.Place) policy.Limit {
	if word.Unknown {
		return policy.UnknownWord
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
	act := policy.Act{Text: c.Text}
	if !place.OrdinaryToRead() {
		act.Limits = place.Limits()
	}
	j.cover(&act, &policy.Reading)
	j.add(act)
	return content
}

// Write judges the writing of a file by a tool or a redirection. Content is what goes into it.
func (j *Judge) Write(c shell.Command, file shell.Word, content shell.Stream) {
	if isDevice(file) {
		return
	}
	if content.Fetched {
		j.downloads[path.Base(file.Text)] = true
	}
	act := j.change(c, file, true)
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
		act.Limits = policy.UnknownWord
		// The name alone may still tell, as in "$DIR/.env".
		place = j.disk.Locate(cmp.Or(c.Folders[0], "/"), file.Text, false)
	}
	if place.Path != "" {
		act.File = &place.File
		if (unknown || file.FoundBelow || path.Base(file.Text) == foundFile) && !file.Temporary {
			act.File.Within = j.knownStart(c.Folders, file)
		}
	}
	switch name := path.Base(place.Path); {
	case place.Protected:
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

const (
	// foundFile stands for the name of a file that a search finds.
	foundFile = "{}"
)

// knownStart is the folder that a path is in for certain, though its end is unknown. It is "." if that may be any.
func (j *Judge) knownStart(folders []string, file shell.Word) string {
	known := file.Text
	if end := strings.IndexAny(known, policy.UnknownMarks); end >= 0 {
		known = known[:end]
	} else if j.locate(folders, file, true).Folder {
		known += "/"
	}
	if known, _ = path.Split(known); known == "" && file.Unknown {
		return "."
	}
	place := j.locate(folders, shell.Word{Text: known + "."}, true)
	return cmp.Or(place.Relative, place.Path, ".")
}
