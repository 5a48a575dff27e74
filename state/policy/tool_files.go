package policy

import (
	"slices"
	"strings"
)

// protectedOutputs returns the protected files that the usual options for output and for fixing would write.
func (r *programRun) protectedOutputs(parsed arguments) (files []Word) {
	for i, word := range r.args {
		if name, value, attached := strings.Cut(word.Text, "="); listed(outputOptions, name) {
			if attached {
				files = append(files, Word{Text: value})
			} else if i+1 < len(r.args) {
				files = append(files, r.args[i+1])
			}
		}
	}
	if parsed.hasExactly(fixingOptions) || parsed.hasExactly(r.program.inPlace) {
		files = append(files, parsed.operands...)
	}
	// Only a plain path counts, since a format such as "jsonpath={.data.key}" may end like a key's name.
	return slices.DeleteFunc(files, func(w Word) bool { return !madeOf(w.Text, "/._-~") || !r.locate(r.Folders, w, true).Protected })
}

// uploads judges a copy to or from a service. A file that comes after a remote one is written.
func (r *programRun) uploads(files []Word) {
	r.act.Open = true
	risk := sendsProtected
	for _, file := range files {
		if strings.Contains(file.Text, "://") {
			risk = editsProtected
		} else if r.locate(r.Folders, file, true).Protected {
			r.markRisky(risk)
		}
	}
}
