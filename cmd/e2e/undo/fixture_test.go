package undo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// desk is an agent at work in a project.
type desk struct {
	*rigtest.Rig
	t       *testing.T
	project gittest.Folder
	// flags go to each command, to name another state folder.
	flags []string
}

func homeOf(t *testing.T, r *rigtest.Rig) gittest.Folder {
	home, err := filepath.EvalSymlinks(r.Home)
	r.Check(err)
	return gittest.Folder{T: t, Root: home}
}

// newDesk has a repository in which the person has changed app.go, and written notes that git does not have.
func newDesk(t *testing.T, r *rigtest.Rig) *desk {
	d := &desk{Rig: r, t: t, project: homeOf(t, r).In("shop").Init("app.go", "committed")}
	d.writeOld("app.go", "my changes", "notes/ideas.md", "my ideas")
	return d
}

// writeOld saves files as the person did before the session.
func (d *desk) writeOld(files ...string) {
	d.project.Write(files...)
	for file := range slices.Chunk(files, 2) {
		d.Check(os.Chtimes(d.project.Path(file[0]), time.Time{}, time.Now().Add(-time.Hour)))
	}
}

// hook starts Claude Code's hook for an event with some further members.
func (d *desk) hook(name, members string, flags ...string) *rig.Process {
	event := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s1","cwd":%s%s}`, name, jsonrpc.Quote(d.project.Root), members)
	return e2etest.StartHook(d.Rig, event, slices.Concat([]string{"claude"}, flags, d.flags)...)
}

func (d *desk) prompt(text string) {
	e2etest.WantVerdict(d.t, d.Wait(d.hook("UserPromptSubmit", `,"prompt":`+string(jsonrpc.Quote(text)))), "")
}

func (d *desk) stop() { e2etest.WantVerdict(d.t, d.Wait(d.hook("Stop", "")), "") }

func (d *desk) guard(command string) *rig.Process {
	return d.hook("PreToolUse", fmt.Sprintf(`,"tool_name":"Bash","tool_input":{"command":%s}`, jsonrpc.Quote(command)), "--guard")
}

// pass wants the guard to let a command go on unasked.
func (d *desk) pass(command string) {
	d.t.Helper()
	e2etest.WantVerdict(d.t, d.Wait(d.guard(command)), "")
}

// blunder has the agent delete the notes and discard the changes.
func (d *desk) blunder() {
	d.prompt("tidy up")
	d.pass("rm -rf notes")
	d.project.Remove("notes")
	d.pass("git checkout -- app.go")
	d.project.Git("checkout", "--", "app.go")
	d.stop()
}

func (d *desk) undo(args ...string) rig.Result {
	cmd := d.Command(slices.Concat([]string{"undo"}, d.flags, args)...)
	cmd.Dir = d.project.Root
	if _, err := os.Stat(cmd.Dir); err != nil {
		cmd.Dir = filepath.Dir(cmd.Dir)
	}
	return d.RunCommand(cmd)
}

func (d *desk) mustUndo(args ...string) string {
	d.t.Helper()
	result := d.undo(args...)
	if result.Code != 0 || result.Stderr != "" {
		d.t.Fatal(result)
	}
	return result.Stdout
}

type listed struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Act  string `json:"act"`
}

func (d *desk) list() []listed {
	var list struct {
		Snapshots []listed `json:"snapshots"`
	}
	d.Check(json.Unmarshal([]byte(d.mustUndo("--json")), &list))
	return list.Snapshots
}

func (d *desk) wantFiles(app, ideas string) {
	d.t.Helper()
	same(d.t, []string{d.project.Read("app.go"), d.project.Read("notes/ideas.md")}, []string{app, ideas})
}

// stored is all that the files of a folder hold.
func stored(folder string) (all string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		all += string(content) + stored(filepath.Join(folder, entry.Name()))
	}
	return all
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in: %.2000s", part, text)
		}
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
