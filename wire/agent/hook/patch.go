package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
)

// patch changes files in the format of OpenAI's apply_patch tool, which is a diff already.
type patch struct {
	text  string
	steps []patchStep
	// folder is where relative paths start, if that is not the agent's own.
	folder string
	// unknownFolder means that the host does not say where they start.
	unknownFolder bool
	options
}

// patchStep is a directive such as "Update File: a.go" or "Move to: b.go".
type patchStep struct{ directive, path string }

func readPatch(input fields, member string) (p patch, ok bool) {
	p.text, _ = input.takeText(member)
	p.options = input.options()
	for line := range strings.Lines(p.text) {
		if directive, path, found := policy.PatchDirective(line); found {
			p.steps = append(p.steps, patchStep{directive, path})
		}
	}
	return p, len(p.steps) > 0
}

func patchAct(input fields, member string) act {
	if p, ok := readPatch(input, member); ok {
		return p
	}
	return nil
}

func (p patch) paths() (paths []string) {
	for _, step := range p.steps {
		paths = append(paths, step.path)
	}
	return paths
}

func (p patch) calls(at place) []*policy.Call {
	call := p.distinguish(at.in(p.folder).Edit(p.paths()...))
	if p.unknownFolder && slices.ContainsFunc(p.paths(), func(path string) bool { return !filepath.IsAbs(path) }) {
		call.Distinguish("folder", "unknown")
	}
	return []*policy.Call{call}
}

// draft puts deletions first, since the end of a long list is cut off.
func (p patch) draft(at place, _ string) draft {
	d := draft{details: p.text, format: approval.Diff}
	var deletions, changes []string
	for _, step := range p.steps {
		words := strings.TrimSuffix(step.directive, " File") + " " + at.in(p.folder).show(step.path, &d)
		if step.directive == "Delete File" {
			deletions = append(deletions, words)
		} else {
			changes = append(changes, words)
		}
	}
	d.action = heading(strings.Join(append(deletions, changes...), ", "), maxHeading) + countChanges(p.text)
	d.notes = append(slices.Compact(d.notes), p.lines()...)
	return d
}
