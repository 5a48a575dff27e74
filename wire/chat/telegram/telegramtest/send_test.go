package telegramtest

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

func TestSendRefusesWhatTelegramRefuses(t *testing.T) {
	b := newBot(t)
	pre := func(offset, length int) []Entity { return []Entity{{Type: "pre", Offset: offset, Length: length}} }
	refusals := map[string]params{
		"message text is empty":           {"text": ""},
		"text must be non-empty":          {"text": " \n\t"},
		"message is too long":             {"text": strings.Repeat("a", 4097)},
		"text is too long":                {"text": strings.Repeat("\r", 32768) + "a"},
		"begins in a middle":              {"text": "😀x", "entities": pre(1, 2)},
		"ends in a middle":                {"text": "x😀", "entities": pre(0, 2)},
		"begins after the end":            {"entities": pre(3, 1)},
		"ends after the end":              {"entities": pre(1, 2)},
		"Unsupported type":                {"entities": []Entity{{Type: "monospace", Length: 1}}},
		"parse_mode":                      {"parse_mode": "HTML"},
		"BUTTON_DATA_INVALID":             {"reply_markup": keyboard(Button{Label: "a", Data: strings.Repeat("я", 33)})},
		"Text buttons are unallowed":      {"reply_markup": keyboard(Button{Label: "a"})},
		"invalid button style":            {"reply_markup": keyboard(Button{Label: "a", Data: "a", Style: "green"})},
		"must be of type Array":           {"reply_markup": params{"inline_keyboard": nil}},
		"object expected as reply markup": {"reply_markup": nil},
		"placeholder":                     {"reply_markup": params{"force_reply": true, "input_field_placeholder": strings.Repeat("a", 65)}},
		"message to be replied not found": {"reply_parameters": params{"message_id": 99}},
		"chat not found":                  {"chat_id": 12345},
	}
	for want, change := range refusals {
		fields := params{"chat_id": PersonID, "text": "hi"}
		maps.Copy(fields, change)
		b.refused(b.call("sendMessage", fields), 400, want)
	}
	if len(b.Messages()) != 0 || len(b.Refusals()) != len(refusals) {
		t.Errorf("%d messages arrived, and %d of %d refusals were logged", len(b.Messages()), len(b.Refusals()), len(refusals))
	}
}

func TestSendAcceptsTheLimits(t *testing.T) {
	b := newBot(t)
	text := strings.Repeat("😀", 4096)
	m := b.send(params{
		"text": text, "entities": []Entity{{Type: "pre", Length: 8192}},
		"reply_markup":     keyboard(Button{Label: "a", Data: strings.Repeat("я", 32), Style: "danger"}),
		"reply_parameters": params{"message_id": 99, "allow_sending_without_reply": true},
	})
	if !slices.Equal(m.Literals(), []string{text}) || !m.IsCard() || m.NoPreview {
		t.Errorf("got %+v", m)
	}
}

func TestUnknownTokensAndMethodsAreRefused(t *testing.T) {
	b := newBot(t)
	b.refused(post(t.Context(), b.URL+"/bot"+OtherToken+"/getMe", nil), 401, "Unauthorized")
	b.refused(post(t.Context(), b.URL+"//bot"+b.Token+"/getMe", nil), 404, "Not Found")
	b.refused(b.call("sendTelegram", nil), 404, "method not found")
	if me := decode[wireUser](b, b.call("getMe", nil)); me.ID != 8100000001 || !me.IsBot {
		t.Errorf("getMe: %+v", me)
	}
}

func TestTextIsRewrittenEvenInsidePre(t *testing.T) {
	t.Parallel()
	pre := func(offset, length int) Entity { return Entity{Type: "pre", Offset: offset, Length: length} }
	for _, test := range []struct {
		name, text, want string
		entities         []Entity
		literals         []string
	}{
		{name: "controls become spaces", text: "a\tb\x1bc\nd", want: "a b c\nd", entities: []Entity{pre(0, 7)}, literals: []string{"a b c\nd"}},
		{name: "deletions move entities", text: "a\r\u202e\u030ab\u2028c", want: "abc", entities: []Entity{pre(4, 2)}, literals: []string{"b"}},
		{name: "a run of direction marks", text: "a\u200e\u200f\u200eb", want: "a\u200c\u200c\u200eb"},
		{name: "invisible characters pass", text: "a\u200b\u2066\x7f\u0085b", want: "a\u200b\u2066\x7f\u0085b"},
		{name: "both ends are trimmed", text: " \na \n", want: "a"},
		{name: "an entity keeps its start only", text: "  a \n", want: " a", entities: []Entity{pre(1, 4)}, literals: []string{" a"}},
		{name: "code inside bold is lost", text: "abc", want: "abc", entities: []Entity{{Type: "bold", Length: 3}, pre(1, 1)}},
		{name: "code inside a quote stays", text: "abc", want: "abc", entities: []Entity{{Type: "blockquote", Length: 3}, pre(1, 1)}, literals: []string{"b"}},
	} {
		got, err := AcceptText(test.text, test.entities)
		if err != nil || got.Text != test.want || !slices.Equal(got.Literals(), test.literals) {
			t.Errorf("%s: got %q with %q, %v; want %q with %q", test.name, got.Text, got.Literals(), err, test.want, test.literals)
		}
	}
	if _, err := AcceptText("a\xff", nil); err == nil {
		t.Error("bad UTF-8 was accepted")
	}
	var many []Entity
	for i := range 150 {
		many = append(many, pre(2*i, 1))
	}
	if got, _ := AcceptText(strings.Repeat("a ", 150), many); len(got.Entities) != 100 {
		t.Errorf("%d entities took effect, want 100", len(got.Entities))
	}
}

