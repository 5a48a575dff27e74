package slack_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/chat/slack"
	"proceed-mcp/wire/chat/slack/slacktest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var requestID = approval.ID{1, 2, 3}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		check(tb, err)
		return value
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("-want +got:\n%s", diff)
	}
}

func start(tb testing.TB, config slacktest.Config) (*slacktest.Server, *slack.Client) {
	fake := slacktest.Start(config)
	tb.Cleanup(fake.Close)
	return fake, connect(tb, fake)
}

func connect(tb testing.TB, fake *slacktest.Server) *slack.Client {
	client := must(slack.New(fake.BotToken, fake.AppToken, fake.URL))(tb)
	tb.Cleanup(client.Close)
	return client
}

// compose takes pairs of a style and a text.
func compose(parts ...string) card.Message {
	var m card.Message
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	for pair := range slices.Chunk(parts, 2) {
		if pair[0] != "" {
			m.Spans = append(m.Spans, card.Span{Style: card.Style(pair[0]), Offset: units(m.Text), Length: units(pair[1])})
		}
		m.Text += pair[1]
	}
	return m
}

func about(id approval.ID, action string) card.Message {
	return compose("bold", "🔑 Claude asks", "", "\n", "pre", action, "", "\nFrom ", "code", "laptop", "", "\n", "code", id.String())
}

func question(id approval.ID, action string) card.Message {
	m := about(id, action)
	m.Buttons = [][]card.Button{
		{{Label: "Approve", Data: "approve:1", Tone: card.Positive}, {Label: "Reject", Data: "reject:1", Tone: card.Negative}},
		{{Label: "Respond", Data: "respond:1"}},
	}
	return m
}

func prompt(id approval.ID) card.Message {
	m := about(id, "Type your response")
	m.WantsReply = true
	return m
}

func file(id approval.ID) card.File {
	return card.File{Name: "question.txt", Content: []byte("\uFEFFall of it"), Caption: compose("", "The whole text.\n", "code", id.String())}
}

func post(tb testing.TB, fake *slacktest.Server, client *slack.Client, m card.Message) slacktest.Message {
	tb.Helper()
	return fake.Message(must(client.Post(tb.Context(), fake.Person.ID, m, ""))(tb))
}

func failsAs(tb testing.TB, err error, kind chat.ErrorKind, detail string) {
	tb.Helper()
	failure, ok := errors.AsType[*chat.Error](err)
	if !ok || failure.Kind != kind || !strings.Contains(failure.Detail, detail) {
		tb.Fatalf("got %v, want %v (%s)", err, kind, detail)
	}
}

func TestACardIsPostedAndClosed(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	asked := question(requestID, "rm -rf 😀 build")
	shown := post(t, fake, client, asked)
	equal(t, shown.Channel, fake.Person.Channel)
	equal(t, shown.Text, asked.Text)
	equal(t, shown.Literals, []string{"rm -rf 😀 build", "laptop", requestID.String()})
	equal(t, fmt.Sprint(shown.Buttons), "[[{Approve approve:1 primary button:1} {Reject reject:1 danger button:2}] [{Respond respond:1  button:3}]]")

	closed := about(requestID, "done\n")
	for range 2 {
		check(t, client.Edit(t.Context(), fake.Person.ID, shown.TS, closed))
	}
	if now := fake.Message(shown.TS); now.IsCard() || now.Text != closed.Text {
		t.Errorf("the closed card is %+v", now)
	}
	equal(t, len(fake.Calls("conversations.open")), 1)
}

func FuzzCallerTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"<!channel> <@U0PERSON> <#C1> <!subteam^S1> @here #general", "<https://a.example|click> https://a.example/x www.a.example a@b.example",
		"```\n*bold* _x_ ~y~ `z` :smile:", "&lt;!here&gt; &amp;", " /pending", strings.Repeat("&", 4000), strings.Repeat("😀", 2000), strings.Repeat("a.", 2000),
	} {
		f.Add(seed)
	}
	fake, client := start(f, slacktest.Config{})
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		if text == "" || len(utf16.Encode([]rune(text))) > 4000 {
			t.Skip()
		}
		m := question(requestID, text)
		m.Buttons[1][0].Label = text
		posted := post(t, fake, client, m)
		check(t, client.Edit(t.Context(), fake.Person.ID, posted.TS, m))
		for _, shown := range []slacktest.Message{posted, fake.Message(posted.TS)} {
			equal(t, shown.Text, m.Text)
			equal(t, shown.Literals[0], text)
			equal(t, len(shown.Live), 0)
		}
	})
}

