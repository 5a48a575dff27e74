package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/git"
)

// ErrOff is for an act that would lose something while config.json has switched snapshots off.
var ErrOff = errors.New("snapshots are switched off")

// Act is what is about to happen.
type Act struct {
	Project, Agent, Session string
	// Text is the command, or a few words for another tool. The list of snapshots shows it.
	Text    string
	Targets []Target
	Refs    []Ref
	// DryRun only finds out whether a snapshot is needed, and whether it would fit.
	DryRun bool
}

// Ref is a ref that an act deletes or moves.
type Ref struct {
	// Folder lies in the repository.
	Folder string
	// Name is a full name such as refs/heads/topic, or HEAD, or stash@{1}. All stashes are refs/stash,
	// and refs/remotes/origin/topic is what a push replaces.
	Name string
}

// Kept is a snapshot that is on the disk. Its ID is "" if there was nothing to keep.
type Kept struct {
	ID string
	// Needed says that there was something to keep.
	Needed bool
	Losses
}

// Keep takes a snapshot of what an act would destroy. Its error is short enough for a card.
func Keep(ctx context.Context, stateDir string, act Act) (Kept, error) {
	store, err := snapshot.Open(stateDir)
	if err != nil {
		return Kept{}, err
	}
	deadline := time.Now().Add(store.Limits.Time)
	kept, refs, err := look(ctx, deadline, stateDir, act)
	nothing := len(refs) == 0 && kept.Files == 0 && !slices.ContainsFunc(kept.sources, isCommit)
	switch {
	case err != nil:
	case nothing, store.Limits.Off && kept.Unsaved == 0 && len(refs) == 0:
		return kept, nil
	case store.Limits.Off:
		err = ErrOff
	case act.DryRun:
		kept.Needed, err = true, store.CheckSize(kept.sources)
	default:
		kept.Needed = true
		record := act.record(snapshot.BeforeAct)
		record.Refs = refs
		kept.ID, err = take(ctx, store, time.Until(deadline), record, kept.sources)
		if err == nil && act.Session != "" {
			Session{StateDir: stateDir, Agent: act.Agent, ID: act.Session}.note(tookSnapshot, kept.ID)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("a snapshot takes longer than %v", store.Limits.Time)
	}
	return kept, err
}

func isCommit(source snapshot.Source) bool { return source.Role == snapshot.Commit }

func (a Act) record(kind snapshot.Kind) snapshot.Snapshot {
	// A command can hold a whole file, which is no help in a list.
	text, _ := mask.Hide(fmt.Sprintf("%.4000s", a.Text))
	return snapshot.Snapshot{Kind: kind, Project: a.Project, Agent: a.Agent, Session: a.Session,
		Act: fmt.Sprintf("%.300s", text)}
}

func look(ctx context.Context, deadline time.Time, stateDir string, act Act) (Kept, []snapshot.Ref, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	losses, err := Survey(ctx, act.Project, stateDir, act.Targets)
	if err != nil {
		return Kept{}, nil, err
	}
	kept := Kept{Losses: losses}
	var refs []snapshot.Ref
	for _, ref := range act.Refs {
		repository := git.Find(followLinks(ref.Folder))
		if repository == nil {
			continue
		}
		found, err := ref.resolve(ctx, repository)
		if err != nil {
			return kept, nil, err
		}
		refs = append(refs, found...)
		// A hard reset to another commit also replaces committed files.
		discardsAll := func(t Target) bool { return t.Only&git.Modified != 0 && followLinks(t.Path) == repository.Root }
		if len(found) == 1 && found[0].Name == headName(repository) && slices.ContainsFunc(act.Targets, discardsAll) {
			all := snapshot.File{Role: snapshot.Commit, Path: repository.Root, Repository: repository.Root,
				Object: found[0].Commit}
			kept.sources = append(kept.sources, snapshot.Source{File: all})
		}
	}
	return kept, refs, nil
}

// take also keeps the store within its limits.
func take(ctx context.Context, store *snapshot.Store, budget time.Duration,
	record snapshot.Snapshot, sources []snapshot.Source,
) (id string, _ error) {
	taken, err := store.Take(ctx, budget, record, sources)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, store.Limits.Time)
	defer cancel()
	_ = store.Expire(ctx) // The snapshot stands, and the next one tries again.
	return taken.ID, nil
}

const stashRef = "refs/stash"

// resolve finds nothing for a ref that does not exist, since the act then loses nothing.
func (r Ref) resolve(ctx context.Context, repository *git.Repository) (refs []snapshot.Ref, _ error) {
	if r.Name == stashRef || strings.HasPrefix(r.Name, "stash@") {
		stashes, err := repository.Stashes(ctx)
		number, numberErr := strconv.Atoi(strings.Trim(strings.TrimPrefix(r.Name, "stash@"), "{}"))
		for i, stash := range stashes {
			if numberErr != nil || i == number {
				refs = append(refs, snapshot.Ref{Repository: repository.Root, Name: stashRef, Commit: stash.ID,
					Subject: stash.Subject})
			}
		}
		return refs, err
	}
	commit, err := repository.Resolve(ctx, r.Name)
	if commit == "" {
		return nil, err
	}
	if r.Name == "HEAD" {
		r.Name = headName(repository)
	}
	return []snapshot.Ref{{Repository: repository.Root, Name: r.Name, Commit: commit}}, nil
}
