package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// protectedOutputs returns the protected files that the usual options for output and for fixing would write.
func (r *programRun) protectedOutputs(parsed arguments) (files []shell.Word) {
	for i, word := range r.args {
		if name, value, attached := strings.Cut(word.Text, "="); match.Listed(outputOptions, name) {
			if attached {
				files = append(files, shell.Word{Text: value})
			} else if i+1 < len(r.args) {
				files = append(files, r.args[i+1])
			}
		}
	}
	if parsed.hasExactly(fixingOptions) || parsed.hasExactly(r.program.InPlace) {
		files = append(files, parsed.operands...)
	}
	// Only a plain path counts, since a format such as "jsonpath={.data.key}" may end like a key's name.
	return slices.DeleteFunc(files, func(w shell.Word) bool {
		return !match.MadeOf(w.Text, "/._-~") || !r.locate(r.Folders, w, true).Protected
	})
}

// uploads judges a copy to or from a service. A file that comes after a remote one is written.
func (r *programRun) uploads(files []shell.Word) {
	r.limit(policy.OpenEnded)
	risk := policy.SendsProtected
	for _, file := range files {
		if strings.Contains(file.Text, "://") {
			risk = policy.EditsProtected
		} else if r.locate(r.Folders, file, true).Protected {
			r.markRisky(risk)
		}
	}
}
