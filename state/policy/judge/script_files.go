package judge

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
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
	f.spent += len(text)
	if len(text) > maxFileBytes {
		text, err = text[:maxFileBytes], errTooLarge
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "?")), err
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
		result, known = j.files.written[source]
		if !known {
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

// Source implements shell.Judge.
func (j *Judge) Source(c shell.Command, file shell.Word) string {
	r := &programRun{Judge: j, Command: c, act: policy.Act{Text: c.Text}}
	r.checkDownloaded(file)
	_, text, _ := r.readFile(file)
	if r.act.Limits != 0 {
		j.add(r.act)
	}
	if !j.spend(len(text) + judgedPerWord) {
		return ""
	}
	return text
}
