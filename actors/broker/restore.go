package broker

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/snapshot"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/undo"
)

const restoreTimeout = 10 * time.Minute

// checkClaim decides whether the broker may restore a caller's snapshot, or can only name the command.
func (a *admission) checkClaim(claim link.Snapshot) approval.Snapshot {
	if !snapshot.ValidID(claim.ID) {
		return approval.Snapshot{}
	}
	return approval.Snapshot{ID: claim.ID, Here: undo.Proves(a.stateDir, claim.ID, claim.Key)}
}

// lossNotice is the ask that tells the person what a turn has destroyed. The activity's text is the act that did it.
func (a *admission) lossNotice(from peer, activity link.Activity) toRequest {
	loss := activity.Loss
	var names []string
	for _, name := range loss.Names[:min(len(loss.Names), link.MaxLossNames)] {
		names = append(names, approval.Masked(beginningOf(a.tokens.scrub(strings.ReplaceAll(name, "\n", " ")))))
	}
	if len(names) < loss.Deleted+loss.Discarded {
		names = append(names, "…")
	}
	id, call := ownAsk(from, &approval.Question{
		Origin: approval.FromNotify, ClientRequestID: "loss", LifetimeMillis: alertLifetime.Milliseconds(),
		Action: card.LossWords(loss.Deleted, loss.Discarded), Context: approval.Masked(activity.Text),
		Details: strings.Join(names, "\n"),
	})
	call.Session, call.Branch = activity.Session, activity.Branch
	call.ask = screen(call.Call)
	call.ask.snapshot = a.checkClaim(loss.Snapshot)
	return toRequest{id, call}
}

// restoreTapped is a person's tap on Restore. It goes to the request, which alone knows the snapshot and who was asked.
type restoreTapped struct {
	channel.Command
	person string
}

func (r *request) takeRestore(tap restoreTapped) {
	note := "Restoring…"
	if r.asked() && r.directory.People.Asks(r.state.Quorum, tap.person) && r.state.Undoable() && r.state.Snapshot.Here {
		state, to := r.snapshot(), r.directory.recipient(tap.From)
		outbox, restorer := r.directory.addresses[to.Channel], r.restorer
		go func() {
			did := restorer.restore(state.Snapshot.ID, tap.Argument)
			outbox.Tell(channel.Notify{To: to, Message: card.Restored(state, did)})
		}()
	} else {
		note = "This broker has no snapshot for that message, so nothing was restored."
	}
	r.out.tell(tap.From.ReplyTo, channel.Reply{Act: tap.From.Act, Note: note})
}

// restorer works beside the actors, since files can take minutes.
// It does one restore at a time, so a second tap finds nothing to do.
type restorer struct {
	stateDir string
	busy     sync.Mutex
}

// restore overwrites files that have changed since only if the person has confirmed just those.
func (r *restorer) restore(id, confirmed string) (did card.Restoration) {
	r.busy.Lock()
	defer r.busy.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
	defer cancel()
	plan, err := undo.PlanFor(ctx, r.stateDir, id)
	if errors.Is(err, snapshot.ErrNotFound) {
		err = errors.New("the snapshot has expired, or was forgotten")
	}
	if err != nil {
		return card.Restoration{Failures: []string{err.Error()}}
	}
	changed, fingerprint := plan.SpareChanged(confirmed)
	result, err := plan.Apply(ctx)
	if err != nil {
		return card.Restoration{Failures: []string{err.Error()}}
	}
	did = card.Restoration{
		Restored: plan.Names(result.Restored), Replaced: result.Replaced,
		Changed: plan.Names(changed), Fingerprint: fingerprint,
	}
	for _, failure := range result.Failures {
		did.Failures = append(did.Failures, failure.Error())
	}
	for _, ref := range result.Refs {
		if ref.Create != "" {
			did.Refs = append(did.Refs, ref.Restored())
		}
		if ref.Command != "" {
			did.Commands = append(did.Commands, ref.Command)
		}
	}
	return did
}
