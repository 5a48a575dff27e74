// Package shell finds every simple command and redirection in a command line, and hands each to the policy.
//
// It follows cd, plain variables, short for loops, braces and globs, so that the policy sees the words that
// a program would get. It runs nothing. Where it cannot follow, it says so, and the line is granted only exactly.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"proceed-mcp/state/policy"
)

// Disk is what the parser asks of the file system.
type Disk interface {
	policy.Files
	// List returns the sorted names in a folder, or false if it has done too much listing.
	List(folder string) ([]string, bool)
}

// Line is a command line, and where it would run. Paths have forward slashes.
type Line struct {
	Text         string
	Folder, Home string
	Disk         Disk
}

const (
	maxDepth = 48
	// maxLineBytes bounds the parser, whose tree can take a hundred times the memory of the text.
	maxLineBytes = 2 << 20
	// maxExtraBytes bounds the text that variables, braces and loops add to a line.
	maxExtraBytes = 256 << 10
)

// walker visits one line. Scripts within the line share it.
type walker struct {
	Line
	judge *policy.Judge
	// source is the script being visited, and current is the statement.
	source, current string
	// depth counts nested statements, and loops the loops among them within one process.
	depth, loops int
	extraBytes   int
	// unknowns counts the expansions whose value was unknown, and documents holds the bodies of here-documents.
	unknowns  int
	documents []string
}

// Judge judges a line for bash.
func (l Line) Judge(judge *policy.Judge) {
	if l.fits(judge) {
		l.walker(judge).script(policy.Command{Text: l.Text, Folders: []string{l.Folder}})
	}
}

// SkimPowerShell looks through a line for PowerShell or cmd.exe for what the guard and the rules would stop.
func (l Line) SkimPowerShell(judge *policy.Judge) {
	if l.fits(judge) {
		l.walker(judge).skim(strings.ReplaceAll(l.Text, `\`, "/"), state{folders: []string{l.Folder}})
	}
}

// fits reports whether the line is short enough to check, and tells the judge if it is not.
func (l Line) fits(judge *policy.Judge) bool {
	if len(l.Text) > maxLineBytes {
		judge.Exhaust()
	}
	return !judge.Exhausted()
}

// Attach lets a judge read the shell code that it finds in another kind of call.
func (l Line) Attach(judge *policy.Judge) { l.walker(judge) }

func (l Line) walker(judge *policy.Judge) *walker {
	w := &walker{Line: l, judge: judge}
	judge.Script = w.script
	return w
}

// script visits code that runs in a shell of its own.
func (w *walker) script(c policy.Command) {
	source, current, loops := w.source, w.current, w.loops
	defer func() { w.source, w.current, w.loops = source, current, loops }()
	w.source, w.loops = c.Text, 0
	s := state{folders: c.Folders, input: c.Input}
	for _, v := range c.Variables {
		// The new shell may not see one that is not exported.
		s.variables = append(s.variables, variable{Variable: v, carried: true, maybeUnset: !v.Exported})
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(c.Text), "")
	if err != nil {
		// Bash runs the lines before a mistake, and zsh may see no mistake.
		w.skim(strings.ReplaceAll(c.Text, `\`, ""), s)
		return
	}
	if isAmbiguous(c.Text) {
		w.judge.GiveUp()
	}
	w.statements(file.Stmts, s)
}

// isAmbiguous reports whether the parser and bash may read text differently:
// it has a carriage return, or a line that is continued within a word or a comment.
func isAmbiguous(text string) bool {
	for line := range strings.Lines(text) {
		start, continued := strings.CutSuffix(line, "\\\n")
		if continued && (strings.Contains(start, "#") || strings.TrimRight(start, " \t") == start) {
			return true
		}
	}
	return strings.ContainsAny(text, "\r\x00")
}

// text is a node as typed.
func (w *walker) text(node syntax.Node) string { return w.between(node.Pos(), node.End()) }

func (w *walker) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.source))
	return w.source[min(int(from.Offset()), end):end]
}

// afford reports whether the line may grow by some more bytes.
func (w *walker) afford(bytes int) bool {
	if w.extraBytes+bytes > maxExtraBytes {
		w.extraBytes = maxExtraBytes
		return false
	}
	w.extraBytes += bytes
	return true
}

// unfollowed gives up on a node, but still visits the commands that are substituted into it.
func (w *walker) unfollowed(node syntax.Node, s state) {
	w.judge.GiveUp()
	const maxWalked = 16 << 10
	if text := w.text(node); len(text) > maxWalked {
		w.skim(strings.ReplaceAll(text, `"`, " "), s)
		return
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, found := node.(*syntax.Stmt)
		if found {
			w.statement(statement, s)
		}
		return !found
	})
}
