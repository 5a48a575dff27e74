package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
)

// writer judges a program whose job is to change files.
func (r *programRun) writer() {
	p := r.program
	parsed := parse(p.Syntax, r.args)
	operands := parsed.operands[min(p.Skip, len(parsed.operands)):]
	r.checkArguments(p.Syntax, r.args)
	r.limitIf(policy.UnsafeOption, parsed.has(p.Unsafe))
	trees := p.Recursive == programs.Always || parsed.has(p.Recursive)
	r.keepsContent = r.keepsContent || parsed.hasExactly(p.Keeping)
	switch r.base {
	case "tee":
		r.output.Text = r.Input.Text
		for _, file := range operands {
			file.Appended = r.keepsContent
			r.wrote(r.Folders, file, r.Input)
			r.downloads[path.Base(file.Text)] = r.downloads[path.Base(file.Text)] || r.Input.Fetched
		}
	case "shred", "srm":
		for _, file := range operands {
			r.losses.shredded[r.locate(r.Folders, file, false).Path] = true
		}
	case "chmod":
		// A mode such as -x reads as an option.
		if parsed.has("-x -w -r") {
			operands = parsed.operands
		}
	case "dd":
		operands = nil
		for _, operand := range parsed.operands {
			if file, ok := strings.CutPrefix(operand.Text, "of="); ok {
				operands = append(operands, shell.Word{Text: file, Unknown: operand.Unknown})
			}
		}
	}
	switch p.Effect {
	case programs.Writes:
		r.changes(operands, trees)
		if trees && slices.ContainsFunc(operands, func(w shell.Word) bool {
			place := r.locate(r.Folders, w, true)
			return !place.Inside && !place.Scratch && !w.Temporary
		}) {
			r.markRisky(policy.HarmsSystem)
		}
	case programs.Removes:
		r.deletes(operands, trees)
	case programs.Copies, programs.Moves:
		r.transfer(parsed, operands)
	}
}

// changes judges files that the command writes. With trees, it writes all below them too.
func (r *programRun) changes(files []shell.Word, trees bool) {
	r.enclose(func() {
		for _, file := range files {
			if !isDevice(file) && file.Text != "" {
				act := r.change(r.Command, file, true)
				if !r.keepsContent {
					r.lose(&act, policy.Overwrites, r.Folders, file, true)
				}
				if act.File != nil && trees {
					// A tree may hold protected files.
					act.File.Tree = true
					act.Limits |= policy.OpenEnded
				}
				r.sensitiveWrite(&act)
				r.cover(&act, &policy.Editing)
				r.add(act)
			}
		}
	})
}

// deletes judges files that the command removes. With trees, it removes folders too.
func (r *programRun) deletes(files []shell.Word, trees bool) {
	r.enclose(func() {
		for _, file := range files {
			act := r.removal(file, trees || file.FoundBelow)
			// Without recursion, a folder is removed only if it is empty.
			if act.File == nil || act.File.Tree || file.Unknown || !r.locate(r.Folders, file, false).Folder {
				r.lose(&act, policy.Deletes, r.Folders, file, false)
			}
			r.add(act)
		}
	})
}

// removal describes a file, or a whole tree, that goes from its place.
func (r *programRun) removal(file shell.Word, tree bool) policy.Act {
	// A link is removed itself, unless a slash follows it.
	follow := strings.HasSuffix(file.Text, "/")
	act := r.change(r.Command, file, follow)
	if r.emptiesOutside(file) {
		act.Risk = policy.DeletesOutside
	} else if tree && !file.Temporary && file.Text != "" {
		act.Risk = cmp.Or(r.treeRisk(file, follow), act.Risk)
	}
	if act.File != nil {
		act.File.Tree = tree
	}
	return act
}

// emptiesOutside reports whether a word stands for all that is in a folder outside the project, as "/tmp/*" does.
func (r *programRun) emptiesOutside(file shell.Word) bool {
	folder, name := path.Split(strings.TrimSuffix(cmp.Or(file.Pattern, file.Text), "/"))
	isAll := (file.Pattern != "" || file.FoundBelow) && strings.Trim(name, "*?.{}") == "" &&
		strings.Trim(name, ".") != ""
	if !isAll || file.Unknown {
		return false
	}
	place := r.locate(r.Folders, shell.Word{Text: folder + "."}, true)
	return place.TempRoot || !place.Inside && name == "*" && !r.isScratch(place)
}

