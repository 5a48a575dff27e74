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

// Disk is what the parser asks of the file system. Paths have forward slashes, and an empty folder is an unknown one.
type Disk interface {
	// Locate follows the links in a path. With follow false it stops at a link that ends the path.
	Locate(folder, path string, follow bool) policy.Place
	// List returns the sorted names in a folder, or false if it has done too much listing.
	List(folder string) ([]string, bool)
	// TempFolder is the system's folder for temporary files.
	TempFolder() string
}

// Judge is told what a line does, in the order in which the shell would do it.
type Judge interface {
	// Run takes a simple command, and returns what is known of its output.
	Run(Command) Stream
	Read(c Command, file Word) Stream
	Write(c Command, file Word, content Stream)
	// Source returns the text of a file that a script reads into its own shell. It is empty if there is none to read.
	Source(c Command, file Word) string
	// Assign takes an assignment that lasts for the rest of a line. It reports whether later commands carry it.
	Assign(text string, v Variable) (carried bool)
	// AddUnknown takes a statement that uses a value from outside the line.
	AddUnknown(text string)
	// GiveUp says that the line may do more than the judge is told.
	GiveUp()
	// Changed reports whether the line may have changed a file so far.
	Changed() bool
	// ActCount and EndPipeline mark the start and the end of a pipeline that can be granted by itself.
	ActCount() int
	EndPipeline(firstAct int, exact func() policy.Scope)
	// Exhausted reports whether the judge wants no more.
	Exhausted() bool
}

// MaxLineBytes bounds the parser, whose tree can take a hundred times the memory of the text.
const MaxLineBytes = 2 << 20

const (
	maxDepth = 48
	// maxExtraBytes bounds the text that variables, braces and loops add to a line.
	maxExtraBytes = 256 << 10
)

// Walker visits one line. Scripts within the line share it.
type Walker struct {
	disk  Disk
	home  string
	judge Judge
	// source is the script being visited, and current is the statement.
	source, current string
	// depth counts nested statements, and loops the loops among them within one process.
	depth, loops int
	extraBytes   int
	// unknowns counts the expansions whose value was unknown, and documents holds the bodies of here-documents.
	unknowns  int
	documents []string
	// script is nil in a typed line. Shown is the text for the judge, where that is not the current statement.
	script *script
	shown  string
	// Incomplete says that a part of a script went unread.
	Incomplete bool
}

// NewWalker starts on a line. Home is what ~ means.
func NewWalker(judge Judge, disk Disk, home string) *Walker {
	return &Walker{judge: judge, disk: disk, home: home}
}

// Script visits code that runs in a shell of its own. The code is the Text of a Command without Words.
func (w *Walker) Script(c Command) {
	loops := w.loops
	defer func() { w.loops = loops }()
	w.loops = 0
	s := state{folders: c.Folders, input: c.Input}
	for _, v := range c.Variables {
		// The new shell may not see one that is not exported.
		s.variables = append(s.variables, variable{Variable: v, carried: true, maybeUnset: !v.Exported})
	}
	if w.script == nil {
		w.visit(c.Text, s)
		return
	}
	if c.Words == nil {
		// This is "sh -c" within a script.
		arguments, traps := w.script.arguments, w.script.traps
		defer func() { w.script.arguments, w.script.traps = arguments, traps }()
		w.script.arguments, w.script.traps = []Word{anyArguments}, nil
	}
	w.runTraps(w.visit(c.Text, s))
}

// visit parses code and visits it, and returns the state after it.
func (w *Walker) visit(code string, s state) state {
	source, current := w.source, w.current
	defer func() { w.source, w.current = source, current }()
	w.source = code
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	// The shell may be zsh, where ">!" is ">|", and which sees no mistake in "*(.)".
	if err != nil || strings.Contains(code, ">!") {
		w.judge.GiveUp()
		if err == nil {
			w.statements(file.Stmts, s)
		} else {
			// Bash runs the lines before a mistake.
			w.skim(strings.ReplaceAll(code, `\`, ""), s)
		}
		w.source = strings.ReplaceAll(code, ">>!", ">> ")
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(w.source), "")
	}
	if err != nil {
		return s
	}
	if isAmbiguous(code) {
		w.judge.GiveUp()
	}
	return w.statements(file.Stmts, s).after()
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
func (w *Walker) text(node syntax.Node) string { return w.between(node.Pos(), node.End()) }

func (w *Walker) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.source))
	return w.source[min(int(from.Offset()), end):end]
}

// afford reports whether the line may grow by some more bytes.
func (w *Walker) afford(bytes int) bool {
	if w.extraBytes+bytes > maxExtraBytes {
		w.extraBytes = maxExtraBytes
		return false
	}
	w.extraBytes += bytes
	return true
}

// unfollowed gives up on a node, but still visits the commands that are substituted into it.
func (w *Walker) unfollowed(node syntax.Node, s state) {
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
