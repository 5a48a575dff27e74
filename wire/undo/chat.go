package undo

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"os"
	"slices"

	"proceed-mcp/state/snapshot"
)

func get(stateDir, id string) (*snapshot.Store, snapshot.Snapshot, error) {
	store, err := snapshot.Open(stateDir)
	if err != nil {
		return nil, snapshot.Snapshot{}, err
	}
	taken, err := store.Get(id)
	return store, taken, err
}

// Key is what a hook gives the broker with the id of its snapshot. It is "" if that cannot be read.
func Key(stateDir, id string) string {
	if id == "" {
		return ""
	}
	_, taken, _ := get(stateDir, id)
	return taken.Key
}

// Proves reports whether a caller's snapshot is in this state folder and of this machine's files.
// Only whoever can read the snapshot knows its key, so no other caller can have it restored.
func Proves(stateDir, id, key string) bool {
	_, taken, err := get(stateDir, id)
	machine, _ := os.Hostname()
	return err == nil && key != "" && machine != "" && taken.Machine == machine &&
		subtle.ConstantTimeCompare([]byte(key), []byte(taken.Key)) == 1
}

// PlanFor says what differs from one snapshot.
func PlanFor(ctx context.Context, stateDir, id string) (*Plan, error) {
	store, taken, err := get(stateDir, id)
	if err != nil {
		return nil, err
	}
	return Compare(store).Plan(ctx, taken)
}

// SpareChanged takes the files that have changed since out of the plan, and returns them with a fingerprint.
// If that is the one that the person has confirmed, it takes nothing out.
func (p *Plan) SpareChanged(confirmed string) (spared []Change, fingerprint string) {
	overwrites := func(c Change) bool { return c.Difference == Changed || c.Difference == Replaced }
	sum := sha256.New()
	for _, change := range p.Changes {
		if overwrites(change) {
			spared = append(spared, change)
			fmt.Fprintln(sum, change.Path, change.found.Size(), change.found.ModTime().UnixNano())
		}
	}
	fingerprint = fmt.Sprintf("%.6x", sum.Sum(nil))
	if fingerprint == confirmed {
		return nil, ""
	}
	p.Changes = slices.DeleteFunc(p.Changes, overwrites)
	return spared, fingerprint
}

// Names gives the files' paths from the project.
func (p *Plan) Names(changes []Change) (names []string) {
	for _, change := range changes {
		names = append(names, Display(p.Snapshot.Project, change.Path))
	}
	return names
}
