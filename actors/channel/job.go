package channel

import (
	"context"

	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// job is one message to send or edit. It is tried until it works, is refused for good, or is dropped.
type job struct {
	work
	lane *lane
	// sender names who asked a question, from the broadest group to the narrowest.
	sender [3]string
	// answered marks the edit that shows a person their own answer.
	answered bool
	// needsFile marks a question whose file has yet to arrive.
	needsFile bool
	// withdrawn marks a question that has ended, and dropped one that is not to be sent after all.
	withdrawn, dropped bool
	// ended is the request as it was withdrawn, kept until the open call is over.
	ended *approval.Request

	// turn numbers the job's first try, so that one that was throttled gets its place back.
	turn uint64
	call
	// alarm says when the call is overdue, or when the sleep after a failure is over.
	alarm    runtime.Alarm
	failures int
	// rejected means that the last failure was the token's.
	rejected bool
}

// call is a job's latest try.
type call struct {
	try uint64
	// early means that it went ahead of the pace.
	early, open, overdue bool
}

// isOwed reports whether a request waits to hear how the job ends.
func (j *job) isOwed() bool { return j.request != nil && !j.withdrawn }

// dropOrClose is for a withdrawn question that has no card. No file may stand alone,
// so one that has arrived gets a closed card.
func (j *job) dropOrClose() {
	if j.file == "" {
		j.lane.drop(j)
	} else if j.ended != nil {
		j.request, j.laidOut = j.ended, nil
	}
	j.ended = nil
}

// work is the part of a job that goes to another goroutine, as a copy.
type work struct {
	to approval.Recipient
	// request is nil for a notice.
	request *approval.Request
	notice  *Notify
	// post is the id of the message to edit, for an edit.
	post string
	// These two are set once a question's file has arrived.
	file    string
	laidOut *card.Card
}

func (w *work) isQuestion() bool { return w.request != nil && w.post == "" }

// result is what came of one call.
type result struct {
	// id is that of the new message. With laidOut, that message is the file, and the card is still to be sent.
	id      string
	laidOut *card.Card
	err     error
}

// attempt makes one call. It turns a panic into a refusal of this one job, which would only panic again.
func (w work) attempt(ctx context.Context, client chat.Client, now approval.Instant) (done result) {
	defer func() {
		if recover() != nil {
			done = result{id: w.post, err: &chat.Error{Kind: chat.Refused, Detail: "the message could not be built"}}
		}
	}()
	if w.notice != nil && w.notice.File != nil {
		done.id, done.err = client.Upload(ctx, w.to.Account, *w.notice.File)
		return done
	}
	if w.notice != nil {
		done.id, done.err = client.Post(ctx, w.to.Account, w.notice.Message, "")
		return done
	}
	if w.laidOut == nil {
		w.laidOut = card.New(w.request)
	}
	switch {
	case w.post != "":
		done.id, done.err = w.post, client.Edit(ctx, w.to.Account, w.post, w.card(now))
	case w.laidOut.NeedsFile() && w.file == "":
		done.laidOut = w.laidOut
		done.id, done.err = client.Upload(ctx, w.to.Account, w.laidOut.File())
	default:
		done.id, done.err = client.Post(ctx, w.to.Account, w.card(now), w.file)
	}
	return done
}

// card mentions those who may answer, while it is open in a shared channel.
func (w *work) card(now approval.Instant) card.Message {
	message := w.laidOut.Current(now)
	if asked := w.request.Quorum; asked.IsIn(w.to.Account) && w.request.Pending() {
		message.Mentions = asked.Seating.Accounts()
	}
	return message
}