func TestNothingIsParsedOrUnfurled(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	m := question(requestID, "curl https://a.example/?a=1&b=<2>")
	shown := post(t, fake, client, m)
	check(t, client.Edit(t.Context(), fake.Person.ID, shown.TS, m))
	p := fake.Calls("chat.postMessage")[0].Params
	equal(t, []string{p["parse"], p["mrkdwn"], p["unfurl_links"], p["unfurl_media"], fake.Calls("chat.update")[0].Params["parse"]}, []string{"none", "false", "false", "false", "none"})
	equal(t, strings.Split(strings.ReplaceAll(shown.Notification, "\u2060", ""), "\n")[1], "curl https://a.example/?a=1&amp;b=&lt;2&gt;")
}

func TestOurOwnWordsNameCommandsWithoutTheSlash(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	shown := post(t, fake, client, compose("", "/pending lists them. Send /pair, not /tmp, /help/me or a/here.\n", "pre", "/away"))
	equal(t, shown.Text, "pending lists them. Send pair, not /tmp, /help/me or a/here.\n/away")
	equal(t, shown.Literals, []string{"pending", "pair", "/away"})
}

func TestAToastIsEphemeral(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	check(t, client.Toast(t.Context(), fake.Person.ID, "1", "Chose <!here>"))
	if m := fake.Messages()[0]; !m.Ephemeral || m.Text != "Chose <!here>" || len(m.Live) > 0 {
		t.Errorf("got %+v", m)
	}
}

func TestAnUploadEndsOnceThePersonCanSeeTheFile(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	must(client.Identify(t.Context()))(t)
	release := fake.HoldShares()
	fake.FailOnce("conversations.history", slacktest.Page(502, "%.0s"))
	go func() {
		_ = fake.WaitCount(t.Context(), "conversations.history", 2)
		release()
	}()
	id := must(client.Upload(t.Context(), fake.Person.ID, file(requestID)))(t)
	shared := fake.Message(id)
	equal(t, string(shared.File.Content), "\uFEFFall of it")
	equal(t, shared.Text, file(requestID).Caption.Text)

	pointing := fake.Message(must(client.Post(t.Context(), fake.Person.ID, question(requestID, "x"), id))(t))
	equal(t, pointing.Live, []string{"https://fake-team.example/archives/D0PERSON/p" + strings.ReplaceAll(id, ".", "")})
	equal(t, pointing.Unfurls(), false)
}

func TestEachFailureHasItsKindAndNoToken(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault slacktest.Fault
		kind  chat.ErrorKind
	}{
		"429":           {slacktest.RateLimit(7), chat.Throttled},
		"revoked":       {slacktest.Refuse("token_revoked"), chat.TokenRejected},
		"no chat":       {slacktest.Refuse("channel_not_found"), chat.Blocked},
		"bad blocks":    {slacktest.Refuse("invalid_blocks"), chat.Refused},
		"Slack's own":   {slacktest.Refuse("internal_error"), chat.Unreachable},
		"a proxy":       {slacktest.Page(502, "<html>%s</html>"), chat.Unreachable},
		"a portal":      {slacktest.Page(200, "<html>%s</html>"), chat.Unreachable},
		"no ok":         {slacktest.Page(200, `{"ts":"%s"}`), chat.Unreachable},
		"no message":    {slacktest.Page(200, `{"ok":true,"x":"%s"}`), chat.Unreachable},
		"an echo":       {slacktest.Page(200, `{"ok":false,"error":"bad\n%s"}`), chat.Refused},
		"a redirect":    {slacktest.Page(307, "%s"), chat.Unreachable},
		"a disconnect":  {slacktest.Disconnect(), chat.Unreachable},
		"a lost answer": {slacktest.LoseReply(), chat.Unreachable},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake, client := start(t, slacktest.Config{})
			fake.Fail("chat.postMessage", c.fault)
			_, err := client.Post(t.Context(), fake.Person.ID, question(requestID, "x"), "")
			if failsAs(t, err, c.kind, ""); c.kind == chat.Throttled {
				equal(t, chat.Classify(err).RetryAfter, 7*time.Second)
			}
			if text := fmt.Sprintf("%v %#v %+v", err, err, client); strings.Contains(text, "Secret") || strings.Contains(text, "\n") {
				t.Errorf("not safe to print: %s", text)
			}
			equal(t, len(fake.Calls("chat.postMessage")), 1)
		})
	}
}

