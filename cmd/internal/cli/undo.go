package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/undo"
	"proceed-mcp/wire/workspace"
)

// mostShown is how many files a restore names.
const mostShown = 20

type undoCmd struct {
	ID     string   `arg:"" optional:"" help:"The snapshot to restore, or last for the newest in which something differs now."`
	Paths  []string `arg:"" optional:"" sep:"none" name:"path" help:"Restore only these files and folders."`
	DryRun bool     `help:"Say what would be done, and do nothing."`
	Forget bool     `help:"Remove the snapshot, or with --all every one."`
	All    bool     `help:"List or forget every snapshot of every project."`
	JSON   bool     `help:"Print the list as JSON."`
}

func (*undoCmd) Help() string {
	return "It needs no broker. Restoring deletes nothing, and first takes a snapshot of each file that it replaces."
}

// undoRun is the command in one folder.
type undoRun struct {
	*undoCmd
	store  *snapshot.Store
	folder string
	// snapshots are those of the project, or all. Damaged has the ids of those whose project cannot be told.
	snapshots []snapshot.Snapshot
	damaged   []string
}

func (c *undoCmd) validate() error {
	switch {
	case c.Forget && (c.All == (c.ID != "") || c.ID == "last" || len(c.Paths) > 0):
		return errors.New("--forget takes one id, or --all")
	case c.ID != "" && c.All:
		return errors.New("--all takes no id")
	case c.JSON && (c.Forget || c.ID != "" && !c.DryRun):
		return errors.New("--json is for the list, or for --dry-run")
	}
	return nil
}

func (c *undoCmd) Run(ctx context.Context, dir stateDir) error {
	if err := c.validate(); err != nil {
		return fault.New(fault.InvalidArgument, "%v; see proceed-mcp undo --help", err)
	}
	run, err := c.open(ctx, dir)
	switch {
	case err != nil:
	case c.Forget:
		err = run.forget(ctx)
	case c.ID == "":
		err = run.list(ctx)
	default:
		err = run.restore(ctx)
	}
	if _, reported := errors.AsType[exitCode](err); err == nil || reported {
		return err
	}
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	}
	return fault.New(fault.StorageFailure, "%v; proceed-mcp doctor checks the snapshots", err)
}

func (c *undoCmd) open(ctx context.Context, dir stateDir) (*undoRun, error) {
	store, err := snapshot.Open(string(dir))
	if err != nil {
		return nil, err
	}
	// The folder may be what was deleted. An id works from anywhere.
	folder, _ := os.Getwd()
	folder, _ = filepath.EvalSymlinks(folder)
	if _, err := os.Stat(store.Dir()); err == nil && c.ID == "" && !c.Forget {
		_ = store.Expire(ctx) // A store that cannot be written can still be listed.
	}
	run := &undoRun{undoCmd: c, store: store, folder: folder}
	if run.snapshots, run.damaged, err = store.List(); err != nil {
		return nil, err
	}
	belongs := undo.BelongsTo(workspace.Open(folder, string(dir)).Project(), folder)
	run.snapshots = slices.DeleteFunc(run.snapshots, func(taken snapshot.Snapshot) bool {
		return taken.Kind == snapshot.OfLosses || !c.All && !belongs(taken)
	})
	return run, nil
}

func (r *undoRun) get() (snapshot.Snapshot, error) {
	taken, err := r.store.Get(r.ID)
	if errors.Is(err, snapshot.ErrNotFound) {
		err = fault.New(fault.NotFound, "there is no snapshot %q, or it has expired; proceed-mcp undo lists the ids",
			r.ID)
	}
	return taken, err
}

func (r *undoRun) forget(ctx context.Context) error {
	count := len(r.snapshots) + len(r.damaged)
	if !r.All {
		if _, err := r.get(); err != nil && !errors.Is(err, snapshot.ErrDamaged) {
			return err
		}
		count = 1
	}
	if r.DryRun {
		fmt.Printf("Would forget %s.\n", card.Count(count, "snapshot"))
		return nil
	}
	if _, err := os.Stat(r.store.Dir()); err == nil {
		if err := r.store.Forget(ctx, func(id string) bool { return r.All || id == r.ID }); err != nil {
			return err
		}
	}
	fmt.Printf("Forgot %s.\n", card.Count(count, "snapshot"))
	return nil
}

