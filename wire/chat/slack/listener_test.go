package slack_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/slack/slacktest"
)

// running is a listener with a client of its own, as after a restart.
type running struct {
	*slack.Listener
	t       *testing.T
	fake    *slacktest.Server
	events  chan chat.Event
	others  chan int
	ended   chan error
	failing atomic.Bool
	stop    context.CancelFunc
}

func listen(t *testing.T, fake *slacktest.Server) *running {
	r := &running{t: t, fake: fake, events: make(chan chat.Event, 100), others: make(chan int, 100), ended: make(chan error, 1)}
	r.Listener = &slack.Listener{
		Client:    connect(t, fake),
		Connected: func(_ slack.Identity, others int) { r.others <- others },
		Handle: func(_ context.Context, event chat.Event) error {
			if r.failing.Load() {
				return errors.New("not on disk")
			}
			r.events <- event
			return nil
		},
	}
	r.run()
	return r
}

func (r *running) run() {
	done := make(chan struct{})
	r.t.Cleanup(func() { <-done })
	ctx, stop := context.WithCancel(r.t.Context())
	r.stop = stop
	go func() {
		defer close(done)
		r.ended <- r.Run(ctx)
	}()
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(30 * time.Second):
		t.Fatal("nothing came")
	}
	return value
}

func connected(t *testing.T) *running {
	fake, _ := start(t, slacktest.Config{})
	r := listen(t, fake)
	equal(t, receive(t, r.others), 0)
	return r
}

// heard is what an act came to, once it has been acknowledged.
func (r *running) heard(d slacktest.Delivery) []chat.Event {
	r.t.Helper()
	check(r.t, r.fake.WaitAck(r.t.Context(), d))
	return r.drain()
}

func (r *running) drain() (events []chat.Event) {
	for len(r.events) > 0 {
		event := <-r.events
		event.ID = "" // it is the time of the act
		events = append(events, event)
	}
	return events
}

func (r *running) post(m card.Message) slacktest.Message { return post(r.t, r.fake, r.Client, m) }

func says(text chat.Text) []chat.Event { return []chat.Event{{Account: "U0PERSON", Act: text}} }

func TestAClickIsATapOnlyInTheClickersOwnChat(t *testing.T) {
	t.Parallel()
	r := connected(t)
	shown := r.post(question(requestID, "x"))
	click := must(r.fake.Person.Click(shown, "Reject"))(t)
	equal(t, r.heard(click), []chat.Event{{Account: "U0PERSON", Name: "person", Act: chat.Tap{ID: click.TS, Message: shown.TS, Data: "reject:1"}}})
	equal(t, r.heard(r.fake.Repeat(click)), nil)
	equal(t, len(r.heard(must(r.fake.Person.Click(shown, "Reject"))(t))), 1)
	equal(t, r.heard(must(r.fake.Stranger.Click(shown, "Approve"))(t)), nil)
}

func TestAReplyHasItsSubjectAfterARestart(t *testing.T) {
	t.Parallel()
	fake, before := start(t, slacktest.Config{})
	uploaded := fake.Message(must(before.Upload(t.Context(), fake.Person.ID, file(requestID)))(t))
	must(before.Identify(t.Context()))(t)
	open := fake.Message(must(before.Post(t.Context(), fake.Person.ID, question(requestID, "x"), uploaded.TS))(t))
	box := post(t, fake, before, prompt(requestID))
	notice := post(t, fake, before, compose("", "An agent wrote:\n", "pre", requestID.String()))
	deleted := post(t, fake, before, question(requestID, "x"))
	fake.Person.Delete(deleted)

	r, person := listen(t, fake), fake.Person
	receive(t, r.others)
	equal(t, r.heard(person.Reply(open, "status")), says(chat.Text{Text: "status", Subject: &requestID, Card: open.TS}))
	equal(t, r.heard(person.Send(slacktest.Incoming{Text: "no", Thread: box.TS, AlsoInChat: true})), says(chat.Text{Text: "no", Subject: &requestID}))
	equal(t, r.heard(person.Reply(uploaded, "no")), says(chat.Text{Text: "no", Subject: &requestID}))
	equal(t, r.heard(must(person.Enter(box, "a &amp; <b>"))(t))[0].Act, chat.Act(chat.Text{Text: "a &amp; <b>", Subject: &requestID}))
	equal(t, r.heard(person.Reply(notice, "no")), says(chat.Text{Text: "no"}))
	equal(t, r.heard(person.Reply(deleted, "no")), says(chat.Text{Text: "no"}))

	lookAlike := person.Say("Approve?\n" + requestID.String())
	r.heard(lookAlike)
	equal(t, r.heard(person.Reply(fake.Message(lookAlike.TS), "no")), says(chat.Text{Text: "no"}))
}

