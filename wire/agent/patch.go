package agent

import (
	"strings"

	"proceed-mcp/state/policy/judge"
)

// Patch changes files in the format of OpenAI's apply_patch tool, which is a diff already.
type Patch struct {
	Text  string
	Steps []PatchStep
	// Folder is where relative paths start, if that is not the agent's own.
	Folder string
	// UnknownFolder means that the host does not say where they start.
	UnknownFolder bool
	Options
}

// PatchStep is a directive such as "Update File: a.go" or "Move to: b.go".
type PatchStep struct{ Directive, Path string }

// ReadPatch reports false for a member that names no file.
func ReadPatch(input Fields, member string) (p Patch, ok bool) {
	p.Text, _ = input.TakeText(member)
	p.Options = input.Options()
	for line := range strings.Lines(p.Text) {
		if directive, path, found := judge.PatchDirective(line); found {
			p.Steps = append(p.Steps, PatchStep{directive, path})
		}
	}
	return p, len(p.Steps) > 0
}

// PatchAct is ReadPatch, for a host that has nothing to add.
func PatchAct(input Fields, member string) Act {
	if p, ok := ReadPatch(input, member); ok {
		return p
	}
	return nil
}

func (p Patch) Paths() (paths []string) {
	for _, step := range p.Steps {
		paths = append(paths, step.Path)
	}
	return paths
}
