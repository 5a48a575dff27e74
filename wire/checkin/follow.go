package checkin

import (
	"context"
	"errors"
	"strings"
	"time"

	"proceed-mcp/wire/changes"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/undo"
)

// Follow is link.Client.Follow, with two more ways to end. Messages that wait for the session are delivered in place of
// a reply. A prompt at the desk gives link.ErrAnsweredAtDesk, even while the broker is down and cannot hear of it.
func (c *Client) Follow(ctx context.Context, turn link.Turn, deliver func(reply string) error) error {
	broker, err := c.connect()
	if err != nil {
		return err
	}
	files := filesOf(c.stateDir, turn.Session)
	lastPrompt := files.promptedAt()
	prompted := func() bool { return files.promptedAt() > lastPrompt }
	if found, err := c.deliverWaiting(ctx, turn, deliver); found {
		return err
	}

	turn.Changes = c.countChanges(ctx, turn)
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	replied := false
	go func() {
		if waitUntil(watched, prompted) {
			stop(link.ErrAnsweredAtDesk)
		}
	}()
	err = broker.Follow(watched, turn, func(reply string) error {
		if prompted() {
			return link.ErrAnsweredAtDesk
		}
		replied = true
		return deliver(reply)
	})
	switch {
	case replied:
	case prompted():
		err = link.ErrAnsweredAtDesk
	case err == nil || errors.Is(err, link.ErrHere):
		// The broker ends the wait if a message came just as the turn finished.
		if found, failure := c.deliverWaiting(ctx, turn, deliver); found {
			err = failure
		}
	}
	return err
}

// deliverWaiting reports whether any messages waited.
func (c *Client) deliverWaiting(ctx context.Context, turn link.Turn, deliver func(string) error) (bool, error) {
	messages := c.Collect(ctx, link.Pickup{Session: turn.Session, Messages: true}).Messages
	if len(messages) == 0 {
		return false, nil
	}
	return true, deliver(strings.Join(messages, "\n\n"))
}

// countChanges is empty if they cannot be counted quickly.
func (c *Client) countChanges(ctx context.Context, turn link.Turn) string {
	const limit = 3 * time.Second
	if turn.Silent || turn.Session.Project == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	found, err := changes.Since(ctx, undo.Session{
		StateDir: c.stateDir, Agent: turn.Session.Agent, ID: turn.Session.ID,
		Project: turn.Session.Project, Folder: turn.Folder, LatestTurn: true,
	})
	if err != nil {
		return ""
	}
	return found.Summary()
}

// waitUntil reports false if ctx ends first.
func waitUntil(ctx context.Context, happened func() bool) bool {
	for tick := time.Tick(250 * time.Millisecond); !happened(); {
		select {
		case <-ctx.Done():
			return false
		case <-tick:
		}
	}
	return true
}
