package actors

import (
	"context"
	"fmt"

	"proceed-mcp/state/approval"
)

// maxShownAgain keeps /pending from burying the chat.
const maxShownAgain = 20

// What the person can ask of the requests as a whole.
type (
	showPending struct{}
	showGrants  struct{}
	revokeGrant struct {
		grant   approval.ID
		queryID string
	}
	// revokeAll comes from the terminal, which is told revokedAll.
	revokeAll  struct{}
	revokedAll struct{ count int }
	setHere    struct{ here bool }
)

func (r *requests) obey(command any) {
	switch m := command.(type) {
	case showPending:
		r.showPending()
	case showGrants:
		user, now := r.reach.chat.User, r.now()
		active := r.grants.active(now)
		r.toOutbox(notice(func(ctx context.Context) error { return r.Bot.ListGrants(ctx, user, active, now) }))
	case revokeGrant:
		text := "That grant has already ended."
		if r.grants.drop(func(grant approval.Grant) bool { return grant.Request == m.grant }) > 0 {
			text = "Revoked."
			r.Log.Info("grant revoked", "request", m.grant)
		} else if len(r.grants) > 0 {
			// A newer grant for the same thing may have replaced it.
			text += " /grants shows those that hold."
		}
		r.toOutbox(r.toast(m.queryID, text))
	case revokeAll:
		r.reach.terminal.tell(revokedAll{r.grants.drop(func(approval.Grant) bool { return true })})
	case setHere:
		r.here = m.here
		if m.here {
			r.say("You are here: coding agents that can prompt at your desk will do so. /away brings their prompts back to this chat.")
		} else {
			r.say("You are away: coding agents' prompts come to this chat.")
		}
	}
}

func (r *requests) showPending() {
	ids := r.pendingIDs()
	if len(ids) == 0 {
		r.say("No question is open.")
	}
	if len(ids) > maxShownAgain {
		r.say(fmt.Sprintf("%d questions are open. Here are the oldest %d; send /pending again when you have answered them.", len(ids), maxShownAgain))
	}
	for _, id := range ids[:min(len(ids), maxShownAgain)] {
		if route := r.routes[id]; route != nil {
			route.tell(retry{})
		}
	}
}

func (r *requests) say(text string) { r.toOutbox(r.saying(r.reach.chat.User, text)) }

func (r *requests) toOutbox(message any) {
	if r.reach.outbox != nil {
		r.reach.outbox.tell(message)
	}
}
