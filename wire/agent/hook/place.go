package hook

import (
	"cmp"
	"path/filepath"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/workspace"
)

// place is where a call acts.
type place struct {
	*workspace.Workspace
	folder string
	// definitions holds what is known of each MCP server that the call may be for.
	definitions map[string]string
}

// in moves to a folder that the call names. The project stays the agent's.
func (p place) in(folder string) place {
	if folder == "" {
		return p
	}
	return place{Workspace: p.In(folder), folder: p.absolute(folder)}
}

func (p place) absolute(path string) string {
	if filepath.IsAbs(path) || p.folder == "" {
		return path
	}
	return p.folder + string(filepath.Separator) + path
}

// relative gives a resolved path in the project from the project's root.
func (p place) relative(path string) string {
	if inside, err := filepath.Rel(p.Project(), path); p.Project() != "" && err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

// show names the file that a path leads to. If a link makes that another than the one named, d says so.
func (p place) show(path string, d *draft) string {
	if p.folder == "" && !filepath.IsAbs(path) {
		return path
	}
	target := p.Resolve(path)
	if target == "" {
		d.notes = append(d.notes, "It is not certain where the path leads")
		return path
	}
	named := filepath.Clean(p.absolute(path))
	fromFolder, err := filepath.Rel(p.folder, named)
	native := filepath.FromSlash(target)
	if native != named && (err != nil || native != filepath.Join(p.Resolve("."), fromFolder)) {
		d.notes = append(d.notes, "Reached by the path "+agent.OneLine(path))
	}
	return p.relative(target)
}

// folderNote names the folder, unless it is the project's root, which the card names anyway.
func (p place) folderNote() []string {
	shown := p.relative(cmp.Or(p.Resolve("."), p.folder))
	if p.folder == "" || shown == "." {
		return nil
	}
	return []string{"In " + agent.OneLine(shown)}
}