// choose returns the plan for the named snapshot and paths.
func (r *undoRun) choose(ctx context.Context) (*undo.Plan, error) {
	for i, path := range r.Paths {
		if !filepath.IsAbs(path) {
			r.Paths[i] = filepath.Join(r.folder, path)
		}
	}
	comparison := undo.Compare(r.store)
	planFor := func(taken snapshot.Snapshot) (*undo.Plan, error) {
		plan, err := comparison.Plan(ctx, taken)
		if err == nil && len(r.Paths) > 0 {
			plan.Only(r.Paths)
		}
		return plan, err
	}
	if r.ID == "last" {
		if len(r.damaged) > 0 {
			return nil, fault.New(fault.StorageFailure,
				"snapshot %s is damaged, and may be the last; name another by its id, "+
					"or run proceed-mcp undo --forget %[1]s", r.damaged[0])
		}
		for _, taken := range r.snapshots {
			if plan, err := planFor(taken); err != nil || plan.Differs() {
				return plan, err
			}
		}
		return nil, fault.New(fault.NotFound, "nothing differs from any snapshot of this project; "+
			"proceed-mcp undo --all lists those of every project")
	}
	taken, err := r.get()
	if err != nil {
		return nil, err
	}
	plan, err := planFor(taken)
	if err != nil {
		return nil, err
	}
	for _, path := range r.Paths {
		if !plan.Covers(path) {
			return nil, fault.New(fault.NotFound,
				"snapshot %s has no %s; proceed-mcp undo %[1]s --dry-run lists what differs",
				r.ID, r.show(path))
		}
	}
	return plan, nil
}

func (r *undoRun) restore(ctx context.Context) error {
	plan, err := r.choose(ctx)
	if err != nil {
		return err
	}
	if r.JSON {
		return printSnapshots([]*undo.Plan{plan}, math.MaxInt)
	}
	fmt.Printf("Snapshot %s, %s: %s\n", plan.Snapshot.ID, when(plan.Snapshot.Time), describeAct(plan.Snapshot, 100))
	if !plan.Differs() && len(plan.Folders)+len(plan.Problems) == 0 {
		fmt.Println("Nothing differs from it.")
		return nil
	}
	verb, result := "Would restore", plan.Preview()
	if !r.DryRun {
		if result, err = plan.Apply(ctx); err != nil {
			return err
		}
		verb = "Restored"
	}
	r.printResult(verb, result)
	for _, failure := range result.Failures[:min(len(result.Failures), mostShown)] {
		warn("not restored: %s", card.Line(failure.Error(), math.MaxInt))
	}
	if more := len(result.Failures) - mostShown; more > 0 {
		warn("not restored: %d more", more)
	}
	if len(result.Failures) > 0 {
		return exitStorage
	}
	return nil
}

func (r *undoRun) printResult(verb string, result undo.Result) {
	if len(result.Restored) > 0 {
		fmt.Printf("%s %s:\n", verb, card.Count(len(result.Restored), "file"))
	}
	for i, change := range result.Restored {
		if i == mostShown && !r.DryRun {
			fmt.Printf("  and %d more\n", len(result.Restored)-mostShown)
			break
		}
		fmt.Printf("  %-9s  %s\n", change.Difference, r.show(change.Path))
	}
	for _, ref := range result.Refs {
		if ref.Create != "" {
			fmt.Printf("%s %s.\n", verb, card.Line(ref.Restored(), math.MaxInt))
		}
		if ref.Command != "" {
			fmt.Printf("To give %s its commits back, run:\n  %s\n", card.Line(ref.String(), math.MaxInt),
				card.Escape(ref.Command))
		}
	}
	if result.Replaced != "" {
		fmt.Printf("To take this back, run: proceed-mcp undo %s\n", result.Replaced)
	}
}

func (r *undoRun) show(path string) string {
	return card.Line(undo.Display(r.folder, path), math.MaxInt)
}
