package broker

import (
	"context"
	"errors"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/changes"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/undo"
)

const diffTimeout = time.Minute

// diffDrawn brings a session's changes back to the router.
type diffDrawn struct {
	session approval.ID
	channel.Notify
}

// sendDiff reads the project off the actor. A further tap meanwhile is served by the same answer.
func (s steering) sendDiff(known *session, to approval.Recipient) {
	key := diffKey{known.id, to}
	if s.drawing[key] {
		return
	}
	s.drawing[key] = true
	status, stateDir, router := known.status(), s.sessions.stateDir, s.router
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), diffTimeout)
		defer cancel()
		summary, page := drawDiff(ctx, stateDir, &status)
		notify := channel.Notify{To: to, Message: card.AboutSession(status, summary)}
		if page != nil {
			notify.File = &card.File{Name: "changes.html", Content: page, Caption: notify.Message}
		}
		router.Tell(diffDrawn{status.Key, notify})
	}()
}

type diffKey struct {
	session approval.ID
	to      approval.Recipient
}

// drawDiff gives no page if there is nothing to show. The summary then says why.
func drawDiff(ctx context.Context, stateDir string, status *approval.SessionStatus) (summary string, page []byte) {
	folder := checkin.FolderOf(stateDir, status.Session)
	if folder == "" {
		return "I cannot see its files from this machine. Run git diff where it works.", nil
	}
	found, err := changes.Since(ctx, undo.Session{
		StateDir: stateDir, Agent: status.Agent, ID: status.ID, Project: status.Project, Folder: folder,
	})
	if err == nil && len(found.Files)+len(found.Commits) > 0 {
		page, err = found.Page(ctx, card.SessionTitle(status))
	}
	switch {
	case errors.Is(err, changes.ErrNoRepository):
		return "There is no diff, because " + err.Error() + ".", nil
	case err != nil:
		return "I could not read its changes. Run git diff where it works.", nil
	case found.SinceLastCommit:
		return found.Summary() + ".", page
	default:
		return found.Summary() + " since the session began.", page
	}
}

func (s steering) noteDiffDrawn(m diffDrawn) {
	delete(s.drawing, diffKey{m.session, m.To})
	if s.directory.Person(m.To) != "" {
		s.out.tell(s.directory.addresses[m.To.Channel], m.Notify)
	}
}
