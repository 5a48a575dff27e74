package undo_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/undo/undotest"
)

func TestUndoNeedsNoBrokerAndNoSetUp(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	e2etest.WantText(t, d.mustUndo(), "no snapshots")
	e2etest.WantNoStateFolder(t, d.Rig)
	d.blunder()

	e2etest.WantText(t, strings.Join(strings.Fields(d.mustUndo()), " "),
		"claude git checkout -- app.go ! 1 discarded: app.go", "claude rm -rf notes ! 1 missing: notes/ideas.md", "turn: tidy up")
	e2etest.WantText(t, d.mustUndo("last", "--dry-run"), "Would restore 1 file", "app.go")
	d.wantFiles("committed", "(missing)")
	d.mustUndo("last", "notes")
	d.wantFiles("committed", "my ideas")
	d.mustUndo("last")
	d.wantFiles("my changes", "my ideas")
	d.mustUndo("last")
	d.wantFiles("committed", "my ideas")

	d.Init()
	e2etest.WantText(t, d.Run("doctor").Stdout, "all are sound (snapshots: 6")
}

func TestATurnsSnapshotCoversWhatAScriptDestroysUnseen(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	d.prompt("run the tests")
	d.pass("go test ./...")
	d.project.Remove("notes", "app.go")
	d.mustUndo("last")
	d.wantFiles("my changes", "my ideas")
}

func TestUndoKeepsToItsProject(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	d.blunder()
	id := d.list()[1].ID
	other := *d
	other.project = d.project.In("../other").Init()
	same(t, len(other.list()), 0)
	e2etest.WantOneDiagnostic(t, other.undo("last"), 2, "nothing differs")
	e2etest.WantText(t, other.mustUndo("--all"), id, "claude in shop")
	other.mustUndo(id)
	d.wantFiles("committed", "my ideas")
}

func TestUndoRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	d.blunder()
	id := d.list()[1].ID
	for hint, args := range map[string][]string{
		"no snapshot": {"../config"}, "has no nots": {id, "nots"}, "one id, or --all": {"--forget"}, "takes no id": {id, "--all"},
	} {
		e2etest.WantOneDiagnostic(t, d.undo(args...), 2, hint)
	}
	d.wantFiles("committed", "(missing)")
}

func TestForgettingRemovesTheContent(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	d.blunder()
	d.mustUndo("--forget", d.list()[0].ID)
	d.mustUndo("--forget", "--all", "--dry-run")
	same(t, len(d.list()), 2)
	d.mustUndo("--forget", "--all")
	same(t, len(d.list()), 0)
	lacks(t, stored(d.StateDir), "my ideas", "my changes", "tidy up")
}

func TestDamageIsNamedByUndoAndDoctor(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.Paired(t))
	d.pass("rm -rf notes")
	d.project.Remove("notes")
	id, store := d.list()[0].ID, gittest.Folder{T: t, Root: filepath.Join(d.StateDir, "snapshots")}
	store.Write(id+".snapshot", strings.Replace(store.Read(id+".snapshot"), "my ideas", "my ideaS", 1))

	result := d.undo(id)
	same(t, result.Code, 4)
	e2etest.WantText(t, result.Stderr, "notes/ideas.md: the stored copy is damaged")
	d.wantFiles("my changes", "(missing)")
	e2etest.WantChecks(t, d.Run("doctor", "--json"), 4, map[string]string{"snapshots": id})
	d.mustUndo("--forget", id)
	e2etest.WantChecks(t, d.Run("doctor", "--json"), 0, nil)
}

func TestAnAgentMayListButMustAskToRestore(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	d.pass("proceed-mcp undo --json")
	d.pass("proceed-mcp undo last --dry-run")
	for _, command := range []string{"proceed-mcp undo last", "proceed-mcp undo --forget --all", "echo last | xargs proceed-mcp undo"} {
		e2etest.WantText(t, d.Wait(d.guard(command)).Stdout, `"ask"`, "restores or forgets snapshots")
	}
}

func TestManyGuardsAtOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rigtest.New(t))
	var guards []*rig.Process
	for i := range 8 {
		d.project.Write(fmt.Sprint("file", i), fmt.Sprint("content ", i))
	}
	for i := range 8 {
		guards = append(guards, d.guard(fmt.Sprint("rm file", i)))
	}
	for i, guard := range guards {
		e2etest.WantVerdict(t, d.Wait(guard), "")
		d.project.Remove(fmt.Sprint("file", i))
	}
	for i := range 8 {
		d.mustUndo("last", fmt.Sprint("file", i))
		same(t, d.project.Read(fmt.Sprint("file", i)), fmt.Sprint("content ", i))
	}
}

var seeds = flag.Int("seeds", 15, "how many random projects to destroy and restore")

// With no broker, the guard leaves a risky command to the desk. It must have kept the files by then too.
func TestEveryByteComesBackThroughTheGuard(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			// Elsewhere in a temporary folder, what lies outside the project would be scratch.
			r := rigtest.New(t)
			scene := undotest.New(homeOf(t, r).In("work"), seed)
			d := &desk{Rig: r, t: t, project: scene.Project}
			untouched, original := scene.World.Picture(), scene.Picture()

			verdict := d.Wait(d.guard(scene.Command))
			t.Logf("%q: %s", scene.Command, verdict.Stdout)
			same(t, scene.World.Picture(), untouched)
			taken := d.list()
			scene.Run()
			for _, snapshot := range taken {
				d.mustUndo(snapshot.ID)
			}
			same(t, scene.Picture(), original)
		})
	}
}
