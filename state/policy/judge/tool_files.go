package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// checkOutputs judges the files that a tool's options make it write.
func (r *programRun) checkOutputs(parsed arguments) {
	var guessed []shell.Word
	for i, word := range r.args {
		switch name, value, attached := strings.Cut(word.Text, "="); {
		case !match.Listed(outputOptions, name):
		case attached:
			guessed = append(guessed, shell.Word{Text: value})
		case i+1 < len(r.args):
			guessed = append(guessed, r.args[i+1])
		}
	}
	if !r.keepsContent {
		r.replaces(guessed)
	}
	if parsed.hasExactly(fixingOptions) || parsed.hasExactly(r.program.InPlace) {
		guessed = append(guessed, parsed.operands...)
	}
	// Only a plain path counts, since a format such as "jsonpath={.data.key}" may end like a key's name.
	protected := slices.DeleteFunc(guessed, func(w shell.Word) bool {
		return !match.MadeOf(w.Text, "/._-~") || !r.locate(r.Folders, w, true).Protected
	})
	r.changes(append(parsed.values(r.program.Output), protected...), false)
}

// replaces notes the loss of those words that are files. The others may be anything, such as a format or a size.
func (r *programRun) replaces(words []shell.Word) {
	for _, word := range words {
		if place := r.locate(r.Folders, word, true); place.Exists && !place.Folder && !isDevice(word) {
			r.lose(&r.act, policy.Overwrites, r.Folders, word, true)
		}
	}
}

// overwrites applies an entry of the program's file. Parsed is what follows the entry's words.
func (r *programRun) overwrites(use *programs.Use, parsed arguments) {
	if use.NamesTarget {
		r.replaces(parsed.operands)
		return
	}
	folder := append(parsed.values(r.program.Folder), shell.Word{Text: "."})[0]
	folder.Text += "/" + foundFile
	r.lose(&r.act, policy.Overwrites, r.Folders, folder, true)
}

// uploads judges a copy to or from a service. A file that comes after a remote one is written.
func (r *programRun) uploads(files []shell.Word) {
	r.limit(policy.OpenEnded)
	risk := policy.SendsProtected
	for _, file := range files {
		if strings.Contains(file.Text, "://") {
			risk = policy.EditsProtected
			continue
		}
		if r.locate(r.Folders, file, true).Protected {
			r.markRisky(risk)
		}
		if risk == policy.EditsProtected {
			r.replaces([]shell.Word{file})
		}
	}
}
