package chat_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestARichTelegramReplyArrivesAsMarkdownOrIsRefusedAloud(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	reply := func(card telegramtest.Message, field, value string) telegramtest.Update {
		return r.Fake.Person.Send(telegramtest.Incoming{ReplyTo: card.ID, Fields: map[string]string{field: value}})
	}
	paragraph := func(text string) string { return `{"type":"paragraph","text":` + text + `}` }
	ask := r.Start("ask", "Deploy v2")
	card := r.Card("Deploy v2")
	for _, unreadable := range [][2]string{
		{"rich_message", `{"blocks":[` + paragraph(`"like this"`) + `,{"type":"photo","photo":[],"caption":{"text":"x"}}]}`},
		{"rich_message", `{"blocks":[{"type":"hologram"}]}`},
		{"rich_message", `{"blocks":[` + paragraph(`["press ",{"type":"button","button":{}}]`) + `]}`},
		{"rich_message", `{"blocks":7}`},
		{"hologram", `{}`},
	} {
		sent := reply(card, unreadable[0], unreadable[1])
		r.Message(func(m telegramtest.Message) bool {
			return m.ID > sent.MessageID && strings.Contains(m.Text, "only text")
		})
	}

	reply(card, "rich_message", `{"blocks":[{"type":"heading","size":2,"text":"Plan"},`+
		paragraph(`["Do ",{"type":"strikethrough","text":{"type":"bold","text":"not"}}," use 10",{"type":"superscript","text":"6"},
			", see ",{"type":"url","text":"this","url":"https://a.example"},{"type":"glitter","text":"!"}]`)+`,
		{"type":"list","items":[{"label":"1.","blocks":[`+paragraph(`"test"`)+`,
			{"type":"list","items":[{"label":"•","has_checkbox":true,"is_checked":true,"blocks":[`+paragraph(`"unit"`)+`]}]}]}]},
		{"type":"pre","language":"sh","text":"make"},{"type":"blockquote","blocks":[`+paragraph(`"said"`)+`]},
		{"type":"table","cells":[[{"text":"a","rowspan":2},{"text":"b|c"}],[{"text":"d"}]]}]}`)
	e2etest.WantAsked(t, r.Wait(ask), 1, "## Plan\n\nDo ~~**not**~~ use 10<sup>6</sup>, see [this](https://a.example)!\n\n"+
		"1. test\n    - [x] unit\n\n```sh\nmake\n```\n\n> said\n\n| a | b\\|c |\n| --- | --- |\n|  | d |\n")

	ask = r.Start("ask", "Drop the index")
	oddities := map[string]string{"link_preview_options": `7`, "quote": `"of another shape"`}
	r.Fake.Person.Send(telegramtest.Incoming{Text: "Keep it", ReplyTo: r.Card("Drop the index").ID, Fields: oddities})
	e2etest.WantAsked(t, r.Wait(ask), 1, "Keep it\n")
}

func TestATablePastedInSlackArrivesAsMarkdown(t *testing.T) {
	t.Parallel()
	r := rigtest.PairedOnSlack(t)
	me := r.Slack.Person
	reply := func(card slacktest.Message, text, attachments string) string {
		fields := map[string]string{"attachments": attachments}
		return r.Acked(me.Send(slacktest.Incoming{Text: text, Thread: card.TS, Fields: fields})).TS
	}
	ask := r.Start("ask", "Which limits?")
	card := r.SlackCard(me, "Which limits?")
	r.SlackText(me, reply(card, "No, see this", `[{"is_share":true,"from_url":"https://a.example"}]`), "only text")
	r.SlackText(me, reply(card, "These", `[{"blocks":[{"type":"chart"}]}]`), "only text")
	r.SlackText(me, reply(card, "These", `[{"blocks":[{"type":"table","rows":7}]}]`), "only text")

	reply(card, "Use these", `[{"id":1,"fallback":"[no preview available]","blocks":[{"type":"table","rows":[
		[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"name","style":{"bold":true}}]}]},
			{"type":"raw_text","text":"limit"}],
		[{"type":"raw_text","text":"a|b"},{"type":"raw_number","value":1.5},{"type":"raw_text","text":"two\nlines"}],
		[null,{"type":"raw_number","value":1200,"text":"1,200"}]]}]},
		{"from_url":"https://a.example","blocks":[{"type":"image"}]}]`)
	e2etest.WantAsked(t, r.Wait(ask), 1,
		"Use these\n\n| **name** | limit |  |\n| --- | --- | --- |\n| a\\|b | 1.5 | two<br>lines |\n|  | 1,200 |\n")
}

func TestOneSlackMessageOfAnOddShapeCostsNothingElse(t *testing.T) {
	t.Parallel()
	r := rigtest.PairedOnSlack(t)
	me := r.Slack.Person
	preview := map[string]string{"attachments": `[{"ts":1700000000.5,"id":"x","fields":{}}]`, "reactions": `7`}
	me.Send(slacktest.Incoming{Text: "hello", Fields: preview})
	me.Send(slacktest.Incoming{Text: "hello", Fields: map[string]string{"files": `"none"`}})

	cmd := r.Command("ask", "A long plan", "--details", "-")
	cmd.Stdin = strings.NewReader(strings.Repeat("a line of the plan\n", 1000))
	live, missed := r.Launch(cmd), r.Start("ask", "Deploy v2")
	card := r.SlackCard(me, "Deploy v2")
	me.Send(slacktest.Incoming{Text: "Too long", Thread: r.SlackCard(me, "A long plan").TS, Fields: preview})
	e2etest.WantAsked(t, r.Wait(live), 1, "Too long\n")

	whileDown(r, func() { me.Send(slacktest.Incoming{Text: "Not today", Thread: card.TS, Fields: preview}) })
	e2etest.WantAsked(t, r.Wait(missed), 1, "Not today\n")
}
