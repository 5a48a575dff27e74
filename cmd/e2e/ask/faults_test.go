package ask_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// These tests hold the product to a true account: of who decided, of what they said, and of what went wrong.

func TestABrokerWhoseJournalIsGoneDecidesNothingMore(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved or deleted there")
	}
	for name, change := range map[string]func(r *rigtest.Rig, journal string){
		"the folder is moved and made anew": func(r *rigtest.Rig, _ string) {
			r.Check(os.Rename(r.StateDir, r.StateDir+".moved"))
			r.Init()
			r.Succeed("owner", "add", "default")
		},
		"the journal is deleted": func(r *rigtest.Rig, journal string) { r.Check(os.Remove(journal)) },
		"the journal is replaced by a copy": func(r *rigtest.Rig, journal string) {
			r.Check(os.WriteFile(journal+".copy", []byte(r.Files()[journal]), 0o600))
			r.Check(os.Rename(journal+".copy", journal))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			asked := r.Start("ask", "Deploy v2")
			card := r.Card("Deploy v2")
			change(r, filepath.Join(r.StateDir, "journal.log"))
			r.Tap(card, "Approve")
			ended := r.Wait(r.Broker())
			if ended.Code != 4 || !strings.Contains(ended.Stderr, "moved, replaced or deleted") {
				t.Errorf("the broker ended with %v", ended)
			}
			e2etest.WantAsked(t, r.Stop(asked), 1, "")
			if !r.Fake.Message(card.ID).IsCard() || r.Fake.Count("answerCallbackQuery") > 0 {
				t.Error("the person was told of an outcome")
			}
		})
	}
}

func TestPastedLinesTakeEffectInOrder(t *testing.T) {
	t.Parallel()
	r, point := rigtest.New(t), e2etest.HookPoints()["claude pretool"]
	r.Token = ""
	r.Init()
	broker := r.Serve("--terminal")
	for i, paste := range []struct {
		lines, said string
		left        int
	}{
		{"allow 1\nrevoke", `\[1\] Approved(?s:.*)Grants revoked: 1\.`, 0},
		{"revoke\nallow 2", `Grants revoked: 0\.(?s:.*)\[2\] Approved`, 1},
	} {
		hook := e2etest.StartHook(r, point.Event, point.Host)
		r.Expect(broker.Stdout, fmt.Sprint("allow ", i+1))
		r.Check(broker.Type(paste.lines))
		e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
		r.Expect(broker.Stdout, paste.said)
		e2etest.WantText(t, r.Succeed("status", "--json"), fmt.Sprintf(`"grants":%d,`, paste.left))
	}
}

func TestFormattingThatCarriesMeaningReachesTheCaller(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	type entities = []telegramtest.Entity
	for i, test := range []struct {
		typed    string
		entities entities
		want     string
	}{
		{"Do not deploy", entities{{Type: "strikethrough", Offset: 3, Length: 3}}, "Do ~~not~~ deploy"},
		{"🙂 see this first", entities{{Type: "text_link", Offset: 7, Length: 4, URL: "https://example.com/a"}}, "🙂 see [this](https://example.com/a) first"},
		{"edit init.py", entities{{Type: "italic", Offset: 5, Length: 4}}, "edit __init__.py"},
		{"not that", entities{{Type: "bold", Length: 3}, {Type: "strikethrough", Length: 8}}, "~~**not** that~~"},
		{"ls *.go", entities{{Type: "code", Length: 7}}, "ls *.go"},
	} {
		action := fmt.Sprintf("Deploy v%d", i)
		asked := r.Start("ask", action)
		r.Fake.Person.Send(telegramtest.Incoming{Text: test.typed, Entities: test.entities, ReplyTo: r.Card(action).ID})
		e2etest.WantAsked(t, r.Wait(asked), 1, test.want+"\n")
	}
}

func TestAQuestionThatNeverArrivedIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	const queued = "still waiting to be sent"
	for name, test := range map[string]struct {
		fault telegramtest.Fault
		cause string
	}{
		"502":     {telegramtest.BadGateway(), "HTTP 502"},
		"429":     {telegramtest.RateLimit(600), "slow down"},
		"hanging": {telegramtest.Hang(), queued},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			client, sends := r.MCP(), r.Fake.Count("sendMessage")
			r.Fake.Fail("sendMessage", test.fault)
			// The tool's question meets the fault first, so the cause is known however short the other's life is.
			prepared := client.Prepare()
			call := client.Ask(prepared.Question("Deploy v1"))
			r.Check(r.Fake.WaitCount(t.Context(), "sendMessage", sends+1))
			asked := r.Run("ask", "Deploy v2", "--expires", "2s")
			e2etest.WantAsked(t, asked, 1, "expired\n")
			expired := r.Requests()[1]
			if expired.TelegramState != approval.TelegramFailed || expired.DeliveryError == nil {
				t.Errorf("got %+v", expired)
			}
			said := []string{asked.Stderr, r.Succeed("status"), r.Succeed("status", "--request", expired.ID.String())}
			if test.cause != queued { // a tool's question lives a minute or more, so this one is withdrawn
				client.Call("cancel_approval", prepared.Ref())
				said = append(said, call.Resolved(approval.Cancelled).Text)
			}
			r.Restart()
			for _, text := range append(said, r.Succeed("status", "--json")) {
				e2etest.WantText(t, text, "never reached the person", test.cause)
				if strings.Contains(text, "Nobody answered") {
					t.Errorf("the person is blamed: %s", text)
				}
			}
		})
	}
}

