package steering_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/slack/slacktest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/git/gittest"
)

// phone is the person in either chat. A message is found by a text that only it has.
type phone struct {
	command func(text string)
	read    func(text string) string
	press   func(message, label string)
	// enter types into the reply box that a press has opened.
	enter func(prompt, text string)
	file  func(caption string) string
}

func onTelegram(t *testing.T) (*rigtest.Rig, phone) {
	r := rigtest.Paired(t)
	return r, phone{
		command: func(text string) { r.Handled(r.Fake.Person.Say("/" + text)) },
		read:    func(text string) string { return e2etest.MessageWith(r, text).Text },
		press: func(message, label string) {
			tap := r.Tap(r.Card(message), label)
			r.Toast(tap) // Until then the button spins.
			r.Handled(tap)
		},
		enter: func(prompt, text string) { r.Handled(r.Fake.Person.Reply(e2etest.MessageWith(r, prompt), text)) },
		file: func(caption string) string {
			hasFile := func(m telegramtest.Message) bool { return m.Document != nil && strings.Contains(m.Text, caption) }
			return string(r.Message(hasFile).Document.Content)
		},
	}
}

func onSlack(t *testing.T) (*rigtest.Rig, phone) {
	r := rigtest.PairedOnSlack(t)
	person := r.Slack.Person
	find := func(text string) slacktest.Message { return r.SlackText(person, "", text) }
	return r, phone{
		command: func(text string) { r.Acked(person.Say(text)) },
		read:    func(text string) string { return find(text).Text },
		press:   func(message, label string) { r.Click(person, r.SlackCard(person, message), label) },
		enter: func(prompt, text string) {
			entered, err := person.Enter(find(prompt), text)
			r.Check(err)
			r.Acked(entered)
		},
		file: func(caption string) string { return string(find(caption).File.Content) },
	}
}

// session is one run of Claude Code, played by its hook's events.
type session struct {
	r      *rigtest.Rig
	id     string
	folder gittest.Folder
}

func (s session) event(name, more string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q%s}`, name, s.id, s.folder.Root, more)
}

// prompt is as if from the chat, so that the person stays away.
func (s session) prompt(text string) {
	s.r.Feed(s.event("UserPromptSubmit", fmt.Sprintf(`,"prompt":%q`, "[Reply from the chat] "+text)), "hook", "claude", "--guard")
	e2etest.AwaitStatus(s.r, text, true)
}

func (s session) runs(command string) string {
	event := s.event("PreToolUse", fmt.Sprintf(`,"tool_name":"Bash","tool_input":{"command":%q}`, command))
	return s.r.Feed(event, "hook", "claude", "--guard").Stdout
}

func (s session) finishes(message string) *rig.Process {
	event := s.event("Stop", fmt.Sprintf(`,"last_assistant_message":%q`, message))
	return e2etest.StartHook(s.r, event, "claude", "--follow", "--expires", "1h")
}

func TestFourSessionsAreToldApartAndEachButtonReachesItsOwn(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) (*rigtest.Rig, phone){"telegram": onTelegram, "slack": onSlack} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, person := open(t)
			var sessions []session
			for _, project := range []string{"shop", "bank"} {
				main := gittest.Plain(t).In(project).Init("a.txt", "one\n")
				main.Git("worktree", "add", "--quiet", "-b", "fix", "../second")
				sessions = append(sessions, session{r, project + "-main", main}, session{r, project + "-fix", main.In("../second")})
			}
			for _, s := range sessions {
				s.prompt("Work on " + s.id)
				s.runs("make " + s.id)
				e2etest.AwaitStatus(r, "make "+s.id, true)
			}
			person.command("status")
			for _, s := range sessions {
				project, branch, _ := strings.Cut(s.id, "-")
				e2etest.WantText(t, person.read("Work on "+s.id), "claude · "+project+" · "+branch, "working for", "make "+s.id)
			}

			person.press("Work on shop-main", "Stop")
			person.press("Work on bank-main", "Message")
			person.enter("what to tell it", "use $(staging)")
			r.Broker().Kill()
			r.Restart()
			for i, want := range []string{`"continue":false`, "", "use $(staging)", ""} {
				if got := sessions[i].runs("ls"); !strings.Contains(got, want) || (want == "") != (got == "") {
					t.Errorf("%s got %q, want %q", sessions[i].id, got, want)
				}
			}
			e2etest.WantText(t, person.read("It has stopped"), "shop · main")

			sessions[1].folder.Write("a.txt", "<b>two</b>\nAPI_TOKEN=kq93hfk20dj47sle\n")
			sessions[0].folder.Write("a.txt", "another session's\n")
			person.press("Work on shop-fix", "Diff")
			page := person.file("1 file changed since the session began")
			if !strings.Contains(page, "&lt;b&gt;two") || strings.Contains(page, "kq93hfk") || strings.Contains(page, "another") {
				t.Errorf("the page is %s", page)
			}
		})
	}
}

func TestAFinishedTurnCountsItsOwnChanges(t *testing.T) {
	t.Parallel()
	r, person := onTelegram(t)
	s := session{r, "one", gittest.New(t, "a.txt", "one\n")}
	s.prompt("First task")
	s.runs("make")
	s.folder.Commit("Add two", "b.txt", "b\n", "c.txt", "c\n")
	s.finishes("First done")
	e2etest.WantText(t, person.read("First done"), "2 files changed, 1 commit")
	s.prompt("Second task")
	s.runs("make")
	s.folder.Write("a.txt", "two\n")
	s.finishes("Second done")
	e2etest.WantText(t, person.read("Second done"), "1 file changed\n")
	person.command("diff")
	e2etest.WantText(t, person.file("3 files changed, 1 commit"), "Add two")
}

func TestTheBrokerSendsNoDiffForAnAgentElsewhere(t *testing.T) {
	t.Parallel()
	r, person := onTelegram(t)
	s := session{r, "one", gittest.New(t, "a.txt", "one\n")}
	s.folder.Write("a.txt", "two\n")
	folder := gittest.Plain(t).Path("exported")
	r.Succeed("owner", "export", "default", "--to", folder)
	r.Feed(s.event("UserPromptSubmit", `,"prompt":"Remote task"`), "hook", "claude", "--guard", "--state-dir", folder)
	e2etest.AwaitStatus(r, "Remote task", true)
	person.command("diff")
	person.read("cannot see its files")

	person.command("stop")
	event := s.event("PreToolUse", `,"tool_name":"Bash","tool_input":{"command":"ls"}`)
	e2etest.WantText(t, r.Feed(event, "hook", "claude", "--guard", "--state-dir", folder).Stdout, `"continue":false`)
}

func TestAPromptWhileTheBrokerIsDownEndsTheFinishedTurn(t *testing.T) {
	t.Parallel()
	r, person := onTelegram(t)
	s := session{r, "one", gittest.Plain(t)}
	hook := s.finishes("All done")
	person.read("All done")
	r.Broker().Kill()
	r.Feed(s.event("UserPromptSubmit", `,"prompt":"Something else"`), "hook", "claude")
	r.Restart()
	person.enter("All done", "stale")
	if result := r.Wait(hook); result.Code != 0 || strings.Contains(result.Stdout+result.Stderr, "stale") {
		t.Errorf("the hook ended with %v", result)
	}
}
