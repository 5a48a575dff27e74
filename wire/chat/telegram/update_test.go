package telegram_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/telegram"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

var withoutEventID = cmpopts.IgnoreFields(chat.Event{}, "ID")

// expect polls for the one update that is queued. user is 0 for one that only needs confirming.
func (c *fakeChat) expect(sent telegramtest.Update, user int64, act chat.Act) {
	c.t.Helper()
	got, err := c.client.Poll(c.t.Context(), c.offset, 0)
	must(c.t, err)
	c.offset = sent.ID + 1
	want := telegram.Update{ID: sent.ID}
	if user != 0 {
		want.Event = chat.Event{Account: fmt.Sprint(user), Name: fmt.Sprintf("@user%d Tester", user), Act: act}
	}
	if diff := cmp.Diff([]telegram.Update{want}, got, withoutEventID); diff != "" {
		c.t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachButtonNamesItsRequest(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	tap := func(shown telegramtest.Message, label string, want card.Press) {
		t.Helper()
		sent, err := c.Person.Tap(shown, label)
		must(t, err)
		button, _ := shown.Button(label)
		c.expect(sent, c.Person.ID, chat.Tap{ID: sent.QueryID, Message: fmt.Sprint(shown.ID), Data: button.Data})
		if got, ours := card.ParsePress(button.Data); !ours || got != want {
			t.Errorf("%s asks for %+v", label, got)
		}
		must(t, c.client.Toast(t.Context(), person, sent.QueryID, strings.Repeat("x", 300)))
	}
	r := requestOn(approval.Question{Action: "Run"}, offering("git status"))
	shown := c.ask(r)
	for label, verb := range map[string]approval.Verb{
		"Approve": approval.Approve, "Reject": approval.Reject, "Respond": approval.Respond, "Allow for session": approval.Allow, "Always allow": approval.Always,
	} {
		tap(shown, label, card.Press{Request: r.ID, Verb: verb})
	}

	decide(r, approval.Answer{Verb: approval.Allow})
	c.listGrants(r.MadeGrant(nil))
	tap(c.last(), "Revoke", card.Press{Request: r.ID, Revoke: true})

	long := strings.Repeat("ж", 40)
	r = request(approval.Question{Action: "Pick", Choices: []string{"first", long}})
	shown = c.ask(r)
	tap(shown, "first", card.Press{Request: r.ID, Verb: approval.Choose})
	tap(shown, long, card.Press{Request: r.ID, Verb: approval.Choose, Choice: 1})
	if _, ok := shown.Button("Approve"); ok {
		t.Error("a question with choices can be approved")
	}
}

func TestTapCountsWhenTelegramCannotLoadTheCard(t *testing.T) {
	t.Parallel()
	c, data := newChat(t), "approve:"+approval.ID{1}.String()
	sent := c.Person.TapData(telegramtest.Message{ID: 999, ChatID: c.Person.ID}, data)
	c.expect(sent, c.Person.ID, chat.Tap{ID: sent.QueryID, Message: "999", Data: data})
}

func TestForeignCallbackDataIsAnUnknownButton(t *testing.T) {
	t.Parallel()
	for _, data := range []string{"x", "approve", ":ID", "yes:ID", "choose:ID", "approve:all", "approve:ID:0", "approve:ID0", "choice:ID", "choice:ID:", "choice:ID:-1", "choice:ID:999"} {
		if press, ours := card.ParsePress(strings.ReplaceAll(data, "ID", approval.ID{1}.String())); ours {
			t.Errorf("%s asks for %+v", data, press)
		}
	}
}

func TestFormattingThatCarriesMeaningArrivesAsMarkdown(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	type entities = []telegramtest.Entity
	for _, test := range []struct {
		text     string
		entities entities
		want     string
	}{
		{"🙂 do not deploy", entities{{Type: "strikethrough", Offset: 6, Length: 3}}, "🙂 do ~~not~~ deploy"},
		{"see this", entities{{Type: "text_link", Offset: 4, Length: 4, URL: "https://example.com/a"}}, "see [this](https://example.com/a)"},
		{"init.py", entities{{Type: "italic", Length: 4}}, "__init__.py"},
		{"no way", entities{{Type: "bold", Length: 2}, {Type: "strikethrough", Length: 6}}, "~~**no** way~~"},
		{"a\nb\nmine", entities{{Type: "blockquote", Length: 3}}, "> a\n> b\nmine"},
		{"__init__.py", entities{{Type: "code", Length: 11}}, "__init__.py"},
	} {
		c.expect(c.Person.Send(telegramtest.Incoming{Text: test.text, Entities: test.entities}), c.Person.ID, chat.Text{Text: test.want})
	}
}

func TestOnlyAPersonInTheirOwnChatMakesAnEvent(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	r := request(approval.Question{Action: "Run"})
	card, robot := c.ask(r), c.Person
	robot.IsBot = true
	c.expect(c.Stranger.TapData(card, "approve:"+r.ID.String()), 0, nil)
	c.expect(c.Person.TapData(telegramtest.Message{}, "approve:"+r.ID.String()), 0, nil)
	c.expect(c.Person.In(-100).Say("yes"), c.Person.ID, chat.GroupText{Group: "-100", Text: "yes"})
	c.expect(robot.Say("yes"), 0, nil)
	for _, in := range []telegramtest.Incoming{{Forwarded: true}, {ViaBot: true}, {FromOffline: true}, {ExternalReply: true}} {
		in.Text = "yes"
		c.expect(c.Person.Send(in), 0, nil)
	}
	c.expect(c.Push("message", `{"message_id":"not a number"}`), 0, nil)

	c.expect(c.Stranger.Say("/start"), c.Stranger.ID, chat.Text{Text: "/start"})
	c.expect(c.Person.Send(telegramtest.Incoming{Voice: true, ReplyTo: card.ID}), c.Person.ID, chat.Text{Subject: &r.ID, Card: fmt.Sprint(card.ID)})
	c.expect(c.Person.Block(), c.Person.ID, chat.Membership{Blocked: true})
	c.expect(c.Person.Unblock(), c.Person.ID, chat.Membership{})
}

func TestPlantedIDNeverRedirectsAReply(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	planted := "x\n" + approval.ID{1}.String()
	reply := func(to telegramtest.Message, want *approval.ID) {
		t.Helper()
		text := chat.Text{Text: "ok", Subject: want}
		if want != nil && c.Message(to.ID).IsCard() {
			text.Card = fmt.Sprint(to.ID)
		}
		c.expect(c.Person.Reply(to, "ok"), c.Person.ID, text)
	}
	r := requestOn(approval.Question{Action: planted, Context: planted, Details: strings.Repeat(planted, 200)}, offering(planted))
	r.Label, r.Session.Project = planted, planted
	shown := c.ask(r)
	c.post(card.Prompt(r), "")
	if !c.last().ForceReply || len(c.Messages()) != 3 {
		t.Fatalf("want a file, a card and a prompt, got %+v", c.Messages())
	}
	for _, message := range c.Messages() {
		reply(message, &r.ID)
	}
	decide(r, approval.Answer{Verb: approval.Respond, Text: planted})
	must(t, c.close(shown, r))
	reply(c.Message(shown.ID), &r.ID)

	c.listGrants(r.MadeGrant(nil))
	reply(c.last(), nil)
	c.post(card.Notice(planted+"\n"), "")
	reply(c.last(), nil)
	own := c.Person.Say(planted)
	c.expect(own, c.Person.ID, chat.Text{Text: planted})
	reply(c.Message(own.MessageID), nil)
}

func TestPollConfirmsOnlyWhatItIsToldTo(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.expect(c.Person.Say("a"), c.Person.ID, chat.Text{Text: "a"})
	first := c.Calls("getUpdates")[0].Params
	if _, sent := first["offset"]; sent || c.Confirmed() != 0 || first["allowed_updates"] != `["message","callback_query","my_chat_member"]` {
		t.Errorf("first poll: %v, confirmed %d", first, c.Confirmed())
	}
	c.ResetUpdateIDs(5)
	c.expect(c.Person.Say("b"), c.Person.ID, chat.Text{Text: "b"})
}

func TestMalformedUpdateDoesNotHoldUpTheBatch(t *testing.T) {
	t.Parallel()
	const from = `"from":{"id":7},"chat":{"id":7,"type":"private"}`
	client := newClient(t, telegramtest.DefaultToken, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, fmt.Sprintf(`{"ok":true,"result":[null,{"update_id":1,"message":{%s,"text":"%s"}},
			{"update_id":2,"message":{%[1]s,"text":"a","text":"b"}},{"update_id":3,"message":{%[1]s,"text":"ok"}}]}`, from, "\xff"))
	}))
	got, err := client.Poll(t.Context(), 0, 0)
	must(t, err)
	if diff := cmp.Diff([]telegram.Update{{ID: 1}, {ID: 2}, {ID: 3, Event: chat.Event{Account: "7", Act: chat.Text{Text: "ok"}}}}, got, withoutEventID); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
