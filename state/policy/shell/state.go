package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	maxFolders     = 4
	maxFolderBytes = 1024
)

// state is what is known of the shell at one point of a line. Its slices are never changed in place.
type state struct {
	// folders are those that the shell may be in, the likeliest first. An empty one is unknown.
	folders []string
	// previous is where "cd -" goes, and pushed is where popd goes.
	previous, pushed []string
	variables        []variable
	input            Stream
	// unreachable marks the outcome that cannot happen, such as the failure of a cd that is sure to succeed.
	unreachable bool
}

type variable struct {
	Variable
	// carried says that later commands are judged with it.
	carried    bool
	maybeUnset bool
}

// outcome is the state after a statement has succeeded, and after it has failed.
type outcome struct {
	succeeded, failed state
	output            Stream
}

func either(s state) outcome { return outcome{succeeded: s, failed: s} }

func (o outcome) after() state { return o.succeeded.or(o.failed) }

// or is the state if either of two may hold.
func (s state) or(other state) state {
	if other.unreachable {
		return s
	}
	if s.unreachable {
		return other
	}
	s.folders = union(s.folders, other.folders)
	s.previous, s.pushed = union(s.previous, other.previous), union(s.pushed, other.pushed)
	if slices.Equal(s.variables, other.variables) {
		return s
	}
	merged := s
	for _, v := range slices.Concat(s.variables, other.variables) {
		mine, inMine := s.variable(v.Name)
		theirs, inTheirs := other.variable(v.Name)
		if mine != theirs {
			v.Value = Word{Unknown: true, Fetched: mine.Value.Fetched ||
				theirs.Value.Fetched, Temporary: v.Value.Temporary && inMine != inTheirs}
			v.Exported = mine.Exported || theirs.Exported
			v.maybeUnset = !inMine || !inTheirs || mine.maybeUnset || theirs.maybeUnset
			merged = merged.with(v)
		}
	}
	return merged
}

// union joins two lists of folders. A nil list is an unknown folder, and makes the result nil.
func union(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	if a == nil || b == nil {
		return nil
	}
	all := slices.Clone(a)
	for _, folder := range b {
		if !slices.Contains(all, folder) {
			all = append(all, folder)
		}
	}
	if len(all) > maxFolders {
		return []string{all[0], ""}
	}
	return all
}

func (s state) variable(name string) (variable, bool) {
	for _, v := range slices.Backward(s.variables) {
		if v.Name == name {
			return v, true
		}
	}
	return variable{}, false
}

func (s state) with(v variable) state {
	s.variables = append(slices.DeleteFunc(slices.Clone(s.variables), func(old variable) bool {
		return old.Name == v.Name
	}), v)
	return s
}

// withUnknownValues is the state after code that may have assigned anything.
func (s state) withUnknownValues() state {
	s.variables = slices.Clone(s.variables)
	for i := range s.variables {
		s.variables[i].Value = Word{Unknown: true}
	}
	return s
}

func (w *Walker) maxVariables() int {
	if w.script != nil {
		return 128
	}
	return 16
}

// assign sets a variable for the rest of the line.
func (w *Walker) assign(s state, v Variable) state {
	old, existed := s.variable(v.Name)
	v.Exported = v.Exported || old.Exported
	if w.loops > 0 && w.script == nil {
		// The commands before this one have been judged with the value that it had in the first round.
		if existed && !old.Value.Unknown || v.Exported || v.Name == strings.ToUpper(v.Name) {
			w.judge.GiveUp()
		}
		v.Value.Unknown = true
	}
	// Some variables take their value as arithmetic, where an array index can run code.
	if slices.Contains(shellVariables, v.Name) {
		w.judge.GiveUp()
	}
	carried := w.judge.Assign(w.current, v)
	if !existed && len(s.variables) >= w.maxVariables() {
		w.judge.GiveUp()
		return s
	}
	return s.with(variable{Variable: v, carried: carried})
}

// changeFolder follows cd, pushd and popd.
func (w *Walker) changeFolder(s state, words []Word) outcome {
	if w.loops > 0 {
		w.judge.GiveUp()
	}
	program, args := words[0].Text, words[1:]
	for len(args) > 0 && (args[0].Text == "--" || args[0].Text == "-P" || args[0].Text == "-L") {
		args = args[1:]
	}
	moved, certain := s, !w.judge.Changed() || w.script != nil
	moved.folders, moved.previous = nil, s.folders
	switch {
	case program == "popd" && len(args) == 0:
		moved.folders, moved.pushed = s.pushed, nil
	case program == "cd" && len(args) == 0:
		moved.folders = []string{w.home}
	case program == "cd" && len(args) == 1 && args[0].Text == "-":
		moved.folders = s.previous
	case program != "popd" && len(args) == 1 && !args[0].Unknown && !strings.HasPrefix(args[0].Text, "-") &&
		!strings.HasPrefix(args[0].Text, "+"):
		moved.folders = []string{}
		for _, from := range s.folders {
			to, exists := w.destinations(from, args[0].Text)
			moved.folders, certain = union(moved.folders, to), certain && exists
		}
	}
	if program == "pushd" {
		moved.pushed = s.folders
	}
	if moved.folders == nil {
		moved.folders, certain = []string{""}, false
	}
	s.unreachable = certain || w.script != nil && w.script.stopsAtErrors
	return outcome{succeeded: moved, failed: s}
}

// destinations are where a cd may lead. Bash drops "link/.." from a path, but the system follows the link first.
func (w *Walker) destinations(from, name string) (folders []string, exists bool) {
	if !w.afford(len(from)) {
		return []string{""}, false
	}
	physical := w.disk.Locate(from, name, true)
	if physical.Path == "" || len(physical.Path) > maxFolderBytes {
		return []string{""}, false
	}
	logical := path.Join(from, name)
	if path.IsAbs(name) || strings.Index(name, ":/") == 1 {
		logical = path.Clean(name)
	}
	if len(logical) > maxFolderBytes {
		return []string{""}, false
	}
	if w.disk.Locate(from, logical, true).Path != physical.Path {
		return []string{logical, physical.Path}, false
	}
	return []string{logical}, physical.Folder
}