func TestACallEndsWithItsContext(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	fake.Fail("", slacktest.Hang())
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_ = fake.WaitCount(ctx, "conversations.open", 1)
		cancel()
	}()
	failsAs(t, client.Toast(ctx, fake.Person.ID, "", "x"), chat.Unreachable, "canceled")
}

func TestADeactivatedAccountIsBlocked(t *testing.T) {
	t.Parallel()
	fake, client := start(t, slacktest.Config{})
	fake.Person.SetDeactivated(true)
	_, err := client.Post(t.Context(), fake.Person.ID, card.Notice("x"), "")
	failsAs(t, err, chat.Blocked, "user_disabled")
}

func TestNewNamesWhatIsWrongWithoutEchoingIt(t *testing.T) {
	t.Parallel()
	const bot, app, local = slacktest.DefaultBotToken, slacktest.DefaultAppToken, "http://127.0.0.1:1/api"
	for _, c := range [][4]string{
		{app, bot, local, "swapped"},
		{"", app, local, slack.BotTokenEnv},
		{"xoxp-Secret", app, local, slack.BotTokenEnv},
		{bot + "\nSecret", app, local, slack.BotTokenEnv},
		{bot, "", local, slack.AppTokenEnv},
		{bot, app, "http://slack.example/Secret", slack.URLEnv},
		{bot, app, local + "?Secret", slack.URLEnv},
	} {
		if _, err := slack.New(c[0], c[1], c[2]); err == nil || !strings.Contains(err.Error(), c[3]) || strings.Contains(err.Error(), "Secret") {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestCheckTriesBothTokensAndOpensNoSocket(t *testing.T) {
	t.Parallel()
	fake, _ := start(t, slacktest.Config{})
	checked := func(fake *slacktest.Server, bot, app string) (slack.Identity, error) {
		client := must(slack.New(bot, app, fake.URL+"/"))(t)
		defer client.Close()
		return client.Check(t.Context())
	}
	identity := must(checked(fake, "\uFEFF\""+fake.BotToken+"\"\r\n", " "+fake.AppToken))(t)
	equal(t, []string{identity.User, identity.Name, identity.Team, identity.ChatURL()},
		[]string{fake.BotUser, "proceed", "Fake Team", "https://slack.com/app_redirect?app=A0FAKEAPP&team=T0FAKETEAM"})
	check(t, fake.WaitSockets(t.Context(), 0))

	_, err := checked(fake, "xoxb-wrong", fake.AppToken)
	failsAs(t, err, chat.TokenRejected, slack.BotTokenEnv)
	_, err = checked(fake, fake.BotToken, "xapp-wrong")
	failsAs(t, err, chat.TokenRejected, slack.AppTokenEnv)
	mixed, _ := start(t, slacktest.Config{AppToken: "xapp-1-A0OTHER-0-x"})
	_, err = checked(mixed, mixed.BotToken, mixed.AppToken)
	failsAs(t, err, chat.TokenRejected, "different Slack apps")
	narrow, _ := start(t, slacktest.Config{Scopes: []string{"users:read", "chat:write", "im:write"}})
	_, err = checked(narrow, narrow.BotToken, narrow.AppToken)
	failsAs(t, err, chat.Refused, "im:history, files:write")
}

func TestTheManifestSurvivesItsURL(t *testing.T) {
	t.Parallel()
	manifest := must(url.Parse(slack.ManifestURL()))(t).Query().Get("manifest_json")
	printed := jsontext.Value(slack.Manifest())
	check(t, printed.Compact())
	equal(t, manifest, string(printed))
}

func TestTheManualHasTheManifest(t *testing.T) {
	t.Parallel()
	found := false
	check(t, filepath.WalkDir("../../../docs", func(path string, _ fs.DirEntry, err error) error {
		page, _ := os.ReadFile(path) // a folder holds no text
		found = found || strings.Contains(strings.ReplaceAll(string(page), "\r", ""), slack.Manifest())
		return err
	}))
	equal(t, found, true)
}
