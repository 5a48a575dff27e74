package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy/shell"
)

// PatchDirective reads a line such as "*** Update File: a.go", in the format of OpenAI's apply_patch.
// It takes whatever looks like a directive, so that it misses none that a host would obey.
func PatchDirective(line string) (directive, path string, ok bool) {
	step, marked := strings.CutPrefix(strings.TrimSpace(line), "***")
	directive, path, named := strings.Cut(step, ":")
	return strings.TrimSpace(directive), strings.TrimSpace(path), marked && named
}

// appliesPatch judges apply_patch as a program, which is how Codex runs it in a longer line.
func (r *programRun) appliesPatch() {
	var files []shell.Word
	for _, patch := range slices.Concat(texts(r.args), []string{r.Input.Text}) {
		for line := range strings.Lines(patch) {
			if _, path, ok := PatchDirective(line); ok {
				files = append(files, shell.Word{Text: path})
			}
		}
	}
	r.changes(files, false)
}