func (r *programRun) treeRisk(tree shell.Word, follow bool) policy.Risk {
	place := r.locate(r.Folders, tree, follow)
	if tree.Unknown {
		// "build/$name" is taken to be in build.
		known := tree.Text[:max(strings.IndexAny(tree.Text, policy.UnknownMarks), 0)]
		folder, name := path.Split(known)
		place = r.locate(r.Folders, shell.Word{Text: folder + "."}, true)
		if folder == "" || place.Relative == "." {
			return policy.DeletesUnknown
		}
		if place.TempRoot && name != "" {
			return "" // "/tmp/build-$ID" cannot be all of /tmp.
		}
	} else if folder, name := path.Split(strings.TrimSuffix(tree.Pattern, "/")); match.Listed("* .* **", name) {
		if parent := r.locate(r.Folders, shell.Word{Text: folder + "."}, true); parent.Relative == "." {
			place = parent
		}
	}
	switch {
	case place.Path == "":
		return policy.DeletesUnknown
	case place.Relative == ".", place.Inside && path.Base(place.Path) == ".git",
		strings.HasPrefix(r.call.Project, place.Path+"/"):
		return policy.DeletesProject
	case place.HoldsProtected && place.Inside:
		return policy.EditsProtected
	case place.Exists && !place.Folder, r.isScratch(place):
		return ""
	case !place.Inside, r.call.Project == "":
		return policy.DeletesOutside
	}
	return ""
}

// transfer judges cp, mv and their like.
func (r *programRun) transfer(parsed arguments, operands []shell.Word) {
	target := parsed.values(r.program.Output)
	if len(target) == 0 && len(operands) > 1 {
		operands, target = operands[:len(operands)-1], operands[len(operands)-1:]
	} else if len(target) == 0 {
		target = []shell.Word{{Text: "."}}
	}
	destination := target[len(target)-1]
	into := r.locate(r.Folders, destination, true)
	host, there, remote := hostAndPath(destination.Text)
	remote = remote && match.Listed("rsync scp", r.base)
	if remote && !strings.HasPrefix(path.Clean(there)+"/", "/tmp/") && !parsed.hasExactly("-n --dry-run") {
		r.markSensitive(policy.ChangesHost, host)
	}
	if r.base == "rsync" && slices.ContainsFunc(parsed.options, func(o option) bool {
		return strings.HasPrefix(o.name, "--del")
	}) &&
		!parsed.hasExactly("-n --dry-run") {
		if remote {
			r.markRisky(policy.DeletesOutside)
		}
		r.deletes([]shell.Word{destination}, true)
	}
	for _, source := range operands {
		from := r.locate(r.Folders, source, false)
		// A folder or a link may bring along protected files, or paths that lead elsewhere.
		r.limitIf(policy.OpenEnded, from.Folder || from.Link ||
			!from.Exists && r.changed && parsed.has("-r -R -a --recursive --archive"))
		if r.downloads[path.Base(source.Text)] {
			r.downloads[path.Base(destination.Text)] = true
		}
		if remote {
			if from.Protected {
				r.markRisky(policy.SendsProtected)
			}
			continue
		}
		if r.program.Effect == programs.Moves {
			gone := shell.Word{Text: source.Text, Unknown: source.Unknown, Temporary: source.Temporary}
			// Moving a folder into scratch is deleting it.
			tree := from.Folder && (from.Inside || from.HoldsProtected || into.Scratch || into.TempRoot)
			r.enclose(func() { r.add(r.removal(gone, tree)) })
		}
		file := destination
		switch {
		case r.base == "rsync" && strings.HasSuffix(source.Text, "/"), parsed.has("-T --no-target-directory"):
		case into.Folder || strings.HasSuffix(file.Text, "/") || len(operands) > 1:
			file.Text += "/" + path.Base(source.Text)
		case !into.Exists && r.changed:
			// The line may have made it a folder by now.
			inner := shell.Word{Text: file.Text + "/" + path.Base(source.Text)}
			r.limitIf(policy.OpenEnded, r.locate(r.Folders, inner, true).Protected)
		}
		r.changes([]shell.Word{file}, false)
		r.wrote(r.Folders, file, shell.Stream{Files: []shell.Word{source}})
		if source.Unknown || source.FoundBelow {
			r.loseUnknown(&r.act, policy.Overwrites, r.Folders[0], file)
		}
		switch {
		case r.program.Effect == programs.Moves:
			r.loseByMove(source, file, len(operands) > 1 && !into.Folder && (into.Exists || r.isRestated()))
		case r.base == "ln":
			r.loseByLink(source, file)
		case from.Folder:
			r.loseByCopy(from, file)
		}
	}
}
