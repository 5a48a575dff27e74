// Package workspace turns a tool call into a policy.Call. It does the I/O that the policy leaves out:
// it finds the project, follows links and reads the rules file.
package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/judge"
	"proceed-mcp/state/policy/shell"
)

// Workspace is the folder that an agent works in.
// It is safe for concurrent use, and looks at the disk anew for each call.
// Within this package, paths have forward slashes.
type Workspace struct {
	// start is the agent's folder, which gives the project. Folder is where its calls run.
	start, folder  string
	stateDir, home string
	// guardEntries caches the disk for all the calls of a workspace from ForGuard. It is nil in any other.
	guardEntries map[string]entry
}

// Open names an agent's folder. Without an absolute one there is no project.
func Open(folder, stateDir string) *Workspace {
	home, _ := os.UserHomeDir() // Without one, ~ is an unknown place.
	return &Workspace{
		start: absolute(folder), folder: absolute(folder), stateDir: absolute(stateDir), home: absolute(home),
	}
}

func absolute(name string) string {
	if !filepath.IsAbs(name) {
		return ""
	}
	return filepath.ToSlash(filepath.Clean(name))
}

// In is the same project, for a call that names a folder of its own to run in.
func (w *Workspace) In(folder string) *Workspace {
	moved := *w
	if folder != "" {
		moved.folder = w.Resolve(folder)
	}
	return &moved
}

// Resolve returns where a path leads, or "" if that is not certain.
func (w *Workspace) Resolve(name string) string {
	d, name := w.disk(), filepath.ToSlash(name)
	if resolved := d.Locate(w.folder, name, true).Path; resolved == d.Locate(w.folder, path.Clean(name), true).Path {
		return resolved
	}
	return ""
}

// ForGuard is for one call, on one goroutine. It looks at each path once,
// and leaves out the search for secrets below a folder, which matters only to grants.
func (w *Workspace) ForGuard() *Workspace {
	quick := *w
	quick.guardEntries = map[string]entry{}
	return &quick
}

// Project is the project's root, or empty if there is none.
func (w *Workspace) Project() string { return w.disk().project }

// Command describes a line for a POSIX shell.
func (w *Workspace) Command(line string) *policy.Call {
	return w.judge("the command", line, []string{line}, func(j *judge.Judge) { j.Line(w.folder, line) })
}

// PowerShell describes a line for PowerShell or cmd.exe. It is open-ended, but may be risky or match a rule.
func (w *Workspace) PowerShell(line string) *policy.Call {
	return w.judge("the PowerShell command", line, []string{line}, func(j *judge.Judge) {
		j.PowerShell(w.folder, line)
	})
}

// Edit describes a tool that changes a part of some files.
func (w *Workspace) Edit(paths ...string) *policy.Call { return w.Change(paths, nil) }

// Change describes a tool that changes, makes or removes files. Losses says which of them lose all their content.
func (w *Workspace) Change(paths []string, losses map[string]policy.LossKind) *policy.Call {
	return w.files("this edit of", paths, paths, func(j *judge.Judge, c shell.Command, file shell.Word) {
		j.Edit(c, file, losses[c.Text])
	})
}

// Read describes a tool that reads files or lists folders.
func (w *Workspace) Read(paths ...string) *policy.Call {
	return w.files("this reading of", paths, paths, func(j *judge.Judge, c shell.Command, file shell.Word) {
		j.Read(c, file)
	})
}

// Search describes a tool that prints the lines that match a pattern. Includes are globs that narrow it to some files.
func (w *Workspace) Search(pattern string, includes []string, paths ...string) *policy.Call {
	return w.files("this search of", paths,
		append([]string{pattern}, paths...), func(j *judge.Judge, c shell.Command, file shell.Word) {
			j.Read(c, file)
			j.Search(c, file, pattern, includes)
		})
}

func (w *Workspace) files(
	what string, paths, key []string, visit func(*judge.Judge, shell.Command, shell.Word),
) *policy.Call {
	return w.judge(what, strings.Join(paths, " "), key, func(j *judge.Judge) {
		if len(paths) == 0 {
			j.GiveUp()
		}
		for _, name := range paths {
			c := shell.Command{Text: name, Folders: []string{w.folder}}
			name = filepath.ToSlash(name)
			// Some hosts drop "link/.." and the spaces around a path, where the system would not.
			for _, spelling := range slices.Compact([]string{name, path.Clean(strings.TrimSpace(name))}) {
				visit(j, c, shell.Word{Text: spelling})
			}
		}
	})
}

// Fetch describes a tool that gets a URL.
func (w *Workspace) Fetch(url string) *policy.Call {
	return w.judge("this fetch of", url, []string{url}, func(j *judge.Judge) { j.Fetch(url) })
}

// Plan describes a plan put up for approval.
func (w *Workspace) Plan() *policy.Call {
	call := w.disk().call()
	call.Plan = true
	return call
}

// Question describes a question that the agent puts to the person. No grant or allow rule answers it.
func (w *Workspace) Question() *policy.Call {
	call := w.disk().call()
	call.Opaque = true
	return call
}

// Tool describes a call of an MCP tool. Only the gate knows definition, a digest of the tool's definition.
func (w *Workspace) Tool(server, tool string, arguments jsontext.Value, definition string) *policy.Call {
	// A hook and a gate must name the call alike, so the fingerprint leaves out the folder and the definition.
	fingerprint := policy.Digest("tool", server, tool, policy.Canonical(arguments))
	call := w.judge("this call of", server+"/"+tool, []string{fingerprint, definition}, func(j *judge.Judge) {
		j.Tool(w.folder, server, tool, arguments, definition)
	})
	call.Fingerprints = []string{fingerprint}
	return call
}

// Opaque describes a tool of which nothing is known. A grant covers exactly that call.
func (w *Workspace) Opaque(tool string, input jsontext.Value) *policy.Call {
	return w.judge("this use of", tool, []string{tool, policy.Canonical(input)}, func(j *judge.Judge) { j.GiveUp() })
}

// judge builds a call. Its exact scope reads "exactly <what> <text>", and key tells it from any
// other call of that kind.
func (w *Workspace) judge(what, text string, key []string, visit func(*judge.Judge)) *policy.Call {
	d := w.disk()
	call := d.call()
	call.Exact = policy.ExactScope(what, text, append([]string{what, w.folder}, key...)...)
	call.Fingerprints = []string{call.Exact.Key}
	j := judge.New(call, d, w.home)
	visit(j)
	return j.Finish()
}
