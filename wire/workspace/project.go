package workspace

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"proceed-mcp/state/textfile"
)

// repository is the git checkout that holds a folder.
type repository struct {
	// root is the top of the checkout, and common is the git folder that all its worktrees share.
	root, common string
}

// findProject sets the project: the repository that holds the agent's folder, or else that folder.
func (d *disk) findProject() {
	folder := d.resolve(d.start, true)
	if folder == "" {
		return
	}
	found := d.repository(folder)
	switch {
	case found.root != "" && !d.tooWideForProject(found.root):
		d.project, d.common, d.roots = found.root, found.common, []string{found.root}
		// The project is the main checkout. A bare repository has none, so its own folder is the project.
		if main := strings.TrimSuffix(found.common, "/.git"); !d.tooWideForProject(main) {
			d.project = main
		}
	case d.tooWideForProject(folder):
		d.roots = []string{folder}
	default:
		d.project, d.roots = folder, []string{folder}
	}
}

// tooWideForProject reports whether a folder is a root, or is or holds the home folder.
func (d *disk) tooWideForProject(folder string) bool {
	_, rest := splitRoot(folder)
	_, holdsHome := below(strings.ToLower(folder), strings.ToLower(d.realHome))
	return rest == "" || holdsHome
}

// inProject returns a path relative to the worktree that holds it.
func (d *disk) inProject(name string) (relative string, inside bool) {
	for _, root := range d.roots {
		relative, inside = below(root, name)
		if inside {
			break
		}
	}
	// Another worktree may lie anywhere, even within this one.
	if d.common != "" {
		if found := d.repository(name); found.common == d.common && !d.tooWideForProject(found.root) {
			return below(found.root, name)
		}
	}
	if !inside {
		return "", false
	}
	return relative, true
}

// repository finds the nearest checkout at or above a path.
func (d *disk) repository(name string) (found repository) {
	root, _ := splitRoot(name)
	if root == "" {
		return found
	}
	if !d.entry(name).folder {
		name = name[:max(strings.LastIndexByte(name, '/'), 0)]
	}
	if found, known := d.repositories[name]; known || len(name) < len(root) {
		return found
	}
	// Going down stops at the first folder that does not exist, however long the path is.
	folder := strings.TrimSuffix(root, "/")
	for part := range strings.SplitSeq(name[len(root):], "/") {
		folder += "/" + part
		if part == "" || !d.entry(folder).folder {
			break
		}
		if _, known := d.repositories[folder]; !known {
			d.repositories[folder] = cmp.Or(d.checkout(folder), found)
		}
		found = d.repositories[folder]
	}
	return found
}

// checkout reads a folder's .git, without running git.
func (d *disk) checkout(folder string) repository {
	marker := folder + "/.git"
	own := repository{root: folder, common: marker}
	switch e := d.entry(marker); {
	case !e.exists:
		return repository{}
	case e.folder || e.target != "":
		return own
	}
	// A worktree's .git names its folder in the repository, which must name the worktree in turn.
	// Otherwise any unpacked archive could claim a project's grants. A submodule is a project of its own.
	private := d.readPath(folder, ".git", "gitdir:")
	if private == "" || d.readPath(private, "gitdir", "") != marker {
		return own
	}
	if common := d.readPath(private, "commondir", ""); common != "" && path.Dir(private) == common+"/worktrees" {
		own.common = common
	}
	return own
}

// HasBranch implements judge.Disk. It does not read the reftable format.
func (d *disk) HasBranch(folder, name string) bool {
	common, ref := d.repository(d.resolve(folder, true)).common, "refs/heads/"+name
	if common == "" || path.Clean(ref) != ref {
		return false
	}
	if loose := d.entry(common + "/" + ref); loose.exists && !loose.folder {
		return true
	}
	packed := textfile.ReadStart(common+"/packed-refs", int64(maxPackedBytes-d.packedBytes))
	d.packedBytes += len(packed)
	return strings.Contains(packed, " "+ref+"\n")
}

// readPath reads a file of git's that holds one path.
func (d *disk) readPath(folder, file, prefix string) string {
	target := filepath.ToSlash(strings.TrimSpace(strings.TrimPrefix(textfile.ReadStart(folder+"/"+file, maxPathBytes),
		prefix)))
	if target == "" {
		return ""
	}
	if root, _ := splitRoot(target); root == "" {
		target = folder + "/" + target
	}
	return d.resolve(target, true)
}
