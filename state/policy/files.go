package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// locate returns the most sensitive of the places that a word names from each of the folders.
func (j *Judge) locate(folders []string, word Word, follow bool) (worst Place) {
	if word.Unknown || j.Exhausted() {
		return Place{}
	}
	badness := func(p Place) int {
		return slices.Index([]bool{p.Protected && !p.Readable, p.Protected, p.Path == "", !p.Inside, p.Relative == ".", true}, true)
	}
	inside := true
	for i, folder := range folders {
		place := j.files.Locate(folder, word.Text, follow)
		if i == 0 || badness(place) < badness(worst) {
			worst = place
		}
		inside = inside && place.Inside
	}
	worst.Readable = worst.Readable && inside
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
	act := Act{Text: c.Text, Strays: !place.ordinaryToRead()}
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
		if (act.Unclear || file.foundBelow || path.Base(file.Text) == foundFile) && !file.Temporary {
			act.File.Within = j.knownStart(c.Folders, file)
		}
	}
	switch name := path.Base(place.Path); {
	case place.Protected:
		act.Risk = editsProtected
	case !place.Inside && matchesAny(systemPaths, place.Path):
		act.Risk = harmsSystem
	case strings.HasPrefix(name, "-"), strings.EqualFold(name, "HEAD"):
		// A glob would pass a name such as "-delete" to a program as an option.
		// A file named HEAD can make git take its folder for a repository, and obey the config there.
		act.Open = true
	}
	return act
}

const (
	// foundFile stands for the name of a file that a search finds.
	foundFile = "{}"
	// unknownMarks start the part of a path that is not known yet.
	unknownMarks = "$`*?[{"
)

// knownStart is the folder that a path is in for certain, though its end is unknown. It is "." if that may be any.
func (j *Judge) knownStart(folders []string, file Word) string {
	known := file.Text
	if end := strings.IndexAny(known, unknownMarks); end >= 0 {
		known = known[:end]
	} else if j.locate(folders, file, true).Folder {
		known += "/"
	}
	if known, _ = path.Split(known); known == "" && file.Unknown {
		return "."
	}
	place := j.locate(folders, Word{Text: known + "."}, true)
	return cmp.Or(place.Relative, place.Path, ".")
}