func TestOnlyWhatAPersonWroteInTheirOwnChatCounts(t *testing.T) {
	t.Parallel()
	r := connected(t)
	person, shown := r.fake.Person, r.post(question(requestID, "x"))
	said := person.Say("hello")
	equal(t, r.heard(said), says(chat.Text{Text: "hello"}))
	elsewhere := person
	elsewhere.Channel = "C0GENERAL"
	for _, ignored := range []slacktest.Delivery{
		r.fake.Repeat(said), person.Edit(said, "away"), elsewhere.Say("away"),
		person.Send(slacktest.Incoming{Text: "away", Forwarded: true}),
		person.Send(slacktest.Incoming{Text: "no", Thread: shown.TS, ViaApp: true}),
	} {
		equal(t, r.heard(ignored), nil)
	}
	equal(t, r.heard(person.Send(slacktest.Incoming{Text: "like this", WithFile: true})), says(chat.Text{}))
}

func TestCommandsNeedNoSlash(t *testing.T) {
	t.Parallel()
	r := connected(t)
	if err := r.fake.WaitAck(t.Context(), r.fake.Person.Say("/pending")); !errors.Is(err, slacktest.ErrLost) {
		t.Fatalf("the fake passed on a slash command: %v", err)
	}
	id := requestID.String()
	for typed, want := range map[string]string{
		"pending": "/pending", "Grants": "/grants", "status ": "/status", "`here`": "/here", "AWAY": "/away", " /help": "/help", "respond": "/respond",
		"respond " + id + " use\n  `two`": "/respond " + id + " use\n  `two`", "Respond `" + id + "` no": "/respond " + id + " no",
		"help me": "help me", "here is the plan": "here is the plan", "respond to them": "respond to them", "``": "``", "/tmp/x": "/tmp/x",
	} {
		equal(t, r.heard(r.fake.Person.Say(typed)), says(chat.Text{Text: want}))
	}
	equal(t, r.heard(r.fake.Stranger.Say("Pair `0a1b`")), []chat.Event{{Account: "U0STRANGER", Name: "Tester stranger", Act: chat.Text{Text: "/pair 0a1b"}}})
}

func TestTypedTextComesBackAsItWasMeant(t *testing.T) {
	t.Parallel()
	r := connected(t)
	section := func(elements string) string { return `{"type":"rich_text_section","elements":[` + elements + `]}` }
	rich := func(paragraphs ...string) slacktest.Incoming {
		return slacktest.Incoming{Text: "fallback", RichText: "[" + strings.Join(paragraphs, ",") + "]"}
	}
	const plain = "run main.py && a < b, *not* &amp; https://a.example/?x=1&y=2"
	for want, in := range map[string]slacktest.Incoming{
		plain: {Text: plain},
		"a <b> &lt; main.py https://a.example/?x&y [docs](https://b.example) a@b.example @U1 #dev @here": {
			NoBlocks: true, Text: "a &lt;b&gt; &amp;lt; <http://main.py|main.py> <https://a.example/?x&amp;y> <https://b.example|docs> <mailto:a@b.example|a@b.example> <@U1> <#C1|dev> <!here>",
		},
		"**Do** ~~not~~ _this_ `sh run.sh now`, `` a`b ``": rich(section(`{"type":"text","text":"Do ","style":{"bold":true}},{"type":"text","text":"not","style":{"strike":true}},
			{"type":"text","text":" this ","style":{"italic":true}},{"type":"text","text":"sh ","style":{"code":true}},{"type":"link","url":"http://run.sh","text":"run.sh","style":{"code":true}},
			{"type":"text","text":" now","style":{"code":true}},{"type":"text","text":", "},{"type":"text","text":"a\u0060b","style":{"code":true}}`)),
		"👍🏽:party:@U1#C1@here#FF0000May 1[plan](https://c.example)new": rich(section(`{"type":"emoji","name":"+1","unicode":"1f44d-1f3fd"},{"type":"emoji","name":"party"},
			{"type":"user","user_id":"U1"},{"type":"channel","channel_id":"C1"},{"type":"broadcast","range":"here"},{"type":"color","value":"#FF0000"},
			{"type":"date","timestamp":1,"format":"{date}","fallback":"May 1"},{"type":"canvas","file_id":"F1","text":"plan","url":"https://c.example"},{"type":"future","text":"new"}`)),
		"Try:\n````\n```\n\tx\n````\n3. a\n4. b\n    - c\n> d\n> e": rich(
			section(`{"type":"text","text":"Try:\n"}`),
			`{"type":"rich_text_preformatted","elements":[{"type":"text","text":"\u0060\u0060\u0060\n\tx"}]}`,
			`{"type":"rich_text_list","style":"ordered","offset":2,"elements":[`+section(`{"type":"text","text":"a"}`)+","+section(`{"type":"text","text":"b"}`)+`]}`,
			`{"type":"rich_text_list","style":"bullet","indent":1,"elements":[`+section(`{"type":"text","text":"c"}`)+`]}`,
			`{"type":"rich_text_quote","elements":[{"type":"text","text":"d\ne"}]}`),
	} {
		equal(t, r.heard(r.fake.Person.Send(in)), says(chat.Text{Text: want}))
	}
}

