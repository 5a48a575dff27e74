package hook

import (
	"context"

	"proceed-mcp/wire/agent"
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
