package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// effect is what a writer does to its operands.
type effect uint8

const (
	// writes changes each operand.
	writes effect = iota
	// copies reads the operands into the last one.
	copies
	// moves is copies, and removes the sources.
	moves
	removes
)

// writer judges a program whose job is to change files.
func (r *programRun) writer() {
	p := r.program
	parsed := p.parse(r.args)
	operands := parsed.operands[min(p.skip, len(parsed.operands)):]
	r.checkArguments(p.syntax, r.args)
	r.act.Open = r.act.Open || p.open
	r.act.Strays = r.act.Strays || parsed.has(p.unsafe)
	trees := p.recursive == always || parsed.has(p.recursive)
	switch r.base {
	case "tee":
		r.output.Text = r.Input.Text
		for _, file := range operands {
			r.downloads[path.Base(file.Text)] = r.downloads[path.Base(file.Text)] || r.Input.Fetched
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
				operands = append(operands, Word{Text: file, Unknown: operand.Unknown})
			}
		}
	case "rd", "rmdir", "del", "erase", "remove-item", "ri":
		// Windows spells its options /s and -Recurse, in any case.
		trees = slices.ContainsFunc(r.args, func(w Word) bool { return matchesAny("/s /s/q /q/s -r -re* -rf", strings.ToLower(w.Text)) })
		operands = slices.DeleteFunc(operands, func(w Word) bool { return matchesAny("/s /q /f /s/q /q/s", strings.ToLower(w.Text)) })
	}
	switch p.effect {
	case writes:
		r.changes(operands, trees)
		if trees && slices.ContainsFunc(operands, func(w Word) bool { return !r.locate(r.Folders, w, true).Inside && !w.Temporary }) {
			r.markRisky(harmsSystem)
		}
	case removes:
		r.deletes(operands, trees)
	case copies, moves:
		r.transfer(parsed, operands)
	}
}

// changes judges files that the command writes. With trees, it writes all below them too.
func (r *programRun) changes(files []Word, trees bool) {
	r.enclose(func() {
		for _, file := range files {
			if !isDevice(file) && file.Text != "" {
				act := r.change(r.Command, file, true)
				if act.File != nil && trees {
					// A tree may hold protected files.
					act.File.Tree, act.Open = true, true
				}
				r.add(act)
			}
		}
	})
}

// deletes judges files that the command removes. With trees, it removes folders too.
func (r *programRun) deletes(files []Word, trees bool) {
	r.enclose(func() {
		for _, file := range files {
			// A link is removed itself, unless a slash follows it.
			follow := strings.HasSuffix(file.Text, "/")
			act := r.change(r.Command, file, follow)
			trees := trees || file.foundBelow
			if folder, name := path.Split(file.Pattern); name == "*" && !file.Unknown && !r.locate(r.Folders, Word{Text: folder + "."}, true).Inside {
				act.Risk = deletesOutside
			} else if trees && !file.Temporary && file.Text != "" {
				act.Risk = cmp.Or(r.treeRisk(file, follow), act.Risk)
			}
			if act.File != nil {
				act.File.Tree = trees
			}
			r.add(act)
		}
	})
}

func (r *programRun) treeRisk(tree Word, follow bool) Risk {
	place := r.locate(r.Folders, tree, follow)
	if tree.Unknown {
		// "build/$name" is taken to be in build.
		known, _ := path.Split(tree.Text[:max(strings.IndexAny(tree.Text, unknownMarks), 0)])
		if place = r.locate(r.Folders, Word{Text: known + "."}, true); known == "" || place.Relative == "." {
			return deletesUnknown
		}
	} else if folder, name := path.Split(strings.TrimSuffix(tree.Pattern, "/")); listed("* .* **", name) {
		if parent := r.locate(r.Folders, Word{Text: folder + "."}, true); parent.Relative == "." {
			place = parent
		}
	}
	switch {
	case place.Path == "":
		return deletesUnknown
	case place.Relative == ".", place.Inside && path.Base(place.Path) == ".git", strings.HasPrefix(r.call.Project, place.Path+"/"):
		return deletesProject
	case place.HoldsProtected && place.Inside:
		return editsProtected
	case place.Exists && !place.Folder:
		return ""
	case !place.Inside, r.call.Project == "":
		return deletesOutside
	}
	return ""
}

// transfer judges cp, mv and their like.
func (r *programRun) transfer(parsed arguments, operands []Word) {
	target := parsed.values(r.program.output)
	if len(target) == 0 && len(operands) > 1 {
		operands, target = operands[:len(operands)-1], operands[len(operands)-1:]
	} else if len(target) == 0 {
		target = []Word{{Text: "."}}
	}
	destination := target[len(target)-1]
	into := r.locate(r.Folders, destination, true)
	remote := listed("rsync scp", r.base) && strings.Contains(destination.Text, ":")
	if r.base == "rsync" && slices.ContainsFunc(parsed.options, func(o option) bool { return strings.HasPrefix(o.name, "--del") }) &&
		!parsed.hasExactly("-n --dry-run") {
		if remote {
			r.markRisky(deletesOutside)
		}
		r.deletes([]Word{destination}, true)
	}
	for _, source := range operands {
		from := r.locate(r.Folders, source, false)
		// A folder or a link may bring along protected files, or paths that lead elsewhere.
		r.act.Open = r.act.Open || from.Folder || from.Link || !from.Exists && r.changed && parsed.has("-r -R -a --recursive --archive")
		if r.downloads[path.Base(source.Text)] {
			r.downloads[path.Base(destination.Text)] = true
		}
		if remote {
			if from.Protected {
				r.markRisky(sendsProtected)
			}
			continue
		}
		if r.program.effect == moves {
			source.Pattern, source.foundBelow = "", false
			r.deletes([]Word{source}, from.Folder && (from.Inside || from.HoldsProtected))
		}
		file := destination
		if into.Folder || strings.HasSuffix(file.Text, "/") || len(operands) > 1 {
			file.Text += "/" + path.Base(source.Text)
		} else if !into.Exists && r.changed {
			// The line may have made it a folder by now.
			r.act.Open = r.act.Open || r.locate(r.Folders, Word{Text: file.Text + "/" + path.Base(source.Text)}, true).Protected
		}
		r.changes([]Word{file}, false)
	}
}