func TestNothingIsAcknowledgedBeforeItIsHandled(t *testing.T) {
	t.Parallel()
	r := connected(t)
	r.fake.StopRetries()
	person, shown := r.fake.Person, r.post(question(requestID, "x"))
	r.fake.FailOnce("conversations.replies", slacktest.RateLimit(1))
	unread := person.Reply(shown, "first")
	r.heard(person.Say("in between"))
	r.failing.Store(true)
	unsaved := person.Say("second")
	r.heard(person.Send(slacktest.Incoming{Text: "ignored", Forwarded: true}))
	r.failing.Store(false)
	equal(t, r.fake.Acked(unread) || r.fake.Acked(unsaved), false)
	equal(t, r.heard(r.fake.Repeat(unread)), says(chat.Text{Text: "first", Subject: &requestID, Card: shown.TS}))
	equal(t, r.heard(r.fake.Repeat(unsaved)), says(chat.Text{Text: "second"}))
}

func TestNoClickIsLostWhileASocketIsReplaced(t *testing.T) {
	t.Parallel()
	r := connected(t)
	shown := r.post(question(requestID, "x"))
	lift := r.fake.FailOnce("apps.connections.open", slacktest.HoldReply())
	r.fake.Disconnect("warning")
	check(t, r.fake.WaitCount(t.Context(), "apps.connections.open", 2))
	equal(t, len(r.heard(must(r.fake.Person.Click(shown, "Approve"))(t))), 1)
	lift()
	equal(t, receive(t, r.others), 0)
	equal(t, len(r.heard(must(r.fake.Person.Click(shown, "Approve"))(t))), 1)
	equal(t, len(r.ended), 0)
}

func TestRunSaysWhyItEndedAndRemembersWhatItHandled(t *testing.T) {
	t.Parallel()
	r := connected(t)
	said := r.fake.Person.Say("hello")
	r.heard(said)
	r.fake.DropSockets()
	failsAs(t, receive(t, r.ended), chat.Unreachable, "")
	r.run()
	receive(t, r.others)
	equal(t, r.heard(r.fake.Repeat(said)), nil)
	r.fake.Disconnect("link_disabled")
	failsAs(t, receive(t, r.ended), chat.WebhookSet, "Socket Mode is off")

	r.fake.FailOnce("apps.connections.open", slacktest.Refuse("token_revoked"))
	r.run()
	failsAs(t, receive(t, r.ended), chat.TokenRejected, slack.AppTokenEnv)
	r.fake.FailOnce("apps.connections.open", slacktest.Page(200, `{"ok":true,"url":"%s"}`))
	r.run()
	failsAs(t, receive(t, r.ended), chat.Unreachable, "no secure socket")
}

func TestASecondListenerCountsTheFirstUntilItGoes(t *testing.T) {
	t.Parallel()
	first := connected(t)
	counts, next := make(chan int, 1), make(chan struct{})
	defer close(next)
	second := &running{t: t, ended: make(chan error, 1), Listener: &slack.Listener{Client: connect(t, first.fake)}}
	second.Connected = func(_ slack.Identity, others int) {
		select {
		case counts <- others:
		default:
		}
		<-next
	}
	second.RecountAfter(time.Millisecond)
	second.run()
	equal(t, receive(t, counts), 1)
	first.stop()
	check(t, first.fake.WaitSockets(t.Context(), 1))
	next <- struct{}{}
	equal(t, receive(t, counts), 0)
}
