package slack

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"proceed-mcp/state/approval"
)

// openRequest is what the history read so far holds of an open request.
type openRequest struct {
	created approval.Instant
	// hasButtons says that a card still awaits this account's answer. A reply that was handled has closed the card,
	// so no position in the history needs to be stored.
	hasButtons bool
	// threads holds the request's cards, files and prompts that have replies still to be read.
	threads []*message
}

// CatchUp hands over the replies that an account typed while nobody listened, which Slack sends again for a few minutes
// only. open holds each open request with the time when it was made.
// Those in inRooms have their card in a channel, and only a prompt here. CatchUp waits out passing faults.
//
// It reads the history from the newest page back. Once it has passed the time when a request was made, it hands over
// that request's replies in the order in which they were typed. So an old request holds up no newer one.
func (l *Listener) CatchUp(
	ctx context.Context, account string, open map[approval.ID]approval.Instant, inRooms ...approval.ID,
) error {
	if _, err := l.Client.Identify(ctx); err != nil || len(open) == 0 {
		return err
	}
	requests := map[approval.ID]*openRequest{}
	for id, created := range open {
		requests[id] = &openRequest{created: created, hasButtons: slices.Contains(inRooms, id)}
	}
	oldestFirst := slices.SortedFunc(maps.Values(requests), func(a, b *openRequest) int {
		return cmp.Compare(a.created, b.created)
	})

	for cursor := ""; ; {
		page, err := l.Client.readHistory(ctx, account, cursor)
		if err != nil {
			return err
		}
		l.notePosts(page, requests)
		for _, request := range oldestFirst {
			if request.hasButtons && page.reachesBackTo(request.created) {
				if err := l.takeReplies(ctx, page.channel, request.threads); err != nil {
					return err
				}
				request.threads = nil
			}
		}
		if page.reachesBackTo(oldestFirst[0].created) {
			return nil
		}
		cursor = page.next
	}
}

// notePosts adds what a page holds to the open requests.
func (l *Listener) notePosts(page historyPage, requests map[approval.ID]*openRequest) {
	for _, post := range page.messages {
		about := l.Client.replyTo(post, "")
		if about.Subject == nil || requests[*about.Subject] == nil {
			continue
		}
		request := requests[*about.Subject]
		request.hasButtons = request.hasButtons || about.Card != ""
		if post.ReplyCount > 0 {
			request.threads = append(request.threads, post)
		}
	}
}

// takeReplies hands over the replies in these threads, earliest first.
func (l *Listener) takeReplies(ctx context.Context, channel string, threads []*message) error {
	type reply struct{ typed, parent *message }
	var replies []reply
	for _, parent := range threads {
		var thread []*message
		if err := retry(ctx, untilDone, func() (err error) {
			thread, err = l.Client.readThread(ctx, callTimeout, channel, parent.ID, pageSize)
			return err
		}); err != nil {
			return err
		}
		for _, m := range thread {
			// A command leaves the card open, and would be run again at every start.
			if !isCommandWithSlash(m.markdown()) {
				replies = append(replies, reply{m, parent})
			}
		}
	}
	// Timestamps have a fixed width, so they sort as text.
	slices.SortFunc(replies, func(a, b reply) int { return strings.Compare(a.typed.ID, b.typed.ID) })
	for _, r := range replies {
		if err := l.take(ctx, l.Client.readMessage(channel, r.typed, r.parent), true); err != nil {
			return err
		}
	}
	return nil
}
