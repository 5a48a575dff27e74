package judge

import (
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// losses collects what a line would destroy. The disk is seen as it is before the line runs.
type losses struct {
	list []policy.Loss
	seen map[policy.Loss]bool
	// arrivals maps a path to those that the line has moved there. What destroys the path destroys them.
	arrivals map[string][]string
	// links maps a link that the line makes to its target.
	links map[string]string
	// shredded are the paths that must never be copied.
	shredded map[string]bool
}

func newLosses() losses {
	return losses{
		seen: map[policy.Loss]bool{}, arrivals: map[string][]string{}, links: map[string]string{},
		shredded: map[string]bool{},
	}
}

// note adds a loss to the call, and marks the act that causes it.
func (j *Judge) note(act *policy.Act, loss policy.Loss) {
	act.Limits |= policy.HasLoss
	if !j.losses.seen[loss] && !j.losses.shredded[loss.Path] {
		j.losses.seen[loss] = true
		j.losses.list = append(j.losses.list, loss)
	}
}

// lose notes that an act deletes or overwrites what a word names.
func (j *Judge) lose(act *policy.Act, kind policy.LossKind, folders []string, file shell.Word, follow bool) {
	isStream := match.Any("/dev/fd/* /proc/*/fd/*", file.Text)
	if kind == "" || file.Temporary || isStream || file.Text == "" && !file.Unknown {
		return
	}
	for _, folder := range folders {
		place := j.throughNewLinks(j.locate([]string{folder}, file, follow), follow ||
			strings.HasSuffix(file.Text, "/"))
		if place.Path == "" || file.FoundBelow || strings.Contains(file.Text, foundFile) {
			j.loseUnknown(act, kind, folder, file)
		} else {
			j.losePlace(act, kind, place)
		}
	}
}

// throughNewLinks follows the links that the line has made so far, which the disk does not have yet.
func (j *Judge) throughNewLinks(place policy.Place, follow bool) policy.Place {
	if place.Exists || !j.spend(len(j.losses.links)) {
		return place
	}
	for link, target := range j.losses.links {
		if rest, below := strings.CutPrefix(place.Path, link+"/"); below || follow && place.Path == link {
			return j.disk.Locate(target, "./"+strings.TrimPrefix(rest, link), follow)
		}
	}
	return place
}

func (j *Judge) losePlace(act *policy.Act, kind policy.LossKind, place policy.Place) {
	for _, source := range j.arrivalsAt(place, kind == policy.Deletes) {
		j.note(act, policy.Loss{Kind: kind, Path: source})
	}
	switch {
	case !place.Exists, place.Folder && kind != policy.Deletes:
	case place.Scratch && place.Folder:
		for _, repository := range j.disk.Repositories(place.Path) {
			j.note(act, policy.Loss{Kind: kind, Path: repository})
		}
	case !place.Scratch:
		j.note(act, policy.Loss{Kind: kind, Path: place.Path})
	}
}

// arrivalsAt returns what the line has moved to a path or, with below, into it: "notes" in "mv notes old && rm -r old".
func (j *Judge) arrivalsAt(place policy.Place, below bool) []string {
	name := place.Path
	sources := slices.Clone(j.losses.arrivals[name])
	if !below || place.Exists && !place.Folder || !j.spend(len(j.losses.arrivals)) {
		return sources
	}
	for arrival, moved := range j.losses.arrivals {
		if strings.HasPrefix(arrival, name+"/") || strings.HasPrefix(name, arrival+"/") {
			sources = append(sources, moved...)
		}
	}
	slices.Sort(sources)
	return sources
}

// loseUnknown notes all that is unsaved where a path may lead: for "src/$X" in src, and for "$X" in the project.
func (j *Judge) loseUnknown(act *policy.Act, kind policy.LossKind, folder string, file shell.Word) {
	start := j.startOf([]string{folder}, file)
	if !strings.ContainsAny(file.Text, policy.UnknownMarks) && start.Inside && start.Relative != "." {
		// "find . -name build" finds more than ./build.
		start = j.disk.Locate(folder, path.Dir(start.Path), true)
	}
	loss := policy.Loss{Kind: kind, Path: start.Path, Only: policy.Unsaved, Name: file.FoundName}
	switch {
	case start.Path == "", start.Relative == "." && j.call.Project != "":
		loss.Path = ""
	case start.Scratch && file.FoundBelow:
		j.losePlace(act, kind, start)
		return
	case start.Scratch, start.TempRoot, !start.Exists,
		kind != policy.Deletes && (!start.Inside || j.call.Project == ""):
		return
	}
	j.note(act, loss)
}

// loseByMove notes what a move destroys beside the file that it replaces.
func (r *programRun) loseByMove(source, destination shell.Word, several bool) {
	to := r.locate(r.Folders, destination, false)
	from := r.locate(r.Folders, source, false)
	// Moving into scratch is deleting. Files that go to an unknown name, or to one name, may replace one another.
	// A file that replaces another is kept too, since restoring that one would replace it in turn.
	if to.Scratch || to.Path == "" || to.Exists && !to.Folder || source.FoundBelow || from.Path == "" || several {
		kind := policy.Overwrites
		if to.Scratch || from.Folder {
			kind = policy.Deletes
		}
		r.lose(&r.act, kind, r.Folders, source, false)
		return
	}
	moved := r.arrivalsAt(from, true)
	if from.Exists && !from.Scratch {
		moved = append(moved, from.Path)
	}
	r.losses.arrivals[to.Path] = append(r.losses.arrivals[to.Path], moved...)
}

// loseByLink notes that what the line deletes through a new link is deleted at its target.
func (r *programRun) loseByLink(target, link shell.Word) {
	at := r.locate(r.Folders, link, false)
	if to := r.locate([]string{path.Dir(at.Path)}, target, true); at.Path != "" && to.Exists && !to.Scratch {
		r.losses.links[at.Path] = to.Path
	}
}

// loseByCopy notes the files that copying a folder would replace.
func (r *programRun) loseByCopy(from policy.Place, destination shell.Word) {
	if to := r.locate(r.Folders, destination, true); to.Folder && !to.Scratch {
		r.note(&r.act, policy.Loss{Kind: policy.Overwrites, Path: to.Path, FromFolder: from.Path})
	}
}

// losesRef notes that the command moves a ref to a revision, or with "" deletes it.
func (r *programRun) losesRef(ref, newTip string) {
	for _, folder := range r.Folders {
		if folder != "" {
			r.note(&r.act, policy.Loss{Path: folder, Ref: ref, NewTip: newTip})
		}
	}
}

// elsewhere judges a command that may act on another machine or in a container. Only the project can be mounted there.
func (r *programRun) elsewhere(judge func()) {
	mark := len(r.losses.list)
	r.acted = true
	judge()
	kept := slices.DeleteFunc(r.losses.list[mark:], func(loss policy.Loss) bool {
		foreign := !r.disk.Locate("", loss.Path, false).Inside
		r.losses.seen[loss] = !foreign
		return foreign
	})
	r.losses.list = r.losses.list[:mark+len(kept)]
}

// isScratch reports whether deleting a folder loses only scratch. A repository in it must have no unsaved work.
func (j *Judge) isScratch(place policy.Place) bool {
	var parts []string
	switch {
	case place.TempRepository:
		parts = []string{place.Path}
	case !place.Scratch:
		return false
	case place.Folder:
		parts = j.disk.Repositories(place.Path)
	}
	var work []policy.Loss
	for _, part := range parts {
		work = append(work, policy.Loss{Path: part, Only: policy.Modified | policy.Staged | policy.Untracked})
	}
	return len(work) == 0 || !j.disk.WouldLose(work)
}
