package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/undo"
)

// A day's work leaves hundreds of snapshots. The list has the newest, and then only those that hold something lost.
const (
	newestListed = 6
	mostListed   = 20
	mostCompared = 500
)

func (r *undoRun) list(ctx context.Context) error {
	everything := r.All || r.JSON
	comparison := undo.Compare(r.store)
	var plans []*undo.Plan
	highlighter, matters := undo.Highlighter{}, map[string]bool{}
	for i, taken := range r.snapshots {
		if !everything && (i == mostCompared || len(plans) == mostListed) {
			break
		}
		plan, err := comparison.Plan(ctx, taken)
		switch {
		case errors.Is(err, snapshot.ErrDamaged):
			r.damaged = append(r.damaged, taken.ID)
		case err != nil:
			return err
		case highlighter.Matters(ctx, plan, r.snapshots[i+1:]):
			plans, matters[taken.ID] = append(plans, plan), true
		case everything || i < newestListed:
			plans = append(plans, plan)
		}
	}
	for _, id := range r.damaged {
		warn("snapshot %s is damaged; remove it with proceed-mcp undo --forget %[1]s", id)
	}
	if r.JSON {
		return printSnapshots(plans, 100)
	}
	if r.store.Limits.Off {
		warn("snapshots are switched off; set snapshots.enabled in config.json to true")
	}
	if len(plans) == 0 {
		fmt.Println("There are no snapshots here. The guard takes one before an agent deletes or overwrites files.")
		if !r.All {
			fmt.Println("--all lists those of every project.")
		}
		return nil
	}
	return r.printTable(plans, matters)
}

func (r *undoRun) printTable(plans []*undo.Plan, matters map[string]bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tWHEN\tAGENT\tBEFORE\tDIFFERS NOW")
	for _, plan := range plans {
		taken := plan.Snapshot
		who := cmp.Or(taken.Agent, "-")
		if r.All && taken.Project != "" {
			who += " in " + filepath.Base(taken.Project)
		}
		differences := r.describeDifferences(plan)
		if matters[taken.ID] {
			differences = "! " + differences
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			taken.ID, when(taken.Time), card.Line(who, 30), describeAct(taken, 40), differences)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Println()
	if len(matters) > 0 {
		fmt.Println("! marks unsaved work or commits that are gone. Name a PATH to leave other files as they are.")
	}
	if more := len(r.snapshots) - len(plans); more > 0 {
		fmt.Printf("--all lists %d more.\n", more)
	}
	fmt.Println("To put files back, run: proceed-mcp undo <id>|last [PATH...] [--dry-run]")
	return nil
}

func when(moment time.Time) string {
	moment = moment.Local()
	if moment.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return moment.Format("15:04")
	}
	return moment.Format("Jan 2 15:04")
}

func describeAct(taken snapshot.Snapshot, width int) string {
	if taken.Kind == snapshot.BeforeTurn {
		return card.Line(strings.TrimSuffix("turn: "+taken.Act, ": "), width)
	}
	// Agents often begin a line with `cd /a/long/path &&`, which would fill the column.
	act := taken.Act
	if move, rest, found := strings.Cut(act, " && "); found && strings.HasPrefix(move, "cd ") {
		act = "… " + rest
	}
	return card.Line(act, width)
}

// describeDifferences names the files that matter most, and counts the rest: "2 missing: a.md, b.md; 5 changed".
func (r *undoRun) describeDifferences(plan *undo.Plan) string {
	const mostNames, namesWidth = 30, 45
	var parts []string
	for _, ref := range plan.Refs {
		parts = append(parts, card.Line(ref.String(), namesWidth))
	}
	if len(parts) > 1 {
		parts = []string{fmt.Sprintf("%s and %d more", parts[0], len(parts)-1)}
	}
	for _, difference := range []undo.Difference{undo.Missing, undo.Replaced, undo.Discarded, undo.Changed} {
		var names []string
		for _, change := range plan.Changes {
			if change.Difference == difference {
				names = append(names, undo.Display(r.folder, change.Path))
			}
		}
		if len(names) == 0 {
			continue
		}
		part := fmt.Sprint(len(names), " ", difference)
		if len(parts) == 0 {
			part += ": " + card.Line(strings.Join(names[:min(len(names), mostNames)], ", "), namesWidth)
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, "; "), "nothing")
}

type listedSnapshot struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Kind    snapshot.Kind `json:"kind"`
	Project string        `json:"project"`
	Agent   string        `json:"agent"`
	Session string        `json:"session"`
	Act     string        `json:"act"`
	// Differing counts the files that differ now, of which Files has the first.
	Differing int          `json:"differing"`
	Files     []listedFile `json:"files"`
	Refs      []listedRef  `json:"refs"`
}

type listedFile struct {
	Path       string          `json:"path"`
	Difference undo.Difference `json:"difference"`
}

type listedRef struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

func printSnapshots(plans []*undo.Plan, mostFiles int) error {
	var all []listedSnapshot
	for _, plan := range plans {
		taken := plan.Snapshot
		listed := listedSnapshot{
			ID: taken.ID, Time: taken.Time.UTC(), Kind: taken.Kind, Project: taken.Project, Agent: taken.Agent,
			Session: taken.Session, Act: mask.Show(taken.Act), Differing: len(plan.Changes),
		}
		for _, change := range plan.Changes[:min(len(plan.Changes), mostFiles)] {
			listed.Files = append(listed.Files, listedFile{change.Path, change.Difference})
		}
		for _, ref := range plan.Refs {
			listed.Refs = append(listed.Refs, listedRef{ref.Name, ref.Commit})
		}
		all = append(all, listed)
	}
	return printJSONLine(struct {
		SchemaVersion int              `json:"schema_version"`
		Snapshots     []listedSnapshot `json:"snapshots"`
	}{1, all})
}