func TestABrokerOutOfFilesSaysSo(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("there is no such limit there")
	}
	r := rigtest.Paired(t)
	r.Stop(r.Broker())
	const files = 24
	cmd := r.Program("sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$0" serve`, files), r.Binary)
	cmd.Env = r.ServeCommand().Env
	broker := r.Launch(cmd)
	r.Expect(broker.Stdout, "broker ready")
	var asks []*rig.Process
	ended := make(chan *rig.Process, files)
	for i := range files {
		asked := r.Start("ask", fmt.Sprint("Job ", i), "--expires", "25s")
		asks = append(asks, asked)
		go func() {
			<-asked.Exited()
			ended <- asked
		}()
	}
	r.Expect(broker.Stderr, "too many open files")
	refused := []*rig.Process{<-ended}
	for _, asked := range asks {
		select {
		case <-asked.Exited():
			refused = append(refused, asked)
		default:
			asked.Kill()
		}
	}
	for _, asked := range refused {
		if result := r.Wait(asked); result.Code != 3 || strings.Contains(result.Stderr, "removed") {
			t.Errorf("got %v", result)
		}
	}

	later := r.Start("ask", "Afterwards")
	r.Tap(r.Card("Afterwards"), "Approve")
	e2etest.WantAsked(t, r.Wait(later), 0, "approved\n")
}

func TestAskNamesItsRequestAtOnceAndStatusShowsItInFull(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	cmd := r.Command("ask", "Migrate", "--details", "-")
	const secret = "Tr0ub4dor3xyz"
	cmd.Stdin = strings.NewReader("PGPASSWORD=" + secret + " psql\n" + strings.Repeat("a step\n", 2000) + "\x1b[2Jthe last step\n")
	asked := r.Launch(cmd)
	said := r.Expect(asked.Stderr, `(req_\w+).* until (.*)\n`)
	if stored := r.Requests()[0]; said[1] != stored.ID.String() || said[2] != stored.ExpiresAt.Time().Local().Format(time.DateTime) {
		t.Errorf("ask said %q of %s, which expires at %s", said[0], stored.ID, stored.ExpiresAt)
	}
	wantDetails := func() {
		t.Helper()
		for _, args := range [][]string{nil, {"--json"}} {
			shown := r.Succeed(append([]string{"status", "--request", said[1]}, args...)...)
			if e2etest.WantText(t, shown, "PGPASSWORD=▒▒▒▒ psql", "the last step"); strings.Contains(shown, secret) || strings.Contains(shown, "\x1b") {
				t.Errorf("status %v shows the secret or clears the screen", args)
			}
		}
	}
	wantDetails()
	r.Tap(r.Card("Migrate"), "Approve")
	e2etest.WantAsked(t, r.Wait(asked), 0, "approved\n")
	r.Restart()
	wantDetails()
}

func TestPairingInAGroupIsExplainedAndAPinIsIgnored(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve()
	code, err := r.PairingCode(t.Context())
	r.Check(err)
	const group = -100123
	inGroup := r.Fake.Person.In(group).Say("/pair@" + r.Fake.Username + " " + code)
	e2etest.WantText(t, r.Message(func(m telegramtest.Message) bool { return m.ChatID == group }).Text, "only in a private chat")
	// Whoever read the code there cannot use it, after a restart either.
	r.Handled(inGroup)
	r.Restart()
	r.Fake.Stranger.Say("/pair " + code)
	e2etest.WantText(t, r.Message(func(m telegramtest.Message) bool { return m.ChatID == telegramtest.StrangerID }).Text, "wrong")
	e2etest.WantText(t, r.Say("/pair "+code).Text, "Paired")

	asked := r.Start("ask", "Deploy v2")
	card := r.Card("Deploy v2")
	chat := fmt.Sprintf(`"date":1,"chat":{"id":%d,"type":"private"}`, card.ChatID)
	for _, service := range []string{
		fmt.Sprintf(`"pinned_message":{"message_id":%d,%s,"text":%q}`, card.ID, chat, card.Text),
		`"message_auto_delete_timer_changed":{"message_auto_delete_time":86400}`,
	} {
		r.Fake.Push("message", fmt.Sprintf(`{"message_id":900,"from":{"id":%d,"is_bot":false,"first_name":"T"},%s,%s}`, card.ChatID, chat, service))
	}
	// Replies keep their order, so one to the pin would come first.
	e2etest.WantText(t, r.Say("/away").Text, "You are away")
	if sent := r.Fake.Messages(); sent[len(sent)-2].ID != card.ID {
		t.Errorf("the bot said %q", sent[len(sent)-2].Text)
	}
	r.Tap(card, "Approve")
	e2etest.WantAsked(t, r.Wait(asked), 0, "approved\n")
}

func TestOneRejectionOfTheTokenPasses(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"getMe", "getUpdates", "sendMessage", "editMessageText"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			r.Broker().Kill()
			r.Fake.FailOnce(method, telegramtest.Unauthorized())
			r.Serve()
			asked := r.Start("ask", "Deploy v2")
			card := r.Card("Deploy v2")
			r.Tap(card, "Approve")
			e2etest.WantAsked(t, r.Wait(asked), 0, "approved\n")
			r.Closed(card)
			if r.Fake.CountFaulted(method) == 0 {
				t.Error("no call met the fault")
			}
		})
	}
}

func TestADamagedCredentialRefusesOnlyItsOwner(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Succeed("owner", "add", "ci")
	waiting := r.Start("ask", "Deploy v1", "--owner", "ci")
	card := r.Card("Deploy v1")
	r.Expect(waiting.Stderr, "asked as") // only a caller that has heard this outlasts a long gap
	r.Broker().Kill()
	path := filepath.Join(r.StateDir, "credentials", "owner.ci.token")
	sound := r.Files()[path]
	r.Check(os.WriteFile(path, []byte("damaged"), 0o600))
	r.Expect(r.Serve().Stderr, `owner\.ci\.token`)

	if refused := r.Run("ask", "Deploy v2", "--owner", "ci"); refused.Code < 2 || !strings.Contains(refused.Stderr, "owner.ci.token") {
		t.Errorf("got %v", refused)
	}
	asked := r.Start("ask", "Deploy v3")
	r.Tap(r.Card("Deploy v3"), "Approve")
	e2etest.WantAsked(t, r.Wait(asked), 0, "approved\n")

	r.Check(os.WriteFile(path, []byte(sound), 0o600))
	r.Tap(card, "Approve")
	e2etest.WantAsked(t, r.Wait(waiting), 0, "approved\n")
}

func TestAStalledTerminalIsReported(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Token = ""
	r.Init()
	broker := serveOnUnreadTerminal(t, r)
	asked := r.Feed(strings.Repeat("a line\n", 100_000), "ask", "Fill the pipe", "--details", "-")
	const cause = "terminal takes no output"
	if asked.Code != 3 {
		t.Errorf("got %v", asked)
	}
	e2etest.WantText(t, asked.Stderr, cause)
	e2etest.WantText(t, r.Succeed("status"), cause)
	r.Expect(broker.Stderr, cause)
	if notified := r.Run("notify", "Done"); notified.Code != 3 {
		t.Errorf("got %v", notified)
	}
}

func TestACommandInTheSameBatchAsPairingIsAnswered(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	lift := r.Fake.Fail("getUpdates", telegramtest.BadGateway())
	r.Serve()
	code, err := r.PairingCode(t.Context())
	r.Check(err)
	r.Fake.Person.Say("/start " + code)
	here := r.Fake.Person.Say("/here")
	lift()
	r.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, "You are here") })
	if sent := r.Fake.Messages(); len(sent) != 2 || !strings.HasPrefix(sent[0].Text, "Paired") || sent[1].ChatID != telegramtest.PersonID {
		t.Errorf("the bot sent %+v", sent)
	}
	if slices.ContainsFunc(r.Fake.Calls("getUpdates"), func(call telegramtest.Call) bool { return call.Int("offset") == here.ID }) {
		t.Error("the two came in different batches")
	}
}