func TestEdits(t *testing.T) {
	b := newBot(t)
	edit := func(id int, fields params) answer {
		fields["chat_id"], fields["message_id"] = PersonID, id
		return b.call("editMessageText", fields)
	}
	card := b.card()
	b.refused(edit(card.ID, params{"text": "Deploy?\n", "reply_markup": wireKeyboard{card.Buttons}}), 400, "message is not modified")
	b.refused(edit(card.ID, params{"text": strings.Repeat("a", 4097)}), 400, "message is too long")
	b.refused(edit(card.ID, params{"text": "a", "reply_markup": params{"force_reply": true}}), 400, "inline keyboard expected")
	prompt := b.send(params{"text": "Your answer?", "reply_markup": params{"force_reply": true}})
	b.refused(edit(prompt.ID, params{"text": "a"}), 400, "message can't be edited")
	b.refused(edit(b.Person.Say("mine").MessageID, params{"text": "a"}), 400, "message can't be edited")

	decode[wireMessage](b, edit(card.ID, params{"text": "Approved"}))
	closed, err := b.WaitClosed(t.Context(), card)
	if err != nil || closed.Text != "Approved" || closed.Edits != 1 || len(b.Cards()) != 0 {
		t.Errorf("an edit without markup left %+v, %v", closed, err)
	}
	b.Person.Delete(card)
	b.refused(edit(card.ID, params{"text": "a"}), 400, "message to edit not found")
}

func TestABlockedBotCannotWrite(t *testing.T) {
	b := newBot(t)
	b.Person.Block()
	b.refused(b.call("sendMessage", params{"chat_id": PersonID, "text": "a"}), 403, "bot was blocked by the user")
	b.Person.Unblock()
	b.card()
	if got := b.poll(0); len(got) != 2 || got[0].Member.New.Status != "kicked" || got[1].Member.New.Status != "member" {
		t.Errorf("got %+v", got)
	}
}

func TestATapIsAnsweredOnceAndSoon(t *testing.T) {
	b := newBot(t)
	toast := func(tap Update, text string) answer {
		return b.call("answerCallbackQuery", params{"callback_query_id": tap.QueryID, "text": text})
	}
	card := b.card()
	first, second := b.Person.TapData(card, "yes"), b.Person.TapData(card, "yes")
	b.refused(toast(first, strings.Repeat("a", 201)), 400, "MESSAGE_TOO_LONG")
	decode[bool](b, toast(first, "Approved"))
	if got, err := b.WaitToast(t.Context(), first); err != nil || got.Text != "Approved" {
		t.Errorf("got %+v, %v", got, err)
	}
	b.refused(toast(first, "again"), 400, "query is too old")
	b.pass(16 * time.Second)
	b.refused(toast(second, "late"), 400, "query is too old")
	b.refused(toast(Update{QueryID: "1"}, "unasked"), 400, "query is too old")
	if refused := b.Refusals(); len(refused) != 2 || refused[1].Params["text"] != "unasked" {
		t.Errorf("want only the long answer and the one to no tap, got %+v", refused)
	}
}

func TestTheBotLibrarySpeaksMultipartToIt(t *testing.T) {
	b := newBot(t)
	client, err := bot.New(b.Token, bot.WithServerURL(b.URL))
	b.check(err)
	upload := func(caption string) error {
		_, err := client.SendDocument(t.Context(), &bot.SendDocumentParams{
			ChatID: PersonID, Caption: caption,
			Document: &models.InputFileUpload{Filename: "details.txt", Data: strings.NewReader("a\tb\r\n")},
		})
		return err
	}
	if err := upload(strings.Repeat("a", 1025)); err == nil || !strings.Contains(err.Error(), "caption is too long") {
		t.Errorf("a long caption: %v", err)
	}
	b.check(upload("Details"))
	file, err := b.WaitDocument(t.Context(), "a\tb\r\n")
	if err != nil || file.Text != "Details" || file.Document.Name != "details.txt" {
		t.Errorf("got %+v, %v", file, err)
	}
	sent, err := client.SendMessage(t.Context(), &bot.SendMessageParams{
		ChatID: PersonID, Text: "See above", ReplyParameters: &models.ReplyParameters{MessageID: file.ID},
		LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: bot.True()},
	})
	b.check(err)
	if sent.ReplyToMessage.Document.FileName != "details.txt" || !b.Message(sent.ID).NoPreview {
		t.Errorf("got %+v", sent)
	}
}
