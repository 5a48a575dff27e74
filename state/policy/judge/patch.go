package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/shell"
)

// PatchDirective reads a line such as "*** Update File: a.go", in the format of OpenAI's apply_patch.
// It takes whatever looks like a directive, so that it misses none that a host would obey.
func PatchDirective(line string) (directive, path string, ok bool) {
	step, marked := strings.CutPrefix(strings.TrimSpace(line), "***")
	directive, path, named := strings.Cut(step, ":")
	return strings.TrimSpace(directive), strings.TrimSpace(path), marked && named
}

// PatchLoss is what a directive destroys of the file that it names. An update keeps what it does not quote.
func PatchLoss(directive string) policy.LossKind {
	switch strings.ToLower(directive) {
	case "update file":
		return ""
	case "delete file":
		return policy.Deletes
	}
	return policy.Overwrites
}

// appliesPatch judges apply_patch as a program, which is how Codex runs it in a longer line.
func (r *programRun) appliesPatch() {
	r.keepsContent = true
	for _, patch := range slices.Concat(texts(r.args), []string{r.Input.Text}) {
		for line := range strings.Lines(patch) {
			if directive, path, ok := PatchDirective(line); ok {
				r.changes([]shell.Word{{Text: path}}, false)
				r.lose(&r.act, PatchLoss(directive), r.Folders, shell.Word{Text: path}, true)
			}
		}
	}
}
