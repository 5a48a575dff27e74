package hook

import (
	"context"
	"strings"

	"proceed-mcp/state/mask"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/undo"
	"proceed-mcp/wire/workspace"
)

func (h Hook) snapshots(e *agent.Event, project string) undo.Session {
	return undo.Session{StateDir: h.StateDir, Agent: h.Host.Name(), ID: e.Session, Project: project, Folder: e.Folder}
}

// keepSnapshots finishes the turn's snapshot before the first change, and takes one of what the call would destroy.
// It ends by the hook's deadline, since an agent goes on without a hook that is late.
func (t *toolCall) keepSnapshots(ctx context.Context, screened *workspace.Screened) {
	if onlyReads(screened.Scopes) && len(screened.Call.Losses) == 0 {
		return
	}
	ctx, cancel := context.WithDeadline(ctx, t.Deadline)
	defer cancel()
	// Nobody is asked if this fails, since the call is not known to destroy anything.
	_ = t.snapshots(t.event, screened.Call.Project).BeforeChange(ctx)
	if len(screened.Call.Losses) > 0 {
		t.place.Keep(ctx, screened, summaryOf(t.act, t.event, t.place))
	}
}

// reportLosses tells the person, at the end of a turn, of their own unsaved work that it has destroyed.
func (h Hook) reportLosses(ctx context.Context, e *agent.Event) {
	session := h.session(e)
	report, _ := h.snapshots(e, session.Project).EndTurn(ctx) // The list of snapshots still shows the loss.
	if len(report.Lost) == 0 {
		return
	}
	loss := &link.Loss{Snapshot: h.claim(report.Snapshot)}
	for _, change := range report.Lost {
		if change.Difference == undo.Discarded {
			loss.Discarded++
		} else {
			loss.Deleted++
		}
		if len(loss.Names) < link.MaxLossNames {
			name := strings.ToValidUTF8(undo.Display(session.Project, change.Path), "?")
			loss.Names = append(loss.Names, agent.Cut(name, 200))
		}
	}
	activity := activityOf(e, session, link.Lost, mask.Show(report.Act))
	activity.Loss = loss
	h.Checkin.Report(activity)
}

func (h Hook) claim(id string) link.Snapshot {
	return link.Snapshot{ID: id, Key: undo.Key(h.StateDir, id)}
}

// keepAgain takes another snapshot once a person has approved, since the files may have changed while the card waited.
// If they have not, the store gives the first one again.
func (t *toolCall) keepAgain(ctx context.Context) {
	now := t.place
	now.Workspace = now.ForGuard()
	screening := workspace.Screening{Agent: t.call.Agent, Session: t.call.Session}
	t.keepSnapshots(ctx, screening.Screen(callsOf(t.act, now)...))
}
