package workspace

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
)

// tempRoots returns the system's temporary folders, with links followed.
func (d *disk) tempRoots() []string {
	if d.temp != nil {
		return d.temp
	}
	names := []string{absolute(os.TempDir())}
	if runtime.GOOS != "windows" {
		names = append(names, "/tmp", "/var/tmp")
	}
	d.temp = []string{}
	for _, name := range names {
		// TMPDIR may name any folder, such as the home folder or a root.
		if root := d.resolve(name, true); root != d.realHome && strings.TrimRight(root, "/") == root && root != "" {
			d.temp = append(d.temp, root)
		}
	}
	return d.temp
}

// macTempRoot returns the account's temporary folder on macOS, if a path is in it.
// A sandbox may point TMPDIR elsewhere.
func macTempRoot(name string) []string {
	for folder := name; strings.Contains(folder, "/var/folders/"); folder = path.Dir(folder) {
		if isRoot, _ := path.Match("/var/folders/*/*/T", strings.TrimPrefix(folder, "/private")); isRoot {
			return []string{folder}
		}
	}
	return nil
}

// markScratch says whether a place outside the project is scratch, and if not, why it nearly is.
func (d *disk) markScratch(place *policy.Place) {
	inHome, isInHome := below(d.realHome, place.Path)
	if isInHome && match.Any(strings.Join(agentPaths.Notes, " "), inHome) && !place.Protected {
		place.Scratch = true
		return
	}
	roots := append(slices.Clip(d.tempRoots()), macTempRoot(place.Path)...)
	place.TempRoot = slices.Contains(roots, place.Path)
	for _, root := range roots {
		_, inRoot := below(root, place.Path)
		// On Windows the temporary folder lies in the home folder. In a container the home folder may lie in it.
		_, rootInHome := below(d.realHome, root)
		if !inRoot || place.TempRoot || isInHome && !rootInHome || d.touchesOwn(place.Path) {
			continue
		}
		_, place.TempRepository = below(root, d.repository(place.Path).root)
		place.Scratch = !place.TempRepository
		return
	}
}

// touchesOwn reports whether a path holds the home folder, or holds or lies in the project or the state folder.
func (d *disk) touchesOwn(name string) bool {
	if _, holdsHome := below(name, d.realHome); holdsHome {
		return true
	}
	return slices.ContainsFunc(append([]string{d.realState, d.project}, d.roots...), func(own string) bool {
		_, holds := below(name, own)
		_, within := below(own, name)
		return holds || within && (own != d.realHome || d.project != "")
	})
}

// Repositories implements judge.Disk.
func (d *disk) Repositories(top string) []string {
	const maxSearched = 20_000
	found, known := d.nested[top]
	if known {
		return found
	}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		d.searched++
		if d.searched > maxSearched {
			found = []string{top}
			break
		}
		entries, _ := os.ReadDir(queue[0]) // What cannot be listed cannot be deleted either.
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == ".git" }) {
			found = append(found, queue[0])
			continue
		}
		for _, e := range entries {
			if e.IsDir() && !slices.Contains(dependencyFolders, e.Name()) {
				queue = append(queue, queue[0]+"/"+e.Name())
			}
		}
	}
	d.nested[top] = found
	return found
}

// Checkout implements judge.Disk.
func (d *disk) Checkout(folder string) string { return d.repository(d.resolve(folder, true)).root }
