package slack_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/slack/slacktest"
)

func TestCatchUpFindsRepliesToOpenCardsOnce(t *testing.T) {
	t.Parallel()
	fake, before := start(t, slacktest.Config{})
	fake.StopRetries()
	person, other, since := fake.Person, approval.ID{9}, approval.At(time.Now())
	open, box := post(t, fake, before, question(requestID, "x")), post(t, fake, before, prompt(requestID))
	person.Reply(post(t, fake, before, about(other, "closed")), "handled long ago")
	person.Reply(post(t, fake, before, prompt(other)), "handled long ago")
	person.Reply(open, " /pending")
	person.Edit(person.Reply(open, "before"), "after")
	person.Send(slacktest.Incoming{Thread: open.TS, WithFile: true})
	missed := person.Reply(open, "use staging")
	person.Reply(box, "or not")
	for range 5200 {
		person.Say("many pages of other messages")
	}

	r := listen(t, fake)
	receive(t, r.others)
	for range 2 {
		check(t, r.CatchUp(t.Context(), person.ID, map[approval.ID]approval.Instant{requestID: since, other: since}))
	}
	reply := func(text, card string) chat.Event {
		return chat.Event{Account: person.ID, Act: chat.Text{Text: text, Subject: &requestID, Card: card}, Missed: true}
	}
	equal(t, r.drain(), []chat.Event{reply("after", open.TS), reply("", open.TS), reply("use staging", open.TS), reply("or not", "")})
	equal(t, r.heard(fake.Repeat(missed)), nil)
}

// catchUp runs a new listener's catch-up, and lists the texts that it hands over.
func catchUp(ctx context.Context, t *testing.T, fake *slacktest.Server, open map[approval.ID]approval.Instant) (texts []string, err error) {
	listener := &slack.Listener{Client: connect(t, fake), Handle: func(_ context.Context, event chat.Event) error {
		texts = append(texts, event.Act.(chat.Text).Text)
		return nil
	}}
	err = listener.CatchUp(ctx, fake.Person.ID, open)
	return texts, err
}

// fillPage pushes everything so far off the newest page. It returns a time after that, and before anything posted later.
func fillPage(fake *slacktest.Server) approval.Instant {
	for range 200 {
		fake.Person.Say("another message")
	}
	now := approval.At(time.Now())
	for approval.At(time.Now()) == now {
		time.Sleep(time.Millisecond)
	}
	return now + 1
}

func TestAnOldRequestHoldsUpNoReplyToANewerOne(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	old := approval.ID{9}
	open := map[approval.ID]approval.Instant{old: approval.At(time.Now())}
	fake.Person.Reply(post(t, fake, client, question(old, "x")), "to the old one")
	open[requestID] = fillPage(fake)
	fake.Person.Reply(post(t, fake, client, question(requestID, "x")), "to the new one")

	ctx, die := context.WithCancel(t.Context())
	defer die()
	fake.FailBy(func(call slacktest.Call) slacktest.Fault {
		if call.Params["cursor"] == "" {
			return slacktest.Fault{}
		}
		die()
		return slacktest.Disconnect()
	})
	texts, err := catchUp(ctx, t, fake, open)
	equal(t, texts, []string{"to the new one"})
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestRepliesToOneRequestComeInTheOrderTypedAcrossPagesAndFaults(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	fillPage(fake)
	open := map[approval.ID]approval.Instant{requestID: fillPage(fake)}
	uploaded := fake.Message(must(client.Upload(t.Context(), fake.Person.ID, file(requestID)))(t))
	fillPage(fake)
	shown, box := post(t, fake, client, question(requestID, "x")), post(t, fake, client, prompt(requestID))
	fake.Person.Reply(box, "first")
	fake.Person.Reply(uploaded, "second")
	fake.Person.Reply(shown, "third")

	before, pages := len(fake.Calls("conversations.history")), 0
	fake.FailOnce("conversations.replies", slacktest.Page(502, "%.0s"))
	fake.FailBy(func(call slacktest.Call) slacktest.Fault {
		if call.Method == "conversations.history" {
			if pages++; pages == 2 {
				return slacktest.RateLimit(1)
			}
		}
		return slacktest.Fault{}
	})
	equal(t, must(catchUp(t.Context(), t, fake, open))(t), []string{"first", "second", "third"})
	// Only the page that failed is read twice, and none that is older than the request.
	equal(t, len(fake.Calls("conversations.history"))-before, 3)
}
